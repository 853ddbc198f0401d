"""What the pages of earlier runs can spare this one: a whole request, or its body."""

from dataclasses import replace

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.crawl.files_pipeline import FilesPipeline
from spidergui.core.crawl.scheduler import DETAIL, ENTRY, NEXT, START
from spidergui.core.job.finders import HeaderFinder
from spidergui.core.job.model import Job
from spidergui.core.store.history import EarlierPages
from spidergui.core.store.rows import Rows
from spidergui.core.store.visits import Visit, Visits


class HttpCache:
    """Finds the pages of earlier runs that can be reused, or requested conditionally."""

    def __init__(self, job: Job, visits: Visits, rows: Rows, files_pipeline: FilesPipeline) -> None:
        self._pages = EarlierPages(visits.store, visits.run_id, job)
        self._skips_details = job.repeat.skip_known_details
        # Scripts may bring other data each time, and a header may change while the body does not.
        reads_headers = any(isinstance(rule.finder, HeaderFinder) for rule in job.rules.values())
        self._checks_only_files = job.request.browser or reads_headers
        self._rows = rows
        self._files_pipeline = files_pipeline

    def reusable(self, visit: Visit, request: Request) -> Page | Request | None:
        """Return a detail page or an entry that need not be asked for again, or the known file that it led to."""
        if not (self._skips_details and _is_detail(visit) and self._means_the_same(visit, request)):
            return None
        found = self._answer(request, only_if_checkable=False)
        # A page's redirect may have been to "try again later", and is cheap to ask for. A file's is often signed anew.
        if isinstance(found, Request):
            is_saved = found.is_download and isinstance(self._answer(found, only_if_checkable=False), Page)
            return found if is_saved else None
        return replace(found, session="") if found and not request.session else found

    def to_revalidate(self, visit: Visit, request: Request) -> Page | None:
        """Return a page of which the server can say that it is unchanged."""
        if (self._checks_only_files and not request.is_download) or not self._means_the_same(visit, request):
            return None
        page = self._answer(request, only_if_checkable=True)
        return page if isinstance(page, Page) else None

    def _means_the_same(self, visit: Visit, request: Request) -> bool:
        """Tell whether a request stands for what it did in earlier runs.

        In a session, an address such as /detail?row=3 may stand for whatever is third among today's results.
        """
        if request.actions or (request.session and not _is_detail(visit)):
            return False
        if not visit.session:
            return True
        if not self._pages.exist or visit.url in self._pages.urls_of_several_sessions:
            return False
        return all(map(self._rows.records.had_whole, self._rows.cells_waiting_for(visit.id)))

    def _answer(self, request: Request, *, only_if_checkable: bool) -> Page | Request | None:
        found = self._pages.answer(request, only_if_checkable=only_if_checkable)
        is_lost = isinstance(found, Page) and request.is_download and not self._files_pipeline.is_on_disk(found)
        return None if is_lost else found


def _is_detail(visit: Visit) -> bool:
    return bool(visit.roles & (DETAIL | ENTRY)) and not visit.roles & (START | NEXT)
