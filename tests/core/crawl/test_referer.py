import pytest

from spidergui.core.base.urls import referrer_for
from tests.support.site import links, page, redirect, status

DETAILS = {"link": {"css": "a", "take": "each", "follow": "detail"}, "title": {"in": "link", "css": "h1"}}
KEY = "f3a9c1d27be84065a1b2c3d4e5f60718"


def referers(*sites):
    return [(hit.path, hit.headers.get("Referer")) for site in sites for hit in site.hits if hit.path != "/robots.txt"]


@pytest.mark.parametrize(
    ("source", "target", "told"),
    [
        ("https://a.test/p?q=1#/route", "https://a.test/x", "https://a.test/p?q=1"),
        ("https://a.test/p?q=1", "https://b.a.test/x", "https://a.test/"),
        ("http://a.test/p", "https://a.test/x", "http://a.test/"),
        ("https://a.test/p", "http://a.test/x", ""),
        ("https://a.test/" + "p" * 5000, "https://a.test/x", "https://a.test/"),
    ],
)
def test_a_link_tells_of_its_page_what_a_browser_does(source, target, told):
    assert referrer_for(source, target) == told


def test_redirects_and_retries_keep_the_referer_and_no_key_is_in_it(site, new_site, project):
    other = new_site()
    site.serve(f"/list?api_key={KEY}", links("/a"))
    site.serve_all({"/a": redirect(other.url("/b")), "/c": '<meta http-equiv=refresh content="0;url=/d">'})
    other.serve("/b", status(500), redirect(site.url("/c")))
    site.serve("/d", "<h1>D</h1>")

    project.crawl(site.url(f"/list?api_key={KEY}"), rules=DETAILS)

    listing, origin = site.url("/list?api_key=SECRET"), site.url("/")
    assert referers(site)[1:] == [("/a", listing), ("/a", listing), ("/c", origin), ("/d", site.url("/c"))]
    assert referers(other) == [("/b", origin)] * 2


def test_a_jobs_own_referer_goes_to_its_own_site_only(site, new_site, project):
    other = new_site()
    site.serve("/", links("/a", other.url("/b")))
    site.fallback = other.fallback = page("<h1>Item</h1>")

    project.crawl(site.url("/"), rules=DETAILS, request={"headers": {"Referer": "http://a.test/mine"}})

    assert referers(site, other) == [("/", "http://a.test/mine"), ("/a", "http://a.test/mine"), ("/b", site.url("/"))]


def test_a_page_that_asks_for_it_is_not_named_to_other_sites(site, new_site, project):
    other = new_site()
    other.fallback = page("<h1>Item</h1>")
    site.serve("/1", page(links(other.url("/header")), headers={"Referrer-Policy": "same-origin"}))
    site.serve("/2", '<meta content="never" name=referrer>' + links(other.url("/meta")))
    site.serve("/3", f'<a rel="noopener noreferrer" href="{other.url("/rel")}">a</a>' + links(other.url("/plain")))

    project.crawl(site.url("/[1-3]"), rules=DETAILS)

    assert dict(referers(other)) == {"/header": None, "/meta": None, "/rel": None, "/plain": site.url("/")}


def test_a_form_is_sent_with_its_origin_and_its_results_are_the_next_referer(site, project):
    site.serve_all({"/": '<form method=post action="/find"><input name=q></form>', "/find": redirect("/found", 303)})
    site.serve_all({"/found": links("/a"), "/a": "<h1>A</h1>"})

    project.crawl(site.url("/"), rules=DETAILS, steps=[{"fill": {"q": "pan"}}])

    assert referers(site) == [
        ("/", None),
        ("/find", site.url("/")),
        ("/found", site.url("/")),
        ("/a", site.url("/found")),
    ]
    assert {hit.path: hit.headers["Origin"] for hit in site.hits if "Origin" in hit.headers} == {"/find": site.origin}
