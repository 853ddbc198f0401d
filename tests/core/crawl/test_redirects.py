import pytest

from tests.support.project import TITLE
from tests.support.site import links, page, redirect, robots

DISCOVER = {"discover": True}


def test_a_page_that_sets_a_cookie_and_redirects_to_itself_is_read(site, project):
    def gate(handler):
        has_cookie = handler.headers["Cookie"] == "in=1"
        (page("<h1>In</h1>") if has_cookie else redirect("/p", Set_Cookie="in=1"))(handler)

    site.serve("/p", gate)

    project.crawl(site.url("/p"), rules=TITLE)

    assert project.rows() == [{"title": "In", "_url": site.url("/p"), "_error": ""}]


def test_a_redirect_loop_is_an_error_after_twenty_hops(site, project):
    site.serve_all({"/x": redirect("/y"), "/y": redirect("/x")})

    project.crawl(site.url("/x"), expect=1)

    assert project.reasons("error") == {"/x": "The address still redirects after 20 hops."}
    assert len(site.paths) == 21


def test_the_host_that_a_start_url_redirects_to_joins_the_scope_for_good(site, new_site, project):
    other = new_site()
    site.serve("/", redirect(other.url("/new"), 301))
    other.serve_all({"/new": links("/a"), "/a": links("/b"), "/b": ""})

    messages = project.crawl(site.url("/"), links=DISCOVER, limits={"pages": 1})
    project.crawl(site.url("/"), links=DISCOVER)

    assert f"redirects to 127.0.0.1:{other.port}, which joins the scope" in messages
    assert other.paths == ["/new", "/a", "/b"]


def test_a_hop_out_of_scope_or_against_robots_txt_is_not_made(site, new_site, project):
    other = new_site()
    site.serve_all({"/": links("/out", "/in"), "/out": redirect(other.url("/")), "/in": redirect("/closed")})
    site.serve("/robots.txt", robots("User-agent: *\nDisallow: /closed"))

    project.crawl(site.url("/"), links=DISCOVER)

    assert (other.hits, sorted(site.paths)) == ([], ["/", "/in", "/out"])
    assert "outside the scope" in project.reasons("skipped")["/out"]
    assert "robots.txt forbids" in project.reasons("skipped")["/in"]


@pytest.mark.parametrize("order", [("/one", "/two", "/page"), ("/page", "/one", "/two"), ("/one", "/two")])
@pytest.mark.parametrize("threads", [1, 8])
def test_a_page_reached_by_several_ways_is_fetched_and_read_once(site, project, order, threads):
    site.serve_all({"/": links(*order), "/one": redirect("/page"), "/two": redirect("/page"), "/page": "<h1>P</h1>"})

    project.crawl(site.url("/"), links=DISCOVER, rules=TITLE, crawl={"threads": threads, "per_host": 8})

    assert project.column("title", "_url") == [("P", site.url("/page"))]
    assert site.paths.count("/page") == 1
    assert set(project.reasons("skipped")) == {"/one", "/two"}


def test_a_detail_link_may_redirect_anywhere_and_takes_no_headers_along(site, new_site, project):
    other = new_site()
    site.serve("/", page(links("/one", "/two"), headers={"Set-Cookie": "s=1"}))
    site.serve("/one", redirect(other.url("/d")))
    site.serve("/two", f'<meta content="0; url={other.url("/d")}" http-equiv="refresh">')
    other.serve("/d", "<h1>Far</h1>")
    rules = {"link": {"css": "a", "take": "each", "follow": "detail"}, "title": {"in": "link", "css": "h1"}}

    project.crawl(site.url("/"), rules=rules, request={"headers": {"X-Key": "k"}})

    assert project.column("title") == ["Far", "Far"]
    assert site.hits[-1].headers.items() >= {"X-Key": "k", "Cookie": "s=1"}.items()
    assert not any({"X-Key", "Cookie"} & set(hit.headers) for hit in other.hits)


def test_a_dead_page_is_asked_for_once_however_many_ways_lead_to_it(site, project):
    site.serve_all({"/": links("/a", "/dead", "/b"), "/a": redirect("/dead"), "/b": redirect("/dead")})

    project.crawl(site.url("/"), links=DISCOVER)

    assert (site.paths.count("/dead"), set(project.reasons("error"))) == (1, {"/a", "/dead", "/b"})
