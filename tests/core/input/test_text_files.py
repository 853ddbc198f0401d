import pytest

from spidergui.core.base import limits
from spidergui.core.base.errors import JobError
from spidergui.core.base.request import Request
from tests.support.project import urls_of

CLEAN = "Name,Website\n宿州书店,http://a.test/1\nBeta,http://b.test/2\n"
SEARCH = "http://a.test/?q={Name}"


def cells(table):
    return [row.cells for row in table.rows]


@pytest.mark.parametrize("url", ["{Website}", "{ website }", ""])
@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "sep=;\r\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("Name,Website", " Name , Website\u00a0"),
        "Our shops\n\n" + CLEAN,
        "Shops, by town\nExported:;2024-03-01\n\n" + CLEAN.replace(",", ";"),
        "Source,https://c.test/\n\n" + CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "gbk")),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, saved, url):
    assert read(saved, url) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "gbk") for text in ("苹果\n香蕉", "公司\n" + "x\n" * 5000)),
        *(
            (text, "cp1252")
            for text in ("Müller", "España", "Größe\nÄpfel", "Café\nCrème brûlée", "O’Brien", "São Paulo")
        ),
        ("台北書店\n高雄的圖書館", "big5"),
        ("Книга\nМосква", "cp1251"),
        ("Kraków\nPłock\nŚwinoujście", "cp1250"),
        ("とうきょう\nおおさか", "cp932"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_few_letters_are_enough_to_tell_the_encoding(read, text, encoding):
    assert cells(read(text.encode(encoding), SEARCH, "in.txt")) == [(line,) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "gbk") for text in ("书", "宿州", "阿里巴巴", "x\n" * 150_000 + "手机")),
        ("宿州", "utf-16le"),
        ("宿州", "utf-16be"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_the_job_can_name_the_encoding(read, text, encoding):
    table = read(text.encode(encoding), SEARCH, "in.txt", encoding=encoding)

    assert (cells(table), table.notes) == ([(line,) for line in text.splitlines()], ())


@pytest.mark.parametrize("word", ["书", "宿州", "阿里巴巴"])
def test_on_a_chinese_windows_one_word_is_enough_to_tell_gbk(read, monkeypatch, word):
    monkeypatch.setattr("locale.getencoding", lambda: "cp936")

    assert cells(read(word.encode("gbk"), SEARCH, "in.txt")) == [(word,)]
    assert cells(read(word.encode(), SEARCH, "in.txt")) == [(word,)]


def test_a_guessed_encoding_is_named_with_a_sample(read):
    (note,) = read("Name\nTea\nCrème\n".encode("cp1252"), SEARCH).notes

    assert 'in.csv was guessed to be windows-1252 (Western European), which gives "Crème"' in note
    assert [read(CLEAN.encode(encoding)).notes for encoding in ("utf-8", "utf-8-sig", "utf-16")] == [(), (), ()]


def test_a_heading_that_is_not_found_under_a_guess_names_the_guess(read):
    with pytest.raises(JobError, match=r'no column "书".*was guessed to be'):
        read("书\na\n".encode("gbk"), "http://a.test/?q={书}")


def test_a_byte_that_cannot_be_read_costs_only_its_own_row(read):
    table = read("Name\n宿州\n".encode() + b"d\x92Arc\n", SEARCH, encoding="utf-8")

    assert [row.request for row in table.rows] == [Request("http://a.test/?q=%E5%AE%BF%E5%B7%9E"), None]
    assert "could not be read" in table.rows[1].fault
    assert table.notes == ("1 row of in.csv has characters that could not be read: row 3.",)


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(JobError, match=r'input\.encoding: "gkb" is no encoding'):
        read(CLEAN, encoding="gkb")


def test_ragged_rows_and_poor_headings_lose_no_cell(read):
    table = read("Name,,name,Website\nA\nB,x,y,b.test,more\n")

    assert table.columns == ("Name", "column_2", "name_2", "Website", "column_5")
    assert cells(table) == [("A", "", "", "", ""), ("B", "x", "y", "b.test", "more")]


@pytest.mark.parametrize("name", ["in.txt", "in.csv", "in.tsv"])
@pytest.mark.parametrize("url", ["", "{Website}", "{column_1}"])
def test_a_list_without_a_header_keeps_its_first_line(read, name, url):
    addresses = ["http://a.test/1", "http://a.test/map/1,2;3", "http://a.test/3"]

    assert urls_of(read("\n".join(addresses), url, name)) == addresses


def test_commas_in_a_single_column_of_addresses_cut_nothing(read):
    addresses = ["http://a.test/map/1,2", "http://a.test/map/3,4"]

    assert urls_of(read("\n".join(["Website", *addresses]))) == addresses


def test_a_stray_comma_in_a_single_column_cuts_nothing(read):
    assert cells(read("Name\ntea\nSmith, John\n", SEARCH)) == [("tea",), ("Smith, John",)]


def test_a_line_of_a_text_file_is_one_value(read):
    assert cells(read('Smith, John\n"Dune", 1965\n', SEARCH, "in.txt")) == [("Smith, John",), ('"Dune", 1965',)]
    assert cells(read("name\nSmith, John\n", SEARCH, "in.txt")) == [("Smith, John",)]


def test_a_keyword_is_sent_as_it_would_be_typed_and_comes_back_as_it_was(read):
    pasted = "the\u0301\u00a0vert"

    assert read(pasted, SEARCH, "in.txt").rows == [((pasted,), Request("http://a.test/?q=th%C3%A9%20vert"), "")]


def test_a_quote_in_tab_separated_text_is_kept(read):
    table = read('Name\tWebsite\n"Best" shop\ta.test\n', name="in.tsv")

    assert cells(table) == [('"Best" shop', "a.test")]


def test_our_own_export_can_be_fed_back(read):
    table = read(
        "phone,_url,_error,_relevance,_topic,_change,input_error\n'+86 1,http://a.test/,,1,t,new,x\n", "{_url}"
    )

    assert (
        " ".join(table.columns) == "phone input_url input_error_2 input_relevance input_topic input_change input_error"
    )
    assert (table.rows[0].cells[0], table.rows[0].request.url) == ("+86 1", "http://a.test/")


@pytest.mark.parametrize(
    ("name", "content", "url", "words"),
    [
        ("in.csv", None, "", "in.csv was not found"),
        ("in.csv", "\n,\n", "", "in.csv is empty"),
        ("in.csv", "Name,Website\n", "{Website}", "no rows under them"),
        ("in.csv", CLEAN, "{Websit}", 'no column "Websit". Did you mean "Website"?'),
        ("in.csv", CLEAN, "{Name}", "no row of in.csv has a usable address.*Choose from: {Website}"),
        ("in.csv", CLEAN, "Website", "between braces: {Website}"),
        ("in.csv", CLEAN, "http://a.test/", "names no column"),
        ("in.csv", CLEAN, "http://a.test/#{Name}", "never sent"),
        ("in.csv", "A,B\na.test,b.test\n", "", "several columns of addresses. Choose from: {A}, {B}"),
        ("in.csv", "Name\napple\n", "", "no column of addresses.*q={Name}"),
        ("in.csv", "apple\npear\n", SEARCH, "write {column_1}"),
        ("in.csv", 'Name,Website\n"A,a.test\nB,b.test\n', "", "quote .* in line 2"),
        ("in.csv", "Name\nSmith, John\nDoe, Jane\n", SEARCH, "one heading, but rows with"),
        ("in.csv", "<html><table>", "", "is a web page"),
        ("in.csv", bytes(range(256)) * 9, "", "not .*text"),
        ("in.csv", CLEAN.encode("utf-16-le"), "", "If it is UTF-16, choose that encoding"),
        ("in.txt", CLEAN, SEARCH, "all its headings in one column"),
        ("in.pdf", "%PDF", "", "not a .csv, .tsv, .txt, .xlsx, .xls or .ods"),
        ("in.xlsx", CLEAN, "", "not an Excel workbook"),
        ("in.xls", b"\xd0\xcf\x11\xe0", "", "is damaged"),
        ("in.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "", "password"),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_a_refusal_names_the_cause(read, name, content, url, words):
    with pytest.raises(JobError, match=words) as caught:
        read(content, url, name)

    assert caught.value.key[0] == "input"


@pytest.mark.parametrize("limit", ["INPUT_BYTES", "INPUT_ROWS", "INPUT_CELLS", "COLUMNS"])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)

    with pytest.raises(JobError, match="than the limit of"):
        read(CLEAN)
