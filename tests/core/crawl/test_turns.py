"""Searches on one session id, answered in any order, with faults and kills. The test plays the site and the workers."""

import json
import math
import random

import pytest

from spidergui.core.base.page import Page, compress_page
from spidergui.core.base.request import Request
from spidergui.core.crawl.messages import StartCrawl
from spidergui.core.crawl.session import CrawlSession
from spidergui.core.crawl.tasks import PageRead
from spidergui.core.fetch.cookies import Cookies
from spidergui.core.fetch.failures import status_fault
from spidergui.core.fetch.redirects import Redirect, RedirectKind
from spidergui.core.job.file import parse_job
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.page_reader import read_page
from spidergui.core.store.database import writing
from tests.support.project import job_text

LIST, ITEMS = "http://www.shop.test", "http://item.shop.test"
PAGES = {"a": 0, "b": 3, "c": 1, "d": 2}
RULES = {
    "row": {"css": "li", "take": "each"},
    "name": {"in": "row", "css": "b"},
    "link": {"in": "row", "css": "a", "follow": "detail"},
    "title": {"in": "link", "css": "h1"},
    "more": {"in": "link", "css": "a", "follow": "detail"},
    "note": {"in": "more", "css": "p"},
    "next": {"css": "a.next", "follow": "next"},
}


class Shop:
    """Remembers the latest search and the latest item."""

    def __init__(self):
        self.word = self.item = None
        self.searches = 0

    def answer(self, url):
        """Return a page's text, or the address that it redirects to."""
        path, _, value = url.split("/", 3)[3].partition("?")
        if path == "search":
            self.word, self.item = value, None
            self.searches += 1
            return f"{LIST}/results?1"
        if path == "open":
            self.item = f"{self.word}{value}"
            return f"{ITEMS}/item"
        if path != "results":
            return f'<h1>{self.item}</h1><a href="/notes">notes</a>' if path == "item" else f"<p>{self.item}</p>"
        number, pages = int(value), PAGES.get(self.word, 0)
        rows = [f"{number}{row}" for row in "xy" if number <= pages]
        items = "".join(f'<li><b>{self.word}{row}</b><a href="{ITEMS}/open?{row}">open</a></li>' for row in rows)
        return (items or "No results") + f'<a class="next" href="/results?{number + 1}">Next</a>' * (number < pages)


def outcome_of(job, cookies, task, answer):
    if answer.startswith("http"):
        return Redirect(Request(answer), RedirectKind.HTTP, False, 302)
    page = cookies.in_session(Page(task.queued.request, answer.encode(), "text/html"), task.queued.request)
    return PageRead(compress_page(page), read_page(job, Document(page, ""), task.kinds, ReadBudget(), discover=False))


def crawl(store, chance, mishaps, **settings):
    """Return the rows, and how many searches the shop saw."""
    starts = [f"{LIST}/search?{word}" for word in PAGES]
    settings |= {"obey_robots": False, "retries": 10}
    job = parse_job(job_text(starts, rules=RULES, crawl=settings, request={"headers": {"Cookie": "sid=1"}}))
    shop, cookies, now = Shop(), Cookies(), 0.0
    cookies.belong_to("sid=1", frozenset((LIST, ITEMS)))

    def start():
        return CrawlSession(job, store, cookies, StartCrawl(job.text, store.path), lambda: now)

    session, under_way = start(), []
    while not session.stop_reason():
        under_way += [[task, None] for task in iter(session.engine.next_task, None)]
        if not under_way:
            assert session.stop_reason() or now < session.engine.next_due() < math.inf
            now = session.engine.next_due()
        elif chance.random() < mishaps / 5:
            session.commit()
            store.commit()
            session, under_way, shop.word, shop.item = start(), [], None, None
        elif (entry := chance.choice(under_way))[1] is None:
            entry[1] = shop.answer(entry[0].queued.url)
        else:
            under_way.remove(entry)
            task, answer = entry
            fails = chance.random() < mishaps
            session.engine.accept(task, status_fault(500, None) if fails else outcome_of(job, cookies, task, answer))
    rows = [
        dict(zip(job.columns, json.loads(cells), strict=True)) for (cells,) in store.sql("SELECT cells FROM table_row")
    ]
    return sorted((row["name"], row["title"], row["note"]) for row in rows), shop.searches


WHOLE = [(f"{word}{number + 1}{row}",) * 3 for word, pages in PAGES.items() for number in range(pages) for row in "xy"]


@pytest.mark.parametrize("delay", [0, 1])
@pytest.mark.parametrize("seed", range(8))
def test_no_row_has_anothers_page_whatever_goes_wrong(tmp_path, seed, delay):
    with writing(tmp_path / "job.db") as store:
        rows, _ = crawl(store, random.Random(seed), mishaps=0.1, delay_seconds=delay)

    assert rows == WHOLE


@pytest.mark.parametrize("order", ["breadth-first", "depth-first"])
def test_a_search_is_asked_once_if_nothing_goes_wrong(tmp_path, order):
    with writing(tmp_path / "job.db") as store:
        assert crawl(store, random.Random(0), mishaps=0, delay_seconds=1, order=order) == (WHOLE, len(PAGES))
