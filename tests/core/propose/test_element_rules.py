import pytest

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.job.file import parse_job
from spidergui.core.job.patterns import compile_selector
from spidergui.core.preview.outline import Outline
from spidergui.core.propose.element_rules import Purpose, rule_for_element
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element
from tests.support.project import PAGE_URL, job_text, table


def document_of(body):
    return Document(Page(Request(PAGE_URL), body.encode(), "text/html; charset=utf-8"), located=True)


def made(body, start_tag, purpose, rules=None):
    job = parse_job(job_text(rules=rules or {}))
    rule = rule_for_element(job, document_of(body), "", body.index(start_tag), purpose)
    return {"in": rule.parent} | rule.finder


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("<table><tr><td>Tea<td class='cost x'>here</table>", ["table", "tr", "td.cost"]),
        ("<div id=main/><p>one<p>here", ["div", "p"]),
        ("<div class=box /><p>here", ["div.box", "p"]),
        ("<p>one<div>here</div>", ["div"]),
        ("<textarea><b>here</b></textarea>", ["textarea"]),
        ("<![if x]><![odd]>\n<ul id=menu>\n<li class=item-12345>here", ["ul#menu", "li"]),
    ],
)
def test_the_elements_around_the_cursor_are_those_of_a_browser(body, names):
    around = Outline(document_of(body).source).ancestors(body.index("here"))

    assert [element.name for element in around] == names


def test_a_list_from_a_table_row_leaves_out_the_header():
    body = "<table><tr><th>Name<th>Cost<tr><td>Tea<td>5<tr><td>Milk<td>2<tr><td>Rum<td>9</table>"

    rule = made(body, "<tr><td>Milk", Purpose.LIST)

    assert table(body, {"row": rule | {"take": "each"}}) == [("Tea 5",), ("Milk 2",), ("Rum 9",)]


def test_a_list_in_a_list_and_a_lazy_image():
    body = "<ul><li><i>a</i><i>b</i><img src=/wait.gif data-src=/1.png><li><i>c</i><img src=/wait.gif data-src=/2.png>"
    item = {"item": {"css": "li", "take": "each"}}

    inner, image = made(body, "<i>b", Purpose.LIST, item), made(body, "<img", Purpose.DOWNLOAD, item)

    assert table(body, item | {"tag": inner | {"take": "each"}}) == [("a",), ("b",), ("c",)]
    assert table(body, item | {"image": image}) == [("http://a.test/1.png",), ("http://a.test/2.png",)]


@pytest.mark.parametrize("selector", ["b", "b, p b", ":scope b", "~ p, :scope b"])
def test_select_returns_at_most_so_many_elements_in_any_fragment(selector):
    document = document_of("<p><b>1</b><b>2</b><b>3</b></p>")
    paragraph = Element(document.source, document.source.element_at(0))
    fragments = [paragraph] if ":scope" in selector else [paragraph, paragraph.text_span(), document.whole]

    for fragment in fragments:
        found = [fragment.select(compile_selector(selector, ()), most) for most in (1, 2, None)]
        assert ["".join(element.text() for element in elements) for elements in found] == ["1", "12", "123"]
