"""Sites that keep a search, or the item that was asked for, on the server under a session id."""

import threading
import time
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import pytest

from spidergui.core.base.request import Request
from spidergui.core.fetch.redirects import Via
from spidergui.core.fetch.samples import Sampler, Target
from spidergui.core.job.file import parse_job
from tests.support.logins import log_in
from tests.support.project import TITLE, job_text, wait_for
from tests.support.site import links, page, redirect, stall, status

WORDS = ["ash", "elm", "oak"]
LIST = {
    "row": {"css": "li", "take": "each"},
    "name": {"in": "row", "css": "b"},
    "next": {"css": "a.next", "follow": "next"},
}
RULES = LIST | {"link": {"in": "row", "css": "a", "follow": "detail"}, "title": {"in": "link", "css": "h1"}}
WHOLE = [(f"{word} {row}", f"About {word} {row}") for word in WORDS for row in range(4)]


class Catalogue:
    """Shows every search at /results, and its items by their places. `mishaps` replace the replies to some paths."""

    def __init__(self, site):
        self.site = site
        self.searches = {}
        self.asked = []
        self.mishaps = {}
        self.counts_on_each_page = False  # Then /item?row=0 is the first of the page that was shown last.
        self.first_rows = {}
        site.fallback = self.reply
        site.serve("/robots.txt", status(404))

    def reply(self, handler):
        session = handler.headers.get("Cookie", "").removeprefix("sid=") or uuid4().hex
        address = urlsplit(handler.path)
        fields = dict(parse_qsl(address.query or handler.body.decode()))
        cookie = {"Set-Cookie": f"sid={session}; Path=/"}
        if address.path.startswith("/word/"):
            fields["q"] = address.path.removeprefix("/word/")
        if "q" in fields:
            self.searches[session] = fields["q"]
            time.sleep(0.05)
        word = self.searches.get(session)
        self.asked.append((word, handler.path, session))
        if mishap := self.mishaps.pop((word, handler.path), None):
            return mishap(handler)
        if address.path == "/search":
            return redirect("/results", 303, **cookie)(handler)
        if address.path == "/":
            return page('<form method="post" action="/search"><input name="q"></form>', headers=cookie)(handler)
        if word is None:
            return page("<p>Please search first.</p>")(handler)
        if address.path == "/item":
            return page(f"<h1>About {word} {self.first_rows.get(session, 0) + int(fields['row'])}</h1>")(handler)
        rows = (2, 3) if "page" in fields else (0, 1)
        first = self.first_rows[session] = rows[0] if self.counts_on_each_page else 0
        items = "".join(f'<li><b>{word} {row}</b><a href="/item?row={row - first}">more</a></li>' for row in rows)
        following = "" if "page" in fields else '<a class="next" href="/results?page=2">Next</a>'
        return page(items + following, headers=cookie)(handler)

    @property
    def starts(self):
        return [self.site.url(f"/search?q={word}") for word in WORDS]


@pytest.fixture
def catalogue(site):
    return Catalogue(site)


@pytest.fixture(params=["own cookies", "one login"])
def visitor(request, site):
    if request.param == "own cookies":
        return {}
    log_in(site)
    return {"request": {"login": site.url("/")}}


def test_each_search_gets_its_own_pages_and_a_rebuild_gives_the_same(site, project, catalogue, visitor):
    project.crawl(catalogue.starts, rules=RULES, **visitor)

    assert project.column("name", "title") == WHOLE
    assert len(site.paths) == 7 * len(WORDS)
    assert len({session for *_, session in catalogue.asked}) == (1 if visitor else len(WORDS))
    assert project.call("rebuild").exit_code == 0
    assert (project.column("name", "title"), len(site.paths)) == (WHOLE, 7 * len(WORDS))


def test_keywords_of_a_form_are_kept_apart(site, project, catalogue, visitor):
    project.crawl(site.url("/"), rules=RULES, steps=[{"fill": {"q": WORDS}}], **visitor)

    assert project.column("name", "title") == WHOLE


@pytest.mark.parametrize("path", ["/word/{}", "/search?q={}"])
def test_searches_that_share_the_cookie_of_an_earlier_start_page_go_one_after_the_other(site, project, catalogue, path):
    project.crawl([site.url("/"), *(site.url(path.format(word)) for word in WORDS)], rules=RULES)

    assert project.column("name", "title") == WHOLE
    assert len({session for *_, session in catalogue.asked}) == 1


def test_a_page_that_is_tried_again_later_is_still_of_its_own_search(project, catalogue, visitor):
    catalogue.mishaps = {("ash", "/results?page=2"): status(500), ("elm", "/item?row=1"): status(404)}
    project.crawl(catalogue.starts, rules=RULES, **visitor)
    catalogue.searches.clear()

    project.run("--retry-errors")

    assert project.column("name", "title") == WHOLE


def test_a_search_that_the_site_has_forgotten_since_a_kill_is_asked_again(project, catalogue, visitor):
    catalogue.mishaps = {("elm", "/results?page=2"): stall}
    project.write(catalogue.starts, rules=RULES, **visitor)
    process = project.start()
    wait_for(lambda: not catalogue.mishaps)
    process.kill()
    wait_for(lambda: project.status()["state"] != "running")
    catalogue.searches.clear()

    project.run()

    assert project.column("name", "title") == WHOLE


def test_a_lone_search_that_the_site_has_forgotten_is_asked_again(site, project, catalogue):
    catalogue.mishaps["ash", "/results?page=2"] = status(404)
    project.crawl(site.url("/results?q=ash"), rules=RULES)
    catalogue.searches.clear()

    project.run("--retry-errors")

    assert project.column("name", "title") == WHOLE[:4]


@pytest.mark.parametrize("path", ["/search", "/results"])
def test_details_that_are_counted_anew_on_each_page_are_of_their_own_page(site, project, catalogue, visitor, path):
    catalogue.counts_on_each_page = True
    catalogue.mishaps["elm", "/item?row=1"] = status(404)
    project.crawl([site.url(f"{path}?q={word}") for word in WORDS], rules=RULES, **visitor)
    assert [word for word, *_ in catalogue.asked].count("oak") == (7 if path == "/search" else 6)

    project.run("--retry-errors")

    assert project.column("name", "title") == WHOLE
    project.call("rebuild")
    assert project.column("name", "title") == WHOLE


@pytest.mark.parametrize("path", ["/search", "/found"])
def test_a_searchs_next_pages_are_its_own_where_only_discover_follows_them(site, project, catalogue, path):
    rules = {name: LIST[name] for name in ("row", "name")}
    project.crawl([site.url(f"{path}?q={word}") for word in WORDS], rules=rules, links={"discover": True})
    assert sorted(project.column("name")) == [name for name, _ in WHOLE]


def test_a_whole_site_whose_start_has_a_query_gives_each_page_once(site, project):
    site.serve("/?lang=en", redirect("/home", **{"Set-Cookie": "lang=en"}))
    site.serve_all({"/home": "<h1>Home</h1>" + links("/shop"), "/shop": "<h1>Shop</h1>" + links("/home")})
    project.crawl(site.url("/?lang=en"), rules=TITLE, links={"discover": True})
    assert project.column("title") == ["Home", "Shop"]


@pytest.mark.parametrize("message", ["验证码输入错误", "Your session has expired.", "Type at least three letters."])
def test_a_form_that_refuses_to_search_has_not_found_nothing(site, project, message):
    layout = "<h1>Trees</h1><form><input name=q></form><div class=found>{}</div>"
    found = {"ash": "<li><b>ash</b>", "elm": f"<p>{message}</p>", "oak": "<p>No results.</p>"}
    site.serve_all({"/": layout.format("")} | {f"/?q={word}": layout.format(found[word]) for word in WORDS})

    project.crawl(site.url("/"), rules=LIST, steps=[{"fill": {"q": WORDS}}], crawl={"retries": 0})

    assert [message in (error or "") for error in project.column("_error")] == [False, True, False]


def test_a_page_whose_search_cannot_be_asked_again_fails_and_gives_no_other_rows(site, project, catalogue):
    log_in(site)
    catalogue.mishaps = {("ash", "/results?page=2"): status(404)}
    project.crawl(catalogue.starts, rules=LIST, request={"login": site.url("/")}, crawl={"retries": 0})
    site.serve("/search?q=ash", "<p>Not now.</p>")

    project.run("--retry-errors")

    assert project.column("name") == [name for name, _ in WHOLE if name not in ("ash 2", "ash 3")]
    assert "could not be asked again" in project.reasons("error")["/results?page=2"]


def test_a_detail_that_is_known_only_by_its_place_is_not_taken_from_an_earlier_run(site, project, catalogue):
    project.crawl(catalogue.starts, rules=RULES, repeat={"skip_known_details": True})
    site.hits.clear()

    project.run()

    assert site.paths.count("/item?row=0") == len(WORDS)


def test_a_searchs_known_details_are_skipped_where_their_addresses_are_their_own(site, project):
    for word in WORDS:
        site.serve(f"/s?q={word}", page(f'<li><b>{word}</b><a href="/{word}">more</a>', headers={"Set-Cookie": "s=1"}))
        site.serve(f"/{word}", f"<h1>{word}</h1>")
    project.crawl([site.url(f"/s?q={word}") for word in WORDS], rules=RULES, repeat={"skip_known_details": True})
    site.hits.clear()

    project.run()

    assert (project.column("title"), sorted(site.paths)) == (WORDS, [f"/s?q={word}" for word in WORDS])


@pytest.mark.parametrize(("start", "cookie"), [("/list?q={}", None), ("/{}/list", "s=1; Path=/")])
def test_lists_that_need_no_memory_share_their_details(site, project, start, cookie):
    for word in WORDS:
        site.serve(start.format(word), page(f'<li><b>{word}</b><a href="/a">a</a>', headers={"Set-Cookie": cookie}))
    site.serve("/a", "<h1>A</h1>")

    project.crawl([site.url(start.format(word)) for word in WORDS], rules=RULES)

    assert (project.column("title"), site.paths.count("/a")) == (["A"] * 3, 1)


def test_known_details_are_skipped_after_they_have_moved_to_another_page_of_a_range(site, project):
    first, second = (page(f'<li><a href="/{name}">more</a>', headers={"Set-Cookie": "s=1"}) for name in "ab")
    site.serve("/?p=1", first, second)
    site.serve("/?p=2", second, first)
    site.serve_all({"/a": "<h1>A</h1>", "/b": "<h1>B</h1>"})
    project.crawl(site.url("/?p=[1-2]"), rules=RULES, repeat={"skip_known_details": True})
    site.hits.clear()

    project.run()

    assert (project.column("title"), site.paths) == (["B", "A"], ["/?p=1", "/?p=2"])


def test_start_pages_that_are_each_others_next_pages_are_read_once(site, project):
    for number in (1, 2, 3):
        following = f'<a class="next" href="/?p={number + 1}">Next</a>' * (number < 3)
        site.serve(f"/?p={number}", page(f"<li><b>{number}</b></li>{following}", headers={"Set-Cookie": "s=1"}))

    project.crawl(site.url("/?p=[1-2]"), rules=LIST)

    assert project.column("name") == ["1", "2", "3"]


@pytest.mark.parametrize("follow", ["detail", "download"])
def test_links_that_redirect_to_one_address_each_get_their_own_answer(site, project, follow):
    chosen = []

    def choose(handler):
        chosen.append(handler.path[-1])
        time.sleep(0.05)
        redirect("/current")(handler)

    kind = "text/html" if follow == "detail" else "text/plain"
    site.fallback = choose
    site.serve("/robots.txt", status(404))
    site.serve("/", page(links(*(f"/get?id={number}" for number in range(5))), headers={"Set-Cookie": "s=1"}))
    site.serve("/current", lambda handler: page(f"<h1>{chosen[-1]}</h1>", kind)(handler))
    rules = {"link": {"css": "a", "take": "each", "follow": follow}}
    if follow == "detail":
        rules["title"] = {"in": "link", "css": "h1"}

    project.crawl(site.url("/"), rules=rules, crawl={"per_host": 4})

    if follow == "detail":
        assert project.column("title") == list("01234")
    else:
        saved = [(project.path.parent / name).read_text() for name in project.column("link")]
        assert saved == [f"<h1>{number}</h1>" for number in range(5)]


def test_a_sites_other_start_pages_wait_for_its_first_and_other_sites_do_not(site, new_site, project):
    other, asked = new_site(), threading.Event()

    def home(handler):
        asked.wait(30)
        page("<h1>Home</h1>", headers={"Set-Cookie": "s=1"})(handler)

    site.serve("/", status(500), home)
    site.serve("/data", lambda handler: page(f"<h1>{handler.headers['Cookie']}</h1>")(handler))
    other.serve("/", lambda handler: (asked.set(), page("<h1>Other</h1>")(handler)))

    project.crawl([site.url("/"), site.url("/data"), other.url("/")], rules=TITLE)

    assert project.column("title") == ["Home", "s=1", "Other"]


def test_a_preview_of_an_earlier_searchs_next_page_is_of_that_search(site, catalogue, visitor):
    job = parse_job(job_text(catalogue.starts, rules=LIST, **visitor))
    sampler = Sampler()
    first, _ = (sampler.fetch(job, Target(Request(url)), lambda _: None) for url in catalogue.starts[:2])
    following = Request(site.url("/results?page=2"), session=first.page.session)

    sample = sampler.fetch(job, Target.linked(first, following, Via.NEXT), lambda _: None)

    assert b"ash 2" in sample.page.body


def test_a_plain_lists_details_that_each_page_counts_anew_are_that_pages_own(site, project):
    shown = []

    def listing(number):
        def reply(handler):
            shown[:] = [f"{number}{letter}" for letter in "ab"]
            items = "".join(f"<li><b>{name}</b><a href=/view?row={row}>more</a>" for row, name in enumerate(shown))
            more = f"<a class=next href=/page/{number + 1}>Next</a>" if number < 3 else ""
            page(f"<ul>{items}</ul>{more}", headers={"Set-Cookie": "visitor=1; Path=/"})(handler)

        return reply

    site.serve_all({"/": listing(1), "/page/2": listing(2), "/page/3": listing(3)})
    for row in (0, 1):
        site.serve(f"/view?row={row}", lambda handler, row=row: page(f"<h1>{shown[row]}</h1>")(handler))
    rules = {
        "item": {"css": "li", "take": "each"},
        "name": {"in": "item", "css": "b"},
        "link": {"in": "item", "css": "a", "follow": "detail"},
        "title": {"in": "link", "css": "h1"},
        "next": {"css": "a.next", "follow": "next"},
    }

    project.crawl(site.url("/"), rules=rules)

    assert project.column("name", "title") == [(f"{number}{letter}",) * 2 for number in "123" for letter in "ab"]
