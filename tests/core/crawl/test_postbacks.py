import secrets
from urllib.parse import parse_qsl

import pytest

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
