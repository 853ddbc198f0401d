import json

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from spidergui.core.propose.examples.list_items import learn_with_list
from tests.support.proposals import document_of, rows_of, shop
from tests.support.site import links


def test_values_from_one_item_of_a_list_give_a_row_for_each(site, project):
    items = "".join(
        f"<li><h3><a href=/{n}>A book about number {n}</a></h3><span class=cost>£{n}.50</span>" for n in range(6)
    )
    site.serve("/", f"<ul>{items}</ul><a rel=next href=/more>Next</a>")

    learnt = CliRunner().invoke(commands, ["learn", site.url("/"), "name=A book about number 2", "cost=£2.50"])
    project.path.write_text(learnt.stdout, encoding="utf-8")

    line = json.loads(project.call("preview", site.url("/")).stdout)
    assert line["rows"] == [{"name": f"A book about number {n}", "cost": f"£{n}.50"} for n in range(6)]
    assert line["next"] == [site.url("/more")]


def test_mend_prints_a_job_that_fits_both_layouts_and_names_what_else_changes(site, project):
    site.serve_all({"/": links("/1", "/2", "/3"), "/1": "<b class=price>1.50</b>"})
    site.serve_all({f"/{n}": f"<span class=offer>{n}.99</span>" for n in (2, 3)})
    rules = {"link": {"css": "a", "take": "each", "follow": "detail"}, "price": {"in": "link", "css": "b.price"}}
    project.crawl(site.url("/"), rules=rules)

    mended = project.call("mend", site.url("/2"), "price=2.99")
    project.path.write_text(mended.stdout, encoding="utf-8")
    project.call("rebuild")

    assert mended.stderr == f"Also changes {site.url('/3')}: (empty) → 3.99\n"
    assert project.column("price") == ["1.50", "2.99", "3.99"]


SHEETS = [
    "<table>|<tr><th>{}<td>{}|</table>",
    "<table>|<tr><td>{}<td>{}|</table>",
    "<table>|<tr><th>{}<td>{}<td>checked|</table>",
    "<table><tr><th>Fact<th>Value<th>Note|<tr><td>{}<td>{}<td>checked|</table>",
    "<ul>|<li><span class=k>{}:</span> <span class=v>{}</span>|</ul>",
    "<ul>|<li><span class=k>{}</span> <span class=v>{}</span>|</ul>",
]
FACTS = {"Author": "Ann Lee", "Publisher": "Foo Press", "ISBN": "978-1-23", "Pages": "320"}


@pytest.mark.parametrize("asked", [["Author"], ["Author", "ISBN"]])
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_of_facts_gives_one_row(sheet, asked):
    opening, row, closing = sheet.split("|")
    body = opening + "".join(row.format(*fact) for fact in FACTS.items()) + closing
    values = {name.lower(): FACTS[name] for name in asked}

    assert rows_of(body, learn_with_list(None, document_of(body), values)) == [values]


def test_a_labelled_fact_that_a_related_item_repeats_gives_one_row():
    body = "<p>Writer: <b>Writer 2</b></p>" + shop(8)

    assert rows_of(body, learn_with_list(None, document_of(body), {"writer": "Writer 2"})) == [{"writer": "Writer 2"}]


@pytest.mark.parametrize(
    ("opening", "item"),
    [
        ("<ul>", "<li><a href=/{0}>A notice about {0}</a> <span>Town: <b>{1}</b></span>"),
        ("<ul>", "<li><a href=/{0}>A notice about {0}</a> <span>{1}</span>"),
        ("<table><tr><th>Country<th>Town<th>Note", "<tr><th>{0}<td>{1}<td>checked"),
        ("<table><tr><th>Country<th>Town", "<tr><td>{0}<td>{1}"),
    ],
)
def test_one_value_from_a_true_list_gives_a_row_for_each(opening, item):
    towns = {"France": "Paris", "Italy": "Rome", "Peru": "Lima", "Norway": "Oslo"}
    body = opening + "".join(item.format(*pair) for pair in towns.items())

    rows = rows_of(body, learn_with_list(None, document_of(body), {"town": "Rome"}))

    assert rows == [{"town": town} for town in towns.values()]
