"""Every row of an input comes back, in its order, whatever becomes of its page."""

import sqlite3
import threading
from contextlib import closing

import pytest

from tests.support.project import TITLE, wait_for
from tests.support.site import gated, links, redirect, stall, status

HITS = {"hit": {"css": "li", "take": "each"}, "more": {"css": "a.next", "follow": "next"}}


def write(project, site, paths, **sections):
    lines = [f"{number},{site.url(path) if path.startswith('/') else path}" for number, path in enumerate(paths, 1)]
    project.path.with_name("in.csv").write_text("\n".join(["No,Site", *lines]), encoding="utf-8")
    project.write([], input={"file": "in.csv", "url": "{Site}"}, **{"rules": TITLE} | sections)


def test_each_row_comes_back_with_its_result_or_its_reason(site, project):
    site.serve_all({"/a": "<h1>A</h1>", "/bare": "<p>", "/gone": status(404), "/old": redirect("/a")})
    write(project, site, ["/gone", "/a", "", "ftp://files.test/", "/bare", "/a", "/old"])

    receipt = project.run()

    rows = project.rows()
    assert list(rows[0]) == ["No", "Site", "title", "_url", "_error"]
    assert [(row["No"], row["title"], bool(row["_error"])) for row in rows] == [
        *(("1", "", True), ("2", "A", False), ("3", "", True), ("4", "", True)),
        *(("5", "", False), ("6", "A", False), ("7", "A", False)),
    ]
    assert rows[0]["_error"] == "HTTP 404 Not Found"
    assert sorted(site.paths) == ["/a", "/bare", "/gone", "/old"]
    assert "7 kept" in receipt


def test_each_row_gets_the_rows_of_its_pager_and_of_their_detail_pages(site, project):
    site.serve_all(
        {
            "/x": '<li><a href="/1">x1</a></li><a class=next href="/x2">',
            "/x2": '<li><a href="/2">x2</a></li>',
            "/y": '<li><a href="/1">y1</a></li>',
            "/none": "<p>No hits",
            "/1": "<h1>One</h1>",
            "/2": status(404),
        }
    )
    details = {"link": {"in": "hit", "css": "a", "follow": "detail"}, "title": {"in": "link", "css": "h1"}}
    write(project, site, ["/x", "/none", "/y", "/x"], rules=HITS | details)

    project.run()

    lost = "HTTP 404 Not Found"
    expected = [("1", "One", ""), ("1", "", lost), ("2", "", ""), ("3", "One", ""), ("4", "One", ""), ("4", "", lost)]
    assert project.column("No", "title", "_error") == expected
    assert len(site.paths) == len(set(site.paths))


def test_a_row_whose_results_were_all_dropped_says_so(site, project):
    site.serve_all({"/a": "<h1>Same</h1>", "/b": "<h1>Same</h1>", "/c": "<p>"})
    write(project, site, ["/a", "/b", "/c"], records={"key": ["title"], "require": ["title"]})

    project.run()

    first, second, third = project.column("title", "_error")
    assert first == ("Same", "")
    assert (second[0], "same key" in second[1]) == ("", True)
    assert (third[0], 'required "title"' in third[1]) == ("", True)


def test_pages_found_from_a_row_belong_to_it(site, new_site, project):
    other, silent = new_site(), new_site()
    site.serve_all({"/": links("/2", "/1", other.url("/contact")), "/1": "<h1>A1</h1>", "/2": "<h1>A2</h1>"})
    other.serve_all({"/": links("/about"), "/about": links("/contact"), "/contact": "<h1>B</h1>"})
    silent.serve("/", "<p>")
    write(project, site, [silent.url("/"), "/", other.url("/"), "/"], links={"discover": True})

    project.run()

    assert project.column("No", "title") == [("1", ""), ("2", "A2"), ("2", "A1"), ("3", "B"), ("4", "A2"), ("4", "A1")]


@pytest.mark.parametrize("late", ["/a", "/b"])
def test_a_page_found_from_two_rows_belongs_to_the_nearest_and_then_to_the_first(site, project, late):
    gate = threading.Event()
    pages = {"/a": links("/both", "/way"), "/b": links("/both", "/near"), "/way": links("/near")}
    site.serve_all(pages | {late: gated(gate, pages[late]), "/near": "<h1>Near</h1>", "/one": "<h2>1</h2>"})
    site.serve("/both", '<h1>Both</h1><a href="/one">')
    rules = TITLE | {"link": {"css": "h1 + a", "follow": "detail"}, "more": {"in": "link", "css": "h2"}}
    write(project, site, ["/a", "/b", "/b"], links={"discover": True}, rules=rules)
    process = project.start()
    wait_for(lambda: "/one" in site.paths and "/near" in site.paths)
    gate.set()

    assert process.wait() == 0
    assert project.column("No", "title", "more") == [("1", "Both", "1"), ("2", "Near", ""), ("3", "Near", "")]


def test_a_run_of_an_earlier_release_goes_on_while_its_file_is_untouched(site, project):
    site.serve_all({"/a": "<h1>A</h1>", "/b": "<h1>B</h1>", "/c": "<h1>C</h1>"})
    write(project, site, ["/a", "/b", "/c"], limits={"pages": 1})
    project.run()
    # Such a run has no notes on its input, and may have read the file otherwise.
    with closing(sqlite3.connect(project.store)) as store, store:
        store.execute("DELETE FROM run_note WHERE name = 'input'")
        store.execute("UPDATE run SET input_digest = x'00'")

    project.write([], input={"file": "in.csv", "url": "{Site}"}, rules=TITLE, limits={"pages": 2})
    project.run()
    assert site.paths == ["/a", "/b"]

    write(project, site, ["/a", "/c"])
    assert "have changed" in project.run(expect=2)


def test_rows_that_a_limit_left_are_marked_and_completed_later(site, project):
    site.serve_all({"/a": "<h1>A</h1>", "/b": "<h1>B</h1>"})
    write(project, site, ["/a", "/b"], limits={"pages": 1})
    project.run()
    assert project.column("title", "_error") == [("A", ""), ("", "The page was not reached.")]

    write(project, site, ["/a", "/b"])
    project.run()

    assert project.column("title", "_error") == [("A", ""), ("B", "")]
    assert site.paths == ["/a", "/b"]


def test_a_killed_run_goes_on_unless_its_input_has_changed(site, project):
    site.serve("/a", "<h1>A</h1>")
    site.serve("/b", stall, "<h1>B</h1>")
    write(project, site, ["/b", "/a"])
    process = project.start()
    wait_for(lambda: project.store.exists() and project.status()["done"])
    process.kill()
    wait_for(lambda: project.status()["state"] == "interrupted")

    write(project, site, ["/b", "/a", "/c"])
    assert "have changed" in project.run(expect=2)
    write(project, site, ["/b", "/a"])
    project.run()

    assert project.column("title") == ["B", "A"]


def test_a_late_redirect_to_a_page_that_was_read_still_fills_its_row(site, project):
    gate = threading.Event()
    site.serve("/a", "<h1>A</h1>")
    site.serve("/late", gated(gate, '<meta http-equiv=refresh content="0;url=/a">'))
    write(project, site, ["/late", "/a"])
    process = project.start()
    wait_for(lambda: project.store.exists() and project.status()["done"])
    gate.set()

    assert process.wait() == 0
    assert project.column("No", "title") == [("1", "A"), ("2", "A")]


def test_a_rebuild_keeps_the_input_and_needs_its_pages(site, project):
    site.serve("/a", "<h1>A</h1><p>Text")
    write(project, site, ["/a", "", "/a"])
    project.run()
    write(project, site, ["/a", "", "/a"], rules={"text": {"css": "p"}})

    assert project.call("rebuild").exit_code == 0
    assert project.column("No", "text") == [("1", "Text"), ("2", ""), ("3", "Text")]
    project.call("pages", "--free", "all")
    assert "cannot be rebuilt" in project.call("rebuild").stderr
    assert project.column("text") == ["Text", "", "Text"]
    assert site.paths == ["/a"]


def test_the_names_of_columns_are_checked_before_anything_is_fetched(site, project):
    write(project, site, ["/a"], rules={"Site": {"css": "h1"}})
    assert 'in.csv has a column "Site" too' in project.run(expect=2)
    write(project, site, ["/a"], records={"key": ["Nr"]})
    assert 'there is no column "Nr"' in project.run(expect=2)
    assert site.hits == []


def test_the_jobs_headers_do_not_go_to_sites_that_only_the_spreadsheet_names(site, project):
    site.serve("/a", "<h1>A</h1>")
    write(project, site, ["/a"], request={"headers": {"X-Team": "blue"}})

    project.run()

    assert [hit.headers.get("X-Team") for hit in site.hits] == [None, None]
