"""A crawl or an export under a progress bar."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spidergui.cli.output import say, summary_text, warn_of_old_browser
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.processes import Child
from spidergui.core.base.text import printable
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.crawl.messages import Failed, Finished, Logged, Progress, StartCrawl
from spidergui.core.crawl.resume import RunMode
from spidergui.core.crawl.supervisor import Supervisor
from spidergui.core.export.exporter import export
from spidergui.core.export.protection import CollapsedRunError
from spidergui.core.export.targets import Target
from spidergui.core.job.model import Job
from spidergui.core.report.summary import HEADLINES, Summary, read_summary
from spidergui.core.schedule.auto_export import deliver
from spidergui.core.store.locks import StoreBusyError
from spidergui.core.store.runs import StopReason
from spidergui.core.store.tables import RowScope

_BAR = "{percentage:3.0f}%|{bar:20}| {desc}"
_RECEIPT_SECONDS = 0.5

_EXPORT_BAR = "{percentage:3.0f}%|{bar:20}| exporting, {remaining} left"
_SECONDS_BETWEEN_LINES = 10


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


def export_rows(
    store: Path, job_path: Path, target: Target, which: RowScope = RowScope.LATEST, *, force: bool = False
) -> None:
    notes: list[str] = []
    withheld: list[str] = []
    next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES
    bar = tqdm(total=1, bar_format=_EXPORT_BAR, file=sys.stderr, disable=not sys.stderr.isatty(), leave=False)

    def report(done: int, total: int) -> None:
        nonlocal next_line_at
        if not bar.disable:
            bar.total = total
            bar.update(done - bar.n)
        elif time.monotonic() >= next_line_at:  # A log file gets a line now and then.
            next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES
            say(f"Exporting: {done / total:.0%}")

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it, too, leaves no draft behind.
    try:
        count = export(
            store, target, report, which, notes.append, job_path=job_path, force=force, withhold=withheld.append
        )
    except CollapsedRunError as error:
        advice = tr("Export to another name, or use `spidergui export` with --force to replace the file anyway.")
        raise CollapsedRunError(f"{error}\n{advice}") from None
    finally:
        signal.signal(signal.SIGTERM, before)
        bar.close()
    for line in (
        tr_count(count, "Wrote {count:,} row to {target}.", "Wrote {count:,} rows to {target}.", target=target),
        *notes,
        *withheld,
    ):
        say(line)
    if withheld:
        say(tr("To make the table match this run anyway, use `spidergui export` with --force."))
