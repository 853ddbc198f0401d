"""What the crawl process does with its order."""

import threading
import time
from collections import deque
from typing import TYPE_CHECKING

from spidergui.core.attachments import arrivals_of
from spidergui.core.child import Ended, Parent, die_after, leave
from spidergui.core.crawl.attempt import Performer
from spidergui.core.crawl.messages import HEARTBEAT_SECONDS, Began, Failed, Heartbeat, Order, hang_seconds
from spidergui.core.crawl.plan import Mode
from spidergui.core.crawl.rebuild import RebuildStint
from spidergui.core.crawl.runner import Runner
from spidergui.core.crawl.stint import Stint
from spidergui.core.errors import SpiderError, unexpected
from spidergui.core.fetch.cookies import Cookies, cookie_folder
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.job.file import parse_job
from spidergui.core.job.model import Job
from spidergui.core.read.cleaning import prepare
from spidergui.core.store.database import writing

if TYPE_CHECKING:
    from spidergui.core.fetch.browser.rendering import Browser

_ORPHAN_SECONDS = 0.5


def serve(parent: Parent) -> None:
    order = parent.receive()
    if not isinstance(order, Order):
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
        if order.mode != Mode.REBUILD:
            fetcher.composer.load_secrets()
        browser = _browser_for(job, fetcher) if job.request.browser and order.mode != Mode.REBUILD else None
        with writing(order.store_path) as store:
            prepare(job)
            stint = (RebuildStint if order.mode == Mode.REBUILD else Stint)(job, store, cookies, order, time.monotonic)
            parent.send(Began())
            performer = Performer(
                job, fetcher, browser, arrivals_of(store.path), parent.send if order.careful else None
            )
            runner = Runner(stint, performer, controls, parent.send)
            ending: object = runner.run()
    except SpiderError as error:
        ending = Failed(error)
    except Exception as error:
        ending = Failed(unexpected(error))
    parent.send(ending)
    leave()  # Here, since Qt aborts if the runner goes while a thread of its own is stuck.


def _browser_for(job: Job, fetcher: Fetcher) -> "Browser":
    """Start it now, so that a computer on which it cannot run is told so before anything is fetched."""
    from spidergui.core.fetch.browser.rendering import Browser

    browser = Browser(job, fetcher)
    browser.warm_up()
    return browser


def _beat(parent: Parent, hang_seconds: float) -> None:
    while True:
        parent.send(Heartbeat())
        die_after(hang_seconds + 2)  # For a hung process whose supervisor is gone.
        time.sleep(HEARTBEAT_SECONDS)
