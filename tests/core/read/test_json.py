import json

import jmespath
import pytest

from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.extraction import Memo
from spidergui.core.read.json_matches import Placed, placed
from spidergui.core.read.json_text import JsonText
from spidergui.core.read.page_reader import Trace, read_page
from tests.support.project import read, table
from tests.support.proposals import document_of, job_of

ITEMS = {"item": {"json": "items", "take": "each"}, "n": {"in": "item", "json": "n"}}
API = "http://a.test/api"


def marked(body, rules):
    """Return the text with each cell's place in «»."""
    trace, document = Trace(Memo()), document_of(body)
    read_page(job_of(rules), document, [""], ReadBudget(), discover=False, trace=trace)
    for start, end in sorted((fragment.place() for row in trace.fragments for fragment in row.values()), reverse=True):
        body = f"{body[:start]}«{body[start:end]}»{body[end:]}"
    return body


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("b.n", '{"a": {"n": 1}, "b": {"n": «1»}}'),
        ("a[-1]", '{"a": [1, 1, «1»]}'),
        ("a[?ok].n", '{"a": [{"n": true}, {"ok": 1, "n": «true»}]}'),
        ("a[].b[]", '{"a": [{"b": [«0», null]}, {}, {"b": [«0»]}]}'),
        ("*.n", '{"x": {"n": «"a"»}, "y": {"n": «"a"»}}'),
        ("a || b", '{"a": null, "c": 2, "b": «2»}'),
        ('"名\\"字"', '{"\\u540d\\"字": «"}]\\""»}'),
        ("a", '{"a": {"b": [1]}, "a": «7»}'),
        ("sort_by(a, &n)[0].n", '{"a": [{"n": 2}, {"n": «1»}]}'),
    ],
)
def test_a_value_is_placed_where_it_stands_and_not_at_its_equal(path, text):
    assert marked(text.replace("«", "").replace("»", ""), {"v": {"json": path, "take": "each"}}) == text


@pytest.mark.parametrize(
    "path",
    ["a[1:]", "a[::-1].n", "a[9]", "a[*].b[*]", "a[].[n, b]", "n.x", "a.n", "not_null(x, n)", "z && n", "a[?n > `1`]"],
)
def test_following_a_path_for_places_gives_what_jmespath_does(path):
    source = JsonText('{"a": [{"n": 1, "b": [2, [3]]}, null, {"n": 2}], "n": "s", "z": 0}')
    assert placed(jmespath.compile(path).parsed, Placed(source.value), source).value == jmespath.search(
        path, source.value
    )


def test_numbers_are_never_rounded():
    numbers = ["12345678901234567890123", "0.1234567890123456789", "1e999", "9.5", "NaN", "false"]
    body = '{"items": [' + ",".join(f'{{"n": {one}}}' for one in numbers) + "]}"
    assert [n for (n,) in table(body, ITEMS)] == [12345678901234567890123, *numbers[1:3], 9.5, "NaN", "false"]


@pytest.mark.parametrize(
    "frame",
    ["cb(%s);", "/**/ typeof cb === 'function' && cb(%s);", "a.b && a.b(%s)", ")]}',\n%s", "(%s)", "var x = %s;"],
)
def test_json_is_read_inside_a_call_or_after_a_guard(frame):
    assert table(frame % '{"items": [{"n": 1}]}', ITEMS) == [(1,)]


@pytest.mark.parametrize(
    ("page", "holder"),
    [
        ('<script type="application/ld+json">\n{"n": «"a&amp;b"»}</script>', {"css": "script"}),
        ('<script>window[\'S\'] = {"n": «"a&amp;b"»}; go()</script>', {"css": "script"}),
        ('<script>go(); var s = {"n": «"a&amp;b"»}; go()</script>', {"regex": "var s = (.*)"}),
    ],
)
def test_json_in_a_script_is_read_and_placed(page, holder):
    body, rules = page.replace("«", "").replace("»", ""), {"data": holder, "n": {"in": "data", "json": "n"}}
    assert (table(body, rules), marked(body, rules)) == ([("a&amp;b",)], page)


@pytest.mark.parametrize("holder", [{"css": "p", "attr": "data-x"}, {"regex": 'data-x="(.*?)"'}])
def test_json_in_an_attribute(holder):
    assert table('<p data-x="{&quot;n&quot;: 5}">', {"data": holder, "n": {"in": "data", "json": "n"}}) == [(5,)]


def test_html_and_json_inside_a_json_text():
    rules = {
        "body": {"json": "html"},
        "bold": {"in": "body", "css": "b"},
        "inner": {"json": "more"},
        "n": {"in": "inner", "json": "n"},
    }
    assert table(json.dumps({"html": "<p>a <b>中 &amp; b</b>", "more": '{"n": 3}'}), rules) == [("中 & b", 3)]


@pytest.mark.parametrize("test", ["n > `1`", "contains(t, 'x')"])
def test_one_odd_record_does_not_cost_a_filter_its_rows(test):
    body = json.dumps({"items": [{"n": "none", "t": None}, {"n": 2, "t": "x"}]})
    assert table(body, ITEMS | {"item": {"json": f"items[?{test}]", "take": "each"}}) == [(2,)]


@pytest.mark.parametrize("body", ["<h1>Busy</h1>", '{"items": [', "[" * 100_000, "/*" * 100_000])
def test_a_reply_that_is_no_json_is_an_error_and_not_an_empty_list(body):
    with pytest.raises(PageError, match="The rules read JSON"):
        table(body, ITEMS)


def next_links(asked, rule, **reply):
    body = json.dumps({"items": [{"n": 1}, {"n": 2}], **reply})
    _, result = read(body, ITEMS | {"next": {"follow": "next", **rule}}, url=asked)
    return result.readings[0].next


def following(asked, rule, **reply):
    return [link.fault.reason if link.fault else link.url for link in next_links(asked, rule, **reply)]


def test_parameters_of_the_query_are_counted_or_set():
    assert following(f"{API}?page=1&q=%D6", {"param": "page", "step": 1}) == [f"{API}?page=2&q=%D6"]
    assert following(API, {"param": "skip", "step": "rows"}) == [f"{API}?skip=2"]
    assert following(API, {"param": "c", "json": "c"}, c="a&b=+") == [f"{API}?c=a%26b%3D%2B"]
    assert "no number" in following(API, {"param": "page", "step": 1})[0]


def test_a_body_keeps_the_type_of_its_parameter():
    def after(body, rule, **reply):
        [link] = next_links(Request.with_fields(API, body), rule, **reply)
        return link.request.fields

    assert after({"p": "1"}, {"param": "p", "step": 1}) == {"p": "2"}
    assert after({"v": {"after": None}}, {"param": "v.after", "json": "c"}, c="x") == {"v": {"after": "x"}}
    assert after({"q": 1}, {"param": "after", "json": "[c]"}, c=[5, "x"]) == {"q": 1, "after": [5, "x"]}


@pytest.mark.parametrize("more", [False, None, 0, "", "false", "0", "N"])
def test_counting_ends_where_the_reply_says_so(more):
    assert following(f"{API}?page=1", {"param": "page", "step": 1, "json": "more"}, more=more) == []
