import email
from urllib.parse import parse_qsl

import pytest

from spidergui.core.base.faults import PageError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.read.controls import buttons_called
from spidergui.core.read.document import Document
from spidergui.core.read.forms import FilledPage
from tests.support.project import read

URL = "http://a.test/d/p.html?old=1"


def filled(html, encoding="utf-8", **values):
    page = FilledPage(Document(Page(Request(URL), html.encode(encoding), f"text/html; charset={encoding}")))
    for name, value in values.items():
        page.fill(name, value)
    return page


def sent(html, encoding="utf-8", **values):
    page = filled(html, encoding, **values)
    return page.submission(page.form, page.default_button(page.form), {})


def fields(html, **values):
    return parse_qsl(sent(html, **values).url.partition("?")[2], keep_blank_values=True)


def test_a_form_sends_what_a_browser_would_in_page_order():
    html = """<form id=f><input type=hidden name=token value="a+b"><input name=q value=old><input name=off disabled>
    <fieldset disabled><input name=inner value=1></fieldset><input value=nameless>
    <input type=checkbox name=on checked><input type=checkbox name=unticked value=1>
    <input type=radio name=r value=1><input type=radio name=r value=2 checked>
    <select name=first><option disabled>No<option> Two  words </select><select name=none multiple><option>A</select>
    <select name=many multiple><option selected>A<option>B<option selected value=c>C</select>
    <textarea name=note>\none\ntwo</textarea><input type=reset name=reset><button type=button name=help>?</button>
    <button name=go value=1>Go</button><button name=other value=2>Other</button><input name=alien form=g>
    </form><input name=outside value=x form=f><form id=g></form>"""

    assert fields(html, q="a&b=c") == [
        *(("token", "a+b"), ("q", "a&b=c"), ("on", "on"), ("r", "2"), ("first", "Two words")),
        *(("many", "A"), ("many", "c"), ("note", "one\r\ntwo"), ("go", "1"), ("outside", "x")),
    ]


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("<label for=k>Key word:</label><input id=k name=q>", "key word"),
        ("<label>Keyword * <input name=q></label>", "Keyword"),
        ("<input name=q aria-label=Keyword>", "Keyword"),
        ("<b id=l>Keyword</b><hr><input name=z><input name=q aria-labelledby=l placeholder=x>", "x"),
        ("<input name=q placeholder='请输入关键词'>", "请输入关键词"),
        ("<table><tr><td>关 键 词：</td><td><input name=q></td></tr></table>", "关键词"),
        ("<div class=box><input name=q></div>", ".box"),
        ("<input id=k name=q>", "#k"),
    ],
)
def test_a_control_is_found_by_what_a_person_calls_it(html, name):
    assert ("q", "v") in fields(f"<form>{html}</form>", **{name: "v"})


def test_choices_are_made_by_value_or_by_text():
    html = """<form><select name=city><option value=1>Leeds<option value=2>York</select>
    <fieldset><legend>Size</legend><input type=radio name=s value=s checked> Small
    <input type=radio name=s value=l> Large
    </fieldset><input type=hidden name=new value=0><label><input type=checkbox name=new value=1> Only new</label>
    <label><input type=checkbox name=old checked> Old too</label></form>"""

    assert fields(html, city="york", Size="Large", new="true", **{"Old too": "no"}) == [
        *(("city", "2"), ("s", "l"), ("new", "0"), ("new", "1"))
    ]
    assert fields(html, city="1", Large="yes")[:2] == [("city", "1"), ("s", "l")]


def test_the_search_box_that_is_shown_is_filled_and_only_its_form_is_sent():
    html = """<div hidden><form action=/small><input name=q><input name=a></form></div>
    <form action=/large><input name=q></form>"""

    assert sent(html, q="v").url == "http://a.test/large?q=v"


def test_a_form_between_a_tables_rows_has_the_controls_after_it():
    html = "<table><form action=s><tr><td><input name=q><td><input type=image name=go></tr></form></table>"

    assert sent(html, q="v").url == "http://a.test/d/s?q=v&go.x=0&go.y=0"


def test_a_form_is_sent_in_its_pages_encoding_unless_it_names_another():
    html = "<form method=POST {}><input name=q></form>"

    assert sent(html.format(""), "gbk", q="通知").form.data == b"q=%CD%A8%D6%AA"
    assert sent(html.format("accept-charset=UTF-8"), "gbk", q="通").form.data == b"q=%E9%80%9A"
    assert sent(html.format(""), "windows-1252", q="é通").form.data == b"q=%E9%26%2336890%3B"
    assert sent(html.format(""), q="v").url == URL


def test_a_multipart_form_keeps_its_values_as_text():
    form = sent("<form method=post enctype=multipart/form-data><input name=q></form>", q='"\r\n--x').form

    message = email.message_from_bytes(f"Content-Type: {form.content_type}\r\n\r\n".encode() + form.data)
    parts = [(part.get_param("name", header="content-disposition"), part.get_payload()) for part in message.walk()]
    assert parts[1:] == [("q", '"\r\n--x')]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"town": "x"}, 'The page has no control "town" to fill. It has: "City", "loose".'),
        ({"City": "Hull"}, 'The control "City" has no option "Hull". It has: "Leeds", "York".'),
        ({"loose": "x"}, "browser = true"),
    ],
)
def test_what_cannot_be_filled_is_named(values, message):
    html = "<form><label>City <select name=c><option>Leeds<option>York</select></label></form><p><input name=loose>"

    with pytest.raises(PageError) as caught:
        filled(html, **values)

    assert message in str(caught.value)


def test_a_button_goes_before_a_link_of_the_same_text_and_a_missing_one_is_named():
    document = filled("<a href=/s>Search</a><input type=submit value='搜 索'><button>search</button>").document

    assert [node.tag for node in buttons_called(document, "Search")] == ["button", "a"]
    assert [node.tag for node in buttons_called(document, "搜索")] == ["input"]
    with pytest.raises(PageError, match=r'no button or link "Find" to click\. It has: "搜 索", "search"'):
        buttons_called(document, "Find")


def next_of(html, **request):
    _, result = read(html, {"next": {"css": ".n", "follow": "next"}}, request=request)
    return [link.fault.cause if link.fault else link.request.actions or link.url for link in result.readings[0].next]


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<a href=/2><span class=n>Next</span></a>", ["http://a.test/2"]),
        ("<li class=n><img src=i.png><a href=/2>Next</a></li>", ["http://a.test/2"]),
        ("<td class=n>/list?page=2</td><p class=n>/list?page=2</p>", ["http://a.test/list?page=2"]),
        ("<span class=n>Next</span>", []),
        ("<a class=n href=#>Next</a>", []),
        ("<button class=n><img src=i.png></button>", ["not a web address"]),
        ("<form><button class=n disabled>Next</button></form>", []),
    ],
)
def test_a_followed_element_leads_where_a_click_would_and_never_to_its_caption(html, wanted):
    assert next_of(html) == wanted


def test_a_detail_link_without_an_address_says_that_it_needs_the_browser():
    [row] = read("<div class=card>Kettle</div>", {"card": {"css": "div", "follow": "detail"}})[1].readings[0].rows

    assert row.cells == {"card": "Kettle"}
    assert "browser = true" in row.details["card"].fault.reason


@pytest.mark.parametrize("wrapper", ["class='item disabled'", "class=is-disabled", "aria-disabled=true"])
def test_the_browser_clicks_anything_but_a_disabled_button(wrapper):
    assert len(next_of("<li><span class=n>Next</span>", browser=True)[0]) == 1
    assert next_of(f"<li {wrapper}><span class=n>Next</span>", browser=True) == []


@pytest.mark.parametrize(
    ("template", "value", "wanted"),
    [
        ("/v?id={value}&x=1", "a&b #c", "http://a.test/v?id=a%26b%20%23c&x=1"),
        ("item/{value}/", "a/../b", "http://a.test/d/item/a%2F..%2Fb/"),
        ("item/{value}/", "..", None),
    ],
)
def test_a_value_in_an_address_stays_one_value(template, value, wanted):
    rules = {"link": {"css": "li", "attr": "data-id", "follow": "detail", "url": template}}

    [link] = read(f'<li data-id="{value}">', rules)[1].readings[0].rows[0].details.values()

    assert (None if link.fault else link.url) == wanted
