"""The dialog for editing the job's TOML text."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.job.file import parse_job
from spidergui.ui import theme
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import button, column, label, row, stretching, text_of


async def edit_as_text(parent: QWidget, document: JobDocument) -> None:
    """Let the user change the job's text, showing its first error as they type."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(tr("The job as text"))
    dialog.resize(860, 560)
    editor = QPlainTextEdit()
    editor.setTabChangesFocus(True)
    editor.setFont(theme.code_font())
    problem = label(role="error", wrap=True)

    def check() -> None:
        try:
            parse_job(text_of(editor))
            problem.clear()
        except JobError as error:
            problem.setText(str(error))

    editor.textChanged.connect(check)
    editor.setPlainText(document.text)
    buttons = row(None, button(tr("Cancel"), dialog.reject), button(tr("Apply"), dialog.accept, role="primary"))
    dialog.setLayout(column(stretching(editor), problem, buttons, margin=12))
    if await dialogs.finished(dialog):
        document.edit(tr("Edit as Text"), text_of(editor))
