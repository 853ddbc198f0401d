import pytest
import regex

from spidergui.core.propose.examples.learning import learn
from spidergui.core.propose.examples.patterns import pattern_for
from tests.support.examples import document_of, job_of, rows_with

LIST = """<h1>Shop</h1><ul>
<li class="item"><b>New</b> <a href="/1">Kettle</a> <i>Stock: 12 left</i></li>
<li class="item"><a href="/2">Pan</a> <i>Stock: 3 left</i></li>
<li class="item"><a href="/3">Pot</a> <i>Stock:  140 left</i></li></ul>"""
ITEMS = {"item": {"css": "li.item", "take": "each"}, "name": {"in": "item", "css": "a"}}


@pytest.mark.parametrize(
    ("example", "typed", "other", "expected"),
    [
        ("<dl><dt>A<dd>1<dt>Size<dd>Big</dl>", "Big", "<dl><dt>Size<dd>Small<dt>A<dd>2</dl>", "Small"),
        ("<p><b>Size:</b> Big<br>x", " bIG ", "<p>Sale<p><b>Size:</b> Very small<br>y", "Very small"),
        ("<p>作者：张三</p>", "张 三", "<p>编辑：王五</p><p>作者：李四</p>", "李四"),
        ("<p>a<p itemprop=sku>ＡＢ１２", "ab12", "<p itemprop=sku>Z9<p>a", "Z9"),
        ("<h1>Tom &amp; <i>Jo’s</i></h1>", "tom & jo's", "<h1>Ann</h1>", "Ann"),
        ('<meta name="code" content="X1">', "X1", '<meta name="a" content="b"><meta name="code" content="Y">', "Y"),
        (
            '<a href="/">a</a><a class=buy href="../b?c=1">b</a>',
            "a.test/b?c=1",
            "<a class=buy href=/z>",
            "http://a.test/z",
        ),
        (
            '<script type="application/ld+json">{"name": "Pan", "brand": {"name": "Acme"}}</script>',
            "Acme",
            '<script type="application/ld+json">{"name": "Pot", "brand": {"@type": "Brand", "name": "Zed"}}</script>',
            "Zed",
        ),
        (
            "<p id=to>Elm Road<br>(12) 345-678<br>",
            "(12) 345-678",
            "<p id=to>Flat 2<br>Oak Way<br>(9) 87-65",
            "(9) 87-65",
        ),
        ("""<dl><dt>Say "a" (b)\\</dt><dd>Hi""", "Hi", """<dl><dt>z<dd>y<dt>Say "a" (b)\\</dt><dd>Ho""", "Ho"),
    ],
)
def test_a_learned_rule_holds_on_a_page_that_differs(example, typed, other, expected):
    proposal = learn(None, document_of(example), {"value": typed})

    assert rows_with(proposal, other) == [{"value": expected}]


def test_a_value_that_is_not_there_is_a_warning_and_costs_no_other():
    proposal = learn(None, document_of("<h1>Pan</h1>"), {"price": "£4", "title": "Pan", "blank": " "})

    assert proposal.rules == {"title": {"css": "h1"}}
    assert proposal.warnings == ('price: the page does not have "£4".', 'blank: the page does not have " ".')


def test_a_value_in_a_row_is_found_in_every_row_and_one_outside_on_the_page():
    job = job_of(ITEMS)

    proposal = learn(job, document_of(LIST), {"stock": "3", "name": "Shop"})

    assert proposal.rules["name_2"] == {"css": "h1"}
    assert [row["stock"] for row in rows_with(proposal, LIST, job)] == ["12", "3", "140"]


def test_a_table_row_gets_a_cell_rule():
    body = "<table><tr><td rowspan=2>a<td>b<tr><td>c</table>"
    job = job_of({"row": {"css": "tr", "take": "each"}, "first": {"in": "row", "cell": 1}})

    assert learn(job, document_of(body), {"second": "c"}).rules == {"second": {"in": "row", "cell": 2}}


def test_a_list_that_is_a_column_stays_one():
    job = job_of({"item": {"css": "li a", "take": "each"}})

    proposal = learn(job, document_of(LIST), {"link": "/2"})

    assert rows_with(proposal, LIST, job)[2] == {"item_text": "Pot", "link": "http://a.test/3"}


def test_rules_for_a_detail_page_go_in_its_rule():
    job = job_of({"link": {"css": "a", "follow": "detail"}})

    assert learn(job, document_of("<h1>Pan</h1>"), {"title": "Pan"}, "link").rules == {
        "title": {"in": "link", "css": "h1"}
    }


def selecting(text, body, job=None, rule=""):
    start = body.index(text)
    return pattern_for(job, document_of(body), "", start, start + len(text), rule)


def test_a_selection_in_a_row_gives_a_pattern_for_all_rows():
    job = job_of(ITEMS)

    proposal = selecting("12", LIST, job)

    assert proposal.rules["stock"]["in"] == "item"
    assert [row["stock"] for row in rows_with(proposal, LIST, job)] == ["12", "3", "140"]


def test_numbers_and_spaces_around_a_selection_may_vary():
    proposal = selecting("Oslo", "<p>Rome</p><p>Lot 12 (of 30) in Oslo, today</p>")

    assert rows_with(proposal, "<p>Lot 7 (of 1,200)\n in  New York, today</p>") == [{"value": "New York"}]


def test_a_selection_replaces_only_the_finder_of_a_rule():
    job = job_of(ITEMS | {"link": {"in": "item", "css": "b", "attr": "id", "follow": "detail"}})

    proposal = selecting("/2", LIST, job, "link")

    assert proposal.rules == {"link": {"in": "item", "regex": 'href="([^"]*)', "follow": "detail"}}


def test_any_selection_is_taken_exactly_or_refused():
    body = '<p class="a">One (1) &amp; <b>two</b></p>\n<p>One [2]</p>'
    taken = 0
    for start in range(0, len(body), 3):
        for end in range(start, len(body) + 1, 5):
            if proposal := pattern_for(None, document_of(body), "", start, end):
                [rule] = proposal.rules.values()
                assert regex.search(rule["regex"], body, regex.DOTALL).span(1) == (start, end)
                taken += 1

    assert taken > 60
    assert pattern_for(None, document_of(body), "", 5, 500) is None


@pytest.mark.parametrize(
    "line",
    [
        "<p>Source: {} | Author: {}</p>",
        "<p>Source: {} Author: {}</p>",
        "<p>Source: {}, Written by: {}</p>",
        "<p>Source: {}&nbsp;&nbsp;Author: <b>{}</b></p>",
        "<p><b>Source:</b> {} Author: {}</p>",
        "<p>{} · By {}</p>",
        "<div class=info>来源：{} 作者：{}</div>",
        "<div class=info>来源：{}\u3000作者：{}</div>",
        "<div class=info>来源：{}作者：{}</div>",
    ],
)
def test_a_neighbouring_value_stays_out_of_the_rule(line):
    is_chinese = "来源" in line
    seen = ("新华社", "张三") if is_chinese else ("Reuters", "Ann Lee")
    other = ("人民网", "欧阳修") if is_chinese else ("Town Crier", "Bo Wu")

    proposal = learn(None, document_of(line.format(*seen)), dict(zip(("source", "author"), seen, strict=True)))

    assert rows_with(proposal, line.format(*other)) == [dict(zip(("source", "author"), other, strict=True))]
