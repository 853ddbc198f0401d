"""The head of the receipt: the verdict, and each doubt with its page and its remedy."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.report.verdict import Doubt, Remedy, Verdict
from spidergui.core.store.queries import RowSelection
from spidergui.ui.widgets.basic import button, column, label, panel, row, stretching, tooltip

_LONGEST_SENTENCE = 400
_REMEDIES = {
    Remedy.RESUME: tr("Resume"),
    Remedy.RETRY: tr("Retry##the failed pages"),
    Remedy.ADD_PAGER: tr("Add the pager"),
    Remedy.USE_BROWSER: tr("Run the scripts"),
    Remedy.LIFT_PAGE_LIMIT: tr("Remove the limit"),
    Remedy.LIFT_TIME_LIMIT: tr("Remove the limit"),
    Remedy.LIFT_DEPTH_LIMIT: tr("Go one deeper"),
    Remedy.RUN_AGAIN: tr("Run again"),
    Remedy.CHECK_RULES: tr("Check the rules"),
}


class VerdictPane(QScrollArea):
    """Shows a verdict. It is as high as its content, and scrolls when that would crowd out the figures below."""

    followed = Signal(object)  # A selection of pages or rows.
    remedy_chosen = Signal(object)  # A Doubt.
    dismissed = Signal(object, bool)  # A DoubtKind, and False to take that back.

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def show_verdict(self, verdict: Verdict | None) -> None:
        self.setVisible(verdict is not None)
        if verdict is None:
            return
        parts: list[QWidget] = [label(verdict.title, verdict.completeness, wrap=True)]
        if verdict.grounds:
            parts.append(label(verdict.grounds, wrap=True))
        parts += [*map(self._card, verdict.doubts), *map(self._dismissed_line, verdict.dismissed)]
        if old := self.takeWidget():
            old.deleteLater()  # One of its buttons may be the caller.
        self.setWidget(panel(column(*parts, None)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        if content := self.widget():
            self.setMaximumHeight(content.heightForWidth(self.viewport().width()))

    def _card(self, doubt: Doubt) -> QFrame:
        buttons: list[QPushButton | None] = []
        if doubt.remedy:
            buttons.append(button(_REMEDIES[doubt.remedy], partial(self.remedy_chosen.emit, doubt)))
        if doubt.leads_to:
            text = tr("Show the rows") if isinstance(doubt.leads_to, RowSelection) else tr("Show the page")
            buttons.append(show := button(text, partial(self.followed.emit, doubt.leads_to), role="link"))
            show.setToolTip(tooltip(doubt.page.address) if doubt.page else "")
        buttons.append(None)
        if doubt.kind.may_be_dismissed:
            buttons.append(
                dismiss := button(tr("Dismiss##a doubt"), partial(self.dismissed.emit, doubt.kind, True), role="link")
            )
            dismiss.setToolTip(tr("Doubts of this kind no longer count for this job, in later runs too."))
        sentence = label(shortened(doubt.sentence, _LONGEST_SENTENCE), wrap=True)
        sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        return panel(column(sentence, row(*buttons), margin=8, spacing=4), "banner")

    def _dismissed_line(self, doubt: Doubt) -> QFrame:
        text = label(shortened(tr("Dismissed: {doubt}", doubt=doubt.sentence), _LONGEST_SENTENCE), "muted", wrap=True)
        undo = button(tr("Undo##a dismissal"), partial(self.dismissed.emit, doubt.kind, False), role="link")
        return panel(row(stretching(text), undo))
