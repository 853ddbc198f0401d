"""The fields for a job's start and for its input's address. A key that is typed into one goes to the keyring."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QLineEdit

from spidergui.core.errors import SpiderError
from spidergui.core.job import url_keys
from spidergui.core.job.editing import as_list
from spidergui.core.job.entries import Key
from spidergui.core.job.setting import Setting
from spidergui.core.language import tr
from spidergui.ui.background import Tasks
from spidergui.ui.document import JobDocument
from spidergui.ui.settings.field import Field
from spidergui.ui.widgets import TextBox, label, set_text, show_text, text_of

_STILL_TYPING = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


class AddressField(Field):
    """The rest of an address reaches the job with each keystroke. A key waits in the field until it is complete."""

    def __init__(self, document: JobDocument, key: Key, setting: Setting) -> None:
        super().__init__(document, key, setting)
        self._tasks = Tasks(self)
        self.hint = label(wrap=True)
        self.hint.hide()
        if layout := self.layout():
            layout.addWidget(self.hint)
        self.input.installEventFilter(self)
        document.opened.connect(self._on_opened)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() not in _STILL_TYPING:
            self._finish()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._finish()
        return False

    @property
    def _box(self) -> QLineEdit | TextBox:
        assert isinstance(self.input, QLineEdit | TextBox)
        return self.input

    def _text(self) -> str:
        return self._box.text() if isinstance(self._box, QLineEdit) else text_of(self._box)

    def _addresses(self) -> list[str]:
        return as_list(super()._typed())

    def _has_new_key(self) -> bool:
        """A key that is written in the job already stays there, so that the job still needs no keyring."""
        in_the_job = set(map(str, as_list(self._document.value(*self._key))))
        if not any(map(url_keys.has_key, set(self._addresses()) - in_the_job)):
            return False
        known = {pair for address in in_the_job for pair in url_keys.keys_in(address)}
        return any((name, key.value) not in known for name, key in url_keys.split_keys(self._addresses())[1].items())

    def _typed(self) -> Any:
        if not self._has_new_key():
            return super()._typed()
        plain = url_keys.split_keys(self._addresses())[0]
        return plain[0] if isinstance(self.input, QLineEdit) else plain

    def _store(self) -> None:
        edited = set(self._addresses()) - set(map(str, as_list(self._document.value(*self._key))))
        super()._store()
        if not self._has_new_key():
            may_warn = any(map(url_keys.has_key, edited))  # Only these, since there may be thousands.
            show_text(
                self.hint, url_keys.left_in_warning(url_keys.split_keys(self._addresses())[0]) if may_warn else ""
            )
            return
        show_text(self.hint, tr("Press Enter to put the secret into the keyring."))
        pasted = QApplication.clipboard().text().strip()
        if url_keys.split_keys(pasted.split())[1] and pasted in self._text():
            self._finish()

    def _finish(self) -> bool:
        """Return whether there is a key to keep."""
        has_key = self._has_new_key()
        if has_key and not self._box.isReadOnly():
            self._box.setReadOnly(True)  # The keyring may be asking for its password.
            show_text(self.hint, tr("Waiting for the keyring…"))
            self._tasks.start(self._keep()).add_done_callback(lambda _: self._box.setReadOnly(False))
        return has_key

    async def _keep(self) -> None:
        from spidergui.ui.pasting import keep_keys

        try:
            changes, note, lack = await keep_keys(self._document, self._key, self._addresses())
        except SpiderError as error:
            show_text(self.hint, str(error))
            return
        self._document.set(tr("Change {label}", label=self._setting.label), changes, self._key)
        self._show_job()
        if isinstance(self._box, TextBox):
            self._box.moveCursor(QTextCursor.MoveOperation.End)
        show_text(self.hint, lack or note)

    def _on_opened(self) -> None:
        self._tasks.cancel()
        self._show_job()
        show_text(self.hint, "")

    def _show_job(self) -> None:
        """This also empties the field's own undo history."""
        set_text(self._box, "\n".join(map(str, as_list(self._document.value(*self._key)))))
