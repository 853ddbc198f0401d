"""Saying when a job runs, in plain words or as a cron line."""

import re
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from spidergui.core.language import tr
from spidergui.core.schedule.times import DAYS, PLAIN_CRON
from spidergui.ui.widgets import Choice, column, label, panel, row, stretching, typed_number

_KINDS = {
    "interval": tr("At an interval"),
    "daily": tr("Every day"),
    "weekly": tr("On chosen weekdays"),
    "cron": tr("By a cron line"),
    "never": tr("Never by itself"),
}
_UNITS = {"1": tr("minutes"), "60": tr("hours"), "1440": tr("days")}
_TIME = re.compile(r"([01]?\d|2[0-3])(?:[:：.]([0-5]\d))?")


class WhenInput(QWidget):
    edited = Signal()

    def __init__(self, every_minutes: Any, cron: Any) -> None:
        super().__init__()
        self.kind, self.unit = Choice(_KINDS), Choice(_UNITS)
        self.number, self.time, self.cron = QLineEdit("1"), QLineEdit("07:00"), QLineEdit("0 7 * * *")
        self.days = {day: QCheckBox(name) for day, name in DAYS.items()}
        for widget, name, width in (
            (self.kind, tr("When"), 190),
            (self.number, tr("Interval"), 70),
            (self.unit, tr("Unit"), 110),
            (self.time, tr("Time of day"), 70),
            (self.cron, tr("Cron line"), 190),
        ):
            widget.setAccessibleName(name)
            widget.setFixedWidth(width)
        self._parts = {
            panel(row(label(tr("every")), self.number, self.unit)): ("interval",),
            panel(row(label(tr("at")), self.time)): ("daily", "weekly"),
            panel(row(self.cron, label(tr("minute hour day month weekday"), "muted"))): ("cron",),
        }
        weekdays = panel(row(*self.days.values(), None, spacing=12))
        self.setLayout(column(row(self.kind, *self._parts, stretching(QWidget())), weekdays, spacing=8))
        self._parts[weekdays] = ("weekly",)
        self._show(every_minutes, str(cron or ""))
        self.kind.activated.connect(self._show_parts)
        for signal in (
            *(self.kind.activated, self.unit.activated),
            *(line.textEdited for line in (self.number, self.time, self.cron)),
            *(box.clicked for box in self.days.values()),
        ):
            signal.connect(lambda *_: self.edited.emit())

    def values(self) -> tuple[float | None, str | None]:
        """Return `every_minutes` and `cron`, or raise a ValueError that says what is missing."""
        kind = self.kind.currentData()
        if kind == "never":
            return None, None
        if kind == "cron":
            if not self.cron.text().strip():
                raise ValueError(tr("Type a cron line, such as 0 7 * * * for every day at 7:00."))
            return None, self.cron.text().strip()
        if kind == "interval":
            number = typed_number(self.number.text())
            if not isinstance(number, int | float) or number <= 0:
                raise ValueError(tr("The interval must be a number above 0."))
            minutes = round(number * int(self.unit.currentData()), 6)
            return int(minutes) if minutes == int(minutes) else minutes, None
        if not (time := _TIME.fullmatch(self.time.text().strip())):
            raise ValueError(tr("Type the time on a 24-hour clock, such as 07:00 or 18:30."))
        days = ",".join(str(day) for day, box in self.days.items() if box.isChecked()) if kind == "weekly" else "*"
        if not days:
            raise ValueError(tr("Tick at least one day."))
        return None, f"{int(time[2] or 0)} {int(time[1])} * * {'1-5' if days == '1,2,3,4,5' else days}"

    def _show(self, minutes: Any, cron: str) -> None:
        kind, unit, days = "daily", 60, "12345"
        if minutes is not None:
            is_number = isinstance(minutes, int | float)
            kind, unit = "interval", next((size for size in (1440, 60) if is_number and minutes % size == 0), 1)
            self.number.setText(f"{minutes / unit:.10g}" if is_number else str(minutes))
        elif plain := PLAIN_CRON.fullmatch(cron):
            self.time.setText(f"{int(plain[2]):02}:{int(plain[1]):02}")
            kind, days = "daily" if plain[3] == "*" else "weekly", days if plain[3] in ("*", "1-5") else plain[3]
        elif cron:
            kind = "cron"
        self.cron.setText(cron or self.cron.text())
        self.kind.choose(kind)
        self.unit.choose(str(unit))
        for day, box in self.days.items():
            box.setChecked(str(day) in days)
        self._show_parts()

    def _show_parts(self) -> None:
        for part, kinds in self._parts.items():
            part.setVisible(self.kind.currentData() in kinds)
