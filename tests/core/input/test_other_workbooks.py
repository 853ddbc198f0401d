"""The formats .xls and .ods give what .xlsx gives. LibreOffice saved the two samples from shops.xlsx."""

import zipfile
from pathlib import Path

import pytest

from spidergui.core.base import limits
from spidergui.core.base.errors import JobError
from tests.support.project import urls_of

SAMPLES = Path(__file__).with_name("samples")
EACH_FORMAT = pytest.mark.parametrize("name", ["shops.xlsx", "shops.xls", "shops.ods"])
SPACES = " ".join(
    f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ("office", "table", "text")
)


def cell(text, attributes=""):
    return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'


def row(*cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cells)}</table:table-row>'


@pytest.fixture
def read_ods(read, tmp_path):
    def read_ods(*rows, manifest="<manifest/>"):
        table = f'<table:table table:name="One">{row(cell("Website"))}{"".join(rows)}</table:table>'
        body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
        with zipfile.ZipFile(tmp_path / "in.ods", "w") as archive:
            archive.writestr("META-INF/manifest.xml", manifest)
            archive.writestr("content.xml", f"<office:document-content {SPACES}>{body}</office:document-content>")
        return read(name="in.ods")

    return read_ods


@EACH_FORMAT
def test_each_format_gives_the_same_rows(read, name):
    table = read((SAMPLES / name).read_bytes(), name=name, request={"browser": True})

    assert table.columns == ("Name", "Website", "Code", "Value")
    assert [(*row.cells, row.request.url if row.request else "") for row in table.rows] == [
        ("宿州  书店", "Visit", "00501", 1.5, "http://a.test/1"),
        ("宿州  书店", "Route", "012-3456", "2024-03-01", "http://a.test/#/two"),
        ("two\nlines", "http://a.test/new", "007", "2024-03-01T09:30:00", "http://a.test/new"),
        ("b", "http://a.test/b", "TRUE", "09:00:00", "http://a.test/b"),
        ("error", "#N/A", 0.25, "30:00:00", ""),
        *[("same", "c.test", 3, 3, "https://c.test/")] * 2,
        ("", "z.test", "", "", "https://z.test/"),
    ]
    assert "error #N/A" in table.rows[4].fault
    assert table.notes[1] == f"Left out 59,990 empty rows in {name}."


@EACH_FORMAT
def test_a_hidden_sheet_is_read_only_by_its_name(read, name):
    assert urls_of(read((SAMPLES / name).read_bytes(), name=name, sheet="old")) == ["https://old.test/"]
    with pytest.raises(JobError, match='Did you mean "Shops"'):
        read(name=name, sheet="Shop")


@EACH_FORMAT
@pytest.mark.parametrize("limit", ["INPUT_BYTES", "INPUT_ROWS", "INPUT_CELLS", "COLUMNS"])
def test_each_format_keeps_to_the_limits(read, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 3)

    with pytest.raises(JobError, match="than the limit of"):
        read((SAMPLES / name).read_bytes(), name=name)


@EACH_FORMAT
def test_a_cut_file_is_refused(read, name):
    data = (SAMPLES / name).read_bytes()

    with pytest.raises(JobError, match="is damaged"):
        read(data[: len(data) // 2], name=name)


def test_repeats_of_empty_cells_cost_nothing_and_those_of_others_count(read_ods, monkeypatch):
    empty = row('<table:table-cell table:number-columns-repeated="16384"/>', repeats=10**9)
    assert urls_of(read_ods(empty, row(cell("a.test")), empty)) == ["https://a.test/"]

    monkeypatch.setattr(limits, "INPUT_ROWS", 100)
    with pytest.raises(JobError, match="limit of 100 rows"):
        read_ods(row(cell("a.test"), repeats=10**9))
    with pytest.raises(JobError, match="limit of 500 columns"):
        read_ods(row(cell("a.test", 'table:number-columns-repeated="1000000000"')))


def test_a_formulas_link_is_worked_out_in_an_ods_file(read_ods):
    formula = """table:formula='of:=HYPERLINK("http://a.test/"&amp;[.$B2];"Go")'"""

    assert urls_of(read_ods(row(cell("Go", formula), cell("tea")))) == ["http://a.test/tea"]


def test_a_locked_ods_file_is_refused(read_ods):
    with pytest.raises(JobError, match="locked with a password"):
        read_ods(manifest="<manifest><encryption-data/></manifest>")
