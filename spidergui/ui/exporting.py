"""The window's Export: the questions, and then the work under a progress bar."""

import asyncio
import threading
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QProgressDialog, QWidget

from spidergui.core.export.exporting import FORMATS, export
from spidergui.core.export.protection import CollapsedRunError
from spidergui.core.export.targets import Target
from spidergui.core.language import tr, tr_count
from spidergui.core.store.tables import RowScope
from spidergui.ui import dialogs
from spidergui.ui.background import in_thread
from spidergui.ui.export_dialog import ExportDialog, LastExport
from spidergui.ui.preferences import Preferences


class _Cancelled(Exception):
    pass


async def export_rows(window: QWidget, store: Path, job_path: Path, preferences: Preferences) -> str:
    """Return a line that says how it went. Files are suggested beside `job_path`."""
    settings = preferences.settings
    dialog = ExportDialog(window, store, job_path, LastExport.load(settings, store))
    if not await dialogs.finished(dialog):
        return ""
    habit, which = dialog.habit, dialog.which
    habit.save(settings, store)
    target: Target | None = dialog.database
    if target is None:
        ending = habit.kind if which == RowScope.LATEST else f"-{which}{habit.kind}"
        kinds = {habit.kind: FORMATS[habit.kind]} | FORMATS
        target = await dialogs.file_to_save(
            window, tr("Export the rows"), job_path.with_name(job_path.stem + ending), kinds
        )
    if not target:
        return ""
    try:
        return await _carry_out(window, store, target, which)
    except CollapsedRunError as error:
        if await _insists(window, str(error), tr("Keep the File"), tr("Replace Anyway")):
            return await _carry_out(window, store, target, which, force=True)
        return tr("The export was cancelled, and nothing was changed.")


async def _insists(window: QWidget, text: str, keep: str, overrule: str) -> bool:
    """Ask whether to overrule a safeguard. Enter and Escape both keep the data."""
    box = dialogs.message_box(window, text, QMessageBox.Icon.Warning)
    risky = box.addButton(overrule, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton(keep, QMessageBox.ButtonRole.RejectRole))
    await dialogs.finished(box)
    return box.clickedButton() is risky


async def _carry_out(window: QWidget, store: Path, target: Target, which: RowScope, *, force: bool = False) -> str:
    cancelled, percent, notes, withheld = threading.Event(), [0], list[str](), list[str]()

    def report(done: int, total: int) -> None:
        percent[0] = 99 * done // total  # At 100 the dialog would close, and there is still the saving to do.
        if cancelled.is_set():
            raise _Cancelled

    progress = QProgressDialog(tr("Exporting the rows…"), tr("Cancel"), 0, 100, window)
    progress.setWindowTitle(tr("Export"))
    progress.canceled.connect(cancelled.set)
    progress.setMinimumDuration(400)
    writing = asyncio.ensure_future(
        in_thread(lambda: export(store, target, report, which, notes.append, force=force, withhold=withheld.append))
    )
    try:
        while not (await asyncio.wait([writing], timeout=0.1))[0]:
            if not cancelled.is_set():
                progress.setValue(percent[0])
        said = tr_count(
            writing.result(), "Exported {count:,} row to {target}", "Exported {count:,} rows to {target}", target=target
        )
    except _Cancelled:
        return tr("The export was cancelled, and nothing was changed.")
    finally:
        cancelled.set()
        progress.reset()
        progress.deleteLater()
    text = "\n\n".join([f"{said}.", *notes, *withheld])
    if withheld:
        if await _insists(window, text, tr("Keep the Old Data"), tr("Delete It Anyway")):
            return await _carry_out(window, store, target, which, force=True)
    elif notes:
        dialogs.tell(window, text, QMessageBox.Icon.Information)
    return said
