import secrets
from itertools import pairwise
from urllib.parse import parse_qsl

import pytest

from spidergui.core.base.errors import JobError
from spidergui.core.job.file import parse_job
from spidergui.core.secrets.keyring import save_secret
from tests.support.project import job_text
from tests.support.site import page, redirect, robots

ITEMS = {"item": {"css": "li", "take": "each"}}
PAGED = ITEMS | {"next": {"css": "a.next", "follow": "next"}}
PASSWORD = "correct-horse-77"


def serve_search(site):
    """A form whose token is good once, and which keeps the search under the visitor's cookie."""
    tokens, searches = set(), {}

    def form(handler):
        if handler.command == "GET":
            tokens.add(token := secrets.token_hex())
            visitor = {} if handler.headers["Cookie"] else {"Set-Cookie": f"id={secrets.token_hex()}; Path=/"}
            html = f"""<form method=post><input type=hidden name=token value={token}><input name=q>
            <label>City <select name=c><option value="">Any<option value=L>Leeds<option value=Y>York</select></label>
            <button name=do value=find>Find</button><button name=do value=all>Show all</button></form>"""
            return page(html, headers=visitor)(handler)
        sent = dict(parse_qsl(handler.body.decode()))
        if sent["token"] not in tokens:
            return page("Expired", code=419)(handler)
        tokens.remove(sent["token"])
        searches[handler.headers["Cookie"]] = "-".join(filter(None, map(sent.get, ("do", "q", "c"))))
        return redirect("/results", 303)(handler)

    def results(number, more=""):
        return lambda handler: page(f"<li>{searches[handler.headers['Cookie']]} {number}</li>{more}")(handler)

    site.serve_all({"/": form, "/results": results(1, "<a class=next href=?p=2>Next</a>"), "/results?p=2": results(2)})


def test_every_combination_of_the_lists_is_one_search_with_its_own_pages(site, project):
    serve_search(site)

    project.crawl(site.url("/"), steps=[{"fill": {"q": ["pan", "pot"], "City": ["Leeds", "Y"]}}], rules=PAGED)

    searches = [(q, city) for q in ("pan", "pot") for city in ("Leeds", "Y")]
    wanted = [(q, city, f"find-{q}-{city[0]} {number}") for q, city in searches for number in (1, 2)]
    assert project.column("q", "City", "item") == wanted
    assert list(project.rows()[0]) == ["q", "City", "item", "_url", "_error"]
    assert project.column("_url")[:2] == [site.url("/results"), site.url("/results?p=2")]

    site.hits.clear()
    assert project.call("rebuild").exit_code == 0
    assert (project.column("q", "City", "item"), site.hits) == (wanted, [])


def test_the_named_button_is_the_one_that_is_sent(site, project):
    serve_search(site)

    project.crawl(site.url("/"), steps=[{"fill": {"q": 7}, "click": "show all"}], rules=ITEMS)

    assert project.column("item") == ["all-7 1"]


@pytest.mark.parametrize("has_start", [True, False])
def test_a_spreadsheet_fills_the_form(site, project, has_start):
    serve_search(site)
    project.path.with_name("in.csv").write_text("Word,Town,Note\npan,York,a\n{Town},,b\n,,c\npot,Hull,d\n")
    source = {"file": "in.csv"} | ({} if has_start else {"url": site.url("/")})
    steps = [{"fill": {"q": "{Word}", "City": "{Town}"}}]

    project.crawl([site.url("/")] if has_start else [], input=source, steps=steps, rules=ITEMS)

    assert project.column("Note", "item", "_error") == [
        ("a", "find-pan-Y 1", ""),
        ("b", "find-{Town} 1", ""),
        ("c", "", 'The cell in "Word" is blank, so the row has no address.'),
        ("d", "", 'The control "City" has no option "Hull". It has: "Any", "Leeds", "York".'),
    ]
    assert [entry["reason"][:36] for entry in project.queue("error")] == ["q = pot ▸ City = Hull ▸ Enter: The c"]


def test_steps_run_in_order_keep_the_delay_and_name_their_page_as_the_referrer(site, project):
    site.serve("/", "<a href=/terms>Enter the register</a>")
    site.serve("/terms", "<form action=/form><input type=checkbox name=ok><input type=submit value=Accept></form>")
    site.serve("/form?ok=on", "<form action=/wait><input name=q></form>")
    site.serve("/wait?q=a+b", "<meta http-equiv=refresh content='0; url=/done'>")
    site.serve("/done", "<li>found")
    steps = [{"click": "Enter the register"}, {"fill": {"ok": True}, "click": "Accept"}, {"fill": {"q": "a b"}}]

    project.crawl(site.url("/"), steps=steps, rules=ITEMS, crawl={"delay_seconds": 0.1})

    assert project.column("item") == ["found"]
    assert site.paths == ["/", "/terms", "/form?ok=on", "/wait?q=a+b", "/done"]
    assert site.hits[-1].headers["Referer"] == site.url("/wait?q=a+b")
    assert site.hits[-1].at - site.hits[1].at > 0.3
    assert all(earlier.at < later.at for earlier, later in pairwise(site.hits))


def test_a_form_is_not_sent_where_robots_txt_forbids_it(site, project):
    site.serve_all({"/robots.txt": robots("User-agent: *\nDisallow: /s"), "/": "<form action=/s><input name=q></form>"})

    project.crawl(site.url("/"), expect=1, steps=[{"fill": {"q": "a"}}], rules=ITEMS)

    assert site.paths == ["/"]
    assert "robots.txt" in project.reasons("skipped")["/"]


def test_a_public_pages_form_cannot_lead_to_a_private_address(site, public_site, project):
    public_site.serve("/", f"<form method=post action={site.url('/admin')}><input name=q></form>")

    project.crawl(public_site.url("/"), expect=1, steps=[{"fill": {"q": "a"}}], rules=ITEMS)

    assert site.hits == []


def test_a_secret_is_typed_but_stored_nowhere_and_goes_to_no_other_site(site, new_site, project):
    other = new_site()
    save_secret("pw", PASSWORD, site.origin)
    site.serve("/", redirect("/login"))
    site.serve("/login", "<title>Log in</title><form action=/in><input name=u><input type=password name=p></form>")
    site.serve(f"/in?u=me&p={PASSWORD}", f"<li>Hello {PASSWORD}")
    site.serve("/foreign", f"<form method=post action={other.url('/')}><input name=u><input name=p></form>")
    steps = [{"fill": {"u": "me", "p": {"secret": "pw"}}}]

    project.crawl([site.url("/"), site.url("/foreign")], steps=steps, rules=ITEMS)

    [row] = project.rows()
    assert row["item"].startswith("Hello ")
    assert PASSWORD not in str(row)
    assert not any(PASSWORD.encode() in path.read_bytes() for path in project.path.parent.iterdir() if path.is_file())
    assert other.hits == []
    assert 'needs the secret "pw"' in project.reasons("skipped")["/foreign"]


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"steps": {"click": "Go"}}, "two brackets"),
        ({"steps": [{}]}, "needs something to do"),
        ({"steps": [{"fil": {}}]}, 'Did you mean "fill"'),
        ({"steps": [{"fill": {"q": []}}]}, "the list is empty"),
        ({"steps": [{"fill": {"q": "{Name}"}}]}, r"has no \[input\]"),
        ({"steps": [{"fill": {"q": ["a"]}}] * 2}, "would share a column"),
        ({"steps": [{"fill": {"item": ["a"]}}], "rules": ITEMS}, 'has a column "item" too'),
        ({"steps": [{"fill": {name: list(range(100)) for name in "abc"}}]}, "more than the limit"),
    ],
)
def test_steps_that_cannot_work_are_refused_with_the_cause(sections, message):
    with pytest.raises(JobError, match=message):
        parse_job(job_text(**sections))
