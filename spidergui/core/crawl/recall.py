"""What the pages of earlier runs can spare this one: a whole request, or its body."""

from spidergui.core import request
from spidergui.core.crawl.attaching import Attaching
from spidergui.core.job.model import TOP, Job
from spidergui.core.page import Page
from spidergui.core.store.history import EarlierPages
from spidergui.core.store.visits import Visits


class Recall:
    def __init__(self, job: Job, visits: Visits, attaching: Attaching) -> None:
        self._pages = EarlierPages(visits.store, visits.run_id, job)
        self._skips_details = job.repeat.skip_known_details
        self._attaching = attaching

    def in_place_of(self, asked: str, kinds: tuple[str, ...]) -> Page | str | None:
        """Return a detail page that need not be asked for again, or where it redirected to."""
        return self._answer(asked, only_if_checkable=False) if self._skips_details and TOP not in kinds else None

    def to_check(self, asked: str) -> Page | None:
        """Return a page of which the server can say that it is unchanged."""
        page = self._answer(asked, only_if_checkable=True)
        return page if isinstance(page, Page) else None

    def _answer(self, asked: str, *, only_if_checkable: bool) -> Page | str | None:
        found = self._pages.answer(asked, only_if_checkable=only_if_checkable)
        is_lost = isinstance(found, Page) and request.is_download(asked) and not self._attaching.is_on_disk(found)
        return None if is_lost else found
