"""A job that runs again: what has changed, what it costs, and what is kept."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.interrupting import kill_at
from tests.support.project import TITLE
from tests.support.site import page, redirect, status

LIST = {"item": {"css": "li", "take": "each"}, "name": {"in": "item", "css": "a"}, "price": {"in": "item", "css": "b"}}
DETAILS = LIST | {"link": {"in": "item", "css": "a", "follow": "detail"}, "title": {"in": "link", "css": "h1"}}
MORE = {"more": {"css": "a.next", "follow": "next"}}
BY_NAME = {"key": ["name"]}


def listing(*items, following=""):
    """An item is a letter, and then its price."""
    rows = "".join(f'<li><a href="/{item[0]}">{item[0]}</a><b>{item[1:]}</b></li>' for item in items)
    return rows + (following and f'<a class=next href="{following}">more</a>')


def exported(project, option, *columns):
    target = project.path.with_name("some.jsonl")
    target.unlink(missing_ok=True)
    assert project.call("export", target, option).exit_code == 0
    rows = map(json.loads, target.read_text(encoding="utf-8").splitlines())
    return ["".join(str(row[column]) for column in columns or ("name", "price")) for row in rows]


def changes(project):
    return list(project.status()["receipt"]["changes"].values())


def test_rows_are_new_changed_or_unchanged_by_their_key(site, project):
    site.serve("/", listing("a1", "b1", "c1"), listing("d1", "b2", "c1"), listing("a1", "b1"))
    project.crawl(site.url("/"), rules=LIST, records=BY_NAME)
    assert exported(project, "--new") == ["a1", "b1", "c1"]

    receipt = project.run()
    assert (exported(project, "--new"), changes(project)) == (["d1", "b2"], [1, 1, 1])
    assert exported(project, "--all-runs") == ["a1", "b2", "c1", "d1"]
    assert "1 changed" in receipt

    project.run()
    assert (exported(project, "--new"), changes(project)) == (["b1"], [0, 1, 1])
    assert exported(project, "--all-runs") == ["a1", "b1", "c1", "d1"]


def test_without_a_key_rows_go_by_their_cells_and_a_key_can_be_tried_without_loss(site, project):
    site.serve("/", listing("a1", "b1", "b1"), listing("a2", "b1"))
    project.crawl(site.url("/"), rules=LIST)
    project.run()
    assert (exported(project, "--new"), exported(project, "--all-runs")) == (["a2"], ["a1", "b1", "a2"])

    project.crawl(site.url("/"), rules=LIST, records=BY_NAME)
    assert (exported(project, "--new"), exported(project, "--all-runs")) == ([], ["b1", "a2"])

    project.crawl(site.url("/"), rules=LIST)
    assert exported(project, "--all-runs") == ["a1", "b1", "a2"]


@pytest.mark.parametrize("key", [[], ["name"], ["title"]])
def test_a_page_that_failed_is_no_change_and_blanks_no_record(site, project, key):
    site.serve("/", listing("a1", "b1"))
    site.serve("/a", "<h1>A</h1>", status(404), "<h1>A</h1>")
    site.serve("/b", status(404), status(404), "<h1>B</h1>")
    project.crawl(site.url("/"), rules=DETAILS, records={"key": key})

    project.run()
    assert (exported(project, "--new"), exported(project, "--all-runs", "name", "title")) == ([], ["aA", "b"])

    project.run()
    assert exported(project, "--new", "title") == ["B"]
    assert exported(project, "--all-runs", "name", "title", "_error") == ["aA", "bB"]


def test_a_run_that_read_nothing_and_a_rebuild_leave_the_changes_as_they_were(site, project):
    site.serve("/", listing("a1", "b1"), listing("a1", "b2", "c1"), status(404))
    project.crawl(site.url("/"), rules=LIST, records=BY_NAME)
    project.run()
    project.run(expect=1)
    assert exported(project, "--new") == ["b2", "c1"]

    assert project.call("rebuild").exit_code == 0

    assert (exported(project, "--new"), exported(project, "--all-runs")) == (["b2", "c1"], ["a1", "b2", "c1"])


@pytest.mark.parametrize(
    ("header", "condition", "value"),
    [("ETag", "If-None-Match", 'W/"1"'), ("Last-Modified", "If-Modified-Since", "Thu, 04 Mar 2021 10:00:00 GMT")],
)
def test_an_unchanged_page_costs_a_conditional_request(site, project, header, condition, value):
    def checked(body):
        fresh = page(body, headers={header: value})
        return lambda handler: (status(304) if handler.headers[condition] == value else fresh)(handler)

    site.serve_all({"/": checked(listing("a1")), "/a": redirect("/new"), "/new": checked("<h1>A</h1>")})
    project.crawl(site.url("/"), rules=DETAILS)
    project.run()
    project.run()
    assert project.column("name", "title") == [("a", "A")]
    project.crawl(site.url("/"), rules=DETAILS, request={"headers": {"Accept-Language": "zh"}})

    assert [hit.headers.get(condition) for hit in site.hits if hit.path == "/new"] == [None, value, value, None]


def test_a_date_from_the_very_second_of_the_fetch_is_not_trusted(site, project):
    site.serve(
        "/", lambda handler: page("<h1>A</h1>", headers={"Last-Modified": "Fri, 01 Jan 2100 00:00:00 GMT"})(handler)
    )
    project.crawl(site.url("/"), rules=TITLE)
    project.run()

    assert "If-Modified-Since" not in site.hits[-1].headers


def test_known_detail_pages_can_be_skipped_run_after_run(site, project):
    site.serve("/", listing("a1", "b1", "c1"), listing("d1", "a2", "b1", "c1"))
    site.serve_all({"/a": "<h1>A</h1>", "/b": redirect("/moved"), "/moved": "<h1>B</h1>", "/d": "<h1>D</h1>"})
    site.serve("/c", status(404), "<h1>C</h1>")
    project.crawl(site.url("/"), rules=DETAILS, repeat={"skip_known_details": True, "keep_runs": 1})
    site.hits.clear()

    project.run()
    project.run()

    assert project.column("price", "title") == [("1", "D"), ("2", "A"), ("1", "B"), ("1", "C")]
    assert sorted(site.paths) == ["/", "/", "/b", "/b", "/c", "/d"]


def test_paging_can_stop_at_known_rows_but_leaves_no_gap(site, project):
    def publish(*pages):
        site.hits.clear()
        for number, items in enumerate(pages, 1):
            site.serve(f"/{number}", listing(*items, following=f"/{number + 1}" if number < len(pages) else ""))

    publish("pa", "bc", "de")
    site.serve("/3", status(404))
    project.crawl(site.url("/1"), rules=LIST | MORE, records=BY_NAME, repeat={"stop_at_known_rows": True})
    publish("pa", "bc", "de")
    project.run()
    assert exported(project, "--new") == ["d", "e"]

    publish("px", "ya", "bc", "de")
    receipt = project.run()

    assert (exported(project, "--new"), site.paths) == (["x", "y"], ["/1", "/2", "/3"])
    assert "Paging stopped at page 3: an earlier run had all its rows." in receipt
    assert project.status()["receipt"]["alarms"] == []
    assert len(exported(project, "--all-runs")) == 8


def test_old_runs_go_and_their_records_stay(site, project):
    site.serve("/", *(listing(f"{name}1") for name in "abcd"), status(404))
    project.write(site.url("/"), rules=LIST, repeat={"keep_runs": 2})
    for expected in (0, 0, 0, 0, 1, 1, 1):
        project.run(expect=expected)

    with closing(sqlite3.connect(project.store)) as store:
        assert [run for (run,) in store.execute("SELECT DISTINCT run FROM event")] == [3, 4, 6, 7]
        counts = [
            store.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("page", "table_row", "visit")
        ]
    assert counts == [2, 2, 4]
    assert exported(project, "--all-runs") == ["a1", "b1", "c1", "d1"]


def test_a_column_that_comes_back_empty_raises_an_alarm_until_it_is_mended(site, project):
    good = listing(*(f"{name}1" for name in "abcdef"))
    site.serve("/", good, good.replace("b>", "i>"))
    project.crawl(site.url("/"), rules=LIST, repeat={"keep_runs": 1})

    for _ in range(2):
        assert '"price" used to be filled in 100% of the rows, and now is in 0 of 6. The rule "price"' in project.run()

    project.crawl(site.url("/"), rules=LIST | {"price": {"in": "item", "css": "i"}})
    assert project.status()["receipt"]["alarms"] == []


@pytest.mark.parametrize(("later", "is_alarming"), [("abcdefgh", False), ("ab", True), ("", True)])
def test_a_row_count_that_collapses_raises_an_alarm(site, project, later, is_alarming):
    site.serve("/", listing(*"abcdefghij"), listing(*later))
    project.crawl(site.url("/"), rules=LIST)

    assert ("probably broke" in project.run()) == is_alarming


@pytest.mark.parametrize("key", [[], ["title"]])
def test_rows_of_one_input_row_stay_apart_when_some_lack_their_page(site, project, key):
    site.serve("/", listing("a1", "b1", "c1"), status(404), listing("a1", "b1", "c1"))
    site.serve("/a", status(404), "<h1>A</h1>")
    site.serve_all({"/b": "<h1>B</h1>", "/c": status(404), "/none": "<p>"})
    project.path.with_name("in.csv").write_text(f"No,Site\n1,{site.url('/')}\n2,{site.url('/none')}")
    project.crawl([], input={"file": "in.csv", "url": "{Site}"}, rules=DETAILS, records={"key": key})
    assert exported(project, "--all-runs", "No", "name", "title") == ["1a", "1bB", "1c", "2"]

    project.run()
    assert exported(project, "--new") == []
    project.run()

    assert exported(project, "--new", "name", "title") == ["aA"]
    assert exported(project, "--all-runs", "No", "name", "title") == ["1aA", "1bB", "1c", "2"]


def test_a_row_that_changed_while_its_page_was_down_is_one_record_in_the_end(site, project):
    site.serve("/", listing("a1"), listing("a2"))
    site.serve("/a", "<h1>A</h1>", status(404), "<h1>A</h1>")
    project.crawl(site.url("/"), rules=DETAILS, records={"key": ["title"]})

    assert "probably broke" not in project.run()
    project.run()

    assert exported(project, "--all-runs", "price", "title", "_error") == ["2A"]


def test_rows_whose_key_was_on_a_failed_page_are_known_by_their_links(site, project):
    site.serve("/", listing("a1", "b1"), listing("a2", "b2"), listing("a3", "b2"), listing("a4"))
    site.serve("/a", "<h1>A</h1>", status(404), status(404), "<h1>A</h1>")
    project.write(site.url("/"), rules=DETAILS, records={"key": ["title"]})

    for _ in range(4):
        project.run()

    assert exported(project, "--all-runs", "name", "price", "title") == ["a4A", "b2"]


def test_what_runs_that_were_given_up_found_is_still_new_or_changed_once(site, project):
    site.serve("/", listing("a1", "b1"))
    project.crawl(site.url("/"), rules=LIST | MORE, records=BY_NAME)
    site.serve("/", listing("c1", "a2", "b1", following="/2"))
    for _ in range(2):
        kill_at(site, project, "/2", rows=3)
    site.serve("/2", listing("d1"))

    project.run("--restart")
    assert (exported(project, "--new"), changes(project)) == (["c1", "a2", "d1"], [2, 1, 1])
    project.run()

    assert (exported(project, "--new"), exported(project, "--all-runs")) == ([], ["a2", "b1", "c1", "d1"])
