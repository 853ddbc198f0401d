"""An export under a progress bar."""

import signal
import sys
import time
from pathlib import Path

from tqdm import tqdm

from spidergui.core.export.exporting import export
from spidergui.core.export.protection import CollapsedRunError
from spidergui.core.export.targets import Target
from spidergui.core.language import tr, tr_count
from spidergui.core.store.tables import RowScope
from spidergui.terminal.output import say

_BAR = "{percentage:3.0f}%|{bar:20}| exporting, {remaining} left"
_SECONDS_BETWEEN_LINES = 10


def export_rows(
    store: Path, job_path: Path, target: Target, which: RowScope = RowScope.LATEST, *, force: bool = False
) -> None:
    notes: list[str] = []
    withheld: list[str] = []
    next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES
    bar = tqdm(total=1, bar_format=_BAR, file=sys.stderr, disable=not sys.stderr.isatty(), leave=False)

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
