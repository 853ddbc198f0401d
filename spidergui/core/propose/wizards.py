"""Telling the Next of a wizard, a survey or a checkout, which must never be pressed, from that of a pager."""

import re
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose.nodes import ancestors, and_ancestors, class_and_id
from spidergui.core.propose.pager_signs import number_in, pager_around, row_of, unit_of
from spidergui.core.read import destinations
from spidergui.core.read.controls import caption_of
from spidergui.core.read.document import Document
from spidergui.core.read.forms import form_of
from spidergui.core.read.pager_words import (
    PAGER_NAME,
)

_PROCESS = r"wizard|steps?(?![a-z])|stepper|survey|questionnaire|quiz|checkout|payment|confirm|sign-?up"
_PROCESS_NAME = re.compile(rf"{_PROCESS}|(?<![a-z])(?:cart|basket)(?![a-z])", re.IGNORECASE)
_PROCESS_HEADING = re.compile(
    r"\b(?:step|question) \d+ ?(?:of|/|:)|^(?:checkout|payment)\b|\b(?:your|shopping) (?:order|cart|basket)\b"
    r"|第.{1,2}[步题]|购物车|确认订单|订单确认|结算$",
    re.IGNORECASE,
)
_ABOUT_PAGES = re.compile(r"pag(?:e|ing|inat)|offset|cursor|[页頁]", re.IGNORECASE)
_ANSWERS = ":is(textarea, input[type=radio i], input[required], select[required])"
_PERSONAL = (
    ":is(textarea, [required], input[type=password i], input[type=file i], input[type=email i], input[type=tel i],"
    " input[autocomplete^=cc-])"
)
_FIELDS = ":is(select, input:not([type=hidden i], [type=submit i], [type=button i], [type=image i]))"
_FULL_PAGE = 10


def is_step_of_a_form(document: Document, button: LexborNode, items: Sequence[LexborNode]) -> bool:
    """Tell whether pressing a button may send answers or an order. `items` are those of the list beside it."""
    if _are_questions(items):
        return True
    form = destinations.submitted_form(document, button) or form_of(document, button)
    own = " ".join(button.attrs.get(name) or "" for name in ("name", "href", "onclick", "formaction"))
    near = [part for part in and_ancestors(button, 4) if part.tag not in ("body", "html")]
    if _PROCESS_NAME.search(" ".join([own, *map(class_and_id, near)])):
        return True
    has_numbers = sum(number_in(unit) is not None for unit in row_of(unit_of(button))) > 1
    is_named_pager = bool(PAGER_NAME.search(f"{own} {class_and_id(button)}")) or _has_pager_around(button)
    headings = (" ".join(node.text().split()) for node in document.source.tree.css("title, h1, h2, legend")[:10])
    if not (has_numbers and is_named_pager) and any(map(_PROCESS_HEADING.search, headings)):
        return True
    if has_numbers or is_named_pager:
        return False
    if form is None:
        boxes = (above for above in islice(ancestors(button), 2) if above.tag not in ("body", "html"))
        return any(box.css_first(_PERSONAL) is not None for box in boxes)
    if form.css_first(_PERSONAL) is not None or _PROCESS_NAME.search(form.attrs.get("action") or ""):
        return True
    # A form is sent only on some sign that it turns pages.
    fields = (node.attrs.get("name") or "" for node in form.css("input[type=hidden i]"))
    has_inputs = any(item.css_first(_FIELDS) is not None for item in items[:_FULL_PAGE])
    is_full_page = len(items) >= _FULL_PAGE and not has_inputs
    return not (is_full_page or _ABOUT_PAGES.search(" ".join([own, caption_of(button), *fields])))


def _are_questions(items: Sequence[LexborNode]) -> bool:
    """Tell whether most items ask for an answer of their own. Radio buttons of one name only choose a row."""
    asked = [control for item in items[:_FULL_PAGE] if (control := item.css_first(_ANSWERS)) is not None]
    names = {control.attrs.get("name") or control.mem_id for control in asked}
    return len(names) > 1 and 2 * len(asked) >= min(len(items), _FULL_PAGE)


def _has_pager_around(button: LexborNode) -> bool:
    """Tell whether a button is in a pager's box. A "page" that holds fields is one of a form."""
    box = pager_around(button)
    return box is not None and box.css_first(_PERSONAL) is None and len(box.text(strip=True)) < 300
