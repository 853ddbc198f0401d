"""Values that a script spells out, and a reply's headers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spidergui.core.base.errors import JobError
from spidergui.core.base.faults import PageError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.preview.session import locate_cell
from spidergui.core.read.headers import header_values
from spidergui.core.read.json_text import JsonText
from tests.support.project import table
from tests.support.proposals import document_of, job_of

ITEMS = {"item": {"json": "items", "take": "each"}, "n": {"in": "item", "json": "n"}}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("{名: 'a', $b: 1, 2: null, 'c d': [1,,2,],}", {"名": "a", "$b": 1, "2": None, "c d": [1, None, 2]}),
        ("[1, // one ]\n /* two, */ 'http://a/*b*/']", [1, "http://a/*b*/"]),
        ("[undefined, void 0, !0, !1, true]", [None, None, True, False, True]),
        ("[.5, 5., +1, -2e2, 0x1F, 1_000, 7n, 000651]", [0.5, 5, 1, -200, 31, 1000, 7, "000651"]),
        ("[0.1234567890123456789, -Infinity,]", ["0.1234567890123456789", "-Infinity"]),
        (r"""['it\'s "\x41\u4e2d\ud83d\ude00\u{1F600}"', 'a' + "b", `c`]""", ['it\'s "A中😀😀"', "ab", "c"]),
        ("{a: new Date(2024, 0, 1), b: c ? 1 : 2}", {"a": "new Date(2024, 0, 1)", "b": "c ? 1 : 2"}),
        ("{a: function () { return /['}]/.test(x); }, b: 2}", {"a": "function () { return /['}]/.test(x); }", "b": 2}),
        ("{a: `${b}`, c() {}}", {"a": "`${b}`", "c": "() {}"}),
        (r"""JSON.parse('{"a": "b\\"c"}')""", {"a": 'b"c'}),
    ],
)
def test_a_scripts_value_is_read_without_running_it(written, value):
    assert JsonText(written, is_reply=True).value == value


@pytest.mark.parametrize(
    "frame",
    [
        "// made today\nwindow.data = %s // end",
        "try{jQuery1_2(%s);}catch(e){}",
        "if (window.cb) { cb('list', %s, 200); }",
        "callbacks['a'](%s)",
        "'use strict'; export default %s;",
        "var data = %s; draw(data);",
    ],
)
def test_a_value_is_read_inside_a_script(frame):
    assert table(frame % "{items: [{n: 1}]}", ITEMS) == [(1,)]


def test_a_script_with_several_variables_is_an_object_of_them():
    body = "var total = 2, name = 'a'\nwindow.items = [{n: 1}, {n: 2}];\ndraw(items)"
    assert table(body, ITEMS | {"total": {"json": "total"}}) == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    "body",
    [
        "{items: [{n: 1}, {n: ",
        "var data = {items: [{n: 'a",
        '{"items": [{"n": 1 "m": 2}]}',
        '{"items": [{"n": "say "hi" now"}]}',
        '{"items": <b>Warning</b>}',
        "{items: [{n: 1}, ...more]}",
        "{items: [{n: (1]}]}",
        "[error]",
        "status = down",
    ],
)
def test_a_damaged_reply_stays_an_error(body):
    with pytest.raises(PageError, match="this is none"):
        table(body, ITEMS)


def test_a_value_in_a_pages_script_is_placed():
    body = "<script>go(); var s = {/* n: 1 */ a: [0, {n: 'x'}]}; go()</script>"
    rules = {"data": {"regex": "var s = (.*)"}, "n": {"in": "data", "json": "a[1].n"}}
    text, (start, end) = locate_cell(job_of(rules), document_of(body), "", 0, "n")
    assert text[start:end] == "'x'"


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_json_is_read_as_a_script_just_as_it_is_as_json(value):
    assert JsonText(f"{{a: {json.dumps(value)}}}").value == {"a": value}


@given(st.text("{}[](),:;'\"`/*\\=.+-?!01xna \n", max_size=25))
def test_any_text_gives_a_value_or_a_reason(text):
    document = document_of(f"a = [{text}")
    assert document.json or document.why_not_json


@pytest.mark.parametrize(
    ("header", "addresses"),
    [
        ('<?p=1>; rel="prev", <?p=3,4>; title="a, <b>; rel=last"; REL="Last NEXT"', ["http://a.test/api/?p=3,4"]),
        ("</x>; rel=prev\nlink: <../two>;rel=next", ["http://a.test/two"]),
        ('</x>; title="; rel=next"; rel=prev; rel=next', []),
        ('</x>; rel=next; anchor="/other", </y>; rel="next-archive"', []),
    ],
)
def test_a_link_header_gives_the_next_page(header, addresses):
    assert header_values(Page(Request("http://a.test/api/"), b"", headers=f"Link: {header}"), "link") == addresses


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        ({"a": {"header": "Link: next"}}, "only the header's name"),
        ({"a": {"json": "a", "follow": "next", "param": "from", "end_param": "to"}}, "end_param is for"),
        (ITEMS | {"a": {"in": "item", "css": "a", "follow": "next", "join": True}}, "inside a detail rule"),
        (
            {
                "link": {"css": "a", "follow": "detail"},
                "part": {"in": "link", "css": "p", "take": "each"},
                "more": {"in": "link", "css": "a", "follow": "next", "join": True},
            },
            '"part" cannot take each',
        ),
    ],
)
def test_a_wrong_rule_is_named(rules, problem):
    with pytest.raises(JobError, match=problem):
        job_of(rules)


@pytest.mark.parametrize(
    ("words", "is_refusal"),
    [
        ({"items": [], "description": "Search. Requests are rate limited to 60 a minute."}, False),
        ({"items": [], "note": "If the rate limit is exceeded, you get Too Many Requests."}, False),
        ({"status": "ok", "items": None, "note": "Our rate limit is 100 a day."}, False),
        ({"items": [], "description": "Posts about the error Too Many Requests"}, False),
        ({"items": [], "note": "Rate limit exceeded"}, True),
        ({"items": [], "message": "You are being rate limited."}, True),
        ({"items": [], "msg": "请求过于频繁，请稍后再试"}, True),
        ({"Note": "Our standard call frequency is 5 calls a minute."}, True),
    ],
)
def test_a_mention_of_a_rate_limit_is_no_refusal(words, is_refusal):
    if is_refusal:
        with pytest.raises(PageError, match="answered with an error"):
            table(json.dumps(words), ITEMS)
    else:
        assert table(json.dumps(words), ITEMS) == []
