"""Pages and errors over time."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame

from spidergui.core.wording import duration
from spidergui.ui import theme

_SERIES = (("done", "link"), ("failed", "error"))


class Chart(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.samples: Sequence[tuple[float, int, int]] = ()
        self.setProperty("role", "card")
        self.setAccessibleName("Chart of pages and errors over time")
        self.setMinimumSize(220, 110)

    def show_samples(self, samples: Sequence[tuple[float, int, int]]) -> None:
        self.samples = samples
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(theme.colour("muted"))
            if len(self.samples) < 2:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Pages and errors over time")
                return
            top = _round_up(max(max(sample[1:]) for sample in self.samples))
            left = self.fontMetrics().horizontalAdvance(f"{top:,}") + 18
            area = QRectF(self.rect()).adjusted(left, 16, -90, -self.fontMetrics().height() - 12)
            self._draw_axes(painter, area, top)
            self._draw_lines(painter, area, top)

    def _draw_axes(self, painter: QPainter, area: QRectF, top: int) -> None:
        for value in (0, top // 2, top):
            height = area.bottom() - area.height() * value / top
            painter.setPen(theme.colour("hover"))
            painter.drawLine(QPointF(area.left(), height), QPointF(area.right(), height))
            painter.setPen(theme.colour("muted"))
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, height - 10, area.left() - 8, 20), flags, f"{value:,}")
        below = QRectF(area.left(), area.bottom() + 5, area.width(), 24)
        painter.drawText(below, Qt.AlignmentFlag.AlignLeft, "0")
        painter.drawText(below, Qt.AlignmentFlag.AlignRight, duration(self.samples[-1][0]))

    def _draw_lines(self, painter: QPainter, area: QRectF, top: int) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        seconds, taken = max(self.samples[-1][0], 0.001), -math.inf
        for index, (name, colour) in enumerate(_SERIES, 1):
            points = [
                QPointF(
                    area.left() + area.width() * sample[0] / seconds,
                    area.bottom() - area.height() * sample[index] / top,
                )
                for sample in self.samples
            ]
            painter.setPen(QPen(theme.colour(colour), 2))
            painter.drawPolyline(points)
            line = self.fontMetrics().height()
            taken = points[-1].y() if abs(points[-1].y() - taken) > line else taken + line
            painter.drawText(QPointF(area.right() + 8, taken + line / 4), f"{self.samples[-1][index]:,} {name}")


def _round_up(value: float) -> int:
    power = 10 ** int(math.log10(max(value, 1)))
    return next(int(step * power) for step in (2, 4, 6, 8, 10) if step * power >= value)
