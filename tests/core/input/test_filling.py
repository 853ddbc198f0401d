import csv
import io

import pytest

from spidergui.core.base.errors import JobError
from spidergui.core.base.request import Request


@pytest.fixture
def row_for(read):
    def row_for(value, url, **asking):
        csv.writer(text := io.StringIO()).writerows([("Id", "Name"), (7, value), (8, "ok.test")])
        return read(text.getvalue(), url, request=asking).rows[0]

    return row_for


@pytest.mark.parametrize(
    ("value", "template", "url"),
    [
        (" http://a.test/a b?x=1&y=%20#top\u00a0", "{Name}", "http://a.test/a%20b?x=1&y=%20"),
        ("WWW.A.test", "{Name}", "https://www.a.test/"),
        ("localhost:81/x", "{Name}", "http://localhost:81/x"),
        ("http://a.test/#POST {}", "{Name}", "http://a.test/"),
        ("a.test/shop/", "{Name}/about?id={Id}", "https://a.test/shop/about?id=7"),
        ("a.test/?x=1", "{Name}?id={Id}", "https://a.test/?x=1&id=7"),
        ("R&D #1/2+{Id}%41", "http://a.test/?q={Name}", "http://a.test/?q=R%26D%20%231%2F2%2B%7BId%7D%2541"),
        ("../x?y", "http://a.test/p/{Name}/", "http://a.test/p/..%2Fx%3Fy/"),
        ("..", "http://a.test/?q={Name}", "http://a.test/?q=.."),
        ("north", "http://{Name}.a.test/", "http://north.a.test/"),
        ("b.test:81", "http://{Name}/about", "http://b.test:81/about"),
    ],
)
def test_a_value_becomes_an_address(row_for, value, template, url):
    assert row_for(value, template).request == Request(url)


@pytest.mark.parametrize(
    ("value", "template", "words"),
    [
        *((junk, "{Name}", "not a web address") for junk in ("n/a", "N.A.", "-", "42", "3.14", "12:30", "无", "a b.c")),
        ("a.test,b.test", "{Name}", "not a web address"),
        ("info@a.test", "{Name}", "e-mail"),
        ("a.test\nb.test", "{Name}", "more than one"),
        ("file:///notes", "{Name}", "http://"),
        (" ", "{Name}", "blank"),
        ("", "http://a.test/?q={Name}", "blank"),
        ("..", "http://a.test/p/{Name}/x", "another folder"),
        (".", "http://a.test/p/{Name}", "another folder"),
        *((value, "http://{Name}.a.test/", "name of a site") for value in ("b.test/", "b.test#", "x@b", "a b")),
        ("x" * 9000, "http://a.test/?q={Name}", "longer than the limit"),
    ],
    ids=lambda value: ascii(value[:25]),
)
def test_a_bad_value_gives_a_fault_and_no_request(row_for, value, template, words):
    row = row_for(value, template)

    assert (row.cells, row.request) == (("7", value if value.strip() else ""), None)
    assert words in row.fault


def test_a_keyword_is_encoded_as_the_site_expects(row_for):
    assert row_for("宿州", "http://a.test/?q={Name}", encoding="gbk").request.url == "http://a.test/?q=%CB%DE%D6%DD"


def test_fields_fill_the_texts_of_a_body_and_nothing_else(row_for):
    body = {"q": "{Name}", "in": [{"id": "no. {id}"}], "n": 1, "key": {"secret": "shop"}, "guid": "{3F25-04E0}"}

    filled = row_for('{"secret": "shop"}', "http://a.test/", json=body).request.fields

    assert filled == body | {"q": '{"secret": "shop"}', "in": [{"id": "no. 7"}]}


def test_graphql_keeps_its_braces_and_a_value_stays_text_in_it(row_for):
    query = '{shop(id: {Id}, name: "{Name}") { id owner{name} }}'

    filled = row_for('a") { x', "http://a.test/", json={"query": query}).request.fields

    assert filled == {"query": '{shop(id: 7, name: "a\\") { x") { id owner{name} }}'}


def test_a_misspelt_field_in_a_body_is_refused(row_for):
    with pytest.raises(JobError, match='Did you mean "Name"'):
        row_for("tea", "http://a.test/", form={"q": "{Nmae}"})


def test_the_rows_are_counted_by_what_becomes_of_them(read):
    table = read("Name,Website\nA,a.test\nB,https://a.test/\nC,\nD,n/a\nE,b.test\n")

    assert table.in_words == "5 rows: 2 to fetch, 1 repeated, 1 blank, 1 bad."
