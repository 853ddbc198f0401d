import secrets
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from tests.support.project import wait_for
from tests.support.site import page, stall

ROWS = {"row": {"css": "li", "take": "each"}, "name": {"in": "row", "css": "b"}}
NEXT = {"next": {"css": ".next", "follow": "next"}}
DETAILS = {"link": {"in": "row", "css": "a.view", "follow": "detail"}, "text": {"in": "link", "css": "h1"}}


class Grid:
    """A list that pages, opens details and sends files by posting its one form back. Its state is in a token."""

    def __init__(self, site, pager, *, once=False, wraps=False):
        self.names = list("abcdefgh")
        self.pager, self.once, self.wraps = pager, once, wraps
        self.states = {}
        self.stalls_at = None
        self.is_stalling = False
        site.serve("/", self.reply)

    def reply(self, handler):
        sent, number = dict(parse_qsl(handler.body.decode())), 1
        if handler.command == "POST":
            if sent["__VIEWSTATE"] not in self.states:
                return page("Invalid state", code=500)(handler)
            number, shown = (self.states.pop if self.once else self.states.get)(sent["__VIEWSTATE"])
            target, argument = sent.get("__EVENTTARGET"), sent.get("__EVENTARGUMENT")
            if target == "view":
                return page(f"<h1>About {shown[int(argument)]}</h1>")(handler)
            if target == "file":
                name = shown[int(argument)]
                headers = {"Content-Disposition": f"attachment; filename={name}.pdf"}
                return page(f"%PDF {name}", "application/pdf", headers=headers)(handler)
            number = int(argument) if argument else number % 4 + 1
        if number == self.stalls_at:
            self.is_stalling = True
            return stall(handler)
        return page(self.html(number))(handler)

    def html(self, number):
        shown = self.names[2 * number - 2 : 2 * number]
        self.states[token := secrets.token_urlsafe()] = number, shown
        rows = "".join(
            f"""<li><b>{name}</b> <a class=view href="javascript:__doPostBack('view','{place}')">View</a>
            <a class=file href=# onclick="__doPostBack(&quot;file&quot;, &quot;{place}&quot;)">PDF</a>"""
            for place, name in enumerate(shown)
        )
        pager = self.pager(number) if number < 4 or self.wraps else ""
        return f"<form method=post><input type=hidden name=__VIEWSTATE value={token}><ul>{rows}</ul>{pager}</form>"


def postback(_):
    return """<a class=next href="javascript:__doPostBack('pager','')">Next</a>"""


def button(_):
    return "<input type=submit name=back value=Back><input class=next type=submit name=on value=Next>"


def numbers(now):
    others = (number for number in (1, 2, 3, 4) if number != now)
    return "".join(f"""<a class=next href="javascript:__doPostBack('pager','{n}')">{n}</a>""" for n in others)


@pytest.mark.parametrize(("pager", "take"), [(postback, "first"), (button, "first"), (numbers, "each")])
def test_each_page_of_a_postback_pager_costs_one_request_and_is_a_page_of_its_own(site, project, pager, take):
    Grid(site, pager, once=True)

    project.crawl(site.url("/"), rules=ROWS | {"next": NEXT["next"] | {"take": take}})

    assert project.column("name") == list("abcdefgh")
    assert len(site.paths) == 4
    assert [entry["reason"] for entry in project.queue("done")] == ["", "Next × 1", "Next × 2", "Next × 3"]
    assert '"match": "<b>g</b>"' in project.call("evidence", 7, "name").stdout


def test_a_rebuild_needs_no_request_even_under_other_names_and_selectors(site, project):
    Grid(site, postback)
    project.crawl(site.url("/"), rules=ROWS | DETAILS | NEXT)
    site.hits.clear()

    details = {"open": {"in": "row", "css": "a", "follow": "detail"}, "about": {"in": "open", "css": "h1"}}
    project.write(site.url("/"), rules=ROWS | details | {"more": {"css": "ul + a", "follow": "next"}})

    assert project.call("rebuild").exit_code == 0
    assert project.column("about") == [f"About {name}" for name in "abcdefgh"]
    assert site.hits == []


def test_a_next_that_wraps_round_ends(site, project):
    Grid(site, postback, wraps=True)

    project.crawl(site.url("/"), rules=ROWS | NEXT)

    assert project.column("name") == list("abcdefgh")


@pytest.mark.parametrize("once", [False, True])
def test_details_and_files_behind_postbacks_are_each_rows_own(site, project, once):
    Grid(site, postback, once=once)
    files = {"file": {"in": "row", "css": "a.file", "follow": "download"}}

    project.crawl(site.url("/"), rules=ROWS | DETAILS | files | NEXT)

    rows = [(row["name"], row["text"], (project.path.parent / row["file"]).read_text()) for row in project.rows()]
    assert rows == [(name, f"About {name}", f"%PDF {name}") for name in "abcdefgh"]


def test_a_killed_run_finds_its_way_back_though_the_site_has_forgotten_it(site, project):
    grid = Grid(site, postback, once=True)
    grid.stalls_at = 3
    project.write(site.url("/"), rules=ROWS | NEXT)
    process = project.start()
    wait_for(lambda: grid.is_stalling and project.status()["rows"] == 4)
    process.kill()
    process.wait()
    wait_for(lambda: project.status()["state"] == "interrupted")
    grid.stalls_at = None
    grid.states.clear()

    project.run()

    assert project.column("name") == list("abcdefgh")


def test_a_row_that_has_moved_away_gets_an_error_and_not_its_neighbours_detail(site, project):
    grid = Grid(site, postback)
    project.crawl(site.url("/"), rules=ROWS | DETAILS, limits={"pages": 1})
    grid.names.insert(0, "new")

    project.crawl(site.url("/"), rules=ROWS | DETAILS)

    gone = 'The row whose "View" leads to this page is no longer on its list page.'
    assert project.column("name", "text", "_error") == [("a", "About a", ""), ("b", "", gone)]


def drop_down(attributes, present, value=str):
    options = "".join(f"<option value='{value(n)}' {'selected' * (n == present)}>{n}</option>" for n in (1, 2, 3))
    return f"<p>Page <select name=p {attributes}>{options}</select></p>"


def stock(number):
    names = [f"Kettle model {number}{letter}" for letter in "abcd"]
    return "<ul>" + "".join(f"<li><b>{name}</b> <i>in stock at Leeds</i></li>" for name in names) + "</ul>"


def with_addresses(site):
    for number in (1, 2, 3):
        pager = drop_down("onchange='location=this.value'", 0, lambda n: f"/list?page={n}")
        site.serve(f"/list?page={number}", stock(number) + pager)


def with_a_form(site):
    def reply(handler):
        number = int(dict(parse_qsl(handler.body.decode())).get("p", 1))
        page(f"{stock(number)}<form method=post>{drop_down('onchange=this.form.submit()', number)}</form>")(handler)

    site.serve("/list?page=1", reply)


def with_a_script(site):
    script = f"<script>const pages = {[stock(number) for number in (1, 2, 3)]}</script>"
    pager = drop_down("onchange='box.innerHTML = pages[this.value - 1]'", 0)
    site.serve("/list?page=1", f"<div id=box>{stock(1)}</div>{pager}{script}")


@pytest.mark.parametrize("serve", [with_addresses, with_a_form, with_a_script])
def test_a_drop_down_list_of_pages_is_a_doubt_until_its_proposed_pager_is_followed(site, project, serve):
    serve(site)
    project.crawl(site.url("/list?page=1"), rules=ROWS)
    assert project.status()["completeness"] == "doubtful"

    job = CliRunner().invoke(commands, ["suggest", site.url("/list?page=1")]).stdout
    project.path.write_text(f"{job}\n[crawl]\ndelay_seconds = 0\n", encoding="utf-8")
    project.run("--restart")

    names = [next(iter(row.values())) for row in project.rows()]
    assert names == [f"Kettle model {number}{letter}" for number in (1, 2, 3) for letter in "abcd"]
    assert ("browser = true" in job, project.status()["completeness"]) == (serve is with_a_script, "unconfirmed")


@pytest.mark.parametrize("label", ["Quantity", "Rows per page", "每页"])
def test_a_drop_down_list_of_other_numbers_is_no_pager(site, project, label):
    site.serve("/", stock(1) + drop_down("", 1).replace("Page", label))

    project.crawl(site.url("/"), rules=ROWS)

    assert project.status()["completeness"] == "unconfirmed"


def test_a_drop_down_list_that_does_not_mark_the_last_page_raises_no_doubt_there(site, project):
    for number, path in enumerate(["/", "/?after=x", "/?after=y"], 1):
        link = f"<a class=next href=/?after={'xy'[number - 1]}>Next</a>" if number < 3 else ""
        site.serve(path, stock(number) + drop_down("onchange=go(this)", 0) + link)

    project.crawl(site.url("/"), rules=ROWS | NEXT)

    assert (len(project.rows()), project.status()["completeness"]) == (12, "unconfirmed")
