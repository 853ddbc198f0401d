import json
import tomllib
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from spidergui.core.base.request import Request
from spidergui.core.propose.examples.list_items import learn_with_list
from spidergui.core.propose.examples.repair import repair_rule
from spidergui.core.propose.json.pager import NO_PAGER, NO_VARIABLE
from spidergui.core.propose.picking import pick, pick_file
from spidergui.core.propose.suggestion import FEED, suggest
from tests.support.project import read
from tests.support.proposals import document_of, job_of, rows_of, shop
from tests.support.site import as_json, page

API = "http://a.test/api"
BOOKS = [{"id": n, "title": f"Book {n}"} for n in range(1, 8)]
TWO = BOOKS[:2]
QUERY = "query($c: String) { books(first: 3, after: $c) { edges { node { id } } } }"


def suggested(value, asked=API):
    return suggest(None, document_of(json.dumps(value), asked))[0]


@pytest.mark.parametrize(
    "reply",
    [
        TWO,
        {"code": 0, "data": {"list": TWO, "facets": [{"k": n, "v": n} for n in range(30)]}},
        {"data": {"books": {"edges": [{"node": book, "cursor": "c"} for book in TWO]}}},
        {"by id": {"b1": TWO[0], "b2": TWO[1]}},
        {"columns": ["id", "title"], "rows": [[1, "Book 1"], [2, "Book 2"]]},
        [["id", "title"], [1, "Book 1"], [2, "Book 2"]],
        [{"page": 1, "pages": 1}, TWO],
        {"results": [{"hits": TWO, "query": "x"}]},
        {"data": [{"id": book["id"], "attributes": {"title": book["title"]}} for book in TWO]},
        [[TWO[0]], [TWO[1]]],
    ],
)
def test_the_records_are_found_in_any_shape(reply):
    assert rows_of(json.dumps(reply), suggested(reply)) == TWO


def test_columns_are_flattened_named_and_joined():
    first = {"author": {"id": 7, "name": "A"}, "id": 1, "书 名": "x", "tags": ["a", "b"], "_url": "u", "item": 2}
    reply = [first, {"id": 2, "author": None, "shops": [{"n": "S"}, {"n": "T"}], "late": None}]
    assert rows_of(json.dumps(reply), proposal := suggested(reply)) == [
        {"author_id": 7, "author_name": "A", "id": 1, "书 名": "x", "tags": "a; b", "url": "u", "item": 2},
        {"id": 2, "shops_n": "S; T"},
    ]
    assert "late" in proposal.rules


def test_the_lines_of_an_order_are_another_choice_that_keeps_the_order():
    body = json.dumps([{"id": n, "lines": [{"sku": f"{n}{m}", "count": m} for m in (1, 2)]} for n in (1, 2)])
    orders, lines = suggest(None, document_of(body))
    assert rows_of(body, orders)[0] == {"id": 1, "lines_sku": "11; 12", "lines_count": "1; 2"}
    assert rows_of(body, lines)[:2] == [{"id": 1, "sku": "11", "count": 1}, {"id": 1, "sku": "12", "count": 2}]


@pytest.mark.parametrize("reply", [{}, [], {"a": None}, [[], []], [None], {"": [{"": {}}]}, [[1], {"a": 1}, 3] * 3])
def test_an_odd_reply_still_gets_a_valid_job(reply):
    assert job_of(dict(suggested(reply).rules)).start


def part(start):
    return BOOKS[int(start) : int(start) + 3]


def by_page(asked, first=1):
    number = int(asked.get("page", first))
    return number, part((number - first) * 3)


def cursor_after(start):
    return f"c{start + 3}" if start + 3 < len(BOOKS) else None


def graphql(asked):
    start = int((asked["variables"].get("c") or "c0")[1:])
    other = {"nodes": [{"id": 0}], "pageInfo": {"hasNextPage": False, "endCursor": "wrong"}}
    info = {"hasNextPage": bool(cursor_after(start)), "endCursor": f"c{start + 3}"}
    return {"data": {"shops": other, "books": {"edges": [{"node": one} for one in part(start)], "pageInfo": info}}}


def link_without_the_search(asked):
    number, books = by_page(asked)
    return {"data": books if "q" in asked else [], "next_page_url": f"{API}?page={number + 1}"}


APIS = {
    "link": (API, lambda q: {"results": part(at := int(q.get("o", 0))), "next": cursor_after(at) and f"?o={at + 3}"}),
    "rel": (
        API,
        lambda q: {"items": part(at := int(q.get("o", 0))), "links": [{"rel": "next", "href": f"?o={at + 3}"}]},
    ),
    "lossy link": (f"{API}?q=x&page=1", link_without_the_search),
    "page": (f"{API}?page=1", lambda q: by_page(q)[1]),
    "page from 0": (f"{API}?page=0", lambda q: {"list": by_page(q, 0)[1], "page": int(q["page"]), "pages": 3}),
    "unnamed page": (API, lambda q: {"list": by_page(q)[1], "meta": {"current_page": by_page(q)[0], "last_page": 3}}),
    "unnamed from 0": (API, lambda q: {"content": by_page(q, 0)[1], "number": by_page(q, 0)[0], "totalPages": 3}),
    "capped offset": (f"{API}?offset=0&limit=100", lambda q: {"rows": part(q["offset"])}),
    "unnamed offset": (API, lambda q: {"products": part(q.get("skip", 0)), "skip": int(q.get("skip", 0))}),
    "token": (
        API,
        lambda q: {"items": part(at := int(q.get("pageToken", "c0")[1:])), "nextPageToken": cursor_after(at)},
    ),
    "last id": (API, lambda q: {"object": "list", "data": part(q.get("starting_after", 0)), "has_more": True}),
    "body": (Request.with_fields(API, {"p": {"pageNo": "1"}}), lambda q: {"list": part(int(q["p"]["pageNo"]) * 3 - 3)}),
    "graphql": (Request.with_fields(API, {"query": QUERY, "variables": {}}), graphql),
}


@pytest.mark.parametrize("name", APIS)
def test_the_pager_reaches_every_record_once(name):
    def reply(asked):
        return serve(asked.fields if asked.is_post else dict(parse_qsl(asked.url.partition("?")[2])))

    start, serve = APIS[name]
    asked = start if isinstance(start, Request) else Request(start)
    rules, rows = dict(suggested(reply(asked), asked).rules), []
    for _ in range(6):
        [reading] = read(json.dumps(reply(asked)), rules, url=asked)[1].readings
        rows += [row.cells for row in reading.rows]
        if not (reading.rows and reading.next):
            break
        asked = reading.next[0].request
    assert rows == BOOKS


@pytest.mark.parametrize(
    ("asked", "beside", "warning"),
    [
        (f"{API}?from=2020&limit=2", {"total": 9}, NO_PAGER),
        (f"{API}?start=0&end=900", {}, NO_PAGER),
        (f"{API}?page=home", {"next": None}, NO_PAGER),
        (Request.with_fields(API, {"query": "{ books { id } }"}), {"pageInfo": {"endCursor": "c"}}, NO_VARIABLE),
    ],
)
def test_no_pager_is_proposed_that_cannot_work(asked, beside, warning):
    proposal = suggested({"items": TWO, **beside}, asked)
    assert ("next" in proposal.rules, proposal.warnings) == (False, (warning,))


def test_a_late_start_and_an_inferred_parameter_are_pointed_out():
    assert "Earlier pages are not read" in suggested(TWO, f"{API}?page=3").warnings[0]
    assert '"page" is inferred' in suggested({"items": TWO, "page": 1}).warnings[0]


def test_an_html_list_that_was_posted_for_gets_its_pager():
    asked = Request.with_fields("http://a.test/s", {"q": "see https://b.test/ [9-1]"})
    assert suggest(None, document_of(shop(), asked))[0].rules["next"]["follow"] == "next"


def test_json_in_scripts_is_among_the_choices():
    product = {"@type": "Product", "name": "Kettle", "offers": {"price": 9.5}}
    blocks = [{"@type": "WebSite", "name": "Shop"}, {"@graph": [{"@type": "WebPage", "name": "P"}, product]}]
    body = "".join(f'<script type="application/ld+json">{json.dumps(block)}</script>' for block in blocks)
    body += f"<script>go()</script><script>window.S = {json.dumps({'books': BOOKS})};</script><h1>Kettle</h1>"
    choices = {one.title.partition(",")[0]: one for one in suggest(None, document_of(body))}
    assert rows_of(body, choices["JSON-LD Product"]) == [{"type": "Product", "name": "Kettle", "offers_price": 9.5}]
    assert rows_of(body, choices["JSON in a script"]) == BOOKS


def test_clicks_make_the_list_its_columns_and_its_pager():
    items = [{"id": 1, "tags": ["a", "b"], "by": {"name": "N"}}, {"id": 2, "tags": []}]
    body, rules = json.dumps({"total": 55, "items": items, "next": "/api?o=2"}), {}
    for text in ('"N"', '"b"', "55", '"/api'):
        rules |= (last := pick(job_of(rules), document_of(body, API), "", body.index(text))).rules
    assert rows_of(body, last, rules) == [{"by_name": "N", "tags": "a; b", "total": 55}, {"total": 55}]
    assert rules["next"] == {"json": "next", "follow": "next"}


@pytest.mark.parametrize(("tag", "as_image", "first"), [("<img", True, "/1.jpg"), ('<a href="/b/1', False, "/b/1")])
def test_a_link_or_an_image_is_picked_for_download(tag, as_image, first):
    proposal = pick_file(job_of({}), document_of(shop()), "", shop().index(tag), as_image)
    rows = rows_of(shop(), proposal)
    assert (len(rows), list(rows[0].values())) == (4, [f"http://a.test{first}"])


def test_learning_takes_every_record_and_the_pager():
    body = json.dumps({"page": 2, "items": BOOKS})
    proposal = learn_with_list(None, document_of(body, f"{API}?page=1"), {"id": "2", "title": "book 2", "x": "none"})
    assert rows_of(body, proposal) == BOOKS
    assert (proposal.rules["next"]["param"], proposal.warnings) == ("page", ('x: the page does not have "none".',))


def test_mending_adds_another_path():
    rules = {"item": {"json": "@", "take": "each"}, "price": {"in": "item", "json": "price"}}
    body = json.dumps([{"price": 0}, {"sale": {"price": 4}}])
    mending = repair_rule(job_of(rules), document_of(body), "", "price", "4", [])
    assert rows_of(body, mending.proposal, rules) == [{"price": 0}, {"price": 4}]


def test_mending_copes_with_a_counting_pager_and_a_download():
    rules = {
        "item": {"css": "li.book", "take": "each"},
        "file": {"in": "item", "css": "b", "attr": "href", "follow": "download"},
        "next": {"follow": "next", "param": "page", "step": 1},
    }
    mending = repair_rule(job_of(rules), document_of(shop()), "", "file", "/b/2", [])
    assert len(rows_of(shop(), mending.proposal, rules)) == 4


def test_the_suggested_job_for_an_api_runs(site, project):
    for number in (1, 2, 3):
        site.serve(f"/api?page={number}", as_json({"data": part(number * 3 - 3), "has_more": number < 3}))
    project.path.write_text(CliRunner().invoke(commands, ["suggest", site.url("/api?page=1")]).stdout)
    project.run()
    assert project.column("id") == list(range(1, 8))
    assert project.status()["error"] == 0


def test_the_suggested_job_for_an_index_of_sitemaps_reads_their_pages(site):
    def listing(root, *paths):
        return page(f"<{root}>{''.join(f'<loc>{site.url(path)}</loc>' for path in paths)}</{root}>", "text/xml")

    site.serve_all({"/i.xml": listing("sitemapindex", "/m.xml"), "/m.xml": listing("urlset", "/gone", "/a")})
    site.serve("/a", "<h1>First story</h1>" + shop())
    result = CliRunner().invoke(commands, ["suggest", site.url("/i.xml")])
    job = tomllib.loads(result.stdout)
    assert "an index of 1 sitemap" in result.stderr
    assert (job["start"], list(job["rules"])) == ([site.url("/i.xml")], ["title", "date", "author", "article"])


def test_a_saved_feed_gets_the_article_rules():
    [proposal] = suggest(None, document_of("<rss><channel><item><link>/a</link></item></channel></rss>"))
    assert (proposal.rules["article"], proposal.warnings) == ({"auto": "article"}, (FEED,))


def test_arrays_inside_an_array_of_objects_are_joined_as_one():
    reply = [{"id": 1, "shops": [{"tags": ["a", "b"]}, {"tags": []}, {"tags": ["c"]}]}]
    assert rows_of(json.dumps(reply), suggested(reply)) == [{"id": 1, "shops_tags": "a; b; c"}]
