import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from spidergui.core.base.page import decompress
from spidergui.core.secrets.keyring import save_secret
from tests.support.project import TITLE
from tests.support.site import as_json, links, page, raw, redirect

KEY, BEARER, SESSION, FIELD = "key7Qw9/ZxP2+mLr8TvB=", "bear4nYc6HdJ3sFg5Ua", "sess1WeR0tYu9IoP", "field8AsD7fGh6JkL"
DETAILS = {
    "link": {"css": "a", "attr": "href", "take": "each", "follow": "detail"},
    "title": {"in": "link", "css": "h1"},
}
SECRETIVE = {
    "headers": {"Authorization": {"secret": "bearer"}, "Cookie": {"secret": "cookies"}},
    "query": {"api_key": {"secret": "key"}},
    "form": {"csrf": {"secret": "field"}},
}
WITH_KEY = f"?api_key={quote(KEY, safe='')}"


def keep_all(origin):
    values = {"key": KEY, "bearer": f"Bearer {BEARER}", "cookies": f"city=Hangzhou; sid={SESSION}", "field": FIELD}
    for name, value in values.items():
        save_secret(name, value, origin)


def sent(site):
    return [(hit.method, hit.path, hit.body) for hit in site.hits if hit.path != "/robots.txt"]


def test_a_form_is_posted_in_the_jobs_encoding_and_its_details_are_got(site, project):
    site.serve_all({"/s": links("/d"), "/d": "<h1>One</h1>"})
    kind = "application/x-www-form-urlencoded; charset=gbk"
    asking = {"form": {"q": "中 &", "tag": ["a", 2]}, "encoding": "gbk", "headers": {"Content-Type": kind}}

    project.crawl(site.url("/s"), rules=DETAILS, request=asking)

    assert sent(site) == [("POST", "/s", b"q=%D6%D0+%26&tag=a&tag=2"), ("GET", "/d", b"")]
    assert [hit.headers.get("Content-Type") for hit in site.hits] == [None, kind, None]
    assert project.column("title") == ["One"]


def test_json_is_posted_page_by_page_with_its_nulls_and_its_secret(site, project, monkeypatch):
    monkeypatch.setenv("SPIDERGUI_SECRET_MY_KEY", KEY)
    site.serve("/s", as_json({"items": ["a"], "more": "c2"}), as_json({"items": ["b"], "more": None}))
    rules = {"item": {"json": "items", "take": "each"}, "more": {"json": "more", "follow": "next", "param": "after"}}

    project.crawl(site.url("/s"), rules=rules, request={"json": '{"after": null, "secret": {"secret": "my-key"}}'})

    assert [json.loads(body) for *_, body in sent(site)] == [{"after": one, "secret": KEY} for one in (None, "c2")]
    assert site.hits[-1].headers["Content-Type"] == "application/json"
    assert project.column("item") == ["a", "b"]


def test_only_307_and_308_post_again(site, project):
    codes = (301, 302, 303, 307, 308)
    for code in codes:
        site.serve_all({f"/{code}": redirect(f"/to{code}", code), f"/to{code}": f"<h1>{code}</h1>"})

    project.crawl([site.url(f"/{code}") for code in codes], rules=TITLE, request={"form": {"q": "x"}})

    assert {path: (method, body) for method, path, body in sent(site) if "to" in path} == {
        f"/to{code}": ("POST", b"q=x") if code > 303 else ("GET", b"") for code in codes
    }
    assert project.column("title") == list(map(str, codes))


def test_a_secret_goes_only_to_its_origin_whatever_the_job_says(site, new_site, project):
    other = new_site()
    other.fallback = page("<h1>Other</h1>")
    keep_all(site.origin)
    site.serve("/list" + WITH_KEY, links(other.url("/linked")))
    site.serve("/302" + WITH_KEY, redirect(other.url("/moved" + WITH_KEY)))
    site.serve("/307" + WITH_KEY, redirect(other.url("/again"), 307))
    starts = [*map(site.url, ("/list", "/302", "/307")), other.url("/start")]

    project.crawl(starts, rules=DETAILS, request=SECRETIVE)

    assert sorted(other.paths) == ["/linked", "/moved?api_key=SECRET"]
    assert not any({"Authorization", "Cookie"} & set(hit.headers) or hit.body for hit in other.hits)
    assert site.hits[-1].headers["Authorization"] == f"Bearer {BEARER}"
    assert f"is not for {other.origin}" in project.reasons("skipped")["/start"]


@pytest.mark.parametrize(
    ("kept_for", "cause"), [("", "SPIDERGUI_SECRET_KEY"), ("http://b.test", "only to http://b.test")]
)
def test_a_secret_that_cannot_be_used_stops_the_run_before_any_request(site, project, kept_for, cause):
    if kept_for:
        save_secret("key", KEY, kept_for)

    assert cause in project.crawl(site.url("/"), expect=2, request={"query": SECRETIVE["query"]})
    assert site.hits == []
    assert not project.store.exists()


def test_secrets_that_a_server_echoes_are_written_nowhere(site, project):
    def echo(handler):
        heard = f"{handler.path} {handler.headers['Authorization']} {handler.headers['Cookie']} {handler.body.decode()}"
        body = f"<h1>Hangzhou: {heard} {SESSION} {json.dumps(KEY)}</h1>"
        to_more = links("/moved", "/broken", "/garbled", "/odd") + f'<link href="/2{WITH_KEY}">'
        {
            "/1": page(body + to_more),
            "/moved": redirect(f"/landed?token={BEARER}&sid={SESSION}"),
            "/broken": page(body, code=500),
            "/garbled": raw(f"{BEARER} {SESSION}\r\n\r\n".encode()),
            "/odd": redirect(f"app://in?token={BEARER}"),
        }.get(handler.path.partition("?")[0], page(body, headers={"ETag": SESSION}))(handler)

    keep_all(site.origin)
    site.fallback = echo
    rules = {"heard": {"css": "h1"}, **DETAILS, "more": {"css": "link", "attr": "href", "follow": "next"}}

    said = project.crawl(site.url("/1"), rules=rules, request=SECRETIVE, crawl={"retries": 0})

    assert ("POST", "/2" + WITH_KEY, f"csrf={FIELD}".encode()) in sent(site)
    assert project.column("heard")[0].startswith("Hangzhou: /1?api_key=SECRET SECRET SECRET csrf=SECRET")
    assert project.call("export", project.path.with_name("rows.csv")).exit_code == 0
    said += "".join(project.call("queue", name).output for name in ("done", "error", "skipped"))
    with closing(sqlite3.connect(project.store)) as store:
        pages = [decompress(body) for (body,) in store.execute("SELECT body FROM page")]
    folders = project.path.parent, Path(os.environ["XDG_CACHE_HOME"]), Path(os.environ["XDG_DATA_HOME"])
    files = [path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()]
    written = b"".join([said.encode(), *pages, *files])
    assert len(pages) == 3
    assert [one for one in ("key7Qw9", BEARER, SESSION, FIELD) if one.encode() in written] == []


def test_a_renewed_cookie_is_sent_in_place_of_what_the_site_set_before(site, project):
    site.serve("/", page("", code=403, headers={"Set-Cookie": "sid=expired"}), "<h1>In</h1>")
    save_secret("login", "sid=old", site.origin)
    project.crawl(site.url("/"), expect=1, rules=TITLE, request={"headers": {"Cookie": {"secret": "login"}}})

    save_secret("login", "sid=new", site.origin)
    project.run("--retry-errors")

    assert site.hits[-1].headers["Cookie"] == "sid=new"


@pytest.mark.parametrize("text", ["C# FILE IO", "a #POST b", "x" * 500_000], ids=["file", "post", "long"])
def test_any_text_in_a_body_stays_text(site, project, text):
    site.serve("/s", "<h1>Found</h1>")

    project.crawl(site.url("/s"), request={"json": {"q": text}}, rules={"title": {"css": "h1"}})

    assert project.column("title", "_url") == [("Found", site.url("/s"))]
    assert json.loads(site.hits[-1].body) == {"q": text}
