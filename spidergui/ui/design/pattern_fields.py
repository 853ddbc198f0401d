"""Two ways to write a regex: with its groups in colour, or as the texts on either side."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from spidergui.core.job.between import pattern_between, texts_around
from spidergui.core.job.patterns import group_spans
from spidergui.core.language import tr
from spidergui.ui import theme
from spidergui.ui.widgets import set_text, text_of

REFERENCE = r"(.*?) anything   (\d+) digits   \s* spaces   (?P<name>…) a column   \. a dot"


class GroupColours(QSyntaxHighlighter):
    def __init__(self, box: QPlainTextEdit) -> None:
        super().__init__(box.document())
        self._box = box
        self._is_on = False

    def turn(self, is_on: bool) -> None:
        if is_on != self._is_on:
            self._is_on = is_on
            was_blocked = self._box.blockSignals(True)  # Qt reports new colours as an edit.
            self.rehighlight()
            self._box.blockSignals(was_blocked)

    def highlightBlock(self, text: str) -> None:
        pattern, start = text_of(self._box) if self._is_on else "", self.currentBlock().position()
        for number, span in enumerate(group_spans(pattern)):
            # Qt counts a character beyond the basic plane as two.
            first, last = (max(len(pattern[:end].encode("utf-16-le")) // 2 - start, 0) for end in span)
            colour = QTextCharFormat()
            colour.setBackground(theme.rule_colour(number + 1, 90))
            self.setFormat(first, last - first, colour)


class BetweenForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.before, self.after = QLineEdit(), QLineEdit()
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(5)
        for title, field, example in (
            (tr("Comes after"), self.before, tr("Price:")),
            (tr("Comes before"), self.after, "</span>"),
        ):
            field.setFont(theme.code_font())
            field.setPlaceholderText(tr("such as {example}", example=example))
            field.textEdited.connect(self.edited)
            form.addRow(title, field)

    def pattern(self) -> str:
        before, after = self.before.text(), self.after.text()
        return pattern_between(before, after) if before or after else ""

    def show_pattern(self, pattern: str) -> None:
        if pattern != self.pattern():
            for field, text in zip((self.before, self.after), texts_around(pattern) or ("", ""), strict=True):
                set_text(field, text)
