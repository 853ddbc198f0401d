import json
import threading
import tomllib
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from spidergui.core.fetch.samples import Sampler, Target
from spidergui.core.job.file import parse_job
from spidergui.core.preview.client import Previewer
from spidergui.core.preview.job_search import OUT_OF_TIME, JobSearch
from spidergui.core.preview.same_rows import matching_columns
from spidergui.core.propose.suggestion import suggest
from tests.support.site import as_json, gated, page, redirect, robots, slow

BOATS = [{"name": f"Ferry number {n}", "port": f"Harbour {n % 5}"} for n in range(9)]
NAMES = [boat["name"] for boat in BOATS]
DRAW = "const draw = (all) => (rows.innerHTML = all.map((one) => `<tr><td>${one.name}<td>${one.port}`).join(''));"
EMPTY = "<table><thead><tr><th>name<th>port<tbody id=rows></table>"


def boats(number):
    return BOATS[3 * number - 3 : 3 * number]


def table(rows):
    return EMPTY.replace("</table>", "".join(f"<tr><td>{row['name']}<td>{row['port']}" for row in rows) + "</table>")


def query(handler):
    return dict(parse_qsl(handler.body.decode() or handler.path.partition("?")[2]))


def linked(number):
    return table(boats(number)) + f'<a href="/list?page={number + 1}">Next</a>' * (number < 3)


@pytest.fixture
def suggested(site, project):
    """Give a function that saves the job which is suggested for a page of the site, and returns what was said."""

    def call(path, *options, expect=0):
        project.path.write_text(f'start = ["{site.url(path)}"]\n[crawl]\ndelay_seconds = 0\n', encoding="utf-8")
        result = CliRunner().invoke(commands, ["suggest", str(project.path), *options])
        assert result.exit_code == expect, result.stderr
        project.path.write_text(result.stdout, encoding="utf-8")
        return tomllib.loads(result.stdout), result.stderr

    return call


def names(project):
    project.run()
    return project.column("name")


def test_a_link_that_brings_the_same_rows_gives_way_to_the_next_candidate(site, project, suggested):
    def listing(handler):
        number = int(query(handler).get("p", 1))
        page(
            table(boats(number))
            + '<a rel=next href="/?page=2">Next</a>'
            + f'<p class=pager><a href="/?p={number + 1}">›</a>' * (number < 3)
        )(handler)

    site.fallback = listing
    suggested("/")

    assert names(project) == NAMES


def test_a_pager_that_brings_nothing_new_is_left_out_and_named(site, suggested):
    site.fallback = page(linked(1))

    job, said = suggested("/list")

    assert "next" not in job["rules"]
    assert "leads to no other rows" in said


def test_a_next_page_that_robots_txt_forbids_is_not_tried(site, suggested):
    site.serve_all({"/robots.txt": robots("User-agent: *\nDisallow: /list?"), "/list": linked(1)})

    job, said = suggested("/list")

    assert site.paths == ["/list"]
    assert "next" in job["rules"]
    assert "could not be tried" in said


def test_a_saved_file_is_not_tried(site, tmp_path):
    (tmp_path / "list.html").write_text(linked(1))

    result = CliRunner().invoke(commands, ["suggest", str(tmp_path / "list.html"), "--base-url", site.url("/list")])

    assert "next" in tomllib.loads(result.stdout)["rules"]
    assert site.hits == []


def test_a_submit_button_is_pressed_without_a_browser_and_no_other_form_is_sent(site, project, suggested):
    def listing(handler):
        number = int(query(handler).get("page", 1))
        order = "<form method=post action=/order><input name=mail required><button>Next</button></form>"
        pager = f"<form method=post><button name=page value={number + 1}>Next</button></form>" * (number < 3)
        page(order + table(boats(number)) + pager)(handler)

    site.serve("/", listing)
    job, _ = suggested("/")

    assert names(project) == NAMES
    assert "request" not in job
    assert set(site.paths) == {"/"}


def test_the_job_starts_in_the_frame_that_has_the_list(site, project, suggested):
    menu = "".join(f"<li><a href=/{n}>The page with number {n}</a>" for n in range(5))
    site.serve_all({"/": "<frameset><frame src=/menu><frame src=/main></frameset>", "/menu": f"<ul>{menu}</ul>"})
    site.serve_all({"/main": "<iframe src=/list></iframe>", "/list": linked(1)})
    site.serve_all({f"/list?page={n}": linked(n) for n in (2, 3)})

    job, said = suggested("/")

    assert job["start"] == [site.url("/list")]
    assert said.count("in a frame") == 1
    assert names(project) == NAMES


def test_a_public_page_cannot_move_the_start_into_a_private_frame(public_site, site):
    site.serve("/list", linked(1))
    public_site.serve(
        "/", f"<p>{'The harbour was busy again today. ' * 20}</p><iframe src={site.url('/list')}></iframe>"
    )

    result = CliRunner().invoke(commands, ["suggest", public_site.url("/")])

    assert tomllib.loads(result.stdout)["start"] == [public_site.url("/")]
    assert site.hits == []


def test_an_apis_html_view_is_asked_for_json(site, project, suggested):
    def api(handler):
        is_json = handler.headers["Accept"] == "application/json"
        (as_json(BOATS) if is_json else page(f"<h1>Boats</h1><pre>HTTP 200 OK\n{json.dumps(BOATS)}</pre>"))(handler)

    site.serve("/", api)
    _, said = suggested("/")

    assert "asks for the JSON itself" in said
    assert names(project) == NAMES


@pytest.mark.parametrize("path", ["/list", "/login"])
def test_a_login_page_gives_the_job_to_log_in_with(site, suggested, path):
    site.serve_all({"/list": redirect("/login?to=list"), "/login?to=list": "<form><input type=password></form>"})
    site.serve("/login", "<form><input type=password></form>")

    job, said = suggested(path, expect=1)

    assert job["request"] == {"login": site.url("/login")}
    assert "spidergui login" in said


def test_a_search_form_is_named_and_its_results_get_the_proposal(site, project, suggested):
    site.serve("/", "<h1>Find a boat</h1><form action=/list><input name=page><button>Find</button></form>")
    site.serve_all({f"/list?page={n}": linked(n) for n in (1, 2, 3)})

    assert "--fill page=WORDS --click Find" in suggested("/")[1]
    assert site.paths == ["/"]
    job, _ = suggested("/", "--fill", "page=1", "--click", "Find")

    assert job["steps"] == [{"fill": {"page": "1"}, "click": "Find"}]
    assert names(project) == NAMES


def test_a_slow_site_gives_the_untried_proposal_in_time(site):
    gate = threading.Event()
    site.serve_all({"/list": linked(1), "/list?page=2": gated(gate, linked(2))})
    job, sampler = parse_job(f'start = ["{site.url("/list")}"]'), Sampler()
    request = job.start_request(job.first_url)

    with Previewer() as previewer:
        sample = previewer.fetch(job, sampler, Target(request))
        found = JobSearch(job, request, sampler, previewer).run(
            sample, previewer.ask(job, sample, suggest), seconds=0.2
        )
    gate.set()

    assert found.choices[0].proposal.pager
    assert found.choices[0].proposal.warnings == (OUT_OF_TIME,)


def test_a_handlers_argument_makes_the_next_address(site, project, suggested):
    for n in (1, 2, 3):
        button = f"<a href=# class='{'disabled' * (n == 3)}' onclick=\"go('boats', {n + 1})\">Next</a>"
        script = "<script>const go = (kind, n) => (location.href = `/${kind}/${n}.html`)</script>"
        site.serve(f"/boats/{n}.html", table(boats(n)) + button + script)

    job, _ = suggested("/boats/1.html")

    assert job["rules"]["next"]["url"] == "/boats/{value}.html"
    assert "request" not in job
    assert names(project) == NAMES


def test_a_link_that_a_script_writes_gives_a_number_to_count_in_the_path(site, project, suggested):
    for n, name in enumerate(("index", "index_1", "index_2"), 1):
        script = f"<script>document.write('<a href=index_' + {n} + '.html>下一页</a>')</script>" * (n < 3)
        site.serve(f"/boats/{name}.html", table(boats(n)) + script)

    job, _ = suggested("/boats/index.html")

    assert job["rules"]["next"] == {"follow": "next", "param": "index_{value}.html", "step": 1}
    assert "request" not in job
    assert names(project) == NAMES
    assert project.status()["error"] == 0


def test_the_pages_own_request_is_paged_as_its_next_button_pages_it(site, project, suggested):
    script = """let at = 0; const load = () => fetch('/api?_=' + Date.now(), {method: 'POST',
        body: new URLSearchParams({dq: ++at})}).then((reply) => reply.json()).then(draw); load()"""
    site.serve("/", f"{EMPTY}<button onclick=load()>Next</button><script>{DRAW}{script}</script>")
    site.fallback = lambda handler: as_json(boats(int(query(handler).get("dq", 9))))(handler)

    job, _ = suggested("/")

    assert (job["start"], job["request"]["form"]) == ([site.url("/api")], {"dq": "1"})
    assert "browser" not in job["request"]
    assert names(project) == NAMES


def test_a_request_with_more_than_the_page_lists_is_not_taken_for_it(site, project, suggested):
    script = """let at = 0, some; const turn = () => at < 6 && draw(some.slice(at, (at += 3)));
        fetch('/all').then((reply) => reply.json()).then((all) => { some = all.filter((_, n) => n % 3); turn() })"""
    site.serve_all(
        {"/": f"{EMPTY}<button onclick=turn()>Next</button><script>{DRAW}{script}</script>", "/all": as_json(BOATS)}
    )

    job, _ = suggested("/")

    assert job["request"] == {"browser": True}
    assert names(project) == [name for n, name in enumerate(NAMES) if n % 3]


@pytest.mark.parametrize(
    ("shown", "pairs"),
    [
        ([{"Boat": "Ada", "Fare": "$1,200.50"}, {"Boat": "Bea", "Fare": "$3"}], {"Boat": "name", "Fare": "fare"}),
        ([{"#": str(n), "Boat": name} for n, name in enumerate(("Ada", "Bea", "Cy"), 1)], {"Boat": "name"}),
        ([{"Boat": "Ada", "Fare": "3"}, {"Boat": "Bea", "Fare": "1200.5"}], None),
        ([{"Boat": "Ada", "State": "Sailing"}], None),
        ([{"Boat": "Ada", "Code": "007"}], None),
    ],
)
def test_every_shown_column_must_be_in_the_source_with_the_same_values(shown, pairs):
    source = [{"name": "Ada", "fare": 1200.5, "code": 7}, {"name": "Bea", "fare": 3}, {"name": "Cy"}]

    assert matching_columns(shown, source) == pairs


def test_a_list_that_a_timer_draws_late_is_found(site, project, suggested):
    site.serve("/app.js", slow(1.5, f"{DRAW} setTimeout(() => draw({json.dumps(BOATS)}), 1000)"))
    site.serve("/", f"{EMPTY}<script src=/app.js></script>")
    suggested("/")

    assert names(project) == NAMES


@pytest.mark.parametrize(("pages", "is_needed"), [((1, 3), True), ((1, 2, 3), False)])
def test_a_paged_list_is_scrolled_only_if_that_brings_rows_which_no_page_has(
    site, project, suggested, pages, is_needed
):
    script = """<script>onscroll = async () => { onscroll = null;
        rows.insertAdjacentHTML('beforeend', await (await fetch('/more')).text()) }</script>"""
    for number, following in zip(pages, (*pages[1:], 0), strict=True):
        link = f'<a href="/list?page={following}">Next</a>' * bool(following)
        site.serve(f"/list?page={number}", table(boats(number)) + link + script * (number == 1))
    site.serve("/more", "".join(f"<tr><td>{boat['name']}<td>{boat['port']}" for boat in boats(2)))

    job, _ = suggested("/list?page=1")

    assert ("request" in job, names(project)) == (is_needed, NAMES)
