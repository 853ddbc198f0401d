import json

from click.testing import CliRunner

from spidergui.cli import commands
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
