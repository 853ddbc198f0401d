import json

import pytest

from spidergui.core.job import editing
from spidergui.core.job.file import parse_job
from tests.support.project import TITLE, job_text
from tests.support.site import status


@pytest.fixture
def shops(site, project):
    site.serve_all({"/a": "<h1>Alpha</h1>", "/b": "<p>No heading</p>", "/gone": status(404)})
    a, b, gone = map(site.url, ("/a", "/b", "/gone"))
    text = f"商店名单\n\n名称;WEBSITE\n空白;\n甲; {a} \n;\n坏的;n/a\n乙;{b}\n没了;{gone}\n再来;{a}\n"
    project.path.with_name("shops.csv").write_bytes(text.encode("gbk"))
    project.write([], input={"file": "shops.csv", "url": "{Website}"}, rules=TITLE)


def test_every_row_comes_back_in_its_order_and_can_be_fed_back(site, project, shops):
    project.run("--out", project.path.with_name("out.csv"))

    rows = project.rows()
    assert list(rows[0]) == ["名称", "WEBSITE", "title", "_url", "_error"]
    expected = [("空白", ""), ("甲", "Alpha"), ("坏的", ""), ("乙", ""), ("没了", ""), ("再来", "Alpha")]
    assert project.column("名称", "title") == expected
    reasons = ["blank", "", "not a web address", "", "404", ""]
    assert [
        word if word and word in row["_error"] else row["_error"] for word, row in zip(reasons, rows, strict=True)
    ] == reasons
    assert site.paths.count("/a") == 1

    project.write([], input={"file": "out.csv", "url": "{_url}"}, rules={"again": {"css": "h1"}})
    project.run("--restart")
    assert project.column("名称", "again") == expected


def test_preview_and_survey_go_by_the_rows(site, project, shops):
    assert json.loads(project.call("preview").stdout)["rows"] == [{"title": "Alpha"}]
    assert project.call("survey").stdout == f"title: filled on 1 of 2\n  {site.url('/b')}\n"


@pytest.mark.parametrize("command", ["run", "preview"])
def test_what_was_guessed_and_left_out_is_said(project, shops, command):
    said = project.call(command).stderr

    assert "The encoding of shops.csv was guessed to be GBK (Simplified Chinese)" in said
    assert 'Left out 1 row above the headings in shops.csv: "商店名单".' in said
    assert "Left out 2 empty rows in shops.csv." in said


def test_each_row_posts_its_own_values(site, project):
    site.serve("/api", "<h1>Found</h1>")
    project.path.with_name("words.txt").write_text("a&b\nc, d\n")
    source = {"file": "words.txt", "url": site.url("/api")}

    project.crawl([], input=source, request={"json": {"q": "{word}"}}, rules=TITLE, records={"key": ["word"]})

    assert project.column("word", "title") == [("a&b", "Found"), ("c, d", "Found")]
    assert sorted(json.loads(hit.body)["q"] for hit in site.hits if hit.body) == ["a&b", "c, d"]


@pytest.mark.parametrize("command", ["run", "preview", "survey"])
def test_a_wrong_column_is_refused_before_anything_is_fetched(site, project, shops, command):
    project.write([], input={"file": "shops.csv", "url": "{Websit}"}, rules=TITLE)

    result = project.call(command)

    assert (result.exit_code, site.hits) == (2, [])
    assert 'list.toml: input.url: shops.csv has no column "Websit". Did you mean "WEBSITE"?' in result.stderr


def test_removing_a_rule_keeps_what_the_job_says_of_the_input():
    rules = TITLE | {"price": {"css": "b"}}
    records = {"key": ["Name"], "require": ["Name", "title"]}
    text = job_text([], input={"file": "shops.csv"}, rules=rules, records=records)

    for edited in (editing.without_rule(text, "title"), editing.without_rules(text)):
        assert (parse_job(edited).key, parse_job(edited).require) == (("Name",), ("Name",))
