"""Telling the Next of a wizard, a survey or a checkout, which must never be pressed, from that of a pager."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from spidergui.core.propose.nodes import and_ancestors, class_and_id
from spidergui.core.propose.pager_signs import (
    POSITION,
    boxes_around,
    is_among_numbers,
    pager_around,
    row_of,
    text_around,
    unit_of,
)
from spidergui.core.read import destinations
from spidergui.core.read.controls import caption_of
from spidergui.core.read.document import Document
from spidergui.core.read.forms import form_of
from spidergui.core.read.pager_words import PAGER_NAME

_PROCESS_NAME = re.compile(
    r"wizard|survey|questionnaire|quiz|checkout|payment|confirm|sign-?up|feedback"
    r"|(?:steps?|stepper|cart|basket|rating|vote|poll)(?![a-z])",
    re.IGNORECASE,
)
_PROCESS_HEADING = re.compile(
    r"\b(?:step|question) \d+ ?(?:of|/|:)|^(?:checkout|payment)\b|\b(?:your|shopping) (?:order|cart|basket)\b"
    r"|第.{1,2}[步题]|购物车|确认订单|订单确认|结算$",
    re.IGNORECASE,
)
_ABOUT_PAGES = re.compile(r"pag(?:e|ing|inat)|offset|cursor|[页頁]", re.IGNORECASE)
_RANGE = re.compile(r"\d\s*(?:[-–]|to)\s*\d+\s*of\s*\d|共\s*\d+\s*[条條]")
_ANSWERS = ":is(textarea, input[type=radio i], input[required], select[required])"
_PERSONAL = (
    ":is(textarea, [required], input[type=password i], input[type=file i], input[type=email i], input[type=tel i],"
    " input[autocomplete^=cc-])"
)
FIELD = ":is(select, input:not([type=hidden i], [type=checkbox i], [type=submit i], [type=button i], [type=image i]))"
_TYPED_IN = "input:is(:not([type]), [type=text i], [type=radio i]):not([placeholder*=search i])"
_BACK = re.compile(r"\W*(?:back|cancel|上一步|取消)\W*", re.IGNORECASE)
_FULL_PAGE = 10


def is_step_of_a_form(document: Document, button: LexborNode, items: Sequence[LexborNode]) -> bool:
    """Tell whether pressing a button may send answers or an order. `items` are those of the list beside it."""
    if _are_questions(items):
        return True
    own = " ".join(button.attrs.get(name) or "" for name in ("name", "href", "onclick", "formaction"))
    has_numbers = is_among_numbers(button)
    is_named_pager = bool(PAGER_NAME.search(f"{own} {class_and_id(button)}")) or _has_pager_around(button)
    if is_named_pager and (has_numbers or _RANGE.search(text_around(button))):  # It may page a list of payments.
        return False
    near = [part for part in and_ancestors(button, 4) if part.tag not in ("body", "html")]
    headings = (" ".join(node.text().split()) for node in document.source.tree.css("title, h1, h2, legend")[:10])
    if _PROCESS_NAME.search(" ".join([own, *map(class_and_id, near)])) or any(map(_PROCESS_HEADING.search, headings)):
        return True
    if is_named_pager or (has_numbers and destinations.postback_of(button)):
        return False
    if form := destinations.submitted_form(document, button) or form_of(document, button):
        return not _only_turns_pages(form, button, own, items)
    return not has_numbers and _stands_in_a_dialog(button, own)


def _only_turns_pages(form: LexborNode, button: LexborNode, own: str, items: Sequence[LexborNode]) -> bool:
    """Tell whether a form asks for nothing personal, and shows some sign of being a pager."""
    if form.css_first(_PERSONAL) is not None or _PROCESS_NAME.search(form.attrs.get("action") or ""):
        return False
    fields = (node.attrs.get("name") or "" for node in form.css("input[type=hidden i]"))
    if _ABOUT_PAGES.search(" ".join([own, caption_of(button), *fields])) or POSITION.search(text_around(button)):
        return True
    has_inputs = any(item.css_first(FIELD) is not None for item in items[:_FULL_PAGE])
    return len(items) >= _FULL_PAGE and not (has_inputs or caption_of(button).isdecimal())


def _stands_in_a_dialog(button: LexborNode, own: str) -> bool:
    """Tell whether a scripted Next has fields or a Back beside it, and no word of pages."""
    boxes, text = boxes_around(button)[:2], text_around(button)
    if any(box.css_first(_PERSONAL) is not None for box in boxes):
        return True
    if _ABOUT_PAGES.search(f"{own} {caption_of(button)} {text}") or POSITION.search(text):
        return False
    has_back = any(_BACK.fullmatch(caption_of(other)) for other in row_of(unit_of(button)))
    return has_back or any(box.css_first(_TYPED_IN) is not None for box in boxes)


def _are_questions(items: Sequence[LexborNode]) -> bool:
    """Tell whether most items ask for an answer of their own. Radio buttons of one name only choose a row."""
    asked = [control for item in items[:_FULL_PAGE] if (control := item.css_first(_ANSWERS)) is not None]
    names = {control.attrs.get("name") or control.mem_id for control in asked}
    return len(names) > 1 and 2 * len(asked) >= min(len(items), _FULL_PAGE)


def _has_pager_around(button: LexborNode) -> bool:
    """Tell whether a button is in a pager's box. A "page" that holds fields is one of a form."""
    box = pager_around(button)
    return box is not None and box.css_first(_PERSONAL) is None and len(box.text(strip=True)) < 300
