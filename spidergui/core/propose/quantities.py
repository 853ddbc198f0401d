"""Quantities, which may become numbers, told from codes, which that would spoil."""

import re
from collections.abc import Sequence

_CODE_NAME = re.compile(
    r"\b(?:zip|(?:zip|post|bar|pin) ?code|postal|plz|version|ver|release|build|edition|id|uid|code|sku|isbn|issn|ean"
    r"|upc|gtin|mpn|asin|doi|(?:tele)?phone|tel|fax|mobile|serial|ref|reference|account|model|section|clause"
    r"|(?:no|nr|num|number)(?! of\b))s?\b|[#№]|[编編代条條号號区區][号號码碼]"
    r"|[货型序账帐证卡单学工文批]号|[电電][话話]|手[机機]|传真|[邮郵][编編政]|版本"
)
_QUANTITY_NAME = re.compile(
    r"\b(?:price|cost|fee|amount|total|sum|rate|rating|score|weight|height|width|length|area|average|percent|salary)s?\b"
    r"|[价價费額额率]|评分|重量|面积"
)
# A leading zero, the length of a telephone number, or the dots of a version.
_CODE = re.compile(r"0\d+|\+?\d{10,}|\+\d{7,}|(?!\d{1,3}(?:\.\d{3})+$)\d+(?:\.\d+){2,}")
_TRAILING_ZERO = re.compile(r"\d+\.\d*0")
_SHORTEST_CODE = 5


def are_quantities(name: str, figures: Sequence[str]) -> bool:
    """Later pages may have 02341 or 1.10 where this one does not, so the column's name counts too."""
    spoken = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\d\s-]+", " ", name).lower()
    if _CODE_NAME.search(spoken) or any(map(_CODE.fullmatch, figures)):
        return False
    if all(figure.isdecimal() and len(figure) == len(figures[0]) >= _SHORTEST_CODE for figure in figures):
        return False
    return bool(_QUANTITY_NAME.search(spoken)) or not any(map(_TRAILING_ZERO.fullmatch, figures))
