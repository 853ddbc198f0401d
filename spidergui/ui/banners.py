"""What the window says above its tabs about the open job, and where each message leads."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from spidergui.core.base.errors import JobError, SpiderError, StrayKeyError
from spidergui.core.base.translation import tr
from spidergui.core.job.settings import SECTIONS, settings_of
from spidergui.ui.background import Refresher, in_thread
from spidergui.ui.menus import DESIGN, RUN, SETTINGS
from spidergui.ui.widgets.basic import Banner, set_style

if TYPE_CHECKING:
    from spidergui.core.schedule.last_run import LastRun
    from spidergui.ui.window import Window

_SETTINGS = {(heading, name) for heading, section in SECTIONS.items() for name, _ in settings_of(section)}


class Banners(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document, self._crawl_controller = window, window.document, window.crawl_controller
        self._last: LastRun | None = None
        self.general, self.alarm = Banner(), Banner()  # An alarm has its own, so that nothing else can hide it.
        set_style(self.alarm.message, "role", "error")
        self._reading = Refresher(self, self._read_alarms)
        self._crawl_controller.store_changed.connect(self._reading.request)

    def refresh(self) -> None:
        self._show_general()
        self._show_alarm()

    def show_error(self, error: JobError) -> None:
        if place := self._place_of(error):
            self._go_to(*place)

    def _go_to(self, tab: int, rule: str = "") -> None:
        self._window.tabs.setCurrentIndex(tab)
        if rule:
            self._window.design.rules.select(rule)

    def _place_of(self, error: JobError) -> tuple[int, str] | None:
        """Return the tab, and the rule, whose form can mend an error."""
        document = self._document
        if not document.fits_forms or isinstance(error, StrayKeyError):
            return None
        if error.key[:1] == ("start",) or error.key[:2] in _SETTINGS:
            return SETTINGS, ""
        heading, name = (*error.key, "", "")[:2]
        if heading == "rules" and name in document.rules:
            return DESIGN, name
        owner = document.last_good.rule_of(name)
        return (DESIGN, owner) if heading == "clean" and owner else None

    def _show_general(self) -> None:
        window, tell = self._window, self.general.tell
        error, progress, tab = self._document.error, self._crawl_controller.progress, window.tabs.currentIndex()
        place, schedule = self._place_of(error) if error else None, self._document.last_good.schedule
        if self._crawl_controller.store_fault:
            tell(self._crawl_controller.store_fault)
        elif not window.is_editable:
            tell(tr("Another window or terminal is running this job. You can watch it here, but not change it."))
        elif progress and progress.offline:
            tell(tr("The network or the site is down. The run is waiting, and goes on by itself when it is back."))
        elif error and place is None:
            tell(str(error), tr("Edit as text"), window.menus.edit_text.trigger)
        elif error and _is_on_the_schedule_form(error):
            tell(str(error), tr("Show me"), window.menus.schedule.trigger)
        elif error and place not in ((tab, ""), (tab, window.design.rules.current)):
            tell(str(error), tr("Show me"), lambda: self.show_error(error))
        elif self._rows_are_outdated() and tab != SETTINGS:
            text = tr("The rules have changed since the rows were made.")
            tell(text, tr("Rebuild from the stored pages"), window.menus.rebuild.trigger)
        elif schedule.is_set and not window.scheduling.is_listed(self._document.path):
            from spidergui.core.schedule.times import schedule_in_words

            text = tr(
                "This job has a schedule, which is not turned on here: {schedule}.",
                schedule=schedule_in_words(schedule),
            )
            tell(text, tr("Turn it on…"), window.menus.schedule.trigger)
        else:
            tell("")

    def _show_alarm(self) -> None:
        scheduled = self._window.scheduling.standing_of(self._document.path)
        alarms = self._last.alarms if self._last and not self._rows_are_outdated() else ()
        is_told_elsewhere = self._crawl_controller.is_running or self._window.logins.barrier
        if scheduled and scheduled.failure and not alarms and not is_told_elsewhere:
            self.alarm.tell(
                tr("On its schedule: {failure}", failure=scheduled.failure),
                tr("Scheduled jobs"),
                self._window.controller.show_list,
            )
            return
        text = " ".join(alarms[:2]) + (
            tr(" The receipt has {number} more.", number=len(alarms) - 2) if len(alarms) > 2 else ""
        )
        suspected = self._last.suspected_rules if self._last and alarms else ()
        rules = (name for name in suspected if name in self._document.rules)
        if rule := next(rules, None):
            self.alarm.tell(text, tr("Show the rule"), lambda: self._go_to(DESIGN, rule))
        else:
            self.alarm.tell(text, tr("Show the receipt"), self._show_receipt)

    def _show_receipt(self) -> None:
        self._go_to(RUN)
        self._window.run_tab.side_tabs.setCurrentIndex(0)

    def _rows_are_outdated(self) -> bool:
        job, made_by = self._document.job, self._crawl_controller.table_job
        return bool(job and made_by and not self._crawl_controller.is_running and not job.reads_like(made_by))

    async def _read_alarms(self) -> None:
        from spidergui.core.schedule.last_run import read_last_run

        store, state, last = self._crawl_controller.store, self._crawl_controller.state, None
        if state == "running" and not self._crawl_controller.is_running:
            return  # What the run before found stands until this one has ended.
        if store and state == "finished":
            with suppress(SpiderError):  # The other banner reports it.
                last = await in_thread(lambda: read_last_run(store, self._last))
        self._last = last if store == self._crawl_controller.store else None
        self._show_alarm()


def _is_on_the_schedule_form(error: JobError) -> bool:
    from spidergui.ui.schedule import form

    return error.key in form.SETTINGS
