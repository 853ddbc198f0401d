"""Crawls of XML, feeds' own fields, Link headers, windows, and lists that end in an error."""

import gzip
import json
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from tests.support.site import as_json, page, status

ITEMS = {"item": {"json": "items", "take": "each"}, "id": {"in": "item", "json": "id"}}
BY_PAGE = {"follow": "next", "param": "page", "step": 1}


def serve(site, answer):
    def reply(handler):
        sent = json.loads(handler.body) if handler.body else {}
        answer(dict(parse_qsl(handler.path.partition("?")[2])) | sent)(handler)

    site.fallback = reply
    site.serve("/robots.txt", page("", "text/plain"))


def items(start, end, total):
    return {"items": [{"id": number} for number in range(total)[start:end]]}


def run_suggested(project, url, *options):
    suggested = CliRunner().invoke(commands, ["suggest", url, *options], catch_exceptions=False)
    project.path.write_text(suggested.stdout + "\n[crawl]\ndelay_seconds = 0\n", encoding="utf-8")
    project.run()


def test_a_link_header_is_proposed_followed_and_read_again_in_a_rebuild(site, project):
    def answer(asked):
        at = int(asked.get("at", 0))
        link = {"Link": f'</>; rel="first", <?at={at + 2}>; rel="next"'} if at < 4 else {}
        return page(json.dumps(items(at, at + 2, 5)), "application/json", headers=link | {"X-Shelf": f"s{at}"})

    serve(site, answer)
    run_suggested(project, site.url("/"))
    assert project.column("id") == list(range(5))
    pager = {"header": "link", "follow": "next"}
    project.write(site.url("/"), rules=ITEMS | {"shelf": {"header": "x-shelf"}, "next": pager})
    assert project.call("rebuild").exit_code == 0
    assert project.column("shelf") == ["s0", "s0", "s2", "s2", "s4"]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("_start=0&_end=3", lambda it: items(int(it["_start"]), int(it["_end"]), 8)),
        ("from=1&to=3", lambda it: items(int(it["from"]) - 1, int(it["to"]), 8)),
        ("startRow=1&endRow=50", lambda it: items(at := int(it["startRow"]) - 1, min(at + 3, int(it["endRow"])), 8)),
    ],
)
def test_a_window_is_proposed_and_moved(site, project, query, answer):
    serve(site, lambda asked: as_json(answer(asked)))
    run_suggested(project, site.url(f"/?{query}"))
    assert project.column("id") == list(range(8))


def test_a_window_moves_in_the_body(site, project):
    serve(site, lambda it: as_json(items(it["range"]["a"], it["range"]["z"], 5)))
    pager = {"follow": "next", "param": "range.a", "end_param": "range.z", "step": 2}
    project.crawl(site.url("/"), request={"json": {"range": {"a": 0, "z": 2}}}, rules=ITEMS | {"next": pager})
    assert project.column("id") == list(range(5))


@pytest.mark.parametrize(
    ("total", "stated", "error", "is_the_end"),
    [
        (5, {}, status(400), True),
        (4, {}, status(404), True),
        (4, {"total": 4}, status(422), True),
        (4, {}, as_json({"error": "Page out of range"}), True),
        (4, {}, as_json({"detail": "Invalid page."}), True),
        (5, {}, as_json({"code": 1001, "msg": "参数错误"}), True),
        (4, {}, as_json({"code": 1001, "msg": "参数错误"}), False),
        (5, {}, as_json({"code": 500, "msg": "Failure"}), False),
        (5, {}, as_json({"error": "Rate limit exceeded"}), False),
        (5, {}, status(500), False),
        (5, {}, status(403), False),
        (0, {}, status(404), False),
        (4, {"total": 9}, status(400), False),
        (4, {"total_pages": 3}, status(404), False),
        (4, {"more": True}, status(404), False),
        (4, {}, page('{"error": {"reason": "Result window is too large"}}', "application/json", 400), False),
        (5, {}, page('{"message": "Only the first 5 results are served"}', "application/json", 422), False),
        (4, {}, page(json.dumps({"msg": "最多显示两页"}), "application/json", 404), False),
        (4, {}, page("<p>Please sign in to see more.</p>", code=404), False),
        (4, {}, page('{"error": "The signature is wrong"}', "application/json", 400), False),
        (4, {}, page('{"code": "invalid_page_number"}', "application/json", 400), True),
        (4, {}, page('{"message": "Not Found"}', "application/json", 404), True),
        (4, {"total": 4}, page('{"error": "Only the first 4"}', "application/json", 400), True),
    ],
)
def test_an_error_ends_a_counted_list_only_where_that_is_credible(site, project, total, stated, error, is_the_end):
    def answer(asked):
        at = 2 * int(asked["page"]) - 2
        return as_json(items(at, at + 2, total) | stated) if at < total else error

    serve(site, answer)
    pager = BY_PAGE | ({"json": "more"} if "more" in stated else {})
    project.write(site.url("/?page=1"), rules=ITEMS | {"next": pager}, crawl={"retries": 0})
    for command in ("run", "rebuild"):
        project.call(command)
        found = project.status()
        assert (found["rows"], found["error"]) == (total, int(not is_the_end))
        assert (found["completeness"] != "doubtful") == is_the_end


def test_an_errors_own_words_are_shown_without_the_jobs_key(site, project):
    refusal = page('{"error": "k7Qw9ZxP2mLr4TvB gets only the first 2"}', "application/json", 400)
    serve(site, lambda it: as_json(items(0, 2, 2)) if it["page"] == "1" else refusal)
    project.write(site.url("/?page=1&api_key=k7Qw9ZxP2mLr4TvB"), rules=ITEMS | {"next": BY_PAGE})
    project.call("run")
    (reason,) = project.reasons("error").values()
    assert "SECRET gets only the first 2" in reason


def test_an_error_at_a_round_number_of_records_may_be_a_cap(site, project):
    serve(site, lambda it: as_json(items(0, 1000, 1000)) if it["page"] == "1" else status(400))
    project.write(site.url("/?page=1"), rules=ITEMS | {"next": BY_PAGE})
    project.call("run")
    assert list(project.reasons("error")) == ["/?page=2"]


def test_a_detail_whose_pages_end_in_an_error_has_whole_rows(site, project):
    site.serve("/", page('<a href="/parts?page=1">Parts</a>'))
    site.serve("/parts?page=1", page("<li>a</li><li>b</li>"))
    site.serve("/parts?page=2", status(404))
    rules = {
        "link": {"css": "a", "follow": "detail"},
        "part": {"in": "link", "css": "li", "take": "each"},
        "next": {"in": "link", **BY_PAGE},
    }
    project.crawl(site.url("/"), rules=rules)
    for _ in range(2):
        assert [(row["part"], row.get("_error") or "") for row in project.rows()] == [("a", ""), ("b", "")]
        assert project.status()["completeness"] != "doubtful"
        project.call("rebuild")


def test_xml_is_proposed_and_paged_to_its_end(site, project):
    def answer(asked):
        numbers = range(7)[int(asked["startrecord"]) - 1 : int(asked["endrecord"])]
        records = (f'<record><![CDATA[<li><a href="/{n}">关于第{n}号事项的通知</a></li>]]></record>' for n in numbers)
        return page(f"<store><total>7</total><recordset>{''.join(records)}</recordset></store>", "text/xml")

    serve(site, answer)
    run_suggested(project, site.url("/?startrecord=1&endrecord=3"))
    assert project.column("title") == [f"关于第{n}号事项的通知" for n in range(7)]
    assert project.status()["completeness"] != "doubtful"


def test_a_feeds_own_fields_are_a_further_choice_and_open_no_page(site, project):
    entries = "".join(
        f"<item><title>T{n}</title><link>{site.url(f'/{n}')}</link><stock>{n}</stock></item>" for n in "12"
    )
    site.serve("/feed", page(f"<rss><channel><title>All</title>{entries}</channel></rss>", "application/rss+xml"))
    site.serve("/1", page("<h1>One</h1>"))
    run_suggested(project, site.url("/feed"), "--list", "2")
    assert project.column("title", "stock") == [("T1", 1), ("T2", 2)]
    assert "/2" not in site.paths


def test_turning_follow_feeds_off_takes_only_a_rebuild(site, project):
    site.serve("/map", page(f"<urlset><url><loc>{site.url('/1')}</loc></url></urlset>", "text/xml"))
    site.serve("/1", page("<h1>One</h1>"))
    rules = {"value": {"css": "h1, loc"}}
    project.crawl(site.url("/map"), rules=rules)
    project.write(site.url("/map"), rules=rules, links={"follow_feeds": False})
    assert project.call("rebuild").exit_code == 0
    assert project.column("value") == [site.url("/1")]


@pytest.mark.parametrize(
    ("frame", "padding"), [("{url}\r\n\r\n{padding}", 0), ("<urlset><url><loc>{url}</loc></url>{padding}</urlset>", 33)]
)
def test_a_sitemap_may_be_text_or_larger_than_a_page(site, project, frame, padding):
    body = frame.format(url=site.url("/1"), padding=" " * padding * 2**20)
    site.serve("/sitemap.gz", page(gzip.compress(body.encode(), 1), "application/gzip"))
    site.serve("/1", page("<h1>One</h1>"))
    project.crawl(site.url("/sitemap.gz"), rules={"title": {"css": "h1"}})
    assert project.column("title") == ["One"]


def test_an_empty_list_in_xml_after_a_lone_record_is_no_refusal(site, project):
    site.serve("/?page=1", page("<books><book><title>One</title></book></books>", "text/xml"))
    site.serve("/?page=2", page("<books/>", "text/xml"))
    project.crawl(site.url("/?page=1"), rules={"book": {"css": "book", "take": "each"}, "next": BY_PAGE})
    assert (project.column("book"), project.status()["error"]) == (["One"], 0)
