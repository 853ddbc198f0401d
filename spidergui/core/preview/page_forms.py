"""Describes a page's form for the dialog that fills it in, with the names by which a step finds its controls again."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.base.faults import PageError
from spidergui.core.base.text import shortened
from spidergui.core.job.model import Job
from spidergui.core.job.steps import FormStep
from spidergui.core.propose.selectors import quoted, selectors_for
from spidergui.core.read import destinations
from spidergui.core.read.controls import (
    BUTTON_TYPES,
    CONTROLS,
    buttons_called,
    caption_of,
    controls_called,
    labels_of,
    type_of,
)
from spidergui.core.read.document import Document
from spidergui.core.read.forms import SUBMIT_TYPES, form_of, options_of, texts_of, value_of
from spidergui.core.read.styles import lineage

_NOT_FILLED = (*BUTTON_TYPES, "hidden", "file")
_BUTTONS = ":is(button, a, input, [role=button])"
_MOST_FIELDS = 40  # Some sites make one form of the whole page, with controls in every row.
_MOST_BUTTONS = 20
_SELECTORS_TRIED = 40
_ROW_BUTTONS = 3  # So many with one caption belong to the rows of a list.
# A long text, or one with a number, is a hint such as "Search 230 books", which may read otherwise tomorrow.
_STEADY_LABEL = re.compile(r"[^\d…{}]{0,29}[^\d….{}]")
_SENDS = re.compile(
    r"\b(?:search|find|go|submit|apply|filter|look ?up)\b|搜\s*索|查\s*[询找]|检\s*索|提\s*交|确\s*定", re.I
)


class FormField(NamedTuple):
    """A control, or a group of radio buttons."""

    name: str  # Its key in `fill`.
    title: str
    kind: str = "text"  # Its type, such as "date", "select" or "checkbox".
    initial: str = ""  # What the page has in it. For a checkbox, any text means that it is ticked.
    options: tuple[tuple[str, str], ...] = ()  # Each as a step names it, and as it is shown.
    is_missing: bool = False  # The step fills it, and the page does not have it.


class PageForm(NamedTuple):
    """A form's fields and buttons."""

    fields: tuple[FormField, ...] = ()
    buttons: tuple[str, ...] = ()  # As `click` names them.
    button: str = ""  # The one to press, or nothing for Enter.
    clicked: str = ""  # The name of the field that was clicked, if one was.
    needs_browser: bool = False
    lacks_button: bool = False  # The step's own is not on the page.


def form_at(_: Job, document: Document, offset: int, step: FormStep | None) -> PageForm | None:
    """Return the form of the control, label or button at an offset. Controls that a step fills keep its names."""
    node = document.source.element_at(offset)
    anchor = None if node is None or document.is_xml else _control_or_button(document, node)
    return None if anchor is None else _Describer(document, anchor, step).form()


def form_of_step(_: Job, document: Document, step: FormStep) -> PageForm:
    """Return the form that a step fills or else, if it is gone, the page's first."""
    filled = (node for name, _ in step.fill for node in _called(controls_called, document, name))
    pressed = _called(buttons_called, document, step.click) if step.click else []
    others = (node for node in document.source.tree.css(CONTROLS) if _is_offered(document, node))
    anchor = next(chain(filled, pressed, others), None)
    if anchor is None:
        return PageForm(button=step.click, lacks_button=bool(step.click))
    form = _Describer(document, anchor, step).form()
    if not (step.fill or step.click):
        return form
    return form._replace(button=step.click, lacks_button=bool(step.click and not pressed))


def button_at(_: Job, document: Document, offset: int) -> str:
    """Return how a step names the element at an offset to click it, or nothing if no name finds it."""
    node = document.source.element_at(offset)
    if node is None or document.is_xml:
        return ""
    return _button_name(document, destinations.clicked_node(node, takes_images=False), None)


def _control_or_button(document: Document, node: LexborNode) -> LexborNode | None:
    for outer in lineage(node):
        if outer.tag == "label":
            own = outer.attrs.get("for")
            control = document.source.tree.css_first(f"[id={quoted(own)}]") if own else outer.css_first(CONTROLS)
            return control if control is not None and _can_be_filled(control) else None
        if _can_be_filled(outer):
            return outer
        if type_of(outer) in BUTTON_TYPES:
            alike = (other for other in document.source.tree.tags(outer.tag or "") if type_of(other) in BUTTON_TYPES)
            is_of_a_row = sum(caption_of(other) == caption_of(outer) for other in alike) >= _ROW_BUTTONS
            sends = form_of(document, outer) is not None or _SENDS.search(caption_of(outer))
            return outer if sends and not is_of_a_row else None
    return None


def _can_be_filled(node: LexborNode) -> bool:
    return node.tag in ("input", "select", "textarea") and type_of(node) not in _NOT_FILLED


def _is_offered(document: Document, node: LexborNode) -> bool:
    """Tell whether a person could fill a control. A hidden select or box often has a widget that stands for it."""
    is_restyled = type_of(node) in ("select", "radio", "checkbox")
    return _can_be_filled(node) and _is_shown(document, node.parent if is_restyled else node)


def _is_shown(document: Document, node: LexborNode | None) -> bool:
    return not any(map(document.source.styles.is_removed, lineage(node)))


def _called(find: Callable[[Document, str], list[LexborNode]], document: Document, name: str) -> list[LexborNode]:
    with suppress(PageError):
        return find(document, name)
    return []


def _id_of(node: LexborNode | None) -> int:
    return 0 if node is None else node.mem_id


def _selectors(node: LexborNode) -> Iterator[str]:
    return islice(selectors_for(node), _SELECTORS_TRIED)


def _button_name(document: Document, button: LexborNode, form: LexborNode | None) -> str:
    """Return a button's caption or else a selector. Of several with one name, a step presses the filled form's."""
    for name in chain([caption_of(button)], _selectors(button)):
        found = _called(buttons_called, document, name) if name else []
        own = (node for node in found if form is not None and _id_of(form_of(document, node)) == form.mem_id)
        if _id_of(next(chain(own, found), None)) == button.mem_id:
            return name
    return ""


class _Describer:
    """Works out the form around one control or button."""

    def __init__(self, document: Document, anchor: LexborNode, step: FormStep | None) -> None:
        self._document = document
        self._anchor = anchor
        self._form = form_of(document, anchor)
        self._order = {node.mem_id: place for place, node in enumerate(document.source.tree.css("*"))}
        found = ((name, _called(controls_called, document, name)) for name, _ in (step.fill if step else ()))
        self._filled = {name: nodes for name, nodes in found if nodes}

    def form(self) -> PageForm:
        described = [(self._field(group), group) for group in self._groups()]
        fields = {field.name: field for field, _ in described if field.name}
        clicked = (field.name for field, group in described if self._anchor.mem_id in map(_id_of, group))
        buttons = {name: node for node in self._buttons() if (name := _button_name(self._document, node, self._form))}
        button = self._likely_button(buttons)
        is_scripted = self._form is None or (button in buttons and self._is_scripted(buttons[button]))
        return PageForm(tuple(fields.values()), tuple(buttons), button, next(clicked, ""), is_scripted)

    def _is_own(self, node: LexborNode) -> bool:
        return _id_of(form_of(self._document, node)) == _id_of(self._form)

    def _nearest(self, nodes: Iterable[LexborNode], most: int) -> list[LexborNode]:
        here = self._order[self._anchor.mem_id]
        return sorted(nodes, key=lambda node: abs(self._order[node.mem_id] - here))[:most]

    def _groups(self) -> list[list[LexborNode]]:
        """Return each control by itself, but radio buttons of one name together, in the page's order."""
        needed = {self._anchor.mem_id, *(nodes[0].mem_id for nodes in self._filled.values())}
        groups: dict[object, list[LexborNode]] = {}
        for node in self._document.source.tree.css(CONTROLS):
            is_needed = node.mem_id in needed and type_of(node) not in BUTTON_TYPES
            if is_needed or (self._is_own(node) and _is_offered(self._document, node)):
                name = node.attrs.get("name") if type_of(node) == "radio" else None
                groups.setdefault(name or node.mem_id, []).append(node)
        kept = needed | set(map(_id_of, self._nearest((group[0] for group in groups.values()), _MOST_FIELDS)))
        return [group for group in groups.values() if not kept.isdisjoint(map(_id_of, group))]

    def _field(self, group: list[LexborNode]) -> FormField:
        first, kind = group[0], type_of(group[0])
        labels = self._legends(first) if kind == "radio" else labels_of(self._document, first)
        name = self._name(group, labels)
        title = shortened(next(iter(labels), "") or first.attrs.get("name") or name, 40)
        if kind == "checkbox":
            return FormField(name, title, kind, "true" if "checked" in first.attrs else "")
        if kind not in ("select", "radio"):
            return FormField(name, title, kind, first.text() if kind == "textarea" else first.attrs.get("value") or "")
        options = options_of(group)
        chosen = [option for option in options if "selected" in option.attrs or "checked" in option.attrs]
        if kind == "select" and "multiple" not in first.attrs:
            chosen = chosen[-1:] or options[:1]
        initial = ", ".join(map(self._text_of, chosen))
        # A search for "Any city" beside those for each city would give every row twice.
        blank = {option.mem_id for option in chosen if not value_of(option)}
        offered = [option for option in options if option.mem_id not in blank]
        return FormField(name, title, kind, initial, tuple(self._named_options(offered).items()))

    @staticmethod
    def _legends(control: LexborNode) -> list[str]:
        legends = (node.css_first("legend") for node in lineage(control) if node.tag == "fieldset")
        return [" ".join(legend.text().split()).rstrip(":： ") for legend in legends if legend is not None][:1]

    def _name(self, group: list[LexborNode], labels: list[str]) -> str:
        """Return the step's name for a control, or else its label, its name or a selector, whichever finds just it."""
        first, own = group[0], set(map(_id_of, group))
        if in_step := next((name for name, nodes in self._filled.items() if nodes[0].mem_id in own), ""):
            return in_step
        name = first.attrs.get("name") or ""
        by_name = f"{first.tag}[name={quoted(name)}]"
        in_forms = () if self._form is None else (f"{form} {by_name}" for form in _selectors(self._form))
        steady = filter(_STEADY_LABEL.fullmatch, labels[:1])
        worded = (label for label in labels if not any(map(str.isdigit, label)))
        for candidate in filter(None, chain(steady, [name], worded, in_forms, _selectors(first))):
            found = _called(controls_called, self._document, candidate)
            in_form = {node.mem_id for node in found if self._is_own(node) and type_of(node) != "hidden"}
            if in_form == own and self._is_own(found[0]):
                return candidate
        return ""

    def _text_of(self, option: LexborNode) -> str:
        return next(iter(texts_of(self._document, option)), "") or value_of(option)

    def _named_options(self, options: list[LexborNode]) -> dict[str, str]:
        """Name each option by its text, unless that has a count in it or would choose another."""
        texts = list(map(self._text_of, options))
        taken = Counter(text.casefold() for text in texts)
        values = {value_of(option): option.mem_id for option in reversed(options)}
        named = {}
        for option, text in zip(options, texts, strict=True):
            is_clear = taken[text.casefold()] == 1 and values.get(text, option.mem_id) == option.mem_id
            if text and "disabled" not in option.attrs:
                named[text if is_clear and not re.search(r"[(（]\d+[)）]|[{}]", text) else value_of(option)] = text
        return named

    def _buttons(self) -> list[LexborNode]:
        """Return the buttons, and the links that act as such, but not those of a list's rows."""
        found = [
            node
            for node in self._document.source.tree.css(_BUTTONS)
            if self._is_button(node) and self._is_own(node) and _is_shown(self._document, node)
        ]
        alike = Counter(map(caption_of, found))
        nearest = self._nearest((node for node in found if alike[caption_of(node)] < _ROW_BUTTONS), _MOST_BUTTONS)
        return sorted(nearest, key=lambda node: self._order[node.mem_id])

    def _is_button(self, node: LexborNode) -> bool:
        if node.tag in ("input", "button"):
            return type_of(node) in (*SUBMIT_TYPES, "button")
        return not destinations.address_of(self._document, node)

    def _is_scripted(self, button: LexborNode) -> bool:
        return destinations.submitted_form(self._document, button) is None

    def _likely_button(self, buttons: dict[str, LexborNode]) -> str:
        """Return the clicked button, or else the first after the clicked control that seems to send the form."""
        here = self._order[self._anchor.mem_id]
        later = {name: node for name, node in buttons.items() if self._order[node.mem_id] >= here}
        clicked = (name for name, node in later.items() if node.mem_id == self._anchor.mem_id)
        sending = (
            name
            for name, node in later.items()
            if _SENDS.search(caption_of(node)) or (self._form is not None and type_of(node) in SUBMIT_TYPES)
        )
        return next(chain(clicked, sending), "")
