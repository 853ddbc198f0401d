"""What the crawl process does with its order."""

import threading
import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from spidergui.core.base.errors import SpiderError, unexpected
from spidergui.core.base.processes import Ended, Parent, die_after, leave
from spidergui.core.crawl.executor import TaskExecutor
from spidergui.core.crawl.messages import HEARTBEAT_SECONDS, Began, Failed, Heartbeat, StartCrawl, hang_seconds
from spidergui.core.crawl.resume import RunMode, remember_headers
from spidergui.core.crawl.runner import Runner
from spidergui.core.crawl.session import CrawlSession, RebuildSession
from spidergui.core.fetch.cookies import Cookies, cookie_folder
from spidergui.core.fetch.downloads import staging_of
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.job import headers
from spidergui.core.job.file import parse_job
from spidergui.core.job.model import TOP, Job
from spidergui.core.read.cleaning.steps import prepare
from spidergui.core.store import runs
from spidergui.core.store.database import Store, writing
from spidergui.core.store.pages import saved_page

if TYPE_CHECKING:
    from spidergui.core.fetch.browser.browser import Browser

_ORPHAN_SECONDS = 0.5


def serve(parent: Parent) -> None:
    order = parent.receive()
    if not isinstance(order, StartCrawl):
        leave()
    controls: deque[object] = deque()

    def on_control(control: object) -> None:
        controls.append(control)
        if isinstance(control, Ended):  # Leave time to commit, but free the job even if the main thread is busy.
            time.sleep(_ORPHAN_SECONDS)
            leave()

    parent.listen(on_control)
    try:
        job = parse_job(order.job_text)
        threading.Thread(target=_beat, args=(parent, hang_seconds(job.crawl.stall_seconds)), daemon=True).start()
        cookies = Cookies(cookie_folder(order.store_path))
        fetcher = Fetcher(job, cookies)
        if order.mode != RunMode.REBUILD:
            fetcher.builder.load_secrets()
            _recall_login_signs(job, order.store_path, fetcher)
        browser = _browser_for(job, fetcher) if job.request.browser and order.mode != RunMode.REBUILD else None
        with writing(order.store_path) as store:
            prepare(job)
            session = _open_session(job, store, cookies, order)
            parent.send(Began())
            executor = TaskExecutor(
                job, fetcher, browser, staging_of(store.path), parent.send if order.careful else None
            )
            runner = Runner(session, executor, controls, parent.send)
            ending: object = runner.run()
    except SpiderError as error:
        ending = Failed(error)
    except Exception as error:
        ending = Failed(unexpected(error))
    parent.send(ending)
    leave()  # Here, since Qt aborts if the runner goes while a thread of its own is stuck.


def _open_session(job: Job, store: Store, cookies: Cookies, order: StartCrawl) -> CrawlSession:
    """Start, resume or rebuild the run, and log any warning about its headers."""
    if order.mode == RunMode.REBUILD:
        remember_headers(store)
        return RebuildSession(job, store, cookies, order, time.monotonic)
    latest = runs.latest_run(store)
    session = CrawlSession(job, store, cookies, order, time.monotonic)
    if warning := headers.withheld_warning(job):
        session.log(warning)
    has_earlier_pages = latest == session.run and session.run.read_start_page
    if latest and has_earlier_pages and (warning := headers.changed_warning(runs.job_of(latest), job)):
        session.log(warning)
    return session


def _recall_login_signs(job: Job, store_path: Path, fetcher: Fetcher) -> None:
    """A login mostly expires between runs, so the last start page that was fetched with this one counts too."""
    login = fetcher.cookies.login
    page = saved_page(store_path, job.start_request(job.first_url)) if login else None
    if login and page and page.fetched_at > login.made_at:
        fetcher.builder.login_signs.check(page, [TOP])


def _browser_for(job: Job, fetcher: Fetcher) -> "Browser":
    """Start it now, so that a computer on which it cannot run is told so before anything is fetched."""
    from spidergui.core.fetch.browser.browser import Browser

    browser = Browser(job, fetcher)
    browser.warm_up()
    return browser


def _beat(parent: Parent, hang_seconds: float) -> None:
    while True:
        parent.send(Heartbeat())
        die_after(hang_seconds + 2)  # For a hung process whose supervisor is gone.
        time.sleep(HEARTBEAT_SECONDS)
