"""Names for proposed columns, and the cleaning that their values can take."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import chain, count

from selectolax.lexbor import LexborNode

from spidergui.core.base.text import CONTROLS
from spidergui.core.job.cleaning import Step
from spidergui.core.job.model import Job
from spidergui.core.job.rules import OWN_COLUMNS
from spidergui.core.propose.examples.text import folded
from spidergui.core.propose.nodes import and_ancestors, sibling
from spidergui.core.propose.selectors import stable_classes
from spidergui.core.read.article.blocks import HEADINGS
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
# A code, such as an ISBN or one with leading zeros, would be spoilt as a number.
_AMOUNT = re.compile(r"[$€£¥￥₹]?\s?(?!0\d|\d{8})\d+(?:[.,]\d+){0,3}\s?(?:[€元页]|pages)?")
_WITH_YEAR = re.compile(r"(?=.*(?<!\d)(?:1[5-9]|20)\d\d(?!\d))(?=.*\D).{6,32}")
_STYLING = re.compile(
    r"(?:col|row|pull|float|d|[mp][trblxy]?|f[lrs]?|fw|bg|btn|font|text(?=[-_])|span|icon|fa|js|is|has|ng)(?:[-_\d].*)?"
    r"|.{1,2}|left|right|center|small|large|bold|clear|inner|wrap(?:per)?|container|item|flex|block|link|gr[ae]y|red"
)


def names_in(job: Job | None) -> set[str]:
    """Return the names that a new rule cannot have."""
    return {*OWN_COLUMNS, *(job.rules if job else ()), *(job.columns if job else ())}


def free_name(wanted: str, taken: Container[str]) -> str:
    return next(name for name in chain([wanted], (f"{wanted}_{n}" for n in count(2))) if name not in taken)


def unused(name: str, taken: Container[str]) -> str:
    """Return a free name, made fit for a column from text that a page gave."""
    return free_name(" ".join(CONTROLS.sub("", name).split())[:40].strip() or "text", taken)


def is_heading(node: LexborNode) -> bool:
    return any(part.tag in HEADINGS for part in and_ancestors(node, 2))


def kind_of(values: Sequence[str]) -> str:
    """Return "date" or "price" if most values are such, with little else in them."""
    filled = [value for value in values if value]
    for kind, pattern, longest in (("date", _DATE, 35), ("price", _PRICE, 22)):
        if sum(len(value) <= longest and bool(pattern.search(value)) for value in filled) > 0.7 * len(filled):
            return kind
    return ""


def name_for(
    node: LexborNode, values: Sequence[str], scope: LexborNode | None = None, *, is_single: bool = False
) -> str:
    """Return a name for an element's column, from its label, its values or its classes."""
    label = sibling(node, before=True)
    if node.tag in ("dd", "td") and label is not None and label.tag in ("dt", "th", "td") and is_single:
        return label.text().strip().rstrip(":： ").lower()
    if kind := kind_of(values):
        return kind
    if node.tag == "time" or is_heading(node):
        return "date" if node.tag == "time" else "title"
    for part in and_ancestors(node, 2):
        is_item = scope is None and part is not node and part.tag in ("li", "tr", "dt", "article")
        if part.tag == "body" or is_item or (scope is not None and part.mem_id == scope.mem_id):
            break
        for name in (part.attrs.get("itemprop") or "", *stable_classes(part)):
            if (name := name.rpartition("__")[2]) and not _STYLING.fullmatch(name.lower()):
                return re.sub(r"-+|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return {"a": "title", "p": "description", "dd": "description"}.get(node.tag or "", "text")


def cleaning_for(column: str, values: Sequence[str], document: Document, *, is_detail: bool = False) -> list[str]:
    """Return the step that reads every one of the values, if there is one."""
    filled = [value for value in values if value]
    steps = _steps_for_detail(column, filled) if is_detail else _steps_for_list(column, filled)
    for step in steps if filled else []:
        if not any(clean(value, [Step(step)], document, ReadBudget(1))[1] for value in filled):
            return [step]
    return []


def _steps_for_list(column: str, values: list[str]) -> Iterator[str]:
    kind = kind_of(values)
    if kind == "date":
        yield "date"
    elif (kind or all(map(_FIGURE.fullmatch, values))) and _are_quantities(column, values):
        yield "number"


def _steps_for_detail(column: str, values: list[str]) -> Iterator[str]:
    figures = list(map(folded, values))
    are_figures = all(map(_AMOUNT.fullmatch, figures))
    if are_figures and _are_quantities(column, figures):
        yield "number"
    if all(map(_WITH_YEAR.fullmatch, values)) and (not are_figures or kind_of(figures) == "date"):
        yield "date"


def _are_quantities(column: str, figures: Sequence[str]) -> bool:
    """Tell quantities from codes. The name counts too, since later pages may have 02341 or 1.10."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\d\s-]+", " ", column).lower()
    if _CODE_NAME.search(words) or any(map(_CODE.fullmatch, figures)):
        return False
    if all(figure.isdecimal() and len(figure) == len(figures[0]) >= _SHORTEST_CODE for figure in figures):
        return False
    return bool(_QUANTITY_NAME.search(words)) or not any(map(_TRAILING_ZERO.fullmatch, figures))
