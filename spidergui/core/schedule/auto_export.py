"""`[schedule] export`: each run's new and changed rows, in a file of their own."""

import hashlib
import os
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path

from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.crawl.files_pipeline import with_mark
from spidergui.core.export.exporter import export
from spidergui.core.job import templates
from spidergui.core.store import runs
from spidergui.core.store.database import Store, writing
from spidergui.core.store.locks import locked
from spidergui.core.store.runs import pending_exports
from spidergui.core.store.schema import Run
from spidergui.core.store.tables import RowScope, table_of

_FOLDER_PATIENCE_SECONDS = 600


def deliver(store_path: Path, template: str, tell: Callable[[str], object]) -> None:
    """Write what is owed. A run is marked only once its file is whole, so a failure or a kill loses nothing."""
    if not template or not store_path.exists():
        return
    with writing(store_path) as store:
        for run in pending_exports(store):
            total, digest = _measure(store, run)
            notes: list[str] = []
            try:
                if digest != run.exported_digest and (target := _export(store, run, template, total, notes.append)):
                    tell(
                        tr_count(
                            total,
                            "Wrote {count:,} new or changed row to {target}.",
                            "Wrote {count:,} new or changed rows to {target}.",
                            target=target,
                        )
                    )
                    for sentence in notes:
                        tell(sentence)
            except (SpiderError, OSError) as error:
                cause = (
                    tr("{file}: {cause}.", file=error.filename, cause=error.strerror)
                    if isinstance(error, OSError)
                    else error
                )
                raise SpiderError(
                    tr("The export failed. {cause} Its rows are kept, and go out with the next.", cause=cause)
                ) from error
            runs.annotate_run(store, run, exported_revision=run.revision, exported_digest=digest)


def export_name(template: str, moment: float) -> str:
    then = datetime.fromtimestamp(moment)
    return templates.filled(template, {"date": f"{then:%Y-%m-%d}", "time": f"{then:%H-%M-%S}"}.__getitem__)


def _measure(store: Store, run: Run) -> tuple[int, bytes]:
    table, digest = table_of(store, run, RowScope.NEW), hashlib.sha256()
    for row in table.rows:
        digest.update(repr(row).encode())
    return table.total, digest.digest()


def _export(store: Store, run: Run, template: str, total: int, note: Callable[[str], None]) -> Path | None:
    home = store.path.parent
    wanted = home / export_name(template, run.started_at)
    if not Path(os.path.realpath(wanted.parent)).is_relative_to(home.resolve()):
        raise SpiderError(tr("{parent} is a link that leads out of the job's folder.", parent=wanted.parent))
    wanted.parent.mkdir(parents=True, exist_ok=True)
    with locked(home / ".spidergui-export", _FOLDER_PATIENCE_SECONDS):  # Two jobs may ask for one name.
        names = (wanted.with_name(with_mark(wanted.name, str(number))) if number > 1 else wanted for number in count(1))
        target = next(name for name in names if not os.path.lexists(name))
        if not total and target != wanted:
            return None
        export(store.path, target, which=RowScope.NEW, note=note, of_run=run)
    return target
