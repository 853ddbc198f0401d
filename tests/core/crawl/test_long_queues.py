"""What keeps a long queue small in memory must change no result."""

import pytest

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.crawl import frontier, scheduler
from spidergui.core.crawl.ranking import priorities
from spidergui.core.crawl.tasks import PageRead
from spidergui.core.read.document import Link
from spidergui.core.read.page_reader import PageResult, Reading, Row
from spidergui.core.store import finalize, ranking
from spidergui.core.store.database import writing
from spidergui.core.store.runs import StopReason
from tests.core.crawl.test_engine import Rig

PAGES = 200


def url_of(number):
    return f"http://host{number % 7}.test/{number}"


def answer(task):
    number = int(task.queued.url.rpartition("/")[2])
    targets = dict.fromkeys((number * step + step) % PAGES for step in (1, 3, 7, 11))
    readings = [Reading(kind, [], [], Row(), None) for kind in task.kinds]
    return PageRead(Page(task.queued.request, b""), PageResult(readings, [Link(Request(url_of(to))) for to in targets]))


def outcome(path, order):
    crawl = {"order": order, "obey_robots": False, "delay_seconds": 0, "rescore_every": 10}
    with writing(path) as store:
        rig = Rig(store, url_of(0), links={"discover": True, "scope": "any"}, crawl=crawl, limits={"pages": 60})
        asked = rig.play(answer)
        rig.engine.update_ranking(from_scratch=True)
        rig.session.finish(StopReason.PAGE_LIMIT)
        return asked, store.sql("SELECT url, state, depth, priority FROM visit ORDER BY id").fetchall()


@pytest.mark.parametrize("order", ["depth-first", "backlinks", "opic", "pagerank"])
def test_a_crawl_goes_the_same_way_when_next_to_nothing_fits_in_memory(tmp_path, monkeypatch, order):
    asked, visits = outcome(tmp_path / "roomy.db", order)
    monkeypatch.setattr(ranking, "_MOST_IN_MEMORY", 3)
    monkeypatch.setattr(priorities, "_VISITS_AT_ONCE", 3)
    monkeypatch.setattr(finalize, "_STEPS_AT_ONCE", 3)
    monkeypatch.setattr(scheduler, "_REMEMBERED_LINKS", 3)
    monkeypatch.setattr(frontier, "_OUTDATED_ENTRIES", -100)

    assert outcome(tmp_path / "cramped.db", order) == (asked, visits)
    assert len(set(asked)) == 60
    assert len({url for url, *_ in visits}) == len(visits) > 60


def test_only_equal_spellings_of_a_url_count_as_seen(tmp_path):
    different = ["/a", "/A", "/a/", "/a?", "/a?x=1&y=2", "/a?y=2&x=1", "/a/b", "/a%2Fb", "/a?x=+", "/a?x=%2B"]
    start = [f"http://host.test{path}" for path in (*different, "/%61", "/a%2fb", "/a#top")]

    with writing(tmp_path / "job.db") as store:
        asked = Rig(store, start, crawl={"obey_robots": False}).play()

    assert [url for _, url in asked] == [f"host.test{path}" for path in different]
