import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
import xlsxwriter

from spidergui.core.base.errors import JobError
from spidergui.core.base.request import Request
from tests.support.project import urls_of

ROWS = [["Name", "Website"], ["A", "http://a.test/"]]


@pytest.fixture
def save(tmp_path):
    def save(change=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        change(sheet)
        book.save(tmp_path / "in.xlsx")

    return save


def test_numbers_stay_numbers_and_dates_become_iso_text(read, save):
    def format_codes(sheet):
        sheet["B2"].number_format, sheet["C2"].number_format, sheet["D2"].number_format = "00000", "000\\-0000", "0.00"

    values = ["a.test", 501, 123456, 3.0, 1.5, "007", date(2024, 3, 1), datetime(2024, 3, 1, 9, 30), time(9), True]
    save(format_codes, Shops=[["Website", *"bcdefghij"], values])

    table = read(name="in.xlsx", url="http://a.test/{b}/{d}")

    dates = "2024-03-01", "2024-03-01T09:30:00", "09:00:00"
    assert table.rows[0] == (
        ("a.test", "00501", "012-3456", 3, 1.5, "007", *dates, "TRUE"),
        Request("http://a.test/00501/3"),
        "",
    )


@pytest.mark.parametrize("url", ["{Website}", ""])
def test_a_link_gives_the_address_and_its_text_comes_back(read, tmp_path, url):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Our shops")
        sheet.write_row("A3", ["Name", "Website"])
        sheet.merge_range("A4:A5", "Alpha")
        sheet.write_url("B4", "http://a.test/1", string="Visit")
        sheet.write_formula("B5", '=HYPERLINK("http://a.test/2","Go")', value="Go")
        sheet.write("A6", "b")
        sheet.write_formula("B6", '=HYPERLINK("http://a.test/"&$A6, A6)')
        sheet.write_url("B7", "mailto:a@a.test", string="a@a.test")

    assert [(row.cells, row.request.url if row.request else "") for row in read(name="in.xlsx", url=url).rows] == [
        (("Alpha", "Visit"), "http://a.test/1"),
        (("Alpha", "Go"), "http://a.test/2"),
        (("b", "b"), "http://a.test/b"),
        (("", "a@a.test"), ""),
    ]


@pytest.mark.parametrize(
    ("shown", "link", "fetched", "is_noted"),
    [
        ("http://a.test/2", "http://a.test/1", "http://a.test/2", True),
        ("http://a.test/1", "http://a.test/12", "http://a.test/1", True),
        ("http://a.test/xY", "http://a.test/Xy", "http://a.test/xY", True),
        ("www.b.test", "http://www.a.test/", "https://www.b.test/", True),
        ("www.a.test", "http://www.a.test/", "http://www.a.test/", False),
        ("a.test", "https://shop.a.test/en/", "https://shop.a.test/en/", False),
        ("http://a.test/a-lo…", "http://a.test/a-long-way", "http://a.test/a-long-way", False),
        ("Node.js", "https://nodejs.test/", "https://nodejs.test/", False),
        ("Report.pdf", "http://a.test/files/report.pdf", "http://a.test/files/report.pdf", False),
        ("b.test", "http://a.test/", "", False),
    ],
)
def test_a_cell_that_shows_an_address_is_not_overruled_by_an_old_link(read, save, shown, link, fetched, is_noted):
    save(lambda sheet: setattr(sheet["B2"], "hyperlink", link), Shops=[ROWS[0], ["B", shown], ROWS[1]])

    table = read(name="in.xlsx")

    assert (table.rows[0].request, bool(table.notes)) == (Request(fetched) if fetched else None, is_noted)
    assert (f"links to {link}" in table.rows[0].fault) == (not fetched)


def test_a_date_in_one_of_excels_chinese_formats_is_a_date(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Website", "a.test"])
        sheet.write_column("B1", ["Since", 45352], book.add_format({"num_format": 31}))

    assert read(name="in.xlsx").rows[0].cells == ("a.test", "2024-03-01")


def test_an_error_or_a_formula_without_a_result_is_no_keyword(read, save):
    save(Shops=[["Name"], ["#N/A"], ["=1+1"], ["tea"]])

    rows = read(name="in.xlsx", url="http://a.test/?q={Name}").rows

    assert [row.request for row in rows] == [None, None, Request("http://a.test/?q=tea")]
    assert "error #N/A" in rows[0].fault
    assert "without a saved result" in rows[1].fault


def test_the_sheet_is_the_one_that_fits_or_the_one_that_is_named(read, save):
    save(Notes=[["Read me"]], Empty=[], Shops=ROWS)
    assert read(name="in.xlsx") == read(name="in.xlsx", url="") == read("Name,Website\nA,http://a.test/")

    save(North=ROWS, South=[ROWS[0], ["B", "b.test"]])
    assert urls_of(read(name="in.xlsx", sheet="south")) == ["https://b.test/"]
    with pytest.raises(JobError, match=r'input\.sheet: .*Choose from: "North", "South"'):
        read(name="in.xlsx")
    with pytest.raises(JobError, match='Did you mean "South"'):
        read(name="in.xlsx", sheet="Suoth")


def test_a_cell_far_down_costs_no_more_than_another(read, save):
    save(lambda sheet: sheet.cell(1_048_576, 2, "z.test"), Shops=ROWS)

    assert urls_of(read(name="in.xlsx")) == ["http://a.test/", "https://z.test/"]


@pytest.mark.parametrize(
    ("part", "size", "words"),
    [
        ("xl/workbook.bin", 9, "binary Excel"),
        ("word/document.xml", 9, "not an Excel"),
        ("xl/styles.xml", 2**24, "unpacks"),
    ],
)
def test_another_archive_is_refused(read, tmp_path, part, size, words):
    with zipfile.ZipFile(tmp_path / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(part, bytes(size))

    with pytest.raises(JobError, match=words):
        read(name="in.xlsx")


def test_a_cut_workbook_is_refused(read, save, tmp_path):
    save(Shops=ROWS)

    with pytest.raises(JobError, match="is damaged"):
        read((tmp_path / "in.xlsx").read_bytes()[:-300], name="in.xlsx")
