"""A crawl or an export under a progress bar."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spidergui.cli.output import say, summary_text, warn_of_old_browser
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.processes import Child
from spidergui.core.base.text import printable
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.crawl.messages import Progress, StartCrawl
from spidergui.core.crawl.resume import RunMode
from spidergui.core.export.exporter import export
from spidergui.core.export.protection import CollapsedRunError
from spidergui.core.export.targets import Target
from spidergui.core.job.model import Job
from spidergui.core.report.summary import HEADLINES, Summary, read_summary
from spidergui.core.schedule.follower import CrawlFollower
from spidergui.core.store.runs import StopReason
from spidergui.core.store.tables import RowScope

_RECEIPT_SECONDS = 0.5
SECONDS_BETWEEN_LINES = 10


class _CrawlDisplay:
    """Shows a crawl's progress and log: as a bar on a terminal, and as a line now and then in a log file."""

    def __init__(self) -> None:
        self._bar = progress_bar("{desc}")
        self._next_line_at = 0.0

    def show_progress(self, progress: Progress) -> None:
        if not self._bar.disable:
            self._bar.n = progress.counts["done"] + progress.counts["error"]
            self._bar.total = max(self._bar.n + progress.pages_left, 1)
            self._bar.set_description_str(progress.in_words())
        elif progress.seconds >= self._next_line_at:
            self._next_line_at = progress.seconds + SECONDS_BETWEEN_LINES
            say(progress.in_words())

    def show_log(self, lines: list[str]) -> None:
        for line in lines:
            if line not in HEADLINES.values():  # The receipt says that.
                self._bar.write(printable(line), file=sys.stderr)

    def close(self) -> None:
        self._bar.close()


def progress_bar(label: str) -> "tqdm[Any]":
    """Return a bar on standard error. It is disabled in a log file, where each update would be a line of noise."""
    bar_format = "{percentage:3.0f}%|{bar:20}| " + label
    return tqdm(total=1, bar_format=bar_format, file=sys.stderr, disable=not sys.stderr.isatty(), leave=False)


def crawl(job: Job, start: StartCrawl, process: Child | None) -> StopReason:
    """Crawl under a progress bar until the end or Ctrl+C, and then make the job's scheduled export."""
    if job.request.browser and start.mode != RunMode.REBUILD:
        warn_of_old_browser()
    with closing(_CrawlDisplay()) as display, stop_requests() as requests:
        follower = CrawlFollower(job, start, display.show_progress, display.show_log, process)
        reason = follower.wait(lambda: bool(requests))
    try:
        follower.export(say)
    except SpiderError as error:  # The run itself has succeeded, and its receipt and --out are still due.
        say(str(error))
    return reason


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
    next_line_at = time.monotonic() + SECONDS_BETWEEN_LINES
    bar = progress_bar("exporting, {remaining} left")

    def report(done: int, total: int) -> None:
        nonlocal next_line_at
        if not bar.disable:
            bar.total = total
            bar.update(done - bar.n)
        elif time.monotonic() >= next_line_at:  # A log file gets a line now and then.
            next_line_at = time.monotonic() + SECONDS_BETWEEN_LINES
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
