"""The list of the secrets that a request or the steps name, and the dialog for entering one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QLineEdit, QPushButton, QWidget

from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.job import editing
from spidergui.core.job.secret_fields import SecretValue, map_values, name_secrets
from spidergui.core.job.steps import secrets_in
from spidergui.core.secrets import keyring
from spidergui.ui.background import Refresher, Tasks, in_thread
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import (
    Choice,
    button,
    clear,
    column,
    label,
    panel,
    row,
    set_style,
    stretching,
)


class SecretList(QWidget):
    """Shows whether each named secret is on this computer, with a button to enter it."""

    def __init__(self, enter: Callable[[str], object]) -> None:
        super().__init__()
        self._enter = enter
        self._origins: Sequence[str] = ()
        self._origin_by_name: dict[str, str] = {}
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
        return self._origin_by_name.get(name, "")

    def check(self) -> None:
        """Look the secrets up, but only while the list is visible, since a locked keyring asks for its password."""
        if self.states and self.isVisible():
            self._checking.request()

    def showEvent(self, event: QShowEvent) -> None:
        self.check()

    async def _check(self) -> None:
        self._origin_by_name = await in_thread(partial(_origins_of, list(self.states)))
        for name, state in self.states.items():
            origin = self._origin_by_name.get(name)
            is_usable = origin in ("", *self._origins)
            if is_usable:
                state.setText(tr("{name} is saved.", name=name))
            elif origin:
                state.setText(tr("{name} is only for {origin}.", name=name, origin=origin))
            else:
                state.setText(tr("{name} is missing on this computer.", name=name))
            set_style(state, "role", "muted" if is_usable else "error")
            self.buttons[name].setText(tr("Renew…") if is_usable else tr("Enter…"))


class StepSecrets(QWidget):
    """The secrets that the job's steps type into a form."""

    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self._document = document
        self._tasks = Tasks(self)
        self.secrets = SecretList(lambda name: self._tasks.start(self._ask_for(name)))
        self.setLayout(column(label(tr("Secrets for the form")), self.secrets, spacing=2))
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        names = dict.fromkeys(secret.name for _, secret in secrets_in(self._document.steps))
        self.secrets.show_names(list(names), self._document.origins)
        self.setVisible(bool(names and self._document.origins))

    async def _ask_for(self, name: str) -> None:
        document = self._document
        if not (answer := await ask_for_secret(self, name, document.origins, self.secrets.origin_of(name))):
            return
        value, origin = answer
        earlier = {"steps": document.value("steps")}
        table = map_values(earlier, lambda _, old: SecretValue(value) if old == {"secret": name} else old)
        named = await in_thread(lambda: name_secrets(table, earlier, [origin]))
        if obstacle := await in_thread(named.save_or_explain):
            dialogs.show_message(self, obstacle)
        text = document.text  # It has another name now, if another site had this one.
        for index, step in enumerate(named.table["steps"]):
            text = editing.with_step(text, index, step)
        document.edit(tr("Enter a secret"), text)
        self.secrets.check()


def _origins_of(names: Sequence[str]) -> dict[str, str]:
    """Return the origin that each secret is for, leaving out those that are missing."""
    origins = {}
    for name in names:
        with suppress(SpiderError):
            origins[name] = keyring.find_secret(name).origin
    return origins


async def ask_for_secret(parent: QWidget, name: str, origins: Sequence[str], usual: str) -> tuple[str, str] | None:
    """Ask for a secret's value and the origin that may get it. Return None if the user cancels."""
    dialog = QDialog(parent.window())
    form = QFormLayout()
    dialog.setWindowTitle(tr("Enter a secret"))
    dialog.setMinimumWidth(480)
    value = QLineEdit()
    site = Choice({origin: origin for origin in origins})
    value.setEchoMode(QLineEdit.EchoMode.Password)
    value.setMaxLength(keyring.LONGEST_SECRET + 1)  # So that a longer one is refused, and not cut.
    site.choose(usual if usual in origins else origins[0])
    form.addRow(tr("Value"), value)
    form.addRow(tr("Sent only to"), site)
    accept = button(tr("Save"), dialog.accept, role="primary")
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
