"""Names for proposed columns, and the cleaning that their values can take."""

import re
from collections.abc import Container, Sequence
from itertools import chain, count, islice

from selectolax.lexbor import LexborNode

from spidergui.core.base.text import CONTROLS
from spidergui.core.job.cleaning import Step
from spidergui.core.job.model import Job
from spidergui.core.job.rules import OWN_COLUMNS
from spidergui.core.propose.selectors import ancestors, lasting_classes, sibling
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.cleaning.steps import clean
from spidergui.core.read.document import Document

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

_DATE = re.compile(
    r"\d{4}\s*[-/.年]\s*\d\d?\s*[-/.月]\s*\d|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\b\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,9}\.?,? \d{4}|\b[^\W\d]{3,9}\.? \d\d?(?:st|nd|rd|th)?, \d{4}"
)
_PRICE = re.compile(r"[$€£¥￥₹₩₽]\s*\d|\d\s*(?:[€元円₽]|EUR|USD|zł|kr\b)")
# A leading zero or ten digits make a code. A footnote mark may follow.
_FIGURE = re.compile(r"[-+−]?(?!0\d|\d{10})\d[\d.,]*\s?[%万亿]?[⁰¹²³⁴-⁹]*")
_STYLING = re.compile(
    r"(?:col|row|pull|float|d|[mp][trblxy]?|f[lrs]?|fw|bg|btn|font|text(?=[-_])|span|icon|fa|js|is|has|ng)(?:[-_\d].*)?"
    r"|.{1,2}|left|right|center|small|large|bold|clear|inner|wrap(?:per)?|container|item|flex|block|link|gr[ae]y|red"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def are_quantities(name: str, figures: Sequence[str]) -> bool:
    """Later pages may have 02341 or 1.10 where this one does not, so the column's name counts too."""
    spoken = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\d\s-]+", " ", name).lower()
    if _CODE_NAME.search(spoken) or any(map(_CODE.fullmatch, figures)):
        return False
    if all(figure.isdecimal() and len(figure) == len(figures[0]) >= _SHORTEST_CODE for figure in figures):
        return False
    return bool(_QUANTITY_NAME.search(spoken)) or not any(map(_TRAILING_ZERO.fullmatch, figures))


def names_in(job: Job | None) -> set[str]:
    return {*OWN_COLUMNS, *(job.rules if job else ()), *(job.columns if job else ())}


def free_name(wanted: str, taken: Container[str]) -> str:
    return next(name for name in chain([wanted], (f"{wanted}_{n}" for n in count(2))) if name not in taken)


def unused(name: str, taken: Container[str]) -> str:
    """Return a free name, made fit for a column from text that a page gave."""
    return free_name(" ".join(CONTROLS.sub("", name).split())[:40].strip() or "text", taken)


def is_heading(node: LexborNode) -> bool:
    return any(part.tag in _HEADINGS for part in (node, *islice(ancestors(node), 2)))


def kind_of(values: Sequence[str]) -> str:
    """Return "date" or "price" if most values are one and little else."""
    filled = [value for value in values if value]
    for kind, pattern, longest in (("date", _DATE, 35), ("price", _PRICE, 22)):
        if sum(len(value) <= longest and bool(pattern.search(value)) for value in filled) > 0.7 * len(filled):
            return kind
    return ""


def name_for(
    node: LexborNode, values: Sequence[str], scope: LexborNode | None = None, *, is_single: bool = False
) -> str:
    label = sibling(node, before=True)
    if node.tag in ("dd", "td") and label is not None and label.tag in ("dt", "th", "td") and is_single:
        return label.text().strip().rstrip(":： ").lower()
    if kind := kind_of(values) or ("date" if node.tag == "time" else "title" if is_heading(node) else ""):
        return kind
    for part in (node, *islice(ancestors(node), 2)):
        is_item = scope is None and part is not node and part.tag in ("li", "tr", "dt", "article")
        if part.tag == "body" or is_item or (scope is not None and part.mem_id == scope.mem_id):
            break
        for name in (part.attrs.get("itemprop") or "", *lasting_classes(part)):
            if (name := name.rpartition("__")[2]) and not _STYLING.fullmatch(name.lower()):
                return re.sub(r"-+|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return "title" if node.tag == "a" else "description" if node.tag in ("p", "dd") else "text"


def cleaning_for(column: str, values: Sequence[str], document: Document) -> list[str]:
    """Return the step that reads every one of the values, if there is one."""
    filled = [value for value in values if value]
    kind = kind_of(filled)
    if not filled or not (kind or all(map(_FIGURE.fullmatch, filled))):
        return []
    name = "date" if kind == "date" else "number"
    if name == "number" and not are_quantities(column, filled):
        return []
    return [] if any(clean(value, [Step(name)], document, ReadBudget(1))[1] for value in filled) else [name]
