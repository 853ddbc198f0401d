import pytest

from spidergui.core.base.faults import PageError
from tests.support.project import read, table

LIST = "<h1>Fruit</h1><ul><li><b>A</b><i>1</i><li><b>B</b><li><b>C</b><i>3</i></ul>"
ITEM = {"item": {"css": "li", "take": "each"}}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"regex": "<b>(.*?)</b>"}, [("A",)]),
        ({"regex": "<b>(?P<name>.*?)</b><i>(?P<size>.*?)</i>"}, [("A", "1")]),
        ({"regex": "<b>(.*?)</b>", "take": "each"}, [("A",), ("B",), ("C",)]),
        ({"regex": "<b>(.)</b>(?:<i>(.)</i>)?", "take": "each"}, [("A", "1"), ("B", ""), ("C", "3")]),
        ({"regex": "<b>.</b>", "take": "joined"}, [("A; B; C",)]),
        ({"css": "b, li > b", "take": "joined"}, [("A; B; C",)]),
        ({"css": "blink"}, []),
    ],
)
def test_one_value_one_row_one_column_and_a_table(rule, expected):
    assert table(LIST, {"rule": rule}) == expected


@pytest.mark.parametrize("item", [ITEM["item"], {"regex": "<li>(.*?)(?=<li>|</ul>)", "take": "each"}])
@pytest.mark.parametrize("size", [{"css": "i"}, {"regex": "<i>(.*?)<"}])
def test_a_missing_value_moves_nothing_however_the_rules_are_mixed(item, size):
    rules = {"head": {"css": "h1"}, "item": item, "name": {"in": "item", "css": "b"}, "size": {"in": "item", **size}}

    assert table(LIST, rules) == [("Fruit", "A", "1"), ("Fruit", "B", ""), ("Fruit", "C", "3")]


def test_lists_nest_and_a_parents_cells_repeat():
    body = "<div><h2>X</h2><p>a=1 b=2</p><p>c=3</p></div><div><h2>Y</h2></div><div></div>"
    rules = {
        "group": {"css": "div", "take": "each"},
        "line": {"in": "group", "css": "p", "take": "each"},
        "pair": {"in": "line", "regex": r"(?P<k>\w)=(?P<v>\d)", "take": "each"},
        "name": {"in": "group", "css": "h2"},
    }

    assert table(body, rules) == [("a", "1", "X"), ("b", "2", "X"), ("c", "3", "X"), ("", "", "Y")]


def test_a_regex_in_a_css_piece_sees_the_source_as_it_was_written():
    body = "<UL><LI class=a>&pound;5<BR/><font color='red'>x</font><LI class=b>&pound;6<BR/></UL><p>&pound;7<BR/>"
    rules = ITEM | {"price": {"in": "item", "regex": r"<LI class=\w>&pound;(\d)<BR/>"}}
    rules |= {"font": {"in": "item", "css": "font"}, "colour": {"in": "font", "regex": "color='(.*?)'"}}

    assert table(body, rules) == [("5", "red"), ("6", "")]


def test_an_unclosed_paragraph_ends_where_the_browser_ends_it():
    rules = {"p": {"css": "p"}, "digits": {"in": "p", "regex": r"\d", "take": "joined"}}

    assert table("<p>1 2<div>3</div>", rules) == [("1; 2",)]


@pytest.mark.parametrize("rule", [{"css": "div"}, {"regex": "<div>(.*)</div>"}])
def test_a_cell_is_the_text_that_a_reader_sees(rule):
    body = (
        "<div>\n A&nbsp;&amp;<b>b</b>c<br>d<p title='x>y'>e</p>f<script>if (a<b) '</p>'</script><style>p{}</style>"
        "<!-- <b>no</b> --><template>no</template>&lt;g&gt; 1 < 2\u3000&#x4e2d;</div>"
    )

    assert table(body, {"cell": rule}) == [("A &bc d e f<g> 1 < 2 中",)]


def test_html_keeps_the_markup_and_a_selected_script_gives_its_content():
    rules = {"a": {"css": "p", "html": True}, "b": {"regex": "<p>(.*?)</p>", "html": True}, "c": {"css": "script"}}

    assert table("<p>a <B>b</B></p><script>1<2</script>", rules) == [("<p>a <B>b</B></p>", "a <B>b</B>", "1<2")]


def test_href_and_src_come_out_absolute_and_other_attributes_as_they_are():
    body = '<a name=top></a><a href="../x#y" title="a &amp; <b>"><img src="i.png"></a>'
    rules = {name: {"css": "a, img", "attr": name} for name in ("href", "src", "title")}

    assert table(body, rules) == [("http://a.test/x#y", "http://a.test/d/i.png", "a & <b>")]


def test_a_rule_looks_inside_its_parent_unless_it_says_scope():
    body = "<dl><dt id=one>A<b>x</b></dt><dd>1</dd><dt id=two>B</dt><dd>2</dd></dl>"
    rules = {
        "term": {"css": "dt", "take": "each"},
        "inner": {"in": "term", "css": "dt"},
        "id": {"in": "term", "css": ":scope", "attr": "id"},
        "child": {"in": "term", "css": "> b"},
        "beside": {"in": "term", "css": "+ dd"},
    }

    assert table(body, rules) == [("", "one", "x", "1"), ("", "two", "", "2")]


def test_a_selector_copied_from_a_browser_matches_source_without_tbody():
    assert table("<table><tr><td>1</table>", {"row": {"css": "table > tbody > tr"}}) == [("1",)]


def test_css_finds_cells_inside_a_regex_piece():
    rules = {"row": {"regex": "<tr>.*?</tr>", "take": "each"}, "last": {"in": "row", "css": "td:last-child"}}

    assert table("<table><tr><td>1<td>2</tr><tr><td>3<td>4</tr></table>", rules) == [("2",), ("4",)]


@pytest.mark.parametrize("row", [{"css": "tr"}, {"regex": "<tr>(.*?)</tr>"}])
def test_spanned_cells_stand_under_each_of_their_columns_and_rows(row):
    body = (
        """<table><tr><th rowspan=2>A<td colspan="2">B</tr><tr><td>C<td rowspan=0>D</tr><tr><td>E<td>F</tr></table>"""
    )
    rules = {"row": row | {"take": "each"}} | {f"c{n}": {"in": "row", "cell": n} for n in (1, 2, 3, 4)}

    assert table(body, rules) == [("A", "B", "B", ""), ("A", "C", "D", ""), ("E", "F", "D", "")]


def test_on_url_keeps_a_rule_to_some_pages():
    rules = {
        "a": {"css": "b", "take": "each", "on_url": "/新闻/"},
        "b": {"css": "i", "take": "each", "on_url": "/shop/"},
    }

    assert table(LIST, rules, url="http://a.test/%E6%96%B0%E9%97%BB/") == [("A", ""), ("B", ""), ("C", "")]
    assert table(LIST, rules, url="http://a.test/SHOP/") == [("", "1"), ("", "3")]
    with pytest.raises(PageError, match="would pair wrongly"):
        table(LIST, rules, url="http://a.test/shop/%E6%96%B0%E9%97%BB/")


def test_braces_that_are_no_repeat_mean_themselves():
    assert table("ab{e} ac", {"a": {"regex": "ab{e}"}, "b": {"regex": r"\p{L}{2}$"}}) == [("ab{e}", "ac")]


def test_a_runaway_pattern_is_an_error_that_names_its_rule():
    with pytest.raises(PageError, match='the rule "greedy"'):
        read("a" * 90 + "!", {"greedy": {"regex": "(a|aa)+$"}})


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("text/html; charset=gb2312", b"<p>\xe9\x46\x88\xd2", "镕堃"),
        ("text/html", "<meta charset=utf-8><p>中文".encode(), "中文"),
        ("text/html; charset=gbk", "<p>中文".encode("utf-8-sig"), "中文"),
        ("text/html; charset=utf-8", "<meta charset=gbk><p>中文".encode("gbk"), "\ufffd" * 4),
        ("text/html", b"<meta charset=shift_jis><p>\x87\x40\xfb\xfc", "①髙"),
    ],
)
def test_bytes_become_text_as_in_a_browser(content_type, body, expected):
    assert table(body, {"p": {"css": "p"}}, content_type=content_type) == [(expected,)]


def test_the_jobs_encoding_overrides_the_pages():
    assert table("<p>中文".encode("gbk"), {"p": {"css": "p"}}, request={"encoding": "gbk"}) == [("中文",)]


def test_unclosed_tags_of_old_pages_are_not_taken_for_nesting():
    body = "<table>" + "<tr><td><font size=2><span>x<br><td><p>y" * 6000 + "</table>"
    rules = {"row": {"css": "tr", "take": "each"}, "y": {"in": "row", "regex": "<p>(.*)"}}

    assert table(body, rules) == [("y",)] * 6000


@pytest.mark.parametrize("selector", [":is(main, nav) b", ":where(main) b", ":has(> p) b", "i, :is(main) b"])
def test_a_selector_that_begins_with_a_function_reaches_any_descendant(selector):
    body = '<main><p><span><b>deep</b></span></p></main><a title="x :is(y)">link</a>'

    assert table(body, {"found": {"css": selector}, "link": {"css": '[title="x :is(y)"]'}}) == [("deep", "link")]
