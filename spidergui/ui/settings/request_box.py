"""The box for a request's headers, parameters or body. A secret that is typed into it goes to the keyring."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QLineEdit, QPushButton, QWidget

from spidergui.core.base import urls
from spidergui.core.base.errors import JobError, SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.job import secret_fields
from spidergui.core.job.editing import as_list
from spidergui.core.job.headers import withheld_warning
from spidergui.core.job.request_fields import json_for_toml, read_json, secret_in
from spidergui.core.job.secret_fields import Hidden, Place
from spidergui.core.secrets import keyring
from spidergui.core.secrets.keyring import NoKeyringError, variable_for
from spidergui.ui.background import Refresher, Tasks, in_thread
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import (
    Choice,
    TextBox,
    button,
    clear,
    column,
    label,
    panel,
    row,
    set_style,
    set_text,
    stretching,
    text_of,
)

_NAMED = re.compile(r"[‹<]secret ([\w-]*)[›>]")  # Few keyboards have the marks that are shown.
_SHOWN_BREAKS, _TYPED_BREAKS = str.maketrans("\r\n", "␍␊"), str.maketrans("␍␊", "\r\n")

KINDS = ("headers", "query", "form", "json")
_HINTS = {"query": "api_key=…"}
_LINE_LENGTH, _MOST_LINES = 50, 10  # The box grows with its text.
_NO_ORIGIN = tr("A secret is kept for one site. Give the job its start address, then press Enter here.")


def as_text(kind: str, value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if kind == "json" or not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "\n".join(line for line, _ in _lines(kind, value))


def from_text(kind: str, text: str, earlier: Any) -> Any:
    """Raise JobError for text whose names cannot be told from its values, since it may hold a secret."""
    if not text.strip():
        return None
    if kind == "json":
        return read_json(text, ())
    # A line that was not touched keeps what its text cannot show, such as being a number.
    untouched = dict(_lines(kind, earlier)) if isinstance(earlier, dict) else {}
    table: dict[str, Any] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            name, value = untouched.get(line) or _entry(kind, line, number)
            if name in table and kind != "form":
                raise JobError((), tr("line {number} repeats a name. Keep one of the two lines.", number=number))
            table[name] = [*as_list(table[name]), value] if name in table else value
    return table


def _lines(kind: str, table: dict[str, Any]) -> list[tuple[str, tuple[str, Any]]]:
    return [(_line(kind, name, one), (name, one)) for name, entry in table.items() for one in as_list(entry)]


def _line(kind: str, name: str, value: Any) -> str:
    if secret := secret_in(value):
        value = f"‹secret {secret.name}›"
    shown = value if isinstance(value, str) else json.dumps(value, default=str)
    return f"{name}{': ' if kind == 'headers' else '='}{shown}".translate(_SHOWN_BREAKS)


def _entry(kind: str, line: str, number: int) -> tuple[str, Any]:
    sign, shape = ("[:：]", tr("Name: value")) if kind == "headers" else ("=", tr("name=value"))
    name, *rest = (part.strip() for part in re.split(sign, line, maxsplit=1))
    if not (name and rest) or (kind == "headers" and not re.fullmatch(r"[^\s=\"']+", name)):
        raise JobError(
            (), tr("line {number} is not “{shape}” yet, so it is not in the job.", number=number, shape=shape)
        )
    if named := _NAMED.fullmatch(rest[0]):
        return name, {"secret": named[1]}
    if "‹secret" in rest[0]:
        raise JobError(
            (), tr("on line {number}, type the new value in place of the whole of ‹secret …›.", number=number)
        )
    return name, rest[0].translate(_TYPED_BREAKS)


class SecretList(QWidget):
    def __init__(self, enter: Callable[[str], object]) -> None:
        super().__init__()
        self._enter = enter
        self._origins: Sequence[str] = ()
        self._kept_for: dict[str, str] = {}
        self._checking = Refresher(self, self._check)
        self.states: dict[str, QLabel] = {}
        self.buttons: dict[str, QPushButton] = {}
        self._rows = column(spacing=0)
        self.setLayout(self._rows)

    def show_names(self, names: Sequence[str], origins: Sequence[str]) -> None:
        if (list(names), origins) == (list(self.states), self._origins):
            return
        clear(self._rows)
        self._origins = origins
        self.states = {name: label(name, "muted", wrap=True) for name in names}
        self.buttons = {name: button(tr("Enter…"), partial(self._enter, name), role="link") for name in names}
        for name in names:
            self.buttons[name].setAccessibleName(tr("Enter the secret {name}", name=name))
            self._rows.addWidget(panel(row(stretching(self.states[name]), self.buttons[name])))
        self.check()

    def origin_of(self, name: str) -> str:
        return self._kept_for.get(name, "")

    def check(self) -> None:
        """Only in view, since a locked keyring asks for its password."""
        if self.states and self.isVisible():
            self._checking.request()

    def showEvent(self, event: QShowEvent) -> None:
        self.check()

    async def _check(self) -> None:
        self._kept_for = await in_thread(partial(_origins_of, list(self.states)))
        for name, state in self.states.items():
            origin = self._kept_for.get(name)
            is_usable = origin in ("", *self._origins)
            if is_usable:
                state.setText(tr("{name} is kept.", name=name))
            elif origin:
                state.setText(tr("{name} is only for {origin}.", name=name, origin=origin))
            else:
                state.setText(tr("{name} is missing on this computer.", name=name))
            set_style(state, "role", "muted" if is_usable else "error")
            self.buttons[name].setText(tr("Renew…") if is_usable else tr("Enter…"))


def _origins_of(names: Sequence[str]) -> dict[str, str]:
    origins = {}
    for name in names:
        with suppress(SpiderError):
            origins[name] = keyring.find_secret(name).origin
    return origins


async def asked_secret(parent: QWidget, name: str, origins: Sequence[str], usual: str) -> tuple[str, str] | None:
    """Return a value, and the origin that may have it."""
    dialog, form = QDialog(parent.window()), QFormLayout()
    dialog.setWindowTitle(tr("Enter a secret"))
    dialog.setMinimumWidth(480)
    value, site = QLineEdit(), Choice({origin: origin for origin in origins})
    value.setEchoMode(QLineEdit.EchoMode.Password)
    value.setMaxLength(keyring.LONGEST_SECRET + 1)  # So that a longer one is refused, and not cut.
    site.choose(usual if usual in origins else origins[0])
    form.addRow(tr("Value"), value)
    form.addRow(tr("Sent only to"), site)
    accept = button(tr("Keep"), dialog.accept, role="primary")
    accept.setDefault(True)
    advice = label(
        tr("{name} goes into the system’s keyring, and not into the job. Give it whole, with any “Bearer”.", name=name)
    )
    advice.setWordWrap(True)
    dialog.setLayout(
        column(advice, form, row(None, button(tr("Cancel"), dialog.reject), accept), margin=12, spacing=12)
    )
    value.setFocus()
    is_given = await dialogs.finished(dialog) and value.text().strip()
    return (value.text().strip(), site.currentData()) if is_given else None


class RequestBox(TextBox):
    """Plain values reach the job with each key. A secret waits in the box until it is complete."""

    judged = Signal()

    def __init__(self, document: JobDocument, kind: str, title: str) -> None:
        super().__init__(2)
        self._job = document
        self._kind = kind
        self._title = title
        self._tasks = Tasks(self)
        self._shown: Any = None  # The job's value that the text stands for.
        self._waiting: Any = None  # The typed value, while it holds a secret.
        self._is_keeping = False
        self.problem = self.hint = ""
        self.secrets = SecretList(lambda name: self._tasks.start(self._ask_for(name)))
        self.setPlaceholderText(_HINTS.get(kind, ""))
        self.textChanged.connect(self._on_typed)
        document.changed.connect(self._follow_job)
        document.opened.connect(self._on_opened)
        self._show_job()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self._finish()  # Otherwise the user may be fetching the rest of it.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._waiting is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        else:
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        super().insertFromMimeData(source)
        self._finish()

    def _table(self) -> dict[str, Any]:
        return secret_fields.parsed({self._kind: self._job.value("request", self._kind)})

    def _origins(self) -> list[str]:
        job, error = self._job.last_good, self._job.error
        if job.first_url == NO_START or (error and error.key[:1] in (("start",), ("input",))):
            return []
        return sorted(job.origins, key=lambda origin: (origin != urls.origin_of(job.first_url), origin))

    def _on_opened(self) -> None:
        self._tasks.cancel()
        self._show_job()

    def _follow_job(self) -> None:
        if self._job.value("request", self._kind) != self._shown:
            self._show_job()
        self._list_secrets()
        if self._kind == "headers" and not (self._waiting or self._is_keeping):
            self._judge(self.problem)

    def _show_job(self) -> None:
        self._shown, self._waiting = self._job.value("request", self._kind), None
        set_text(self, as_text(self._kind, self._shown))  # This also empties the box's own undo history.
        self._list_secrets()
        self._judge()

    def _list_secrets(self) -> None:
        names = (one.name for one in map(secret_in, secret_fields.by_place(self._table()).values()) if one)
        self.secrets.show_names(list(dict.fromkeys(names)), self._origins())

    def _judge(self, problem: str = "", hint: str = "") -> None:
        self.problem = problem
        self.hint = hint or (withheld_warning(self._job.last_good) if self._kind == "headers" else "")
        lines = sum(1 + len(line) // _LINE_LENGTH for line in text_of(self).split("\n"))
        self._lines = min(max(lines, 2), _MOST_LINES)
        self.updateGeometry()
        self.judged.emit()

    def _on_typed(self) -> None:
        earlier, self._waiting = secret_fields.by_place(self._table()), None

        def hidden(place: Place, value: Any) -> Any:
            is_secret = (isinstance(value, str) and self._kind == "query") or secret_fields.is_secret_at(place, value)
            # What someone wrote into the file by hand stays as it is.
            return Hidden(str(value)) if is_secret and value != earlier.get(place) else value

        def withheld(place: Place, value: Any) -> Any:
            return (earlier[place] if secret_in(earlier.get(place)) else "") if isinstance(value, Hidden) else value

        try:
            typed = from_text(self._kind, text_of(self), self._shown)
        except JobError as error:
            self._judge(error.problem)
            return
        table = secret_fields.changed({self._kind: typed}, hidden)
        plain = secret_fields.changed(table, withheld)[self._kind]
        if any(isinstance(one, Hidden) and one.value for one in secret_fields.by_place(table).values()):
            self._waiting = table
        if plain and self._kind in ("headers", "query"):
            plain = {name: one for name, one in plain.items() if one or not isinstance(table[self._kind][name], Hidden)}
        self._store(plain if self._kind == "json" else plain or None)
        self._judge(hint=tr("Press Enter to put the secret into the keyring.") if self._waiting else "")

    def _store(self, value: Any) -> None:
        self._shown = json_for_toml(value) if self._kind == "json" and value is not None else value
        key = ("request", self._kind)
        self._job.set(tr("Change {title}", title=self._title), {key: self._shown}, key)

    def _finish(self) -> None:
        if self._waiting is not None and not self._is_keeping:
            self._tasks.start(self._keep(self._waiting, self._origins()))

    async def _ask_for(self, name: str) -> None:
        if not (origins := self._origins()):
            self._judge(_NO_ORIGIN)
        elif answer := await asked_secret(self, name, origins, self.secrets.origin_of(name)):
            value, origin = answer
            table = secret_fields.changed(
                self._table(), lambda _, one: Hidden(value) if one == {"secret": name} else one
            )
            await self._keep(table, [origin])

    async def _keep(self, table: dict[str, Any], origins: list[str]) -> None:
        if not origins:
            self._judge(_NO_ORIGIN)
            return
        earlier, problem = self._table(), ""
        self._is_keeping = True
        self.setReadOnly(True)  # The keyring may be asking for its password.
        self._judge(hint=tr("Waiting for the keyring…"))
        try:
            named = await in_thread(lambda: secret_fields.named(table, earlier, origins))
            try:
                await in_thread(named.keep)
            except NoKeyringError as error:
                variables = ", ".join(map(variable_for, named.values))
                problem = tr(
                    "{error} Set up or unlock one, and enter the secret again, or set {variables}.",
                    error=error,
                    variables=variables,
                )
            self._store(named.table[self._kind])
            self._show_job()
            self.secrets.check()
        except SpiderError as error:
            problem = str(error)
        finally:
            self._is_keeping = False
            self.setReadOnly(False)
        self._judge(problem)
