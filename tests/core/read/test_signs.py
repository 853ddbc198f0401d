import json

import pytest

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import JsonValue
from spidergui.core.read.signs import signs_around

URL = "http://a.test/lamps/"
LIST = "<ul id=lamps>" + "".join(f"<li class=lamp>Lamp {n}: 3 of 5 stars, 40 results" for n in range(10)) + "</ul>"


def signs(before="", after="", url=URL, headers=""):
    body = f"<body><main>{before}{LIST}{after}</main>".encode()
    document = Document(Page(Request(url), body, "text/html; charset=utf-8", headers=headers))
    return signs_around(document, document.whole.select("li.lamp"))


def of_reply(value, *path):
    document = Document(Page(Request(URL), json.dumps(value).encode(), "application/json"))
    entries = document.json.value
    for key in path:
        entries = entries[key]
    return signs_around(document, [JsonValue(document.json, entry, False, lambda: None) for entry in entries])


@pytest.mark.parametrize(
    "text",
    [
        "1,234 results",
        "<h1>Lamps <small>(1234 products)</small></h1>",
        "<b>1234</b> results for “lamp”",
        "Showing 1 to 10 of 1,234 entries",
        "Results <b>1</b>–<b>10</b> of <b>1234</b>",
        "Showing 10 of 1234",
        "Showing all 1234 results",
        "We found 1234 lamps",
        "1234 lamps found",
        "1234 lamps in total",
        "There are 1234 products.",
        "Total 1234",
        "Total: 1234",
        "Total: 1234 items",
        "Total records: 1234",
        "Results: 1234",
        "Artikel 1 bis 10 von 1.234",
        "1\u202f234 résultats",
        "共1234条",
        "共計 1234 筆",
        "共 <em>1234</em> 条记录，每页10条",
        "每页10条 共1234条",
        "每页 10 条，共 1234 条",
        "共124页 1234条记录",
        "共124页/1234条",
        "<a href='javascript:;'>共1234条</a>",
        "显示第 1 至 10 项结果，共 1,234 项",
        "第 1-10 条/总共 1234 条",
        "为您找到相关结果1,234个",
        "共找到 1234 个职位",
        "总记录数：1234",
        "全1234件",
    ],
)
def test_a_plainly_stated_total_is_found(text):
    assert signs(before=f"<div>{text}</div>")[0].total == 1234


@pytest.mark.parametrize(
    "text",
    [
        "About 1,200 results",
        "About <b>1,200</b> results",
        "Results 1-10 of about 1,200",
        "1-10 of 1,000+",
        "More than 500 products",
        "Over 500 items found",
        "找到约1,200条结果",
        "<h1>2024 results</h1>",
        "<h1>Election 2019 Results</h1>",
        "<h1>Top 100 books</h1>",
        "<h1>25 books that changed the world</h1>",
        "50 results per page",
        "Show 50 entries",
        "Showing 10 results",
        "每页显示50条记录",
        "Cart: 12 items",
        "<div class=miniCart><span>12 items</span></div>",
        "12 items in your basket",
        "购物车共12件商品",
        "Total: $120",
        "Total: 120.50",
        "Total: 120 €",
        "<table><tr><td>Total<td>120</table>",
        "45 comments",
        "404 Not Found",
        "共45条评论",
        "<h2>Comments</h2> Showing 1-50 of 450",
        "<a href=/red>Red (45 items)</a>",
        "<label><input type=checkbox>Red <span>45 products</span></label>",
        "<p>Red: 45 items<p>Blue: 30 items",
        "97 of 104 people found this helpful",
        "<p hidden>120 results",
        "<script>text = '120 results'</script>",
        "Open 9-17, 2 of 30 days",
    ],
)
def test_a_number_that_is_no_total_is_not_taken_for_one(text):
    assert signs(before=f"<div>{text}</div>")[0].total is None


@pytest.mark.parametrize(
    ("text", "page", "pages"),
    [
        ("Page 2 of 12", 2, 12),
        ("页次：2/12", 2, 12),
        ("第2页/共12页", 2, 12),
        ("共12页", None, 12),
        ("2/12/2024", None, None),
    ],
)
def test_a_stated_number_of_pages_is_found(text, page, pages):
    stated = signs(after=f"<p>{text}")[0]

    assert (stated.page, stated.pages) == (page, pages)


@pytest.mark.parametrize(
    ("markup", "lead"),
    [
        ("<a href='?page=2'>Next</a>", "link"),
        ("<a href=/2>Next »</a>", "link"),
        ("<a href=index_1.html>下一页</a>", "link"),
        ("<a href=/lamps/older>Older posts</a>", "link"),
        ("<a href='?after=x' rel=next>More</a>", "link"),
        ("<nav class=pagination><a href=page/2/>›</a></nav>", "link"),
        ("<p><b>1</b> <a href='?p=2'>2</a> <a href='?p=3'>3</a>", "link"),
        ("<button>Next</button>", "button"),
        ("<form><input type=submit value=下一页></form>", "button"),
        ("<a href='javascript:go(2)'>下页</a>", "button"),
        ("<div role=button aria-label='Next page'></div>", "button"),
        ("<ul class=pager><li class=active><a href=#>1</a><li><a href=#>2</a></ul>", "button"),
        ("<a href='#page=2'>下一页</a>", "idle"),
        ("<button>Load more</button>", "more"),
        ("<div class=wide>加载更多</div>", "more"),
        ("<button>Show 20 more</button>", "more"),
        ("<button>See more lamps</button>", "more"),
        ("<div class=wide>点击加载更多</div>", "more"),
        ("<button>Show more filters</button>", None),
        ("<div role=dialog>Welcome <button>Next</button></div>", None),
        ("<dialog open>Welcome <button>Next</button></dialog>", None),
        ("<p class=pager><button disabled>Next</button></p><p>Offers <button>Next</button></p>", None),
        ("<button disabled>Next</button>", None),
        ("<li class=disabled><a href=#>Next</a>", None),
        ("<span>下一页</span>", None),
        ("<a href=/lamps/>Next</a>", None),
        ("<div style='display:none'><button>Next</button></div>", None),
        ("<p>Page 3 of 3 <a href=#>Next</a>", None),
        ("<p><a href='?p=1'>1</a> <b>2</b> <a href='javascript:;'>Next</a>", None),
        ("<a href=/desks/ rel=next>Desks</a>", None),
        ("<a href=/choosing-a-desk>Next</a>", None),
        ("<a href=/ch2.html title='2. Desks'>Next</a>", None),
        ("<a href=/post/124>Next article</a>", None),
        ("<a href=/post/124>下一篇</a>", None),
        ("<a href=/news/>More</a>", None),
        ("<div class=hero-carousel><button>Next</button></div>", None),
        ("<div><img src=a.jpg><button aria-label=Next>›</button></div>", None),
        ("<div class=ui-datepicker><a href='?month=5'>Next</a></div>", None),
        ("<div id=comments><a href='?cpage=2'>Next</a></div>", None),
        ("<button aria-expanded=false>Show more</button>", None),
        ("<p>Per page: <b>10</b> <a href='?n=20'>20</a>", None),
        ("<p><b>2023</b> <a href=/2024/>2024</a>", None),
    ],
)
def test_only_what_leads_to_more_of_the_list_counts_as_its_next(markup, lead):
    onward = signs(after=markup)[1]

    assert (onward and onward.lead) == lead


def test_a_searchs_second_page_may_be_at_another_path():
    assert signs(after="<a href='/results?page=2'>Next</a>")[1] == ("link", "http://a.test/results?page=2")
    assert signs(after="<a href='/post?p=731'>Next</a>")[1] is None


def test_a_count_of_visits_is_no_total_and_a_grids_count_is():
    assert signs(after="<p>访问总数：5321</p>")[0].total is None
    assert of_reply({"code": 0, "msg": "", "count": 9, "data": [1, 2]}, "data")[0].total == 9
    assert of_reply({"code": 0, "msg": "", "count": 2, "data": [1, 2]}, "data")[0].total is None


@pytest.mark.parametrize(("url", "following"), [("post/812", "813"), ("blog/oak-lamps", "top-10")])
def test_an_articles_plain_next_leads_to_the_next_article(url, following):
    assert signs(after=f"<a href={following} rel=next>Next</a>", url=URL + url)[1] is None


def test_a_grid_and_a_replys_headers_state_totals():
    grid = "<table aria-rowcount=91><thead><tr><th>Name<tbody><tr class=lamp><td>a<tr class=lamp><td>b</table>"
    document = Document(Page(Request(URL), grid.encode(), "text/html"))
    stated, onward = signs(headers='X-RateLimit-Total: 9\nX-Total-Count: 70\nLink: <?page=2>; rel="next"')

    assert signs_around(document, document.whole.select(".lamp"))[0].total == 90
    assert (stated.total, onward.url) == (70, f"{URL}?page=2")


ROWS = [{"id": 1}, {"id": 2}]


@pytest.mark.parametrize(
    ("reply", "total", "lead"),
    [
        ({"total": 9}, 9, None),
        ({"meta": {"pagination": {"total_count": "9", "has_more": True}}}, 9, "reply"),
        ({"count": 9, "next": "/lamps/?page=2", "previous": None}, 9, "link"),
        ({"count": 50}, None, None),
        ({"recordsTotal": 90, "recordsFiltered": 9}, 9, None),
        ({"total": 5, "records": 9}, 9, None),
        ({"total": {"value": 10000, "relation": "gte"}}, None, None),
        ({"total": 120, "currency": "EUR"}, None, None),
        ({"facets": {"total": 7, "values": [1]}}, None, None),
        ({"next_cursor": "abc"}, None, "reply"),
        ({"next_cursor": "abc", "has_more": False}, None, None),
        ({"last": False}, None, "reply"),
        ({"links": {"next": {"href": "?page=2"}}}, None, "link"),
    ],
)
def test_the_values_beside_a_json_list_tell_of_it(reply, total, lead):
    stated, onward = of_reply(reply | {"rows": ROWS}, "rows")

    assert (stated.total, onward and onward.lead) == (total, lead)


def test_the_elements_beside_an_xml_list_tell_of_it():
    body = (
        b'<?xml version="1.0"?><list xmlns:o="o"><o:totalResults>9</o:totalResults><lamp>a</lamp><lamp>b</lamp></list>'
    )
    document = Document(Page(Request(URL), body, "application/xml"))

    assert signs_around(document, document.whole.select("lamp"))[0].total == 9
