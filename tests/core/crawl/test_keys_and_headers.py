import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from spidergui.core.crawl.session import mark_pages
from spidergui.core.secrets.keyring import StoredSecret, load_secret, save_secret, variable_for
from tests.support.logins import FIRST, SECOND, log_in, only_for
from tests.support.project import TITLE, job_text
from tests.support.site import as_json, links, page, redirect, status

KEY, OTHER = "k7Qw9ZxP2mLr8TvB4nYc", "p3Xs8DfG1hJk5LzC7vBn"
BOOKS = "<ul>" + "".join(
    f'<li class="b"><h3>Book {n}</h3><a href="/b{n}?api_key={KEY}">More</a></li>' for n in range(8)
)
NEXT = {"more": {"css": "link", "attr": "href", "follow": "next"}}
DETAILS = {
    "link": {"css": "a", "attr": "href", "take": "each", "follow": "detail"},
    "title": {"in": "link", "css": "h1"},
}


def all_that_is_shown(project):
    folder, shown = project.path.parent, []
    for name, *options in (["a.csv"], ["a.xlsx"], ["b.csv", "--all-runs"], ["c.csv", "--new"]):
        assert project.call("export", folder / name, *options).exit_code == 0
    with zipfile.ZipFile(folder / "a.xlsx") as workbook:
        shown += [workbook.read(name).decode() for name in workbook.namelist()]
    shown += [(folder / name).read_text(encoding="utf-8") for name in ("a.csv", "b.csv", "c.csv")]
    calls = [("queue", name) for name in ("run", "done", "error", "skipped")]
    calls += [("status",), ("status", "--json"), ("preview", "--refused"), ("survey",), ("evidence", 1, "link")]
    return "".join([*shown, *(project.call(*words).output for words in calls)])


def test_a_key_written_in_the_job_is_sent_and_shown_nowhere(site, project, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    key = f"?api_key={KEY}"
    site.serve("/1" + key, links("/a" + key, "/moved") + f'<link href="/2{key}">')
    site.serve("/2" + key, links("/b") + f'<link href="/3{key}">')
    site.serve_all({"/a" + key: f"<h1>{KEY}</h1>", "/b": "<h1>B</h1>", "/moved": redirect("/gone" + key)})
    site.serve("/3" + key, status(404))

    said = project.crawl(site.url("/1" + key), rules=DETAILS | NEXT, limits={"pages": 1})
    said += all_that_is_shown(project)
    said += project.crawl(site.url("/1" + key), rules=DETAILS | NEXT)

    assert KEY not in said + all_that_is_shown(project)
    assert project.column("link", "title") == [
        (site.url("/a?api_key=SECRET"), "SECRET"),
        (site.url("/moved"), ""),
        (site.url("/b"), "B"),
    ]
    assert "/gone?api_key=SECRET" in project.column("_error")[1]


def test_masking_makes_no_row_look_changed_and_hides_an_earlier_runs_key(site, project):
    for key in (KEY, OTHER):
        site.serve(f"/?key={key}", links(f"/a?key={key}"))
    rules = {"link": {"css": "a", "attr": "href"}}
    project.crawl(site.url(f"/?key={KEY}"), rules=rules)
    project.run()
    assert project.status()["receipt"]["changes"] == {"new": 0, "changed": 0, "unchanged": 1}

    save_secret("shop", OTHER, site.origin)
    project.crawl(site.url("/"), rules=rules, request={"query": {"key": {"secret": "shop"}}})

    assert KEY not in all_that_is_shown(project)


def test_a_page_can_be_marked_by_the_address_that_its_queue_shows(site, project):
    site.fallback = page("<h1>Bread and butter</h1>")
    project.crawl(site.url(f"/?api_key={KEY}"), rules=TITLE, topic={"words": ["bread"]})

    mark_pages(project.store, [project.queue("done")[0]["url"]], False)

    assert float(project.queue("done")[0]["relevance"]) == 0


def test_a_key_in_an_inputs_address_is_sent_and_not_exported(site, project):
    site.serve(f"/s?q=tea&token={KEY}", "<h1>Tea</h1>")
    project.path.with_name("in.csv").write_text("Name\ntea\n")

    project.crawl([], input={"file": "in.csv", "url": site.url(f"/s?q={{Name}}&token={KEY}")}, rules=TITLE)

    assert project.column("title", "_url") == [("Tea", site.url("/s?q=tea&token=SECRET"))]


@pytest.mark.parametrize("words", [["suggest"], ["learn", "title=Book 0"]])
def test_a_proposed_job_only_names_the_key(site, project, words):
    site.serve(f"/s?key=tea&api_key={KEY}", BOOKS)

    result = CliRunner().invoke(commands, [words[0], site.url(f"/s?api_key={KEY}&key=tea"), *words[1:]])
    project.path.write_text(result.stdout, encoding="utf-8")
    project.run()

    job = tomllib.loads(result.stdout)
    assert job["start"] == [site.url("/s?key=tea")]
    assert load_secret(job["request"]["query"]["api_key"]["secret"]) == StoredSecret(KEY, site.origin)
    assert project.rows()
    assert KEY not in result.output + json.dumps(project.rows())


def test_without_a_keyring_suggest_gives_rules_and_the_way_out(site):
    site.serve(f"/s?api_key={KEY}", BOOKS)
    words = [sys.executable, "-m", "spidergui", "suggest", site.url(f"/s?api_key={KEY}")]
    without = os.environ | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}

    result = subprocess.run(words, capture_output=True, text=True, env=without)

    job = tomllib.loads(result.stdout)
    assert job["rules"]
    assert variable_for(job["request"]["query"]["api_key"]["secret"]) in result.stderr
    assert KEY not in result.stdout + result.stderr


def test_a_page_that_fails_is_named_without_its_key(site):
    result = CliRunner().invoke(commands, ["suggest", site.url(f"/s?api_key={KEY}")])

    assert (result.exit_code, "/s?api_key=SECRET" in result.stderr, KEY in result.output) == (1, True, False)


def test_a_pages_scripts_find_the_key_in_its_address(site, project):
    save_secret("shop", KEY, site.origin)
    site.serve(f"/?key={KEY}", "<h1></h1><script>document.querySelector('h1').append(location.search)</script>")

    project.crawl(site.url("/"), rules=TITLE, request={"browser": True, "query": {"key": {"secret": "shop"}}})

    assert project.column("title") == ["?key=SECRET"]


def test_a_links_own_value_is_not_replaced_by_the_secret(site, project):
    save_secret("shop", KEY, site.origin)
    site.serve(f"/?key={KEY}", links("/item?key=17", "/item?key=***"))
    site.serve_all({"/item?key=17": "<h1>17</h1>", f"/item?key={KEY}": "<h1>Ours</h1>"})

    project.crawl(site.url("/?key=dummy"), rules=DETAILS, request={"query": {"key": {"secret": "shop"}}})

    assert project.column("title") == ["17", "Ours"]


def test_a_headers_token_is_put_back_into_a_next_link_and_into_no_comment(site, project):
    save_secret("shop", f"Bearer {KEY}", site.origin)
    site.serve("/", f'<h1>1</h1><link href="/2?access_token={KEY}&comment=SECRET">')
    site.serve(f"/2?access_token={KEY}&comment=SECRET", "<h1>2</h1>")

    project.crawl(site.url("/"), rules=TITLE | NEXT, request={"headers": {"Authorization": {"secret": "shop"}}})

    assert project.column("title") == ["1", "2"]


def test_a_password_that_is_a_word_leaves_the_data_alone(site, project):
    save_secret("shop", "winter", site.origin)
    site.serve("/", as_json({"name": "winter coat", "heard": {"pw": "winter"}}))
    rules = {"name": {"json": "name"}, "heard": {"json": "heard.pw"}}

    project.crawl(site.url("/"), rules=rules, request={"json": {"user": {"pw": {"secret": "shop"}}}})

    assert project.column("name", "heard") == [("winter coat", "SECRET")]


def test_headers_that_go_to_no_site_are_named(site, project):
    site.fallback = page("<h1>A</h1>")
    project.path.with_name("in.csv").write_text(f"Page\n{site.url('/a')}\n")
    headers = {"X-Shop": "7", "Accept-Language": "de"}

    said = project.crawl([], input={"file": "in.csv", "url": "{Page}"}, rules=TITLE, request={"headers": headers})

    assert all("not sent: X-Shop." in text for text in (said, project.call("preview").stderr))
    assert "X-Shop" not in site.hits[-1].headers


@pytest.fixture
def go_on_with(site, project):
    site.serve_all({"/1": '<h1>1</h1><link href="/2">', "/2": "<h1>2</h1>"})

    def write(headers, pages=9):
        project.write(site.url("/1"), rules=TITLE | NEXT, request={"headers": headers}, limits={"pages": pages})

    write({"X-Region": "eu", "Cookie": f"currency=EUR; sid={KEY}", "X-Api-Key": KEY}, pages=1)
    project.run()
    return write


@pytest.mark.parametrize(
    ("change", "name"),
    [({"X-Region": "us"}, "X-Region"), ({"Cookie": "currency=USD"}, "Cookie"), ({"Accept": "text/csv"}, "Accept")],
)
def test_a_run_does_not_go_on_under_other_headers_even_after_a_rebuild(project, go_on_with, change, name):
    usual = {"X-Region": "eu", "Cookie": "currency=EUR"}
    go_on_with(usual | change)

    assert f"began: {name}." in project.run(expect=2)
    assert project.call("rebuild").exit_code == 0
    assert f"began: {name}." in project.run("--resume", expect=2)

    go_on_with(usual)
    assert "Resumed" in project.run()
    assert project.column("title") == ["1", "2"]


def test_a_run_goes_on_with_renewed_credentials_and_warns_of_another_client(site, project, go_on_with):
    save_secret("shop", OTHER, site.origin)
    go_on_with(
        {"cookie": f"sid={OTHER}; currency=EUR", "x-region": "eu", "X-Api-Key": {"secret": "shop"}, "User-Agent": "A"}
    )

    assert "were fetched: User-Agent." in project.run()
    assert site.paths == ["/1", "/2"]


def test_a_visitors_thinner_page_pauses_the_run_until_the_next_login(site, project):
    member, visitor = '<a href="/bye">Sign out</a><h1>Full</h1>', page('<a href="/in">Sign in</a><h1>Thin</h1>')
    site.serve_all({"/shop/": only_for(FIRST, member, visitor), "/blog/": visitor})
    log_in(site)
    starts = [site.url("/shop/"), site.url("/blog/")]
    project.path.write_text(job_text(starts, rules=TITLE, request={"login": site.url("/")}), encoding="utf-8")
    project.run()

    site.serve("/shop/", only_for(SECOND, member, visitor))
    project.run(expect=1)
    assert project.status()["stop_reason"] == "login-needed"
    log_in(site, SECOND)
    project.run()

    assert project.column("title") == ["Full", "Thin"]
