"""Rows and their downloads. A file is named once it has arrived and its row has what the name needs."""

from dataclasses import replace

from spidergui.core.attachments import Attachment, disk_fault
from spidergui.core.crawl.intake import LinkScheduler
from spidergui.core.crawl.saving import FileStore
from spidergui.core.job import templates
from spidergui.core.job.model import Job
from spidergui.core.job.rules import Rule
from spidergui.core.page import Page, decompress
from spidergui.core.store.pages import load_page
from spidergui.core.store.rows import PendingRow
from spidergui.core.store.schema import State
from spidergui.core.store.visits import Visit, Visits
from spidergui.core.table import first_missing


class FilesPipeline:
    def __init__(self, job: Job, visits: Visits, intake: LinkScheduler) -> None:
        self._rules = job.downloads
        self._required = [column for column in job.require if job.rule_of(column) not in job.downloads]
        self._visits = visits
        self._intake = intake
        self._saving = FileStore(visits.store)

    def is_on_disk(self, packed: Page) -> bool:
        return self._saving.source_of(_note_in(packed)) is not None

    def with_files(self, draft: PendingRow) -> PendingRow:
        """Return a row with the path of each file that can be saved by now, and waiting for the others."""
        cells, waits = dict(draft.cells), dict(draft.waits)
        has_all_pages = waits.keys() <= self._rules.keys()
        if has_all_pages and first_missing(cells, self._required):  # It will be dropped, so it gets no files.
            return replace(draft, waits={})
        for name, rule in self._rules.items():
            if name not in waits:
                continue
            [column] = rule.columns
            cells[column] = ""
            fields = set(templates.fields_in(rule.save_as)).difference(templates.FILE_FIELDS)
            if has_all_pages or all(cells.get(field, "") != "" for field in fields):
                cells[column] = self._save(self._visits.get(waits[name].visit), rule, draft)
            if cells[column]:
                del waits[name]
        return replace(draft, cells=cells, waits=waits)

    def _save(self, visit: Visit, rule: Rule, draft: PendingRow) -> str:
        if visit.state != State.DONE:
            return ""
        packed = load_page(self._visits.store, visit.id)
        source = packed and self._saving.source_of(_note_in(packed))
        if not (packed and source):
            self._visits.forget_page(visit)
            self._intake.requeue(visit)
            return ""
        try:
            return self._saving.save(_note_in(packed), source, rule.save_as, draft.cells)
        except OSError as error:
            self._visits.move(visit, State.ERROR, disk_fault(error))
            return ""


def _note_in(packed: Page) -> Attachment:
    return Attachment.from_bytes(decompress(packed.body))
