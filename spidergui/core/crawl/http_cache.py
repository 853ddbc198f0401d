"""What the pages of earlier runs can spare this one: a whole request, or its body."""

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.crawl.files_pipeline import FilesPipeline
from spidergui.core.crawl.scheduler import DETAIL, ENTRY, NEXT, START
from spidergui.core.job.model import Job
from spidergui.core.store.history import EarlierPages
from spidergui.core.store.visits import Visits


class HttpCache:
    """Finds the pages of earlier runs that can be reused, or requested conditionally."""

    def __init__(self, job: Job, visits: Visits, files_pipeline: FilesPipeline) -> None:
        self._pages = EarlierPages(visits.store, visits.run_id, job)
        self._skips_details = job.repeat.skip_known_details
        self._renders = job.request.browser
        self._files_pipeline = files_pipeline

    def reusable(self, request: Request, roles: int) -> Page | Request | None:
        """Return a detail page or an entry that need not be asked for again, or the known file that it led to."""
        if not self._skips_details or roles & (START | NEXT) or not roles & (DETAIL | ENTRY):
            return None
        found = self._answer(request, only_if_checkable=False)
        # A page's redirect may have been to "try again later", and is cheap to ask for. A file's is often signed anew.
        if isinstance(found, Request):
            is_saved = found.is_download and isinstance(self._answer(found, only_if_checkable=False), Page)
            return found if is_saved else None
        return found

    def to_revalidate(self, request: Request) -> Page | None:
        """Return a page of which the server can say that it is unchanged."""
        is_rendered = self._renders and not request.is_download  # Its scripts may bring other data each time.
        page = None if is_rendered else self._answer(request, only_if_checkable=True)
        return page if isinstance(page, Page) else None

    def _answer(self, request: Request, *, only_if_checkable: bool) -> Page | Request | None:
        found = self._pages.answer(request, only_if_checkable=only_if_checkable)
        is_lost = isinstance(found, Page) and request.is_download and not self._files_pipeline.is_on_disk(found)
        return None if is_lost else found
