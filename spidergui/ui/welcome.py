"""What an empty window says."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from spidergui.core.language import tr
from spidergui.ui import theme
from spidergui.ui.widgets import button, caption_of, clear, column, label, panel, row, tooltip, without_mnemonics

_STEPS = (
    tr("1   Paste a page’s address into the bar above and press Fetch, or start from a spreadsheet."),
    tr("2   Check the proposed table. Click anything on the page to add a column."),
    tr("3   Press Run, and export the rows to Excel, CSV or a database."),
)


class Welcome(QWidget):
    def __init__(self, example: QAction, others: Sequence[QAction], open_job: Callable[[Path], None]) -> None:
        super().__init__()
        self._open_job = open_job
        logo = QLabel()
        logo.setPixmap(theme.icon("spidergui").pixmap(56, 56))
        self.example_button = button(tr("Try the example"), example.trigger, role="primary")
        buttons = row(self.example_button, *(button(caption_of(action), action.trigger) for action in others), None)
        self._recent = column(spacing=0)
        title = row(logo, label(tr("Turn a website into a table"), "title"), None, spacing=14)
        note = label(tr("The example crawls a small bookshop on this computer, and needs no network."), "muted")
        card = panel(
            column(
                title,
                column(*map(label, _STEPS), spacing=8),
                column(buttons, note),
                self._recent,
                margin=32,
                spacing=20,
            ),
            "card",
        )
        self.setLayout(column(None, row(None, card, None), None, None))

    def show_recent(self, paths: Sequence[Path]) -> None:
        clear(self._recent)
        if paths:
            self._recent.addWidget(label(tr("Recent jobs"), "heading"))
        for path in paths[:5]:
            link = button(without_mnemonics(path.name), partial(self._open_job, path), role="link")
            link.setToolTip(tooltip(str(path)))
            self._recent.addWidget(link, 0, Qt.AlignmentFlag.AlignLeft)
