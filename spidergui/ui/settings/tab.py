"""A form for the start pages and for every setting, made from the settings' own declarations."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from spidergui.core.job.editing import as_list
from spidergui.core.job.entries import Key
from spidergui.core.job.settings import SECTIONS, TITLES, settings_of
from spidergui.core.language import tr
from spidergui.ui import dialogs
from spidergui.ui.background import Tasks
from spidergui.ui.document import JobDocument
from spidergui.ui.input.summary import InputSummary
from spidergui.ui.settings.address_fields import AddressField
from spidergui.ui.settings.field import START, Field
from spidergui.ui.widgets import button, column, label, panel, row, scrolling, stretching

_COLUMNS = (("start", "limits", "links"), ("crawl", "request"), ("scripts", "schedule", "repeat", "topic"))
_TITLES = TITLES | {"scripts": tr("Pages that scripts build")}
_BROWSER = ("request", "browser")
_WITH_A_BROWSER = tuple(("request", name) for name in ("wait_for", "scroll", "click", "most_loads"))


class _BrowserField(Field):
    def _store(self) -> None:
        """The settings that need a browser go with it, in one step that can be undone."""
        changes: dict[Key, bool | None] = {_BROWSER: True}
        if not self._typed():
            changes = dict.fromkeys((_BROWSER, *_WITH_A_BROWSER))
        self._document.set(tr("Change {label}", label=self._setting.label), changes)


class SettingsTab(QWidget):
    spreadsheet_asked = Signal()
    login_asked = Signal()
    forgetting_asked = Signal()

    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self._document = document
        self._tasks = Tasks(self)
        self.fields: dict[Key, Field] = {("start",): AddressField(document, ("start",), START)}
        for heading, section in SECTIONS.items():
            for name, setting in settings_of(section):
                kind = {_BROWSER: _BrowserField, ("input", "url"): AddressField}.get((heading, name), Field)
                self.fields[heading, name] = kind(document, (heading, name), setting)
        self.login_button = button(tr("Log In…"), self.login_asked.emit)
        self.forget_button = button(tr("Forget the Login…"), self.forgetting_asked.emit)
        if layout := self.fields["request", "login"].layout():
            layout.addWidget(panel(row(self.login_button, self.forget_button, None)))
        self.folder_buttons = {
            name: button(tr("Add a folder…"), partial(self._add_folder, name), role="link")
            for name in ("relevant", "irrelevant")
        }
        for name, one in self.folder_buttons.items():
            self.fields["topic", name].title_row.addWidget(one)
        self.fields["schedule", "every_minutes"].input.setProperty("placeholderText", tr("never##by itself"))
        self.input_summary = InputSummary(document)
        self.input_summary.change_asked.connect(self.spreadsheet_asked)
        self.spreadsheet_button = button(tr("Use a spreadsheet…"), self.spreadsheet_asked.emit, role="link")
        self.fields["start",].title_row.addWidget(self.spreadsheet_button)
        columns = [stretching(panel(column(*map(self._card, headings), None, spacing=10))) for headings in _COLUMNS]
        self.setLayout(column(scrolling(row(*columns, spacing=10))))
        document.changed.connect(self._refresh)
        self._refresh()

    def _card(self, heading: str) -> QFrame:
        fields: list[QWidget] = [field for key, field in self.fields.items() if _card_of(key) == heading]
        if heading == "start":
            fields += [self.input_summary, *(field for key, field in self.fields.items() if key[0] == "input")]
        return panel(column(label(_TITLES[heading], "heading"), *fields, margin=12, spacing=8), "card")

    def _refresh(self) -> None:
        has_input = bool(self._document.value("input"))
        self.input_summary.setVisible(has_input)
        self.fields["start",].setVisible(not has_input or bool(self._document.value("start")))
        # The dialog sets these. One shows here only for as long as it is to be mended.
        error = self._document.error
        for key, field in self.fields.items():
            if key[0] == "input":
                field.setVisible(bool(error and error.key[:2] == key) or field.input.hasFocus())
        has_browser = self._document.value(*_BROWSER) is True
        for key in _WITH_A_BROWSER:
            self.fields[key].setVisible(has_browser or self._document.value(*key) is not None)
        self.forget_button.setVisible(bool(self._document.last_good.request.login))
        uses_pagerank = "pagerank" in dict(self._document.last_good.crawl.order)
        self.fields["crawl", "rescore_every"].setVisible(
            uses_pagerank or self._document.value("crawl", "rescore_every") is not None
        )

    def _add_folder(self, name: str) -> None:
        async def add() -> None:
            home = self._document.path.parent if self._document.path else None
            if folder := await dialogs.folder_to_open(self, tr("A folder of example pages"), home or Path.home()):
                entry = (folder.relative_to(home) if home and folder.is_relative_to(home) else folder).as_posix()
                self._document.set(
                    tr("Add Examples"), {("topic", name): [*as_list(self._document.value("topic", name)), entry]}
                )

        self._tasks.start(add())


def _card_of(key: Key) -> str:
    return "scripts" if key in (_BROWSER, *_WITH_A_BROWSER) else key[0]
