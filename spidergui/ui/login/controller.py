"""The open job's login, and the questions when a login or a captcha pauses its run."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from spidergui.core.base import urls
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.fetch.block_detection import shows_login
from spidergui.core.fetch.browser.requirements import old_browser_warning
from spidergui.core.schedule.last_run import LastRun, read_last_run
from spidergui.core.secrets.logins import forget_login, lacks_login
from spidergui.core.store.runs import StopReason
from spidergui.ui.background import Refresher, Tasks, in_thread
from spidergui.ui.controllers.crawl import CrawlController
from spidergui.ui.controllers.run import RunController
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.document import JobDocument
from spidergui.ui.login.client import LoginProcess, login_address
from spidergui.ui.preferences import Preferences
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import Banner, button

PAUSED = {
    StopReason.LOGIN: tr("The run is paused, because the login has expired. No page is lost."),
    StopReason.BLOCKED: tr("The run is paused, because the site shows a captcha or a block page. No page is lost."),
}
ADVICE = {
    StopReason.LOGIN: tr("Log in again, and the run goes on by itself. If only this page is closed to you, skip it."),
    StopReason.BLOCKED: tr("SpiderGUI does not solve captchas. Wait a while, or raise the delay in Settings."),
}

Step = Callable[[], Coroutine[Any, Any, None]]
_LOG_IN, _SKIP = tr("Log In…"), tr("Skip This Page")
_NO_LOGIN = tr("This job needs a login, and this computer has none for it.")


def block_reason(crawl_controller: CrawlController) -> StopReason | None:
    """Return the run's stop reason, if an expired login or a block page has paused it."""
    reason = crawl_controller.status.stop_reason
    return reason if crawl_controller.state == "interrupted" and reason in PAUSED else None


class LoginController(QObject):
    noted = Signal(str)  # For the status line.
    first_page_needed = Signal()  # The user has logged in, and no run waits for that.
    began_job = Signal()  # A job without rules has got its first page from behind the login.

    def __init__(
        self,
        window: QWidget,
        document: JobDocument,
        crawl_controller: CrawlController,
        previews: PreviewController,
        runs: RunController,
        preferences: Preferences,
        typed_address: Callable[[], str],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._document = document
        self._crawl_controller = crawl_controller
        self._previews = previews
        self._runs = runs
        self._preferences = preferences
        self._typed_address = typed_address
        self._tasks = Tasks(self)
        self._visiting: asyncio.Future[bool] | None = None
        self._visit: LoginProcess | None = None
        self._last: LastRun | None = None
        self._checked: object = None
        self._lacks_login = self._sample_is_login = self._proposes = False
        self._has_read_warning = False
        self.banner = Banner()
        self.skip_button = button(_SKIP, lambda: self._tasks.start(self._skip()))
        if layout := self.banner.layout():
            layout.addWidget(self.skip_button)
        self._checking, self._judging = Refresher(self, self._check_login), Refresher(self, self._judge_sample)
        self._reading = Refresher(self, self._read_barrier)
        self._document.changed.connect(self._checking.request)
        self._document.opened.connect(self._on_opened)
        previews.sample_changed.connect(self._judging.request)
        previews.fetched.connect(self._on_fetched)
        self._crawl_controller.store_changed.connect(self._reading.request)
        self._crawl_controller.barred.connect(lambda: self._tasks.start(self._ask_about_barrier()))
        runs.login_needed.connect(lambda run: self._tasks.start(self._ask_for_login(run)))

    @property
    def is_open(self) -> bool:
        return self._visit is not None

    def log_in(self) -> None:
        self._tasks.start(self._log_in())

    async def forget(self) -> None:
        if not (address := self._document.last_good.request.login):
            return
        site = urls.site_of(address)
        question = tr(
            "Forget the login at {site}? Every job on this computer that uses it will need a new one.", site=site
        )
        if await dialogs.ask(self._window, question, tr("Forget the Login")):
            await in_thread(lambda: forget_login(address))
            self.noted.emit(tr("The login at {site} is forgotten.", site=site))
            self._check_again()

    def cancel(self) -> None:
        if self._visiting and self._visit:
            self._visiting.cancel()
            self._visit.close()

    def refresh(self) -> None:
        tell, barrier = self.banner.tell, block_reason(self._crawl_controller)
        self.skip_button.setVisible(barrier is not None and not self.is_open)
        if self.is_open:
            text = tr("Log in with the browser window that has opened, and then press “I am logged in” there.")
            tell(text, tr("Cancel"), self.cancel)
        elif barrier:
            action, step = self._way_past(barrier)
            tell(f"{PAUSED[barrier]} {self._barred_page()}", action, lambda: self._tasks.start(step()))
        elif self._crawl_controller.is_running:
            tell("")
        elif self._lacks_login:
            tell(_NO_LOGIN, _LOG_IN, self.log_in)
        elif self._sample_is_login:
            tell(tr("This is a login page. Log in to get at the pages behind it."), _LOG_IN, self.log_in)
        elif self._previews.fetch_fault and self._document.last_good.request.login:
            tell(tr("If the page failed because the login has expired, log in again."), _LOG_IN, self.log_in)
        elif self._document.last_good.request.browser and not self._has_read_warning:
            tell(old_browser_warning(), tr("Dismiss"), self._dismiss_warning)
        else:
            tell("")

    def _dismiss_warning(self) -> None:
        self._has_read_warning = True
        self.refresh()

    async def _log_in(self, then: Step | None = None) -> None:
        if self.is_open:
            return
        if self._document.error:
            raise SpiderError(tr("Mend the job before you log in. {error}", error=self._document.error))
        job = self._document.last_good
        address = login_address(job, self._first_page())
        self._visit = visit = LoginProcess(job, address, self._preferences.theme)
        self._visiting = asyncio.ensure_future(in_thread(visit.wait))
        self.refresh()
        try:
            if not await self._visiting:
                return
        finally:
            visit.close()
            self._visit = self._visiting = None
            self.refresh()
        if not job.request.login:
            self._document.set(tr("Log In"), {("request", "login"): address})
        self._lacks_login = self._sample_is_login = False
        self._check_again()
        self.noted.emit(tr("You are logged in."))
        if then or block_reason(self._crawl_controller) == StopReason.LOGIN:
            await (then or self._resume)()
        else:
            self._proposes = bool(self._document.value("start"))  # Otherwise the address bar sees to it.
            self.first_page_needed.emit()

    def _first_page(self) -> str:
        """A page that answers 401 never became the job's start, and is only in the address bar."""
        if (url := self._document.first_request.url) != NO_START:
            return url
        with suppress(ValueError):
            return urls.from_typed(self._typed_address(), keeps_route=True)
        return ""

    async def _ask_for_login(self, run: Step) -> None:
        if await dialogs.ask(self._window, _NO_LOGIN, _LOG_IN):
            await self._log_in(run)

    async def _ask_about_barrier(self) -> None:

        await self._read_barrier()
        if not (barrier := block_reason(self._crawl_controller)):
            return
        text = f"{PAUSED[barrier]}\n\n{self._barred_page()}\n\n{ADVICE[barrier]}"
        box = dialogs.message_box(self._window, text, QMessageBox.Icon.Warning)
        action, step = self._way_past(barrier)
        go_on, skip = (box.addButton(name, QMessageBox.ButtonRole.AcceptRole) for name in (action, _SKIP))
        box.addButton(tr("Later"), QMessageBox.ButtonRole.RejectRole)
        box.setDefaultButton(go_on)
        await dialogs.finished(box)
        if box.clickedButton() is go_on:
            await step()
        elif box.clickedButton() is skip:
            await self._skip()

    def _way_past(self, barrier: StopReason) -> tuple[str, Step]:
        if barrier == StopReason.LOGIN:
            return tr("Log In Again…"), self._log_in
        return tr("Try Again"), self._resume

    def _barred_page(self) -> str:
        return self._last.barrier if self._last else ""

    async def _resume(self) -> None:
        await self._runs.resume()

    async def _skip(self) -> None:
        await self._runs.resume(skips_barred=True)

    def _on_opened(self) -> None:
        self.cancel()
        self._proposes = False
        self._check_again()

    def _on_fetched(self) -> None:
        proposes, self._proposes = self._proposes, False
        if proposes and not self._document.rules:
            self.began_job.emit()

    def _check_again(self) -> None:
        self._checked = None
        self._checking.request()

    async def _check_login(self) -> None:
        """The keyring is asked only when something that matters has changed, and not at each keystroke."""
        job = self._document.last_good
        if (needs := (job.request.login, job.origins, job.request.browser)) != self._checked:
            self._checked = needs
            self._lacks_login = bool(job.request.login) and await in_thread(
                lambda: lacks_login(job.request.login, job.origins)
            )
            self.refresh()

    async def _judge_sample(self) -> None:
        sample = self._previews.sample
        self._sample_is_login = sample is not None and await in_thread(lambda: shows_login(sample.page))
        self.refresh()

    async def _read_barrier(self) -> None:
        store, last = self._crawl_controller.store, None
        if store and block_reason(self._crawl_controller):
            with suppress(SpiderError):  # Another banner reports it.
                last = await in_thread(lambda: read_last_run(store, self._last))
        self._last = last
        self.refresh()
