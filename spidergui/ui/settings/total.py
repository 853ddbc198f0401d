"""The field for `[records] total`: where the site says how many records there are."""

from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from spidergui.core.base.translation import tr
from spidergui.core.job.records import TOTAL_KEY
from spidergui.ui import theme
from spidergui.ui.design.rule_editor import FINDER_FORMS
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets.basic import (
    Choice,
    capitalised,
    column,
    label,
    row,
    set_style,
    set_text,
    show_text,
    stretching,
)

_AUTOMATIC, _IGNORED = "automatic", "ignored"
_EXAMPLES = {
    "css": ".count",
    "xpath": '//*[@id="count"]',
    "regex": r"of (\d+) results",
    "json": "meta.total",
    "header": "X-Total-Count",
}


class TotalField(QWidget):
    """Lets the site's total be found by itself, be ignored, or be named by a finder."""

    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self._document = document
        own = {_AUTOMATIC: tr("Find it automatically"), _IGNORED: tr("Ignore it")}
        self.way = Choice(own | {finder: FINDER_FORMS[finder].title for finder in _EXAMPLES})
        self.way.setAccessibleName(tr("The site’s total"))
        self.pattern = QLineEdit()
        self.pattern.setFont(theme.code_font())
        self.pattern.setAccessibleName(tr("Where the total is"))
        self.error = label(role="error", wrap=True)
        advice = tr("How many records the site says there are. The receipt compares the rows with it.")
        title = row(label(tr("The site’s total")), stretching(self.way), spacing=24)
        self.setLayout(column(title, self.pattern, self.error, label(advice, "muted", wrap=True), spacing=2))
        self.way.activated.connect(self._switch)
        self.pattern.textEdited.connect(lambda: self._store(TOTAL_KEY))
        document.changed.connect(self._refresh)

    def _switch(self) -> None:
        self._store(None)
        self._refresh()
        self.pattern.setFocus()

    def _store(self, typing_in: object) -> None:
        way, earlier = self.way.currentData(), self._document.value(*TOTAL_KEY)
        value: Any = False if way == _IGNORED else None
        if way in _EXAMPLES:
            kept = earlier if isinstance(earlier, dict) and way in earlier else {}  # Such as its attr.
            value = kept | {way: self.pattern.text()}
        self._document.set(tr("Change {label}", label=tr("The site’s total")), {TOTAL_KEY: value}, typing_in)

    def _refresh(self) -> None:
        value, error = self._document.value(*TOTAL_KEY), self._document.error
        given = value if isinstance(value, dict) else {}
        way = next((finder for finder in _EXAMPLES if finder in given), _IGNORED if value is False else _AUTOMATIC)
        self.way.choose(way)
        set_text(self.pattern, str(given.get(way, "")))
        self.pattern.setPlaceholderText(tr("such as {example}", example=_EXAMPLES.get(way, "")))
        self.pattern.setVisible(way in _EXAMPLES)
        # An empty pattern is no mistake yet, and the example in the box says what to do.
        problem = error.problem if error and error.key[:2] == TOTAL_KEY and given.get(way) != "" else ""
        show_text(self.error, capitalised(problem))
        set_style(self.pattern, "wrong", bool(problem))
