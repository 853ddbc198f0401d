import sqlite3
from contextlib import closing

import pytest

from tests.support.project import TITLE
from tests.support.site import links, page, robots, slow, status

DISCOVER = {"discover": True}


def titled(name, *paths):
    return f"<h1>{name}</h1>{links(*paths)}"


def test_a_site_is_crawled_first_in_first_out_and_no_url_twice(site, project):
    site.serve_all(
        {
            "/": titled("home", "/a", "/b", "/a#x", "/gone"),
            "/a": titled("a", "/", "/c", "/%62"),
            "/b": titled("b", "/d", "/c"),
            "/c": titled("c", "/a"),
            "/d": titled("d"),
        }
    )

    project.crawl(site.url("/"), links=DISCOVER, rules=TITLE, crawl={"threads": 1})

    assert site.paths == ["/", "/a", "/b", "/gone", "/c", "/d"]
    assert project.column("title") == ["home", "a", "b", "c", "d"]
    assert [entry["depth"] for entry in project.queue("done")] == ["0", "1", "1", "2", "2"]
    assert project.reasons("error") == {"/gone": "HTTP 404 Not Found"}
    assert project.status().items() >= {"state": "finished", "stop_reason": "completed", "run": 0, "done": 5}.items()


def test_any_sqlite_browser_shows_the_queues_and_pages_are_compressed(site, project):
    site.serve("/", titled("home", "/gone", "http://far.test/") + "filler " * 10_000)

    project.crawl(site.url("/"), links=DISCOVER)

    with closing(sqlite3.connect(project.store)) as store:
        queues = [
            store.execute(f"SELECT url FROM {name}_queue").fetchall() for name in ("run", "done", "error", "skipped")
        ]
        assert queues == [[], [(site.url("/"),)], [(site.url("/gone"),)], [("http://far.test/",)]]
        assert store.execute("SELECT length(body) FROM page").fetchone()[0] < 1000


def test_filters_skip_links_with_their_reason_but_not_start_urls(site, new_site, project):
    other = new_site()
    site.fallback = page("")
    site.serve("/print", links("/NEWS/2020/a", "/news/old", "/news/2020/print", other.url("/news/2020")))
    filters = DISCOVER | {"must_contain_all": ["news", "2020"], "must_not_contain_any": ["print"]}

    project.crawl(site.url("/print"), links=filters)

    assert (site.paths, other.hits) == (["/print", "/NEWS/2020/a"], [])
    assert project.reasons("skipped") == {
        "/news/old": 'The address lacks the keyword "2020".',
        "/news/2020/print": 'The address has the forbidden keyword "print".',
        "/news/2020": f"127.0.0.1:{other.port} is outside the scope: it is not a start page's site.",
    }


def test_the_scope_takes_in_www_and_can_be_any_site(new_site, project):
    site, other = new_site(name="private.test"), new_site()
    site.serve_all({"/": links(f"http://www.private.test:{site.port}/www", other.url("/far")), "/www": ""})
    other.serve("/far", "")

    project.crawl(site.url("/"), links=DISCOVER)
    assert (site.paths, other.paths) == (["/", "/www"], [])

    project.crawl(site.url("/"), links=DISCOVER | {"scope": "any"})
    assert other.paths == ["/far"]


@pytest.mark.parametrize("threads", [1, 16])
def test_the_page_limit_is_exact_and_raising_it_goes_on(site, project, threads):
    site.serve("/", links(*(f"/{n}" for n in range(40))))
    site.serve_all({f"/{n}": slow(0.01, "") for n in range(40) if n % 3})
    crawl = {"threads": threads, "per_host": threads}

    project.crawl(site.url("/"), links=DISCOVER, limits={"pages": 10}, crawl=crawl)
    first = project.status()
    project.crawl(site.url("/"), links=DISCOVER, limits={"pages": 25}, crawl=crawl)

    assert (first["done"] + first["error"], first["run"], first["stop_reason"]) == (10, 31, "page-limit")
    assert len(site.paths) == len(set(site.paths)) == 25


def test_the_time_limit_ends_a_run(site, project):
    site.fallback = lambda handler: slow(0.05, links(f"{handler.path}x"))(handler)

    project.crawl(site.url("/"), links=DISCOVER, limits={"minutes": 0.02})

    assert project.status().items() >= {"state": "finished", "stop_reason": "time-limit", "error": 0}.items()


def test_raising_the_depth_brings_back_what_was_too_deep(site, project):
    site.serve_all({"/": links("/1"), "/1": links("/2"), "/2": links("/3"), "/3": ""})

    project.crawl(site.url("/"), links=DISCOVER, limits={"depth": 1})
    assert project.reasons("skipped") == {"/2": "The page lies beyond the depth limit of 1."}

    project.crawl(site.url("/"), links=DISCOVER, limits={"depth": 2})
    assert site.paths == ["/", "/1", "/2"]


def test_a_shorter_path_to_an_earlier_page_brings_a_deep_link_back(site, project):
    site.serve_all({"/": links("/a"), "/a": links("/b"), "/b": links("/deep"), "/deep": ""})
    site.serve("/late", status(503), links("/b"))

    project.crawl([site.url("/"), site.url("/late")], links=DISCOVER, limits={"depth": 2})

    depths = {entry["url"].removeprefix(site.origin): entry["depth"] for entry in project.queue("done")}
    assert depths == {"/": "0", "/late": "0", "/a": "1", "/b": "1", "/deep": "2"}


def test_a_keyword_added_in_mid_run_applies_to_the_waiting_links(site, project):
    site.fallback = page(links("/a", "/calendar/1", "/b"))

    project.crawl(site.url("/"), links=DISCOVER, limits={"pages": 1})
    project.crawl(site.url("/"), links=DISCOVER | {"must_not_contain_any": ["calendar"]})

    assert sorted(site.paths) == ["/", "/a", "/b"]


def test_a_link_trap_is_cut_off_and_named(site, project):
    site.fallback = page(links("a/b/"))

    project.crawl(site.url("/"), links=DISCOVER)

    assert project.reasons("skipped") == {"/" + "a/b/" * 4: 'A link trap: the path repeats "a/" again and again.'}


def test_a_large_file_is_skipped_from_its_headers(site, project):
    site.serve_all({"/": links("/film"), "/film": page("", "video/mp4", headers={"Content-Length": 2**31})})

    project.crawl(site.url("/"), links=DISCOVER)

    assert project.reasons("skipped") == {"/film": "This is a file of the type video/mp4, and no page."}


def test_no_more_requests_are_in_flight_to_a_host_than_allowed(site, project):
    site.fallback = slow(0.1, "")

    project.crawl(site.url("/[1-12]"), crawl={"per_host": 3})

    assert site.most_in_flight == 3


def test_robots_txt_is_fetched_once_and_obeyed_unless_the_job_says_not_to(site, project):
    site.fallback = page(links("/open", "/closed"))
    site.serve("/robots.txt", robots("User-agent: SpiderGUI\nDisallow: /closed"))

    project.crawl(site.url("/"), links=DISCOVER)
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/open"]
    assert project.reasons("skipped") == {"/closed": "The site's robots.txt forbids this address."}

    project.crawl(site.url("/"), links=DISCOVER, crawl={"obey_robots": False})
    assert sorted(hit.path for hit in site.hits[3:]) == ["/", "/closed", "/open"]


def test_nothing_is_fetched_while_robots_txt_fails(site, project):
    site.fallback = page("")
    site.serve("/robots.txt", status(503))

    messages = project.crawl(site.url("/[1-30]"), crawl={"retries": 1}, expect=1)

    assert [hit.path for hit in site.hits] == ["/robots.txt"] * 2
    assert "robots.txt could not be read, so nothing is fetched from it: HTTP 503" in messages
    assert project.status()["error"] == 30


def test_a_public_page_leads_to_no_private_address(public_site, site, project):
    inside = f"http://private.test:{site.port}"
    public_site.serve("/", links(site.url("/link"), f"{inside}/name", "/hop", "/refresh"))
    public_site.serve("/hop", status(302, Location=f"{inside}/hop"))
    public_site.serve("/refresh", f'<meta http-equiv=refresh content="0;url={inside}/refresh">')

    project.crawl(public_site.url("/"), links=DISCOVER | {"scope": "any"})

    assert site.hits == []
    assert project.status()["receipt"]["skipped"] == {"private address": 4}


def test_a_site_that_has_given_pages_is_waited_for_when_its_robots_txt_fails(site, project):
    site.fallback = page("")
    site.serve("/robots.txt", status(404), status(503), status(404))

    project.crawl(site.url("/[1-9]"), limits={"pages": 2}, crawl={"retries": 0})
    project.crawl(site.url("/[1-9]"), crawl={"retries": 0})

    assert project.status()["done"] == 9
