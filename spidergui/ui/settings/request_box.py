"""The box for a request's headers, parameters or body. A secret that is typed into it goes to the keyring."""

from typing import Any

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent

from spidergui.core import urls
from spidergui.core.errors import JobError, SpiderError
from spidergui.core.fetch.vault import NoKeyringError, variable_for
from spidergui.core.job.headers import withheld_warning
from spidergui.core.job.model import NO_START
from spidergui.core.job.sending import json_for_toml, secret_in
from spidergui.core.language import tr
from spidergui.core.propose import hiding
from spidergui.core.propose.hiding import Hidden, Place
from spidergui.ui.background import Tasks, in_thread
from spidergui.ui.document import JobDocument
from spidergui.ui.settings import request_text
from spidergui.ui.settings.secret_list import SecretList, asked_secret
from spidergui.ui.widgets import TextBox, set_text, text_of

KINDS = ("headers", "query", "form", "json")
_HINTS = {"query": "api_key=…"}
_LINE_LENGTH, _MOST_LINES = 50, 10  # The box grows with its text.
_NO_ORIGIN = tr("A secret is kept for one site. Give the job its start address, then press Enter here.")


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
        return hiding.parsed({self._kind: self._job.value("request", self._kind)})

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
        set_text(self, request_text.as_text(self._kind, self._shown))  # This also empties the box's own undo history.
        self._list_secrets()
        self._judge()

    def _list_secrets(self) -> None:
        names = (one.name for one in map(secret_in, hiding.by_place(self._table()).values()) if one)
        self.secrets.show_names(list(dict.fromkeys(names)), self._origins())

    def _judge(self, problem: str = "", hint: str = "") -> None:
        self.problem = problem
        self.hint = hint or (withheld_warning(self._job.last_good) if self._kind == "headers" else "")
        lines = sum(1 + len(line) // _LINE_LENGTH for line in text_of(self).split("\n"))
        self._lines = min(max(lines, 2), _MOST_LINES)
        self.updateGeometry()
        self.judged.emit()

    def _on_typed(self) -> None:
        earlier, self._waiting = hiding.by_place(self._table()), None

        def hidden(place: Place, value: Any) -> Any:
            is_secret = (isinstance(value, str) and self._kind == "query") or hiding.is_secret_at(place, value)
            # What someone wrote into the file by hand stays as it is.
            return Hidden(str(value)) if is_secret and value != earlier.get(place) else value

        def withheld(place: Place, value: Any) -> Any:
            return (earlier[place] if secret_in(earlier.get(place)) else "") if isinstance(value, Hidden) else value

        try:
            typed = request_text.from_text(self._kind, text_of(self), self._shown)
        except JobError as error:
            self._judge(error.problem)
            return
        table = hiding.changed({self._kind: typed}, hidden)
        plain = hiding.changed(table, withheld)[self._kind]
        if any(isinstance(one, Hidden) and one.value for one in hiding.by_place(table).values()):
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
            table = hiding.changed(self._table(), lambda _, one: Hidden(value) if one == {"secret": name} else one)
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
            named = await in_thread(lambda: hiding.named(table, earlier, origins))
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
