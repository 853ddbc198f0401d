import sqlite3
from contextlib import closing

import pytest

from tests.support.site import as_json, links, page, redirect, status

LIST = {"item": {"css": "li.item", "take": "each"}, "next": {"css": "a.next", "follow": "next"}}
LINKED = {"row": {"css": "li.item", "take": "each"}, "link": {"in": "row", "css": "a", "follow": "detail"}}
NAME, PRICE = {"name": {"in": "link", "css": ".name"}}, {"price": {"in": "link", "css": ".price"}}
API = {"item": {"json": "rows", "take": "each"}, "id": {"in": "item", "json": "id"}}
COUNTING = {"next": {"follow": "next", "param": "p", "step": 1}}
FILES = {"row": {"css": "li.item", "take": "each"}, "file": {"in": "row", "css": "a", "follow": "download"}}
ONCE = {"retries": 0}
POLISH_REFUSAL = "<title>Chwileczkę</title><h1>Zbyt wiele żądań</h1><p>Spróbuj później."


def shop(content):
    head = '<header id=top><a class=logo href="/">Sklep</a><form class=search><input></form></header>'
    return f"<title>Sklep</title>{head}<main class=page>{content}</main><footer>© 2026</footer>"


def listing(items, following=""):
    link = f'<a class=next href="{following}">›</a>' if following else ""
    return "<ul class=items>" + "".join(f"<li class=item>{item}" for item in items) + f"</ul>{link}"


def product(name, price=""):
    return shop(f"<h2 class=name>{name}</h2><div class=photo></div>" + (f"<b class=price>{price}</b>" if price else ""))


def rows(*ids, **more):
    return as_json({"rows": [None if one is None else {"id": one} for one in ids], **more})


@pytest.mark.parametrize("refusal", [POLISH_REFUSAL, shop("<p>Tego towaru już nie ma."), ""])
@pytest.mark.parametrize("place", [0, 2])
def test_a_detail_page_on_which_no_rule_finds_anything_is_an_error_wherever_it_stands(site, project, refusal, place):
    site.serve("/", listing(links(f"/{number}") for number in range(3)))
    site.serve_all({f"/{number}": product(f"Pan {number}", 5) for number in range(3)})
    site.serve(f"/{place}", refusal, product("Late", 7))

    project.crawl(site.url("/"), rules=LINKED | NAME | PRICE, crawl={"threads": 1, **ONCE})

    assert [bool(error) for error in project.column("_error")] == [number == place for number in range(3)]
    assert project.status()["receipt"]["errors"] == {"wrong page sent": 1}
    project.run("--retry-errors")
    assert project.column("name", "_error")[place] == ("Late", "")


def test_a_refusal_is_retried_by_itself(site, project):
    site.serve("/1", shop(listing("ab", "/2")))
    site.serve("/2", POLISH_REFUSAL, shop(listing("c")))

    project.crawl(site.url("/1"), rules=LIST)

    assert project.column("item") == ["a", "b", "c"]


def test_one_absent_field_is_no_error_but_a_page_of_another_build_is(site, project):
    site.serve("/", listing(map(links, ["/0", "/1", "/2"])))
    site.serve_all({"/0": product("Pan"), "/1": product("Pot", 5), "/2": POLISH_REFUSAL})

    project.crawl(site.url("/"), rules=LINKED | PRICE, crawl=ONCE)

    assert project.column("price") == ["", "5", ""]
    assert list(project.reasons("error")) == ["/2"]
    assert "Zbyt wiele żądań" in project.reasons("error")["/2"]


@pytest.mark.parametrize("rules", [LIST, {"first": {"css": "li.item"}, "all": {"css": "ul.items"}}])
def test_a_search_without_results_is_no_error_but_a_refused_one_is(site, project, rules):
    site.serve_all({"/?q=a": shop("<p>Brak wyników."), "/?q=b": shop(listing("xy")), "/?q=c": POLISH_REFUSAL})

    project.crawl([site.url(f"/?q={word}") for word in "abc"], rules=rules, crawl=ONCE)

    assert list(project.reasons("error")) == ["/?q=c"]


def test_optional_fields_that_are_absent_together_are_no_error(site, project):
    site.serve("/", listing(map(links, ["/0", "/1"])))
    site.serve_all({"/0": product("Pan"), "/1": product("Pot") + "<div><i class=stars>4</i><i class=votes>9</i></div>"})
    reviews = {name: {"in": "link", "css": f".{name}"} for name in ("stars", "votes")}

    project.crawl(site.url("/"), rules=LINKED | reviews, crawl=ONCE)

    assert project.column("stars", "_error") == [("", ""), ("4", "")]


@pytest.mark.parametrize("others", [{}, PRICE])
def test_a_refusal_that_has_only_a_heading_for_the_rules_is_an_error(site, project, others):
    site.serve("/", listing(map(links, ["/0", "/1", "/2"])))
    pot, pan = (shop(links("/a", "/b") + content) for content in ("<h1>Pot</h1><b class=price>5</b>", "<h1>Pan</h1>"))
    site.serve_all({"/0": pot, "/1": POLISH_REFUSAL, "/2": pan})

    project.crawl(
        site.url("/"), rules=LINKED | {"name": {"in": "link", "css": "h1"}} | others, crawl={"threads": 1, **ONCE}
    )

    assert project.column("name") == ["Pot", "", "Pan"]
    assert list(project.reasons("error")) == ["/1"]


@pytest.mark.parametrize("pager", [LIST, LIST | COUNTING])
@pytest.mark.parametrize(
    ("content", "is_error"),
    [
        ("<h1>Garnki</h1><p>Nic tu nie ma.", False),
        ("<p>Zbyt wiele żądań", True),
        ("<h1>Garnki</h1><p>You are browsing too fast.", True),
    ],
)
def test_an_empty_last_page_keeps_the_lists_heading(site, project, pager, content, is_error):
    site.serve_all({"/?p=1": shop("<h1>Garnki</h1>" + listing("ab", "/?p=2")), "/?p=2": shop(content)})

    project.crawl(site.url("/?p=1"), rules=pager, crawl=ONCE)

    assert project.status()["error"] == is_error


def test_a_pager_that_suddenly_ends_pages_earlier_deletes_no_rows(site, project):
    site.serve_all({f"/?p={number}": shop(listing([number] if number < 6 else "")) for number in range(1, 7)})
    project.write(site.url("/?p=1"), rules=LIST | COUNTING)
    database = f"sqlite:///{project.path.with_name('rows.sqlite')}"
    project.run("--out", database, "--table", "rows")
    site.serve("/?p=4", shop("<p>Chwileczkę"))

    project.run("--out", database, "--table", "rows")

    with closing(sqlite3.connect(project.path.with_name("rows.sqlite"))) as connection:
        assert connection.execute("SELECT count(*) FROM rows").fetchone() == (5,)


def test_a_run_whose_detail_pages_failed_replaces_no_good_file(site, project):
    site.serve("/", listing(map(links, ["/0", "/1"])))
    site.serve("/0", product("Pan"), status(500))
    site.serve("/1", product("Pot"), status(500))
    project.write(site.url("/"), rules=LINKED | NAME, crawl=ONCE)
    project.run("--out", target := project.path.with_name("out.csv"))

    assert "was not replaced" in project.run("--out", target, expect=1)
    assert "Pot" in target.read_text(encoding="utf-8")


def test_pages_of_different_sites_are_not_compared(new_site, project):
    one, other = new_site(), new_site()
    one.serve("/", product("Pan", 5))
    other.serve("/", "<p>Welcome")

    project.crawl([one.url("/"), other.url("/")], rules={"name": {"css": ".name"}, "price": {"css": ".price"}})

    assert project.status()["error"] == 0


@pytest.mark.parametrize(
    ("last", "is_error"),
    [
        (POLISH_REFUSAL, True),
        (shop("<p>Zbyt wiele żądań"), True),
        (shop(listing("")), False),
        (shop("<p>No more products."), False),
        ("", False),
    ],
)
def test_a_next_page_without_rows_ends_the_pager_only_if_it_is_plainly_empty(site, project, last, is_error):
    site.serve_all({"/1": shop(listing("ab", "/2")), "/2": last})

    project.crawl(site.url("/1"), rules=LIST, crawl=ONCE)

    assert project.status()["error"] == is_error


def test_a_notice_after_a_short_last_page_is_the_end(site, project):
    site.serve_all({"/1": shop(listing("ab", "/2")), "/2": shop(listing("c", "/3")), "/3": shop("<p>To już koniec.")})

    project.crawl(site.url("/1"), rules=LIST, crawl=ONCE)

    assert project.status()["error"] == 0


def test_among_discovered_pages_only_a_bare_foreign_one_is_a_refusal(site, project):
    site.serve("/", shop(links("/a", "/about", "/busy", "/old")))
    site.serve_all({"/a": product("Pan"), "/about": shop("<p>O nas"), "/busy": POLISH_REFUSAL, "/old": redirect("/")})

    project.crawl(site.url("/"), rules={"name": {"css": ".name"}}, links={"discover": True}, crawl=ONCE)

    assert list(project.reasons("error")) == ["/busy"]


def test_the_last_runs_pages_are_siblings_when_this_run_has_none(site, project):
    site.serve("/", shop(listing("ab")), "<h1>Przerwa techniczna</h1>")
    project.crawl(site.url("/"), rules=LIST, crawl=ONCE)

    said = project.run(expect=1)

    assert "Przerwa techniczna" in said
    assert project.column("item") == ["a", "b"]


def test_a_rebuild_judges_as_the_crawl_did_and_mended_rules_read_the_refused_page(site, project):
    site.serve("/", listing(map(links, ["/0", "/1"])))
    site.serve_all({"/0": shop("<h2 class=title>Pot</h2>"), "/1": product("Pan", 5)})
    project.crawl(site.url("/"), rules=LINKED | NAME | PRICE, crawl=ONCE)
    project.call("rebuild")
    assert list(project.reasons("error")) == ["/0"]

    project.write(site.url("/"), rules=LINKED | {"name": {"in": "link", "css": "h2"}} | PRICE, crawl=ONCE)
    project.call("rebuild")

    assert project.column("name", "_error") == [("Pot", ""), ("Pan", "")]
    assert site.paths.count("/0") == 1


@pytest.mark.parametrize(
    ("reply", "is_error"),
    [
        ("<h1>429 Too Many Requests</h1>", True),
        (shop("<h1>Sorry, page not found!</h1>"), True),
        ("<TITLE>页面不存在_商城</TITLE><h1>返回首页</h1>", True),
        ("<h1>请求过于频繁，请稍后再试</h1>", True),
        (status(202), True),
        ("<h1>Not Found</h1><b class=price>9</b>", False),
        ("<h1>Too Many Requests</h1>" + "<p>This status tells a client to wait.</p>" * 50, False),
        ("<h1>What to do about too many requests</h1>", False),
        ("<h1>404</h1>", False),
        (shop("<h1>Forbidden</h1><p>" + "A novel in three parts. " * 10), False),
    ],
)
def test_an_error_pages_heading_is_no_data(site, project, reply, is_error):
    site.serve_all({"/": listing([links("/0")]), "/0": reply})

    project.crawl(site.url("/"), rules=LINKED | {"name": {"in": "link", "css": "h1"}} | PRICE, crawl=ONCE)

    [(name, error)] = project.column("name", "_error")
    assert (bool(error), bool(name)) == (is_error, not is_error)


def test_a_redirect_to_the_home_page_is_an_error_unless_that_was_asked_for(site, new_site, project):
    (maker := new_site()).serve("/", product("Maker"))
    targets = {"/gone": "/", "/p?id=4": "/en/index.html", "/index.php": "/", "/out": maker.url("/"), "/moved": "/p"}
    site.serve_all({path: redirect(target) for path, target in targets.items()})
    site.serve_all({"/list": listing(map(links, targets)), "/": product("Home"), "/p": product("Pan")})

    project.crawl(site.url("/list"), rules=LINKED | NAME)

    assert project.column("name") == ["", "", "Home", "Maker", "Pan"]
    assert ["home page" in error for error in project.column("_error")] == [True, True, False, False, False]


def test_a_start_page_may_move_to_the_home_page_but_not_one_of_many(site, project):
    site.serve_all({"/1": redirect("/"), "/2": product("Pan"), "/": product("Home")})
    project.crawl(site.url("/1"), rules={"name": {"css": ".name"}})
    assert project.column("name") == ["Home"]

    project.crawl(site.url("/[1-2]"), rules={"name": {"css": ".name"}})

    assert project.column("name") == ["Pan"]


@pytest.mark.parametrize(
    ("reply", "is_error"),
    [
        ({"detalle": "Demasiadas solicitudes"}, True),
        ({"statusCode": 503, "rows": []}, True),
        ({"ok": False}, True),
        ({"code": 1, "msg": "请先登录", "rows": []}, True),
        ({"status": "REQUEST_DENIED", "rows": []}, True),
        ({"code": 7, "rows": []}, False),
        ({"code": 0, "msg": "success", "rows": []}, False),
        ({"status": "ZERO_RESULTS", "rows": []}, False),
        ({"code": 404, "msg": "暂无数据"}, False),
        ({"total": 1}, False),
        ({}, False),
    ],
)
def test_an_apis_refusal_is_no_empty_list(site, project, reply, is_error):
    site.serve_all({"/?p=1": rows(1, code=7, total=1), "/?p=2": as_json(reply)})

    project.crawl(site.url("/?p=1"), rules=API | COUNTING, crawl=ONCE)

    assert project.status()["error"] == is_error


def test_an_api_that_names_a_new_page_is_followed_past_empty_ones_but_not_for_ever(site, project):
    site.serve_all({f"/?c={n}": rows(*([n] if n in (0, 5) else []), after=n + 1) for n in range(40)})

    project.crawl(site.url("/?c=0"), rules=API | {"next": {"json": "after", "follow": "next", "param": "c"}})

    assert project.column("id") == [0, 5]
    assert site.paths[-1] == "/?c=15"


def test_errors_next_to_an_apis_rows_keep_the_rows_and_are_counted(site, project):
    site.serve("/", rows(1, None, errors=[{"message": "price service is down"}]))

    said = project.crawl(site.url("/"), rules=API)

    assert project.column("id") == [1]
    assert "price service is down" in said
    assert project.status()["receipt"]["pages_in_part"] == 1


@pytest.mark.parametrize(
    "rules", [API, {"id": {"json": "rows[].id", "take": "each"}}, {"id": {"json": "@.rows[*].id", "take": "each"}}]
)
def test_an_offset_counts_null_entries_too(site, project, rules):
    site.serve_all({"/?o=0": rows(0, None), "/?o=2": rows(None, None), "/?o=4": rows(4), "/?o=5": rows()})

    project.crawl(site.url("/?o=0"), rules=rules | {"next": {"follow": "next", "param": "o", "step": "rows"}})

    assert project.column("id") == [0, 4]


def test_empty_pages_end_only_their_own_branch_of_a_pager(site, project):
    site.serve("/", listing("a") + "".join(listing("", f"/{branch}") for branch in "wxyz"))
    site.serve_all({f"/{branch}": listing("", f"/{branch}2") for branch in "wxyz"})
    site.serve_all({f"/{branch}2": listing(branch) for branch in "wxyz"})

    project.crawl(site.url("/"), rules=LIST | {"next": LIST["next"] | {"take": "each"}}, crawl={"threads": 1})

    assert project.column("item") == list("awxyz")


@pytest.mark.parametrize(
    ("name", "content", "content_type", "is_error"),
    [
        ("a.pdf", b"", "application/pdf", True),
        ("a.pdf", b"\xef\xbb\xbf\n<!DOCTYPE html><p>Anmelden", "application/octet-stream", True),
        ("a.zip", b'<?xml version="1.0"?><Error>AccessDenied</Error>', "application/xml", True),
        ("a.jpg", b"Verboten", "text/plain", True),
        ("a.docx", "链接已过期".encode(), "application/octet-stream", True),
        ("a.csv", b'{"msg": "no"}', "application/json", True),
        ("a.xls", b"<html><p>Anmelden", "application/vnd.ms-excel", True),
        ("a.xls", b"<html><table><tr><td>1", "application/vnd.ms-excel", False),
        ("a.pdf", b"\n%PDF-1.4 plain text can follow here", "text/plain", False),
        ("a.jpg", b"\x89PNG\r\n\x1a\n", "image/jpeg", False),
        ("a.csv", b"error,count\nnot found,3", "text/plain", False),
        ("a.json", b'{"error": 1}', "application/json", False),
    ],
)
def test_a_file_must_be_what_its_name_says(site, project, name, content, content_type, is_error):
    site.serve_all({"/": listing([links(f"/{name}")]), f"/{name}": page(content, content_type)})

    project.crawl(site.url("/"), rules=FILES, crawl=ONCE)

    assert bool(project.column("_error")[0]) == is_error
    assert (project.path.parent / "files" / name).exists() != is_error


@pytest.mark.parametrize(
    "cut", ["<urlset><url><loc>{0}/1</loc></url><url><loc>{0}/2", "<rss><channel><item><link>{0}/1"]
)
def test_a_cut_feed_is_an_error(site, project, cut):
    site.serve("/feed", page(cut.format(site.origin), "application/xml"))

    assert "cut off" in project.crawl(site.url("/feed"), expect=1, rules={"name": {"css": "h1"}}, crawl=ONCE)
    assert site.paths == ["/feed"]


@pytest.mark.parametrize(
    "feed",
    [
        "<urlset><url><loc>{0}/1</loc></url><url/><!-- <url> --><url><loc> </loc></url></urlset>",
        "<rss><channel><item><link>{0}/1</link></item><item><title>a</title></item><item/></channel></rss>",
    ],
)
def test_entries_without_a_link_are_counted(site, project, feed):
    site.serve_all({"/feed": page(feed.format(site.origin), "application/xml"), "/1": "<h1>One"})

    assert "2 entries have no link" in project.crawl(site.url("/feed"), rules={"name": {"css": "h1"}})


def test_a_page_that_must_not_be_stored_is_fetched_whole_each_time(site, project):
    site.serve("/", page("<h1>One", headers={"ETag": '"a"', "Cache-Control": "private, No-Store"}))
    project.crawl(site.url("/"), rules={"name": {"css": "h1"}})

    project.run()

    assert "If-None-Match" not in site.hits[-1].headers


@pytest.mark.parametrize(
    ("encoding", "label"), [("utf-8", "; charset=iso-8859-1"), ("utf-8", ""), ("gbk", "; charset=gbk"), ("gbk", "")]
)
def test_json_is_read_in_its_true_encoding(site, project, encoding, label):
    title = "关于调整城区公共交通线路的通知"
    site.serve("/", page(f'{{"t": "{title}"}}'.encode(encoding), f"application/json{label}"))

    project.crawl(site.url("/"), rules={"title": {"json": "t"}})

    assert project.column("title") == [title]


def test_undecodable_text_is_counted_and_a_rebuild_in_the_right_encoding_mends_it(site, project):
    site.serve("/", page(listing(["茶叶", "tea"]).encode("gbk")))
    said = project.crawl(site.url("/"), rules=LIST)
    assert "1 with characters that could not be decoded" in said

    project.write(site.url("/"), rules=LIST, request={"encoding": "gbk"})
    project.call("rebuild")

    assert project.column("item") == ["茶叶", "tea"]
    assert project.status()["receipt"]["columns"][0]["garbled"] == 0
