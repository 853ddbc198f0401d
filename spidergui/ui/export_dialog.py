"""Asking which rows to export, and where to."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLayout, QLineEdit, QWidget

from spidergui.core.errors import SpiderError
from spidergui.core.export.exporting import FORMATS, check_target
from spidergui.core.export.targets import DatabaseTarget, database_target
from spidergui.core.fetch import vault
from spidergui.core.language import tr
from spidergui.core.store.tables import RowScope
from spidergui.core.table import digest
from spidergui.ui import dialogs
from spidergui.ui.background import Tasks, in_thread
from spidergui.ui.widgets import Choice, button, column, label, row, show_text

DATABASE = "database"
_ROWS = {
    RowScope.LATEST.value: tr("All rows of the latest run"),
    RowScope.NEW.value: tr("Only the new and changed rows"),
    RowScope.ALL_RUNS.value: tr("Every record of all runs, once"),
}
_HINTS = {
    ".xlsx": tr(
        "Numbers and dates are real, codes such as 000123 stay as they are, and the receipt is on a second sheet."
    ),
    ".csv": tr("For any program. Excel drops the zeros of codes such as 000123 from a CSV, so give it a workbook."),
    ".jsonl": tr("One JSON object on each line, for scripts."),
    DATABASE: tr(
        "SQLite, PostgreSQL, MySQL or MariaDB. The table is made if need be. "
        "Later exports update its rows by the job’s key, and replace those that have none."
    ),
}


@dataclass(frozen=True)
class LastExport:
    """What a job's last export chose. It holds no password."""

    kind: str = ".xlsx"
    url: str = ""
    table: str = ""
    keeps_password: bool = False

    @classmethod
    def load(cls, settings: QSettings, store: Path) -> "LastExport":
        try:
            return cls(**json.loads(str(settings.value(_setting_for(store)))))
        except (ValueError, TypeError):
            return cls()

    def save(self, settings: QSettings, store: Path) -> None:
        settings.setValue(_setting_for(store), json.dumps(asdict(self)))


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, store: Path, job_path: Path, habit: LastExport) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export the rows"))
        self.habit = habit
        self.database: DatabaseTarget | None = None
        self._store, self._job_path, self._tasks = store, job_path, Tasks(self)
        self.rows, self.kind = Choice(_ROWS), Choice(FORMATS | {DATABASE: tr("A table in a database")})
        self.url, self.table, self.password = QLineEdit(habit.url), QLineEdit(habit.table or job_path.stem), QLineEdit()
        self.url.setPlaceholderText(tr("postgresql://user@host/database, or mysql://…"))
        self.url.setAccessibleName(tr("Database URL"))
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.password.setPlaceholderText(tr("As in the keyring") if habit.keeps_password else "")
        self.keeps_password = QCheckBox(tr("Keep the password in this computer’s keyring"))
        self.keeps_password.setChecked(habit.keeps_password)
        self.file_button = button(tr("SQLite File…"), lambda: self._tasks.start(self._choose_file()))
        self.go = button(tr("Export…"), self._submit, role="primary")
        self.go.setDefault(True)
        self._hint, self.problem = label(role="muted", wrap=True), label(role="error", wrap=True)
        self._lay_out()
        self.kind.choose(habit.kind if habit.kind in _HINTS else LastExport.kind)
        self.kind.currentIndexChanged.connect(self._refresh)
        self.url.textChanged.connect(self._refresh)
        self.url.editingFinished.connect(self._hide_password)
        self.finished.connect(self._tasks.stop)
        self._refresh()

    @property
    def which(self) -> RowScope:
        return RowScope(self.rows.currentData())

    def _lay_out(self) -> None:
        self._form, self._address = QFormLayout(), row(self.url, self.file_button)
        self._form.addRow(tr("Rows"), self.rows)
        self._form.addRow(tr("To"), self.kind)
        self._form.addRow(tr("Database"), self._address)
        self._form.addRow(tr("Password"), self.password)
        self._form.addRow("", self.keeps_password)
        self._form.addRow(tr("Table"), self.table)
        self.kind.setMinimumWidth(460)
        buttons = row(None, button(tr("Cancel"), self.reject), self.go)
        layout = column(self._form, self._hint, self.problem, buttons, margin=14, spacing=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def _refresh(self) -> None:
        is_database = self.kind.currentData() == DATABASE
        self._form.setRowVisible(self._address, is_database)
        self._form.setRowVisible(self.table, is_database)
        for part in (self.password, self.keeps_password):
            self._form.setRowVisible(part, is_database and not self.url.text().strip().lower().startswith("sqlite"))
        self._hint.setText(_HINTS[self.kind.currentData()])
        self.go.setText(tr("Export") if is_database else tr("Export…"))
        show_text(self.problem, "")

    def _hide_password(self) -> None:
        try:
            target = database_target(self.url.text(), "")
        except SpiderError:
            return
        if target.password:
            self.url.setText(target.url)
            self.password.setText(target.password)

    async def _choose_file(self) -> None:
        suggestion, kinds = self._job_path.with_suffix(".sqlite"), {".sqlite": "SQLite", ".db": "SQLite"}
        if path := await dialogs.file_to_save(
            self, tr("A new or existing SQLite file"), suggestion, kinds, replaces=False
        ):
            self.url.setText(f"sqlite:///{path}")

    def _submit(self) -> None:
        if self.kind.currentData() == DATABASE:
            self._tasks.start(self._try_database())
        else:
            self.habit = replace(self.habit, kind=self.kind.currentData())
            self.accept()

    async def _try_database(self) -> None:
        """A wrong name or password is shown here, where it can be mended."""
        self._hide_password()
        self.go.setEnabled(False)
        self.go.setText(tr("Connecting…"))
        try:
            target = database_target(self.url.text(), self.table.text().strip())
            if target.engine == "sqlite":
                target = replace(target, name=str(self._job_path.parent / Path(target.name).expanduser()))
            target = replace(target, password=self.password.text() or target.password)
            keeps = self.keeps_password.isChecked() and target.engine != "sqlite"
            self.database = await in_thread(lambda: _logged_in(target, self._store, self.habit, keeps))
        except SpiderError as error:
            self._refresh()
            show_text(self.problem, str(error))
        else:
            self.habit = LastExport(DATABASE, target.url, target.table, keeps)
            self.accept()
        finally:
            self.go.setEnabled(True)


def _logged_in(target: DatabaseTarget, store: Path, before: LastExport, keeps: bool) -> DatabaseTarget:
    # The name comes from the URL, so that a password goes to no other server than its own.
    secret = f"database-{digest(target.url).hex()}"
    was_kept = before.keeps_password and before.url == target.url
    if not target.password and (keeps or was_kept) and (kept := vault.kept_secret(secret)):
        target = replace(target, password=kept.value)
    check_target(target, store)
    if keeps and target.password:
        vault.keep_secret(secret, target.password, target.url)
    elif was_kept:
        vault.forget_secret(secret)
    return target


def _setting_for(store: Path) -> str:
    return f"exports/{digest(str(store)).hex()}"
