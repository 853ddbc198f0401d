import gzip
import json

import pytest

from tests.support.project import TITLE, read
from tests.support.site import links, page, redirect

RSS = """<?xml version="1.0" encoding="{}"?><!-- a feed --><rss version="2.0"><channel><title>Feed</title>
<link>http://a.test/home</link><item><link>http://a.test/新闻?a=1&amp;b=2</link></item>
<item><guid>http://a.test/2</guid></item><item><title>No link</title><guid isPermaLink="false">7</guid></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://a.test/x/"><link href="/home"/>
<entry><link rel="edit" href="e"/><link href="1"/></entry><entry><link rel="alternate" href="/2"/></entry></feed>"""
NEWS = ["http://a.test/%E6%96%B0%E9%97%BB?a=1&b=2", "http://a.test/2"]


def sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (RSS.format("utf-8"), NEWS),
        (RSS.format("gbk").encode("gbk"), NEWS),
        ("\ufeff\n " + RSS.format("utf-8").replace("Feed", "Q&A"), NEWS),
        (ATOM, ["http://a.test/x/1", "http://a.test/2"]),
        (
            sitemap("\n http://a.test/?a=1&amp;b=2 ", "http://a.test/?a&copy=2", "<![CDATA[http://a.test/c?x&y]]>"),
            ["http://a.test/?a=1&b=2", "http://a.test/?a&copy=2", "http://a.test/c?x&y"],
        ),
        (
            "<urlset><!-- <loc>/old</loc> --><url><loc>/a</loc><image:loc>/a.jpg</image:loc></url></urlset>",
            ["http://a.test/a"],
        ),
    ],
)
def test_entries_are_read_as_feeds_really_spell_them(body, expected):
    _, result = read(body, TITLE, content_type="application/xml")

    assert [link.url for link in result.feed.entries] == expected
    assert result.readings[0].rows == []


@pytest.mark.parametrize("discover", [False, True])
def test_a_feeds_entries_are_read_in_its_order_wherever_they_are(site, new_site, project, discover):
    other = new_site()
    items = "".join(f"<item><link>{url}</link></item>" for url in ("/b", other.url("/far"), "/a"))
    site.serve("/old", redirect("/feed"))
    site.serve("/feed", page(f"<rss><channel><title>T</title>{items}</channel></rss>", "application/rss+xml"))
    site.serve_all({"/a": "<title>A</title>", "/b": "<title>B</title>", "/last": "<title>Last</title>"})
    other.serve("/far", "<title>Far</title>")
    starts = [site.url("/old"), site.url("/last")]

    project.crawl(starts, rules={"title": {"css": "title"}}, links={"discover": discover}, limits={"depth": 0})

    assert project.column("title") == ["B", "Far", "A", "Last"]


def test_an_index_leads_through_packed_sitemaps_and_keywords_choose_the_pages(site, project):
    one, two = (gzip.compress(sitemap(*paths).encode()) for paths in (["/p/2", "/tag/x", "/p/1"], ["/p/3", "/p/2"]))
    site.serve(
        "/index.xml", page(sitemap("/one.xml.gz", "/two.xml.gz", root="sitemapindex", entry="sitemap"), "text/xml")
    )
    site.serve_all({"/one.xml.gz": page(one, "application/x-gzip"), "/two.xml.gz": page(two, "application/xml")})
    site.serve_all({f"/p/{number}": f"<h1>{number}</h1>{links('/more')}" for number in (1, 2, 3)})
    site.serve("/video.gz", page(gzip.compress(b"video"), "application/gzip"))

    project.crawl([site.url("/index.xml"), site.url("/video.gz")], rules=TITLE, links={"must_contain_all": ["/p/"]})

    assert project.column("title") == ["2", "1", "3"]
    assert sorted(project.reasons("skipped")) == ["/tag/x", "/video.gz"]
    assert project.call("rebuild").exit_code == 0
    assert project.column("title") == ["2", "1", "3"]
    assert json.loads(project.call("preview", site.url("/one.xml.gz")).stdout)["links"] == [
        *(site.url("/p/2"), site.url("/p/1"))
    ]


def test_a_public_feed_cannot_lead_to_a_private_address(public_site, site, project):
    public_site.serve("/map.xml", page(sitemap(site.url("/inside")), "text/xml"))

    project.crawl(public_site.url("/map.xml"), rules=TITLE)

    assert (site.hits, list(project.reasons("skipped"))) == ([], ["/inside"])


def test_a_feed_in_an_input_gives_its_row_the_entries_and_their_faults(site, project):
    site.serve("/index", page(sitemap("/one", "/index", "/two", root="sitemapindex", entry="sitemap"), "text/xml"))
    site.serve_all({"/one": page(sitemap("/b", "/a"), "text/xml"), "/a": "<h1>A</h1>", "/b": "<h1>B</h1>"})
    site.serve("/two", page("<b>Warning</b>: deprecated\n" + sitemap("/gone", "/a", "/two"), "text/xml"))
    project.path.with_name("in.csv").write_text(f"No,Site\n1,{site.url('/index')}\n2,{site.url('/one')}")

    project.crawl([], input={"file": "in.csv", "url": "{Site}"}, rules=TITLE)

    rows = ["".join(cells) for cells in project.column("No", "title", "_error")]
    assert rows == ["1B", "1A", "1HTTP 404 Not Found", "1A", "2B", "2A"]
