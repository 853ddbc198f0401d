import pytest

from spidergui.core.base.errors import JobError
from spidergui.core.base.faults import PageError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.job.file import parse_job
from spidergui.core.preview.session import locate_cell
from spidergui.core.propose.correction import correct
from spidergui.core.propose.examples.repair import repair_rule
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.page_reader import read_page
from tests.support.project import PAGE_URL, job_text, read, table

SHOP = """<!doctype html><html lang=en><title>Shop</title><h1>Teas</h1>
<div id="x"><table>
<tr><th>Name<th>Price
<tr class=tea><td><a href="/green">Green</a> loose<td>5.00
<tr class=tea><td><a href="/black">Black</a> bags<td>7.50
</table></div><a rel=next href="?page=2">More</a>"""
ROW = {"xpath": "//tr[td]", "take": "each"}


def values(body, xpath, **keys):
    return [cell for (cell,) in table(body, {"value": {"xpath": xpath, "take": "each", **keys}})]


def document_of(body):
    return Document(Page(Request(PAGE_URL), body.encode(), "text/html; charset=utf-8"), located=True)


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ('//*[@id="x"]/table/tbody/tr[2]/td[2]', ["5.00"]),
        ("/html/body/div/table/tbody/tr[3]/td[1]/a", ["Black"]),
        ("html/body/h1", ["Teas"]),
        ('id("x")//TH[last()]', ["Price"]),
        ("//html/@lang", ["en"]),
        ("//td/text()", ["loose", "5.00", "bags", "7.50"]),
        ("//td//a/@href", ["http://a.test/green", "http://a.test/black"]),
        ("//td[2] | //h1 | //tr/td[last()]", ["Teas", "5.00", "7.50"]),
        ("//tr/td/..//a", ["Green", "Black"]),
        ("(//tr//td)[position() mod 2 = 0]", ["5.00", "7.50"]),
        ('//text()[contains(., "5.00")]/../preceding-sibling::td/a', ["Green"]),
        ("//tr[td[2] > 6 and not(th)]/td[1]/a", ["Black"]),
        ('substring-after(//tr[2]/td, " ")', ["loose"]),
        ("count(//tr[td])", [2]),
        ("sum(//td[2]) div 2", [6.25]),
        ("-//td[2] * 2 + 0.1 + 0.2", [-9.7]),
        ("count(//blink) = 0", ["true"]),
        ("number(//h1)", []),
        ("string(//blink)", []),
    ],
)
def test_paths_from_a_browser_and_computed_values(xpath, expected):
    assert values(SHOP, xpath) == expected


@pytest.mark.parametrize("row", [ROW, {"css": "tr.tea", "take": "each"}, {"regex": "<tr class[^\n]*", "take": "each"}])
@pytest.mark.parametrize("price", [".//td[2]", "//td[2]", "normalize-space(//td[2])", "(//td)[2]", "//b | //td[2]"])
def test_inside_any_rule_it_starts_from_that_rules_match(row, price):
    rules = {"row": row, "price": {"in": "row", "xpath": price}, "shop": {"in": "row", "xpath": "/html/body/h1"}}

    assert table(SHOP, rules) == [("5.00", "Teas"), ("7.50", "Teas")]


@pytest.mark.parametrize(
    "price",
    [
        {"xpath": "td[2]"},
        {"xpath": "/td[2]"},
        {"xpath": 'td[count(//th[normalize-space() = "Price"]/preceding-sibling::th) + 1]'},
        {"css": "td + td"},
        {"cell": 2},
        {"regex": r"<td>(\d.*?)\n"},
    ],
)
def test_any_rule_works_inside_it(price):
    assert table(SHOP, {"row": ROW, "price": {"in": "row", **price}}) == [("5.00",), ("7.50",)]


def test_it_reads_html_in_json_and_gives_json_and_comments_to_other_rules():
    in_json = {"item": {"json": "items", "take": "each"}, "name": {"in": "item", "xpath": "//b"}}
    script = {"data": {"xpath": '//script[contains(., "sku")]/text()'}, "sku": {"in": "data", "json": "sku"}}
    comment = {"hidden": {"xpath": "//comment()"}, "cost": {"in": "hidden", "css": "td"}}
    body = '<script>1</script><script>{"sku": "A&amp;  1"}</script><b><!-- <table><tr><td>9</table> -- --></b>'

    assert table('{"items": ["<p><b>A</b>", "", "<b>B</b>"]}', in_json) == [("A",), ("B",)]
    assert table(body, script | comment | {"tag": {"css": "b", "html": True}})[0][:2] == ("A&amp;  1", "9")


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("following-sibling::dd", ["1", "2", "3"]),
        ("following-sibling::dd/b/text()", ["2", "2", "3"]),
        ("following-sibling::dd[b][1]", ["2", "2", "3"]),
        ("following-sibling::dd[2]", ["2", "3"]),
        ("following-sibling::dd[last()]", ["3", "3", "3"]),
        ("following-sibling::dd = 2", ["true", "true", "false"]),
    ],
)
def test_the_first_match_among_following_siblings(xpath, expected):
    rules = {"term": {"css": "dt", "take": "each"}, "value": {"in": "term", "xpath": xpath}}

    rows = table("<dl><dt>a<dd>1<dt>b<dd><b>2</b><dt>c<dd><b>3</b></dl>", rules)

    assert [value for (value,) in rows] == expected


def test_take_attr_and_html():
    assert table(SHOP, {"names": {"xpath": "//td/a", "take": "joined"}}) == [("Green; Black",)]
    assert table(SHOP, {"link": {"xpath": "//*", "attr": "href"}}) == [("http://a.test/green",)]
    assert values(SHOP, "//td/a", html=True) == ['<a href="/green">Green</a>', '<a href="/black">Black</a>']


@pytest.mark.parametrize(
    ("ending", "keys"), [("", {}), ("", {"attr": "href"}), ("/@href", {}), ("/@href", {"attr": "href"})]
)
def test_links_are_followed(ending, keys):
    link = {"in": "row", "xpath": f".//a{ending}", "follow": "detail", **keys}
    pager = {"xpath": f"//a[@rel]{ending}", "follow": "next", **keys}

    [reading] = read(SHOP, {"row": ROW, "link": link, "next": pager})[1].readings

    assert [row.details["link"].url for row in reading.rows] == ["http://a.test/green", "http://a.test/black"]
    assert [link.url for link in reading.next] == [f"{PAGE_URL}?page=2"]


@pytest.mark.parametrize("xpath", ["//p", "string(//p)", "normalize-space(//p)", 'concat(//p, "")'])
@pytest.mark.parametrize(
    "body",
    ["<p>$19<sup>99</sup>", "<style>.h{display:none}</style><p>4<i class=h>7</i>2<script>x</script>", "<p hidden>8"],
)
def test_hidden_text_and_raised_digits_are_read_as_by_css(body, xpath):
    assert table(body, {"value": {"xpath": xpath}}) == table(body, {"value": {"css": "p"}}) != []


def test_all_the_texts_of_an_element_are_those_that_show_in_it():
    body = "<p>a<i hidden>b</i><script>c</script><b>d</b></p><div hidden><b>e</b></div>"

    assert values(body, "//p//text()") == values(body, "//p//text()[normalize-space()]") == ["a", "d"]
    assert values(body, "//div//text()") == values(body, "(//div)[1]//text()") == ["e"]
    assert table("<p><i hidden>7</i>", {"p": {"css": "p"}, "text": {"in": "p", "xpath": ".//text()"}}) == []


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("//o:p", "word"),
        ("//a价", "9"),
        ("//my-tag/@v-on:click.stop", "go"),
        ('//*[@*[name() = "@click"]]', "a b"),
        ("//svg/@viewBox", "0 0 1 1"),
        ("//svg/linearGradient/@id", "g"),
        ('//*[local-name() = "svg"]/*[name() = "text"]', "label"),
        ("//svg/use/@xlink:href", "#g"),
        ("//div/div/div", "deep"),
    ],
)
def test_odd_names_and_svg(xpath, expected):
    body = (
        """<o:p>word</o:p><x"y {a}=1 b'=2>\x01</x"y><my-tag v-on:click.stop=go @click=x>a\x0cb</my-tag><p>
    <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><linearGradient id=g /><use xlink:href="#g"/>
    <text>label</text></svg><a价>9</a价>"""
        + "<div>" * 3000
        + "deep"
    )

    assert table(body, {"value": {"xpath": xpath}}) == [(expected,)]


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("//td[2]", "<td>5.00\n"),
        ("//td/a/@href", "/green"),
        ("//td/text()", "loose"),
        ("normalize-space(//h1)", "<h1>Teas</h1>"),
        ("//a/node()[1]", "Green"),
    ],
)
def test_a_cell_leads_to_its_place_in_the_source(xpath, expected):
    job = parse_job(job_text(rules={"value": {"xpath": xpath}}))

    text, (start, end) = locate_cell(job, document_of(SHOP), "", 0, "value")

    assert text[start:end] == expected


def test_the_marks_of_a_located_page_do_not_show():
    body = "<p><b>one</b>"
    rules = {"count": {"xpath": "count(//@* | //comment())"}, "html": {"xpath": "//b", "html": True}}

    assert table(body, rules) == [(0, "<b>one</b>")]


@pytest.mark.parametrize(
    ("xpath", "problem"),
    [
        (" ", "the XPath is empty"),
        ("//a[@b", r"unclosed \[ at character 4"),
        ('//a[@b="c]', 'unclosed " at character 8'),
        ("//a/", "ends too soon"),
        ("li.book > a:hover #x", 'unexpected "#" at character 19'),
        ("//a[$name]", r'unexpected "\$"'),
        ("//a[contain(., 'x')]", 'Did you mean "contains"'),
        ("//a[contains(.)]", "too many or too few"),
        ("document('notes.xml')", r"no function document\(\)"),
        ("(" * 200 + "a" + ")" * 200, "nest deeper"),
    ],
)
def test_a_wrong_xpath_is_refused_with_its_cause(xpath, problem):
    with pytest.raises(JobError, match=problem):
        parse_job(job_text(rules={"value": {"xpath": xpath}}))


@pytest.mark.parametrize("xpath", ["count('a')", "//a | 1", "sum(1)", "'a'/b", "//a" + "/b" * 4000 + "[1 | 2] | 3"])
def test_an_xpath_that_cannot_be_worked_out_names_its_rule(xpath):
    with pytest.raises(PageError, match='rule "value" cannot be worked out'):
        values(SHOP, xpath)


@pytest.mark.parametrize("inner", ["//*", "../*", "following::*", "/html/body/*"])
def test_an_endless_xpath_is_stopped(inner):
    with pytest.raises(PageError, match='XPath of the rule "value" was still searching'):
        values("<p>x" * 300, "//p" + f"[{inner}" * 8 + "[@never]" + "]" * 8)


def test_a_long_list_with_a_column_by_its_header():
    body = "<h1>All</h1><table><tr><th>Name<th>Cost" + "<tr class=a><td><a href=/x>n</a><td>1" * 5000
    rules = {
        "link": {"xpath": "//tr[@class]//a[@href]", "take": "each"},
        "cost": {"in": "link", "xpath": '../../td[count(//th[. = "Cost"]/preceding-sibling::th) + 1]'},
    }

    result = read_page(parse_job(job_text(rules=rules)), document_of(body), [""], ReadBudget(), discover=False)

    assert [row.cells for row in result.readings[0].rows] == [{"cost": "1"}] * 5000


def test_an_xpath_rule_that_misses_on_a_page_can_be_fixed_by_example():
    job = parse_job(job_text(rules={"name": {"xpath": "//h2/text()"}}))

    repair = repair_rule(job, document_of(SHOP), "", "name", "Teas", [])

    assert table(SHOP, dict(repair.proposal.rules)) == [("Teas",)]


def test_a_correction_keeps_the_attribute_that_the_xpath_took():
    job = parse_job(job_text(rules={"link": {"xpath": "//a/@href", "take": "each"}}))

    proposal = correct(job, document_of(SHOP), "", "link", [], [SHOP.index("<a rel")])

    assert table(SHOP, dict(proposal.rules)) == [("http://a.test/green",), ("http://a.test/black",)]
