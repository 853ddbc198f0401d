"""The elements around the cursor in the source. Each can be made into a rule."""

import re
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from spidergui.core.language import tr
from spidergui.core.preview.result import Ancestor
from spidergui.core.wording import shortened
from spidergui.ui.background import Refresher
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.design.rule_edits import TEMPLATES
from spidergui.ui.widgets import button, clear, label, row

_ELEMENTS_SHOWN = 5


class ElementPath(QWidget):
    rule_asked = Signal(str, object)  # The name of a template, and the elements down to the chosen one.

    def __init__(self, previews: PreviewController) -> None:
        super().__init__()
        self._previews = previews
        self._offset = 0
        self._looking = Refresher(self, self._look)
        self._row = row(spacing=0)
        self.buttons: list[QPushButton] = []
        self.setLayout(self._row)
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        previews.sample_changed.connect(lambda: self._show([]))
        self._show([])

    def look_at(self, offset: int) -> None:
        self._offset = offset
        if not self._previews.is_json:
            self._looking.request()

    async def _look(self) -> None:
        self._show(await self._previews.ancestors(self._offset))

    def _show(self, ancestors: list[Ancestor]) -> None:
        clear(self._row)
        self.buttons = []
        hint = (
            tr("Make a rule from: ") if ancestors else tr("Click in the source to make a rule from the element there.")
        )
        self._row.addWidget(label(hint if self._previews.sample else "", "muted"))
        for index in range(len(ancestors))[-_ELEMENTS_SHOWN:]:
            if self.buttons:
                self._row.addWidget(label("›", "muted"))
            self.buttons.append(one := button(shortened(ancestors[index].selector, 24), role="link"))
            menu = QMenu(one)
            for name, template in TEMPLATES.items():
                if "step" not in template.entry:
                    menu.addAction(template.title, partial(self.rule_asked.emit, name, ancestors[: index + 1]))
            one.setMenu(menu)
            self._row.addWidget(one)
        self._row.addStretch(1)


def selector_for(path: list[Ancestor], within: tuple[int, int] | None, *, all_alike: bool) -> str:
    """Name the last element by itself and, if it is a bare tag, by the nearest one above that is inside `within`."""
    inside = [one.selector if all_alike else one.exact for one in path if within is None or one.place[0] > within[0]]
    if not inside:
        return ":scope"
    *above, last = inside
    if re.search("[.#]", last) or not above:
        return last
    return f"{next((one for one in reversed(above) if re.search('[.#]', one)), above[-1])} {last}"


def name_for(path: list[Ancestor]) -> str:
    return re.sub(r"\W", "_", found[1]) if (found := re.search("[.#](.*)", path[-1].selector)) else ""
