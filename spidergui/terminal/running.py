"""A crawl under a progress bar."""

import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spidergui.core.child import Child
from spidergui.core.crawl.messages import Failed, Finished, Logged, Progress, StartCrawl
from spidergui.core.crawl.plan import RunMode
from spidergui.core.crawl.supervisor import Supervisor
from spidergui.core.errors import SpiderError
from spidergui.core.job.model import Job
from spidergui.core.schedule.delivery import deliver
from spidergui.core.store.lock import StoreBusyError
from spidergui.core.store.runs import StopReason
from spidergui.core.store.summary import HEADLINES, Summary, read_summary
from spidergui.core.wording import printable
from spidergui.terminal.output import say, summary_text, warn_of_old_browser

_BAR = "{percentage:3.0f}%|{bar:20}| {desc}"
_SECONDS_BETWEEN_LINES = 10
_RECEIPT_SECONDS = 0.5


def crawl(job: Job, order: StartCrawl, process: Child) -> StopReason:
    if job.request.browser and order.mode != RunMode.REBUILD:
        warn_of_old_browser()
    reason = _follow(Supervisor(job, order, process))
    if reason.finishes and order.mode != RunMode.REBUILD:
        try:
            deliver(order.store_path, job.schedule.export, say)
        except StoreBusyError:
            pass  # A watcher has been quicker, and sees to it.
        except SpiderError as error:  # The run itself has succeeded, and its receipt and --out are still due.
            say(str(error))
    return reason


def _follow(supervisor: Supervisor) -> StopReason:
    # In a log file a bar would be a line of noise for each update.
    bar = tqdm(total=1, bar_format=_BAR, file=sys.stderr, disable=not sys.stderr.isatty(), leave=False)
    next_line_at = 0.0
    try:
        with stop_requests() as requests:
            while True:
                if requests:
                    supervisor.stop()
                for news in supervisor.poll(0.05):
                    match news:
                        case Progress() if not bar.disable:
                            _show(bar, news)
                        case Progress() if news.seconds >= next_line_at:
                            next_line_at = news.seconds + _SECONDS_BETWEEN_LINES
                            print(news.in_words(), file=sys.stderr)
                        case Logged(messages):
                            for message in messages:
                                if message not in HEADLINES.values():  # The receipt says that.
                                    bar.write(printable(message), file=sys.stderr)
                        case Failed(error):
                            raise error
                        case Finished(reason):
                            return reason
    finally:
        bar.close()
        supervisor.close()


def print_receipt(store: Path, reason: StopReason) -> None:
    """After Ctrl+C, a large run's receipt is not waited for."""
    found: Future[Summary | None] = Future()

    def read() -> None:
        try:
            found.set_result(read_summary(store)[1])
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        summary = found.result(_RECEIPT_SECONDS if reason == StopReason.STOPPED else None)
    except TimeoutError:
        say(f"{HEADLINES[reason]} `spidergui status` has the receipt.")
    else:
        say(summary_text(summary) if summary else HEADLINES[reason])


def _show(bar: "tqdm[Any]", progress: Progress) -> None:
    bar.n = progress.counts["done"] + progress.counts["error"]
    bar.total = max(bar.n + progress.pages_left, 1)
    bar.set_description_str(progress.in_words())


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    requests: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: requests.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield requests
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
