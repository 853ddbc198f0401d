"""The form for one rule."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QStackedWidget

from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.job.finders import FINDERS
from spidergui.core.job.model import TOP
from spidergui.core.job.patterns import texts_around
from spidergui.core.preview.results import PreviewRow
from spidergui.ui import theme
from spidergui.ui.design.column_editor import ColumnEditor
from spidergui.ui.design.rule_fields import REFERENCE, BetweenForm, GroupColours, PagerFields, SaveAsFields
from spidergui.ui.design.rule_tree import RuleEdits
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets.basic import (
    Choice,
    TextBox,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
    set_style,
    set_text,
    show_text,
    stretching,
    text_of,
)

_FINDERS = {
    "css": tr("CSS selector"),
    "regex": tr("Regex"),
    "between": tr("Text between"),
    "cell": tr("Table cell"),
    "json": tr("JSON path"),
    "auto": tr("Automatic"),
}
_AUTOS = {
    "article": tr("The article’s text, without menus and adverts"),
    "title": tr("The article’s title"),
    "date": tr("The date it was published"),
    "author": tr("Its author"),
}
_EXAMPLES = {
    "css": tr("h1, or li.book, or #price"),
    "regex": tr("<b>(.*?)</b> takes what is in the brackets"),
    "cell": tr("The cell’s number: 1 for the first"),
    "json": tr("data.items, or author.name, or tags[0]"),
}
_OPTIONAL = tr("Optional: what shows that there is more. Without it, paging ends at an empty list")
_TAKES = {"first": tr("The first match"), "each": tr("Each match, as a row"), "joined": tr("All, joined in one cell")}
_FOLLOWS = {
    "": tr("No##do not follow"),
    "detail": tr("To a detail page"),
    "next": tr("To the next page"),
    "download": tr("Download the file"),
}
_KEYS_OF_FOLLOWS = {"param": "next", "step": "next", "save_as": "download"}
_NOTHING_SELECTED = tr(
    "Click anything on the page to make it a column. "
    "If it stands in a list, you get a row for each item.\n\n“Add rule” has other ways: from an example value, or by "
    "writing a CSS selector, a regex or a JSON path."
)


class RuleEditor(QStackedWidget):
    renamed = Signal(str)
    follow_asked = Signal(str)

    def __init__(self, document: JobDocument, edits: RuleEdits) -> None:
        super().__init__()
        self._document = document
        self._edits = edits
        self.rule = ""
        self.name, self.attr, self.on_url = QLineEdit(), QLineEdit(), QLineEdit()
        self.inside, self.finder, self.take, self.follow = Choice(), Choice(_FINDERS), Choice(_TAKES), Choice(_FOLLOWS)
        self.pattern, self.html = TextBox(2), QCheckBox(tr("Keep HTML"))
        self.auto, self.between = Choice(_AUTOS), BetweenForm()
        self._colours, self._reference = GroupColours(self.pattern), label(REFERENCE, "muted", wrap=True)
        self._as_form: bool | None = None  # Whether a regex is shown as two texts. None until the user says.
        self._unused_finder = ""  # The one that is chosen, while a pager that counts has nothing to find.
        self.follow_link = button(
            tr("Follow this link to each row’s own page"), lambda: self.follow_asked.emit(self.rule)
        )
        self.error = label(role="error", wrap=True)
        self.column = ColumnEditor(document)
        self.pattern.setFont(theme.code_font())
        self.pattern.setAccessibleName(tr("Pattern"))
        self.auto.setAccessibleName(tr("What to find"))
        self.inside.setAccessibleName(tr("Inside"))
        self.attr.setPlaceholderText(tr("the text; or href, src, …"))
        self.on_url.setPlaceholderText(tr("any page; or a keyword of the address"))
        self._form = QFormLayout()
        self._form.setVerticalSpacing(5)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(
            label(tr("Name")), row(stretching(self.name), label(tr("in##a parent rule")), stretching(self.inside))
        )
        self._form.addRow(label(tr("Find by")), row(stretching(self.finder), self.html))
        self._form.addRow(self.pattern)
        self._form.addRow(self.between)
        self._form.addRow(self._reference)
        self._form.addRow(tr("Find##a part of an article"), self.auto)
        self._form.addRow(self.error)
        for title, field in (
            (tr("Attribute"), self.attr),
            (tr("Take"), self.take),
            (tr("Follow"), self.follow),
        ):
            self._form.addRow(title, field)
        self.pager, self.saving = PagerFields(self._form), SaveAsFields(self._form)
        self._rows: Sequence[PreviewRow] = ()
        self._form.addRow(tr("Only on"), self.on_url)
        self.name.setAccessibleName(tr("Name"))
        self.finder.setAccessibleName(tr("Find by"))
        self.addWidget(panel(column(label(_NOTHING_SELECTED, "muted", wrap=True), None, margin=10)))
        self.addWidget(scrolling(column(self._form, self.follow_link, self.column, None, margin=2, spacing=10)))
        self.setMinimumWidth(330)
        self._connect_fields()
        document.changed.connect(self._refresh)

    def show_rule(self, name: str) -> None:
        self.rule, self._as_form, self._unused_finder = name, None, ""
        self.name.setText(name)
        self._refresh()

    def show_rows(self, rows: Sequence[PreviewRow]) -> None:
        """Take note of what the rules find on the sample."""
        self._rows = rows
        self.saving.show_example(self._document.job, self.rule, rows)
        self.follow_link.setVisible(self._edits.can_follow(self.rule))

    def _connect_fields(self) -> None:
        self.pager.edited.connect(self._change)
        self.saving.edited.connect(self._change)
        self.name.editingFinished.connect(self.finish_renaming)
        self.inside.activated.connect(lambda: self._change({"in": self.inside.currentData(), "on_url": None}))
        self.finder.activated.connect(self._switch_finder)
        self.pattern.textChanged.connect(lambda: self._change(self._finder_entry(), "pattern"))
        self.between.edited.connect(lambda: self._change(self._finder_entry(), "between"))
        self.auto.activated.connect(lambda: self._change(self._finder_entry()))
        self.attr.textEdited.connect(lambda text: self._change({"attr": text}, "attr"))
        self.on_url.textEdited.connect(lambda text: self._change({"on_url": text}, "on_url"))
        self.take.activated.connect(lambda: self._change({"take": self.take.currentData()}))
        self.follow.activated.connect(self._switch_follow)
        self.html.clicked.connect(lambda checked: self._change({"html": checked}))

    def _change(self, changes: dict[str, Any], field: str = "") -> None:
        if self.rule not in self._document.rules:
            return
        entry = self._document.rules[self.rule] | changes
        finders = [name for name in FINDERS if entry.get(name) is not None]
        # Only a pager that counts can do without a finder.
        if entry.get("step") is not None and all(entry[name] == "" for name in finders):
            changes = changes | dict.fromkeys((*FINDERS, "attr"))
        elif not finders:
            changes = changes | self._finder_entry()
        self._edits.change(self.rule, changes, (self.rule, field) if field else None)

    def _switch_follow(self) -> None:
        follow = self.follow.currentData()
        self._change({"follow": follow} | {key: None for key, owner in _KEYS_OF_FOLLOWS.items() if owner != follow})

    def _finder_entry(self) -> dict[str, Any]:
        finder, text = self.finder.currentData(), text_of(self.pattern)
        if finder == "auto":
            text = self.auto.currentData() or "article"
        if finder == "between":
            finder, text = "regex", self.between.pattern()
        is_number = finder == "cell" and text.isdecimal() and len(text) < 9
        return dict.fromkeys(FINDERS) | {finder: int(text) if is_number else text}

    def _switch_finder(self) -> None:
        finder = self.finder.currentData()
        unsuited = {"css": (), "auto": ("attr", "take", "follow", *_KEYS_OF_FOLLOWS)}.get(finder, ("attr",))
        self._as_form, self._unused_finder = finder == "between", "regex" if finder == "between" else finder
        self._change(self._finder_entry() | dict.fromkeys(unsuited))
        self._refresh()
        {"auto": self.auto, "between": self.between.before}.get(finder, self.pattern).setFocus()

    def finish_renaming(self) -> None:
        old, new = self.rule, self.name.text().strip()
        if new == old or old not in self._document.rules:
            return
        try:
            self._edits.rename(old, new)
        except JobError as error:
            self.name.setText(old)
            show_text(self.error, error.problem)
        else:
            self.renamed.emit(new)

    def _refresh(self) -> None:
        rules = self._document.rules
        self.setCurrentIndex(int(self.rule in rules))
        if self.rule not in rules:
            return
        entry = rules[self.rule]
        finder = next((name for name in FINDERS if name in entry), self._unused_finder)
        finder = finder or ("json" if self._edits.reads_json else "css")
        holders = [
            name
            for name in rules
            if self.rule not in self._edits.lineage(name) and rules[name].get("follow") not in ("next", "download")
        ]
        self.inside.offer({TOP: tr("the page")} | {name: name for name in holders})
        self.inside.choose(entry.get("in", TOP))
        pattern = str(entry.get("regex", ""))
        fits_form = finder == "regex" and (texts_around(pattern) is not None or (not pattern and bool(self._as_form)))
        self._as_form = fits_form if self._as_form is None else self._as_form and fits_form
        self.finder.choose("between" if self._as_form else finder)
        self.between.show_pattern(pattern)
        self._colours.turn(finder == "regex")
        self.take.choose(entry.get("take", "first"))
        self.follow.choose(entry.get("follow", ""))
        self.html.setChecked(entry.get("html") is True)
        is_auto = finder == "auto"
        self.auto.choose(entry.get("auto", "article"))
        self.pattern.setPlaceholderText(_OPTIONAL if "step" in entry else _EXAMPLES.get(finder, ""))
        set_text(self.pattern, "" if is_auto else str(entry.get(finder, "")))
        for field, key in ((self.attr, "attr"), (self.on_url, "on_url")):
            set_text(field, str(entry.get(key, "")))
        self._form.setRowVisible(self.pattern, not is_auto and not self._as_form)
        self._form.setRowVisible(self.between, self._as_form)
        self._form.setRowVisible(self._reference, finder == "regex" and not self._as_form)
        self.pager.show_entry(entry)
        self.saving.show_entry(entry)
        self.show_rows(self._rows)
        self.html.setVisible(finder != "json" or "html" in entry)
        self._form.setRowVisible(self.auto, is_auto)
        self._form.setRowVisible(self.take, not (is_auto or "param" in entry) or "take" in entry)
        self._form.setRowVisible(self.follow, not is_auto or "follow" in entry)
        self._form.setRowVisible(self.attr, "css" in entry or "attr" in entry)
        self._form.setRowVisible(self.on_url, "in" not in entry or "on_url" in entry)
        error = self._document.error
        # An empty pattern is no mistake yet, and the example in the box says what to do.
        is_wrong = error is not None and error.key[:2] == ("rules", self.rule) and entry.get(finder) != ""
        problem = error.problem if error and is_wrong else ""
        show_text(self.error, problem[:1].upper() + problem[1:])
        set_style(self.pattern, "wrong", is_wrong)
        checked = self._document.last_good.rules.get(self.rule)
        self.column.show_columns(list(checked.columns) if checked else [])
