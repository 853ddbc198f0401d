"""The dialog for choosing a spreadsheet and the address of its rows, with a preview of what will be fetched."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from spidergui.core.base.errors import JobError
from spidergui.core.base.request import Request
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.input import files, sheets
from spidergui.core.input.cells import text_of, value_of
from spidergui.core.input.files import read_source
from spidergui.core.input.headings import position_of
from spidergui.core.input.requests import InputTable, field_for, notes_on, table_of
from spidergui.core.input.sheets import Sheet
from spidergui.core.input.templates import fields_in_steps, with_field
from spidergui.core.input.text_files import LANGUAGES, encoding_in_words
from spidergui.core.job import editing, templates
from spidergui.core.job.file import parse_toml
from spidergui.core.job.model import Job
from spidergui.core.job.request_fields import Secret
from spidergui.core.job.settings import InputSettings, read_section
from spidergui.core.job.steps import FormStep, read_steps
from spidergui.core.job.validation import Key
from spidergui.core.preview.searches import way_to
from spidergui.ui.background import Refresher, Tasks, in_thread
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import (
    Choice,
    button,
    capitalised,
    column,
    label,
    one_line,
    row,
    show_text,
    stretching,
    tooltip,
)
from spidergui.ui.widgets.grid import Grid, ListModel

ADDRESS, SEARCH, FORM = "address", "search", "form"
_HEADERS_OFFERED = 10
_ROWS_SHOWN = 200
_NOTHING_YET = tr(
    "Open a .xlsx, .xls, .ods, .csv, .tsv or .txt file, or copy cells or lines and press Paste.\nEvery row comes back "
    "in its order, with what was found on its page."
)
_SEARCH_HELP = tr("Search the site for any word in your browser, and paste the address of the results here.")
_FORM_HELP = tr("If the word is not in that address, fetch the page with the form instead, and click its search box.")


class InputPreview:
    """A spreadsheet that has been read, on which the dialog tries sheets, header rows and addresses."""

    def __init__(self, path: Path, job: Job, encoding: str = "") -> None:
        self.path = path
        self.source = read_source(path, encoding=encoding)
        self._encoding = encoding if self.source.grids[0].encoding else ""  # A workbook has none.
        self._job = job

    def first_sheet(self, name: str, url: str) -> Sheet:
        """Return the sheet as a job with these entries reads it, or else as seems likely."""
        grids = [grid for grid in self.source.grids if grid.sheet.casefold() == name.casefold()] or self.source.grids
        with suppress(JobError):
            return _with_addresses_found(sheets.sheet_for(self.source._replace(grids=grids), templates.fields_in(url)))
        return _with_addresses_found(sheets.likely_sheet(grids[0]))

    def with_header(self, sheet: Sheet, number: int) -> Sheet:
        """Return the sheet with the row of this number as its header, or with none for 0."""
        header = next((line for line in sheet.grid.lines if line.number == number), None)
        return _with_addresses_found(sheets.sheet_under(sheet.grid, header))

    @staticmethod
    def header_choices(sheet: Sheet) -> dict[str, str]:
        lines = list(sheet.grid.lines[:_HEADERS_OFFERED])
        if sheet.header:
            lines.append(sheet.header)
        choices = {"0": tr("None: the first row is like the others")}
        for line in lines:
            if line.number:
                names = ", ".join(filter(None, map(text_of, line.cells)))
                choices[str(line.number)] = shortened(tr("Row {number}: {names}", number=line.number, names=names), 60)
        return choices

    def entries(self, file: str, sheet: Sheet, url: str) -> dict[str, str]:
        """Return the job's [input]."""
        name = sheet.grid.sheet if len(self.source.grids) > 1 else ""
        optional = {"url": url, "sheet": name, "encoding": self._encoding}
        return {"file": file} | {key: value for key, value in optional.items() if value}

    def table(self, sheet: Sheet, url: str, steps: tuple[FormStep, ...]) -> InputTable:
        """Return the rows just as a run will read them. Without an address, they fill the start pages' form."""
        source = read_section(InputSettings, "input", {"input": self.entries(self.path.name, sheet, url)})
        job = replace(self._job, input=source, start=() if url else self._job.start, steps=steps)
        table = table_of(job, self.source._replace(grids=[sheet.grid]))
        _ = table.in_words  # Cache it off the window's thread.
        return table


def _with_addresses_found(sheet: Sheet) -> Sheet:
    _ = sheet.address_columns  # Cache it off the window's thread.
    return sheet


def _keyword_control(job: Job) -> tuple[int, str]:
    """Return the step and the control that a spreadsheet's column would most likely be typed into, if there is one."""
    ranked = [
        (isinstance(value, str) and bool(templates.fields_in(value)), isinstance(value, tuple), index, -place, name)
        for index, step in enumerate(job.steps if job.start else ())
        for place, (name, value) in enumerate(step.fill)
        if not isinstance(value, Secret)
    ]
    *_, index, _, name = max(ranked, default=(False, False, 0, 0, ""))
    return index, name


class _RowsModel(ListModel):
    """The rows, each after its address or the reason why it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.faulty: set[int] = set()

    def remark(self, row: int, column: int) -> tuple[str, str] | None:
        return ("error", "") if column == 0 and row in self.faulty else None


class InputDialog(QDialog):
    """Asks for a spreadsheet or pasted rows, and for how each row becomes an address or a search."""

    def __init__(self, parent: QWidget, document: JobDocument, folder: Path, control: str = "") -> None:
        """With `control`, the rows can only be for that control of a form, which need not be in the job yet."""
        super().__init__(parent)
        self._is_for_form = bool(control)
        self._step, self._control = (0, control) if control else _keyword_control(document.last_good)
        self._document = document
        self._folder = folder
        self._preview: InputPreview | None = None
        self._sheet: Sheet | None = None
        self._text_file: Path | None = None  # The open file, if it has an encoding to choose.
        self.changes: dict[Key, Any] = {}  # What the job gets if this is accepted.
        self.columns: tuple[str, ...] = ()
        self.typed_column = ""  # The one that goes into a form, if any does.
        self._reading, self._previewing = Tasks(self), Refresher(self, self._preview_rows)
        self._make_controls()
        self._lay_out()
        self.setWindowTitle(tr("Start from a spreadsheet"))
        self.resize(940, 580)
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(self._paste)
        self.finished.connect(self._reading.stop)
        self.finished.connect(self._previewing.stop)
        self._show_choices()
        if (source := document.last_good.input).file:
            self._load(lambda: document.input_folder / source.file, source.sheet, source.url, source.encoding)

    def _make_controls(self) -> None:
        self.open_button = button(tr("Open a file…"), lambda: self._reading.start(self._open()))
        self.paste_button = button(tr("Paste"), self._paste)
        self._name = one_line()
        self.sheet, self.encoding, self.header, self.column = Choice(), Choice(), Choice(), Choice()
        kinds = {ADDRESS: tr("The address of a page"), SEARCH: tr("A keyword to search a site for")}
        of_form = {FORM: tr('What to type into "{control}"', control=shortened(self._control, 40))}
        self.kind = Choice(of_form if self._is_for_form else kinds | of_form if self._control else kinds)
        self.address, self._help = QLineEdit(), label(role="muted", wrap=True)
        self.address.setPlaceholderText("https://shop.example/search?q=tea")
        self._rows = _RowsModel()
        self.grid = Grid(self._rows, tr("The first rows"))
        self.counts, self.error = one_line(), label(role="error", wrap=True)
        self.notes = label(role="muted", wrap=True)
        self.accept_button = button(tr("Use these rows"), self.accept, role="primary")
        self.accept_button.setDefault(True)
        self.sheet.activated.connect(lambda: self._use_sheet())
        self.encoding.activated.connect(self._use_encoding)
        self.header.activated.connect(lambda: self._reading.start(self._use_header()))
        self.column.activated.connect(self._use_column)
        self.kind.activated.connect(self._use_column)
        self.address.textEdited.connect(self._on_typed)
        self.address.editingFinished.connect(self._on_entered)

    def _lay_out(self) -> None:
        form = QGridLayout()
        self._labels: dict[QWidget, QWidget] = {}
        places: list[tuple[str, QWidget, int, int, int]] = [
            (tr("Headings"), self.header, 0, 0, 1),
            (tr("Sheet"), self.sheet, 0, 2, 1),
            (tr("Encoding"), self.encoding, 0, 2, 1),
            (tr("The column"), self.column, 1, 0, 1),
            (tr("holds"), self.kind, 1, 2, 1),
            (tr("Search address"), self.address, 2, 0, 3),
        ]
        for name, widget, line, at, span in places:
            self._labels[widget] = label(name)
            widget.setAccessibleName(name)
            form.addWidget(self._labels[widget], line, at)
            form.addWidget(widget, line, at + 1, 1, span)
            form.setColumnStretch(at + 1, 1)
        form.addWidget(self._help, 3, 1, 1, 3, Qt.AlignmentFlag.AlignTop)
        form.setColumnMinimumWidth(0, self._labels[self.address].sizeHint().width())
        top = row(self.open_button, self.paste_button, self._name)
        bottom = row(self.counts, button(tr("Cancel"), self.reject), self.accept_button)
        self.setLayout(column(top, form, stretching(self.grid), self.notes, self.error, bottom, margin=12, spacing=10))

    async def _open(self) -> None:
        kinds = [
            tr("Spreadsheets and lists ({names})", names=" ".join(f"*{ending}" for ending in files.ENDINGS)),
            tr("All files (*)"),
        ]
        if path := await dialogs.file_to_open(self, tr("Open a spreadsheet"), self._folder, kinds):
            self._folder = path.parent
            self._load(lambda: path)

    def _paste(self) -> None:
        if (text := QGuiApplication.clipboard().text()).strip():
            self._load(lambda: self._document.input_location.save_pasted(text))
        else:
            show_text(self.error, tr("The clipboard has no text. Copy cells or lines first."))

    def _load(self, find: Callable[[], Path], sheet: str = "", url: str = "", encoding: str = "") -> None:
        """Read the file that `find` returns, and show it with these choices made."""

        async def load() -> None:
            job = self._document.last_good
            path = await in_thread(find)
            try:
                self._preview = preview = await in_thread(lambda: InputPreview(path, job, encoding))
            except JobError as error:
                self._name.clear()
                # Another encoding may be the way out.
                self._offer_encodings(path if path.suffix.lower() in files.TEXT_ENDINGS else None, encoding)
                self._show_choices()
                self._show_outcome(None, error.problem)
                return
            used = preview.source.grids[0].encoding
            self._offer_encodings(path if used else None, encoding, used)
            self._name.setText(preview.path.name)
            self._name.setToolTip(tooltip(str(preview.path)))
            self.sheet.offer({grid.sheet: grid.sheet for grid in preview.source.grids})
            self._show_sheet(await in_thread(lambda: preview.first_sheet(sheet, url)), url)

        self._reading.cancel()
        self._previewing.cancel()
        self._preview = self._sheet = self._text_file = None
        self._name.setText(tr("Reading…"))
        self._show_choices()
        self._reading.start(load())

    def _offer_encodings(self, path: Path | None, chosen: str, used: str = "") -> None:
        self._text_file = path
        automatic = tr("Automatic")
        if used and not chosen:
            automatic = tr("Automatic: {encoding}", encoding=encoding_in_words(used))
        labels = {name.lower(): encoding_in_words(name) for name in LANGUAGES}
        self.encoding.clear()
        self.encoding.offer({"": automatic} | labels)
        if chosen.lower() not in ("", *labels):
            self.encoding.addItem(chosen, chosen.lower())
        self.encoding.choose(chosen.lower())

    def _use_encoding(self) -> None:
        if path := self._text_file:
            url = self._url() if self._sheet else ""
            # Any other heading than an English one reads differently in the new encoding.
            keeps_url = all(field.isascii() for field in templates.fields_in(url))
            self._load(lambda: path, url=url if keeps_url else "", encoding=self.encoding.currentData())

    def with_column_typed(self, text: str) -> str:
        """Return a job's text in which the step types the chosen column, if that is what the rows are for."""
        if not self.typed_column:
            return text
        entry = parse_toml(text)["steps"][self._step]
        fill = entry["fill"] | {self._control: field_for(self.typed_column)}
        return editing.with_step(text, self._step, entry | {"fill": fill})

    def _field(self) -> str:
        return field_for(self.column.currentData() or "")

    def _url(self) -> str:
        """Return the address template for the current choices."""
        return {ADDRESS: self._field(), SEARCH: self.address.text().strip(), FORM: ""}[self.kind.currentData()]

    def _steps(self) -> tuple[FormStep, ...]:
        """Return the steps for the current choices."""
        if self._is_for_form:
            return (FormStep(((self._control, self._field()),), ""),)
        return read_steps(
            parse_toml(self.with_column_typed(self._document.last_good.text)).get("steps", []), has_input=True
        )

    def _use_sheet(self) -> None:
        async def use(preview: InputPreview, name: str) -> None:
            self._show_sheet(await in_thread(lambda: preview.first_sheet(name, "")))

        if self._preview:
            self._reading.start(use(self._preview, self.sheet.currentData()))

    async def _use_header(self) -> None:
        preview, sheet, number = self._preview, self._sheet, int(self.header.currentData())
        if preview and sheet:
            self._show_sheet(await in_thread(lambda: preview.with_header(sheet, number)))

    def _show_sheet(self, sheet: Sheet, url: str = "") -> None:
        self._sheet = sheet
        self.sheet.choose(sheet.grid.sheet)
        self.header.clear()
        self.header.offer(InputPreview.header_choices(sheet))
        self.header.choose(str(sheet.header.number if sheet.header else 0))
        self.column.offer({name: name for name in sheet.columns})
        fields = templates.fields_in(url) or fields_in_steps(self._document.last_good.steps)
        named = next((position_of(field, sheet.columns) for field in fields), None)
        likeliest = (sheet.address_columns or sheet.columns)[0]
        self.column.choose(likeliest if named is None else sheet.columns[named])
        is_whole = templates.FIELD.fullmatch(url) if url else sheet.address_columns
        is_typed = self._is_for_form or (self._control and not url and (fields or not is_whole))
        self.kind.choose(FORM if is_typed else ADDRESS if is_whole else SEARCH)
        if url and not is_whole:
            self.address.setText(url)
        self._use_column()

    def _use_column(self) -> None:
        self.address.setText(with_field(self.address.text(), self._field()))
        self._show_choices()

    def _on_entered(self) -> None:
        typed = self.address.text()
        if "{" not in typed and with_field(typed, "{}") != typed:
            self._use_column()

    def _on_typed(self, text: str) -> None:
        if text.strip() == QGuiApplication.clipboard().text().strip() and "{" not in text:  # It was pasted, whole.
            self._use_column()
        else:
            self._show_choices()

    def _show_choices(self) -> None:
        """Show the controls that apply now, and preview the rows again."""
        is_search = self._sheet is not None and self.kind.currentData() == SEARCH
        wanted: dict[QWidget, bool] = {self.sheet: self.sheet.count() > 1, self.address: is_search}
        shown = {widget: self._sheet is not None and wanted.get(widget, True) for widget in self._labels}
        shown[self.encoding] = self._text_file is not None
        for widget, name in self._labels.items():
            widget.setVisible(shown[widget])
            name.setVisible(shown[widget])
        field = self._field()
        advice = tr("{search_help} {field} stands for each row’s keyword.", search_help=_SEARCH_HELP, field=field)
        show_text(self._help, f"{advice} {_FORM_HELP}" if is_search else "")
        self.accept_button.setEnabled(False)
        if self._sheet:
            self._previewing.request()
        else:
            self._show_outcome(None, "")

    async def _preview_rows(self) -> None:
        await asyncio.sleep(0.1)  # More keystrokes are likely.
        preview, sheet = self._preview, self._sheet
        if preview is None or sheet is None or self._previewing.is_wanted:
            return
        url, fills_form = self._url(), self.kind.currentData() == FORM
        self.typed_column = self.column.currentData() if fills_form else ""
        table, problem = None, ""
        try:
            steps = self._steps()
            table = await in_thread(lambda: preview.table(sheet, url, steps)) if url or fills_form else None
        except JobError as error:
            problem = error.problem
        notes = [] if url else await in_thread(lambda: list(notes_on(preview.path.name, sheet)))
        if not self._previewing.is_wanted:
            file = self._document.input_location.name_in_job(preview.path, self._document.folder)
            self.changes = {("input",): preview.entries(file, sheet, url)}
            if not fills_form:
                self.changes["start",] = None
            self.columns = table.columns if table else ()
            self._show_outcome(table, problem, notes)

    def _way_to(self, request: Request) -> str:
        """Return what is fetched for a row. A form that is still being filled in has no button yet."""
        return way_to(replace(request, actions=request.actions[:1]) if self._is_for_form else request)

    def _show_outcome(self, table: InputTable | None, problem: str, notes: Sequence[str] = ()) -> None:
        rows = table.rows[:_ROWS_SHOWN] if table else []
        self._rows.faulty = {at for at, entry in enumerate(rows) if entry.fault}
        if table:
            lines = [(self._way_to(entry.request) if entry.request else entry.fault, *entry.cells) for entry in rows]
            self._rows.show((tr("Will fetch"), *table.columns), lines)
        elif sheet := self._sheet:
            self._rows.show(sheet.columns, [list(map(value_of, cells)) for cells in sheet.rows[:_ROWS_SHOWN]])
        else:
            self._rows.show((), [])
        self.grid.show_placeholder("" if self._sheet else _NOTHING_YET)
        self.grid.fit_columns()
        self.counts.setText(table.in_words if table else "")
        show_text(self.notes, "\n".join(table.notes if table else notes))
        starts_with_name = self._preview is None or problem.startswith(self._preview.path.name)
        show_text(self.error, problem if starts_with_name else capitalised(problem))
        self.accept_button.setEnabled(table is not None)
