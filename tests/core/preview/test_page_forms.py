from urllib.parse import parse_qsl

import pytest

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.job.steps import FormStep
from spidergui.core.preview.page_forms import FormField, button_at, form_at, form_of_step
from spidergui.core.read.document import Document
from spidergui.core.read.forms import FilledPage

FORM = """<form id=mail><input name=q placeholder=Email><button>Join</button></form>
<form id=find action=/find><input type=hidden name=token value=7><input name=trap style="display:none">
<input name=q placeholder="Search 230 books…">
<label for=c>City:</label>
<select id=c name=c><option value="">Any<option value=1>Leeds<option value=2>York (12)</select>
<fieldset><legend>Order</legend><label><input type=radio name=o value=n checked> Newest</label>
<label><input type=radio name=o value=p> Cheapest</label></fieldset>
<label><input type=checkbox name=k value=a> Used</label><label><input type=checkbox name=k value=b checked> New</label>
<table><tr><td>日期：<td><input type=date name=d value=2026-01-01></table>
<button type=reset>Clear</button><button type=button>Help</button><input type=submit value=Go></form>"""
BOX = '<input name=q placeholder="S'


def document_of(markup):
    return Document(Page(Request("https://shop.example/"), markup.encode(), "text/html; charset=utf-8"), located=True)


def clicked(markup, tag, step=None):
    return form_at(None, document_of(markup), markup.index(tag), step)


def test_a_form_is_described_as_a_person_sees_it():
    form = clicked(FORM, BOX)

    assert form.fields == (
        FormField('#find input[name="q"]', "Search 230 books…"),
        FormField("City", "City", "select", "Any", (("Leeds", "Leeds"), ("2", "York (12)"))),
        FormField("Order", "Order", "radio", "Newest", (("Newest", "Newest"), ("Cheapest", "Cheapest"))),
        FormField("Used", "Used", "checkbox"),
        FormField("New", "New", "checkbox", "true"),
        FormField("日期", "日期", "date", "2026-01-01"),
    )
    assert (form.buttons, form.button, form.needs_browser) == (("Help", "Go"), "Go", False)


def test_every_name_fills_the_control_that_it_was_made_for():
    filled = FilledPage(document_of(FORM))
    values = ["pan", "2", "Cheapest", "true", "true", "2026-02-03"]

    for field, value in zip(clicked(FORM, BOX).fields, values, strict=True):
        filled.fill(field.name, value)

    sent = parse_qsl(filled.submission(filled.form, None, {}).url.partition("?")[2])
    assert sent == [("token", "7"), ("q", "pan"), ("c", "2"), ("o", "p"), ("k", "a"), ("k", "b"), ("d", "2026-02-03")]


@pytest.mark.parametrize(
    ("tag", "name"),
    [("<label for=c>", "City"), ("<option value=1>", "City"), ("<input type=radio name=o value=p>", "Order")],
)
def test_a_click_on_a_label_or_an_option_is_one_on_its_control(tag, name):
    assert clicked(FORM, tag).clicked == name


def test_a_step_keeps_its_own_names_and_is_told_what_is_gone():
    form = form_of_step(None, document_of(FORM), FormStep((("c", "Leeds"), ("Town", "York")), "Find"))

    assert [field.name for field in form.fields][1:3] == ["c", "Order"]
    assert (form.button, form.lacks_button) == ("Find", True)


def test_controls_outside_a_form_need_the_browser_and_get_their_own_button():
    markup = "<button>登录</button><input placeholder=关键词><button>清空</button><button><b>搜 索</b></button>"

    form = clicked(markup, "<input")

    assert (form.clicked, form.button, form.needs_browser) == ("关键词", "搜 索", True)


def test_the_buttons_of_rows_are_no_part_of_a_form_around_the_whole_page():
    markup = "<form><input name=q><button>Find</button>" + "<p>Pan <button name=v>View</button>" * 3

    assert clicked(markup, "<input").buttons == ("Find",)
    assert clicked(markup, "<button name=v") is None


def test_an_element_to_click_is_named_by_its_text_or_else_by_a_selector():
    markup = "<a href=/a><b>More</b></a><a href=/b class=all><i>More</i></a>"

    assert [button_at(None, document_of(markup), markup.index(tag)) for tag in ("<b>", "<i>")] == ["More", "a.all"]
