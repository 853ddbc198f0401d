import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spidergui.core.base.errors import SpiderError
from spidergui.core.export.exporter import export
from spidergui.core.export.text_formats import escape_formula, write_csv, write_jsonl
from tests.support.project import TITLE
from tests.support.site import status

tables = st.lists(
    st.lists(st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2)
)


def test_a_csv_opens_whole_in_excel_and_runs_no_formula(site, project):
    site.serve("/", '<p>中文, "a"\nb</p><b>=2+2</b><i>-5</i><u>000123</u><s>0.0000001</s>')
    rules = {"text": {"regex": "<p>(.*?)<", "html": True}, "@name": {"css": "b"}, "n": {"css": "i"}, "id": {"css": "u"}}
    project.write(site.url("/"), rules=rules | {"small": {"css": "s"}}, clean={"n": ["number"], "small": ["number"]})

    project.run("--out", target := project.path.with_name("表 1.CSV"))

    expected = (
        f'\ufefftext,\'@name,n,id,small,_url,_error\r\n"中文, ""a""\nb",\'=2+2,-5,000123,0.0000001,{site.url("/")},\r\n'
    )
    assert target.read_bytes().decode() == expected


@pytest.mark.parametrize("text", ["=2+2", "@x", "+cmd", "-2+3", " =1", "\t1", "＝1", "+8613800000000"])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(text):
    assert escape_formula(text) == f"'{text}"


@given(tables)
def test_a_csv_reads_back_as_written(rows):
    write_csv(file := io.StringIO(newline=""), ["a", "b"], rows)

    header, *found = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert header == ["a", "b"]
    for cells, values in zip(found, rows, strict=True):
        for cell, value in zip(cells, values, strict=True):
            assert cell in (value, f"'{value}") if isinstance(value, str) else type(value)(cell) == value


@given(tables)
def test_json_lines_read_back_as_written(rows):
    write_jsonl(file := io.StringIO(), ["a", "b"], rows)

    assert [list(json.loads(line).values()) for line in file.getvalue().splitlines()] == rows


def test_a_failed_export_leaves_the_old_file_whole(site, project):
    site.serve("/", "<h1>New</h1>")
    project.crawl(site.url("/"), rules=TITLE)
    target = project.path.with_name("out.csv")
    target.write_text("old")
    before = set(target.parent.iterdir())

    def fill_the_disk(written, total):
        raise OSError(28, "No space left on device")

    with pytest.raises(SpiderError, match=r"No space left on device\. Nothing was changed"):
        export(project.store, target, fill_the_disk)
    assert (target.read_text(), set(target.parent.iterdir())) == ("old", before)


def test_a_run_that_reads_no_start_page_replaces_neither_rows_nor_file(site, project):
    site.serve("/", "<h1>Good</h1>", status(404))
    project.write(site.url("/"), rules=TITLE)
    project.run("--out", target := project.path.with_name("out.csv"))
    target.write_text("edited")

    messages = project.run("--out", target, expect=1)

    assert "No start page could be read" in messages
    assert (target.read_text(), project.column("title")) == ("edited", ["Good"])
