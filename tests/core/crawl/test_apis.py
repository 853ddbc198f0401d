"""Paging through JSON, by GET and by POST."""

import json
from datetime import datetime
from urllib.parse import parse_qsl

import pytest

from tests.support.site import as_json, page

ITEMS = {"item": {"json": "items", "take": "each"}, "id": {"in": "item", "json": "id"}}


def serve(site, answer):
    def reply(handler):
        is_json = handler.headers["Content-Type"] == "application/json"
        body = json.loads(handler.body) if is_json else dict(parse_qsl(handler.body.decode()))
        as_json(answer(dict(parse_qsl(handler.path.partition("?")[2])) | body))(handler)

    site.fallback = reply
    site.serve("/robots.txt", page("", "text/plain"))


def from_offset(offset):
    return {"items": [{"id": number} for number in range(int(offset), 5)][:2]}


@pytest.mark.parametrize(
    ("path", "asking", "pager", "answer", "requests"),
    [
        ("/?page=1", {}, {"param": "page", "step": 1}, lambda it: from_offset(2 * int(it["page"]) - 2), 4),
        ("/", {}, {"param": "from", "step": "rows"}, lambda it: from_offset(it.get("from", 0)), 4),
        ("/", {"form": {"from": "0"}}, {"param": "from", "step": 2}, lambda it: from_offset(it["from"]), 4),
        (
            *("/?page=0", {"json": {"q": "书"}}, {"param": "page", "step": 1, "json": "more"}),
            lambda it: from_offset(2 * int(it["page"])) | {"more": it["q"] == "书" and it["page"] != "2"},
            3,
        ),
        (
            *("/", {"json": '{"variables": {"after": null}}'}, {"param": "variables.after", "json": "next"}),
            lambda it: from_offset(at := it["variables"]["after"] or 0) | {"next": at + 2 if at < 4 else None},
            3,
        ),
        (
            *("/", {}, {"param": "c", "json": "next"}),
            lambda it: from_offset(len(at := it.get("c", ""))) | {"next": at + "&+" if len(at) < 4 else ""},
            3,
        ),
        (
            *("/", {"json": {"q": 1}}, {"json": "next"}),
            lambda it: from_offset(at := int(it.get("at", 0)) * it["q"]) | {"next": f"?at={at + 2}"},
            4,
        ),
        # This one gives its last page again and again.
        ("/?page=1", {}, {"param": "page", "step": 1}, lambda it: from_offset(2 * min(int(it["page"]), 3) - 2), 4),
    ],
)
def test_a_pager_gives_every_record_once_and_stops(site, project, path, asking, pager, answer, requests):
    serve(site, answer)

    project.crawl(site.url(path), request=asking, rules=ITEMS | {"more": pager | {"follow": "next"}})

    assert project.column("id") == [0, 1, 2, 3, 4]
    assert len(site.paths) == requests
    assert {hit.method for hit in site.hits if hit.path != "/robots.txt"} == {"POST" if asking else "GET"}
    assert [url for url in project.column("_url") if "#" in url] == []


def test_details_are_fetched_by_get_and_the_queue_shows_each_body(site, project):
    site.serve_all({"/api": as_json({"items": [{"id": 1, "url": "/1"}]}), "/1": "<h1>One</h1>"})
    details = {"link": {"in": "item", "json": "url", "follow": "detail"}, "title": {"in": "link", "css": "h1"}}

    project.crawl(site.url("/api"), request={"json": {"q": "a"}}, rules=ITEMS | details)

    assert project.column("id", "title") == [(1, "One")]
    assert [(hit.method, hit.body) for hit in site.hits[1:]] == [("POST", b'{"q":"a"}'), ("GET", b"")]
    assert [(one["url"], one["body"]) for one in project.queue("done")] == [
        *((site.url("/api"), '{"q":"a"}'), (site.url("/1"), ""))
    ]


def test_an_error_page_does_not_pass_for_the_end_of_the_list(site, project):
    site.serve_all({"/?page=1": as_json(from_offset(0)), "/?page=2": "<h1>Too many requests</h1>"})

    receipt = project.crawl(
        site.url("/?page=1"), rules=ITEMS | {"more": {"follow": "next", "param": "page", "step": 1}}
    )

    assert "Paging stopped at page 2: it ended in an error: The rules read JSON, and this is none" in receipt


def test_a_page_number_is_never_guessed(site, project):
    site.serve("/", as_json(from_offset(0)))

    receipt = project.crawl(site.url("/"), rules=ITEMS | {"more": {"follow": "next", "param": "page", "step": 1}})

    assert 'no number in "page" to count on from' in receipt


def test_times_since_1970_are_dates(site, project):
    site.serve(
        "/", as_json({"items": [{"id": value} for value in (1614816000, 1614816000500, 20210304, "1614816000")]})
    )

    project.crawl(site.url("/"), rules=ITEMS, clean={"id": ["date"]})

    assert project.column("id") == [
        *[datetime.fromtimestamp(1614816000).astimezone().isoformat()] * 2,
        "2021-03-04",
        "1614816000",
    ]


@pytest.mark.parametrize(
    ("last", "errors"),
    [({"error": "Slow down"}, 1), ({"code": 429, "msg": "请稍后"}, 1), ({"code": 200, "msg": "OK", "items": None}, 0)],
)
def test_an_error_under_http_200_is_no_empty_list(site, project, last, errors):
    site.serve_all({"/?page=1": as_json(from_offset(0)), "/?page=2": as_json(last)})
    rules = ITEMS | {"more": {"follow": "next", "param": "page", "step": 1}}

    project.crawl(site.url("/?page=1"), rules=rules, crawl={"retries": 0})

    assert project.status()["error"] == errors


def test_a_last_page_that_is_repeated_under_new_numbers_ends_the_paging(site, project):
    serve(site, lambda it: from_offset(2 * min(int(it["page"]), 3) - 2) | it)
    rules = ITEMS | {"page": {"json": "page"}, "more": {"follow": "next", "param": "page", "step": 1}}

    project.crawl(site.url("/?page=1"), rules=rules, limits={"pages": 9})

    assert project.column("id") == [0, 1, 2, 3, 4]


def test_a_page_that_a_filter_leaves_empty_is_not_the_last(site, project):
    serve(site, lambda it: from_offset(at := int(it.get("at", 0))) | {"next": at + 2 if at < 4 else None})
    rules = ITEMS | {"item": {"json": "items[?id > `3`]", "take": "each"}}

    project.crawl(site.url("/"), rules=rules | {"more": {"json": "next", "follow": "next", "param": "at"}})

    assert project.column("id") == [4]
    counting = rules | {"more": {"follow": "next", "param": "at", "step": 2}}
    assert "Take out the filter" in project.crawl(site.url("/"), expect=2, rules=counting)
