import pytest

from tests.support.project import read, table

ROW = {"row": {"css": "tr", "take": "each"}}
CUT_ROW = {"row": {"regex": "<tr>.*?</tr>", "take": "each"}}
WAYS = {
    "css": {"v": {"css": "td"}},
    "cell": ROW | {"v": {"in": "row", "cell": 1}},
    "regex": {"v": {"regex": "<td>(.*?)</td>"}},
    "regex in css": ROW | {"v": {"in": "row", "regex": "<td>(.*?)</td>"}},
    "css in regex": CUT_ROW | {"v": {"in": "row", "css": "td"}},
    "regex in regex": CUT_ROW | {"v": {"in": "row", "regex": "<td>(.*?)</td>"}},
}
every_way = pytest.mark.parametrize("rules", WAYS.values(), ids=WAYS)
STORY = " ".join(["The leaves are picked in May."] * 8)
DECOY = '4<span class="x y" id="z">7</span>2'


def page(cell, css="", after=""):
    return f'<!doctype html><style>{css}</style><div class="shop"><table><tr><td>{cell}</td></tr></table></div>{after}'


@every_way
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("4<i hidden>7</i>2", "42"),
        ('4<i style="color: red; DISPLAY : None !important">7</i>2', "42"),
        ('4<div style="display:none"><p>7</p><p>8</p></div>2', "42"),
        ('4<i style="visibility:hidden">7<b style="visibility:visible">1</b></i>2', "412"),
        ('4<input type="hidden" value="7">2', "42"),
        ('4<i hidden style="display:inline">7</i>2', "472"),
        ('4<i style="display:none;display:inline">7</i>2', "472"),
        ('4<i style="overflow:hidden;border:none" aria-hidden="true">7</i>2', "472"),
        ('4<i style="font-size:0">7</i>2<i style="position:absolute;left:-9999px">9</i>', "42"),
        ('4<i style="display:inline-block;width:0;overflow:hidden"><b>7</b></i>2', "42"),
        ('4.<i style="color:rgba(0, 0, 0, 0)">7</i>2', "4.2"),
        ('4<i style="color:rgb(0, 0, 0)">7</i>2', "472"),
        ('4<i style="color:transparent;-webkit-background-clip:text">7</i>2', "472"),
        ('Rated <i style="text-indent:-9999px">4 stars</i>', "Rated 4 stars"),
        ("A &amp; <i hidden>x</i><script>1</script>B<br>C<template>D</template>", "A & B C"),
    ],
)
def test_text_that_attributes_hide_is_left_out(rules, cell, expected):
    assert table(page(cell), rules) == [(expected,)]


@every_way
@pytest.mark.parametrize(
    "css",
    [
        ".x { display: none }",
        "p, #z { visibility: hidden }",
        ".shop td > span.x { display: none }",
        "td > :first-child { display: none }",
        "[id=z] { display: none }",
        "@import 'a.css'; /* } */ a::after { content: '}' } .x { DISPLAY: none",
        ".x { display: inline } .y { display: none }",
        "#z { display: none } .x.y { display: inline }",
        ".x { display: none !important } #z { display: inline }",
        ".x { display: none } td:hover .x { display: inline } .other .x { display: inline }",
        ".x { display: none } @media print { .x { display: inline } }",
        ".x { display: none } @media (max-width: 600px) { .x { display: inline } }",
        ".x { display: none } :where(#z) { display: inline } .x:nth-child(nonsense) { display: inline }",
        "@media screen { .x { display: none } }",
        "@layer base { .x { display: none } }",
        "@media (min-width: 700px) { .x { display: none } }",
        "@media print, only screen and (min-width: 40em) { .x { display: none } }",
        ".x { display: none } @media (max-width: 1024px) { .x { display: inline } }",
        ".x { @media (width >= 48rem) { display: none } }",
        ".x { b { color: red } display: none }",
        "p, .shop { color: red; i, td > .x { display: none } }",
    ],
)
def test_text_that_a_style_rule_hides_is_left_out(rules, css):
    assert table(page(DECOY, css), rules) == [("42",)]


@every_way
@pytest.mark.parametrize(
    "css",
    [
        ".x { display: none } .y { display: inline }",
        ".shop .x { display: inline } .x { display: none }",
        ".x { display: none } span:not(#other) { display: inline }",
        ".x { display: none } @media (min-width: 700px) { .x { display: inline } }",
        "@layer base { #z { display: none } } .x { display: inline }",
        "@media print { .x { display: none } }",
        "@media (min-width: 1500px) { .x { display: none } }",
        "@media (prefers-color-scheme: dark) { .x { display: none } }",
        "@media not all and (min-width: 48em) { .x { display: none } }",
        "@media (30rem <= width < 64rem) { .x { display: none } }",
        ".x { display: none } @media (min-width: 1500px) { .x { display: inline } }",
        ".x { display: none } .y { color: red; @media (width >= 48rem) { display: inline } }",
        ".x { display: none } :where(.shop) .y { display: inline }",
        ".x { display: none; &.y { display: inline } }",
        ".x { display: none } .shop { td .y { display: inline } }",
        ".other { .x { display: none } } .x { &:hover { display: none } b { display: none } }",
        "html:not(.is-loaded) .x, .fonts-loading .x, .x:not(.hydrated) { display: none }",
        "td:hover .x, .x::before, .x:after, .other .x { display: none }",
        "@keyframes x { to { visibility: hidden } } /* .x { display: none } */",
        "body { display: none }",
    ],
)
def test_text_that_a_style_rule_does_not_surely_hide_stays(rules, css):
    assert table(page(DECOY, css), rules) == [("472",)]


def test_an_inline_style_beats_a_rule_that_is_not_important():
    cell = '4<b style="display:inline">7</b><i style="display:inline">8</i>'

    assert table(page(cell, "b { display: none } i { display: none !important }"), WAYS["css"]) == [("47",)]


@pytest.mark.parametrize("sheet", ['<style media="print">{}</style>', "<noscript><style>{}</style></noscript>"])
def test_a_sheet_for_other_readers_hides_nothing(sheet):
    assert table(page(DECOY, after=sheet.format(".x { display: none }")), WAYS["css"]) == [("472",)]


@pytest.mark.parametrize(
    "rule",
    [
        {"css": "#specs"},
        {"css": "#specs p"},
        {"regex": '<div id="specs".*?</div>'},
        {"regex": '(<div id="specs".*?</div>)'},
        {"regex": "<p>(.*?)</p>"},
    ],
)
def test_a_rule_aimed_at_a_closed_tab_reads_what_it_would_show(rule):
    body = '<style>.tab { display: none }</style><div id="specs" class="tab"><p>3<i hidden>0</i> kg</p></div>'

    assert table(body, {"v": rule}) == [("3 kg",)]


@every_way
def test_a_cell_with_only_hidden_text_is_empty(rules):
    assert table(page("<span hidden>0042</span>"), rules) == []


@every_way
@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        *((f"off {name}", "Tea green") for name in ("lg:inline-block", "d-sm-flex", "tw-md:block", "show-for-large")),
        *((f"off {name}", "Tea") for name in ("md:flex-row", "max-md:block", "print:block", "visible-sm")),
    ],
)
def test_a_responsive_class_of_a_linked_sheet_undoes_a_hiding_class(rules, classes, expected):
    css = ".off, .visible-sm { display: none !important }"

    assert table(page(f'Tea <i class="{classes}">green</i>', css), rules) == [(expected,)]


@every_way
@pytest.mark.parametrize(
    ("attributes", "text", "is_read"),
    [
        ('class="veil wow slideUp"', "green", True),
        ('class="veil" data-aos="zoom"', "green", True),
        ('class="veil" style="animation: appear 1s forwards"', "green", True),
        ('style="visibility: hidden"', STORY, True),
        ('hidden id="S:1"', "green", True),
        ('class="veil"', "sold out", False),
        ('class="veil" style="position: absolute"', STORY, False),
        ('class="veil"', '<a href="/">A link in a menu</a>' * 20, False),
        ('style="display: none"', STORY, False),
    ],
)
def test_text_that_waits_for_a_script_or_an_animation_is_read(rules, attributes, text, is_read):
    body = page(f"Tea <div {attributes}>{text}</div>", ".veil { visibility: hidden }")

    assert table(body, rules) == [(f"Tea {text}" if is_read else "Tea",)]


def test_rules_that_are_nested_very_deeply_are_ignored():
    assert table(page(DECOY, ".x {" + "&, & & {" * 500 + "display: none"), WAYS["css"]) == [("472",)]


@every_way
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (f'<div style="display:none">{STORY}<i hidden>Draft</i></div>', STORY),
        ("42<dialog>Shut</dialog><dialog open>Open</dialog>", "42 Open"),
        ("42<p popover>Help</p>", "42"),
        ("42<svg><title>Star</title><desc>Gold</desc></svg>", "42"),
        ("<svg><title>Available</title></svg>", "Available"),
        ('<i class="iconfont">&#xe7a1;</i> 308', "308"),
        ('<b>308</b><i class="fa">&#xf005;</i>', "308"),
        ('<i class="iconfont">&#xe7a1;</i> Tea', "\ue7a1 Tea"),
        ('<i class="secret">&#xe7a1;</i>308', "\ue7a1308"),
        ('3<i class="iconfont">&#xe7a1;</i>8', "3\ue7a18"),
        ('<i class="iconfont">&#xe7a1;</i><i class="iconfont">&#xe7a2;</i>8', "\ue7a1\ue7a28"),
    ],
)
def test_pop_ups_and_icons_are_left_out_but_a_cells_whole_content_is_not(rules, cell, expected):
    assert table(page(cell), rules) == [(expected,)]


def test_a_hidden_input_gives_its_value_to_a_rule_that_asks():
    assert table('<input type="hidden" value="7">', {"v": {"css": "input", "attr": "value"}}) == [("7",)]


@every_way
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("$12<sup>99</sup>", "$12.99"),
        ("<sup>$</sup><b>1,299</b> <sup>50</sup>", "$1,299.50"),
        ("1.299<sup>50</sup>&nbsp;€", "1.299,50 €"),
        ("12<sup>€99</sup>", "12.99€"),
        ("12€<sup>99</sup>", "12.99€"),
        ("<b>12</b>€<small>99</small>", "12.99€"),
        ("12,<sup>99</sup>", "12,99"),
        ("£12<sup>.99</sup>", "£12.99"),
        ("$10<small>99</small>", "$10.99"),
        ('$12<span style="vertical-align: super">99</span>', "$12.99"),
        ('<span class="price">12<sup>99</sup></span>', "12.99"),
        ('<span>12</span><span class="priceFraction">99</span>', "12.99"),
        ("12<sup>99</sup>", "12^99"),
        ("520<sup>2</sup>", "520²"),
        ("520 <sup>2</sup>", "520²"),
        ("520<sup>1,2</sup>", "520¹,²"),
        ("520<sup><a href='#n'>[2]</a></sup>", "520[2]"),
        ("$520<sup><a href='#n'>12</a></sup>", "$520¹²"),
        ("$520<sup>14</sup>", "$520¹⁴"),
        ("$5.20<sup>12</sup>", "$5.20¹²"),
        ("$10<sup>2</sup>", "$10"),
        ("10<sup>14</sup>", "10"),
        ("2.5×10<sup>-6</sup>", "2.5×10⁻⁶"),
        ("80 m<sup>2</sup>", "80 m²"),
        ("1<sup>st</sup> H<sub>2</sub>O", "1st H2O"),
        ("1<sup>1</sup>/<sub>2</sub>", "1 1/2"),
        ("<sup>3</sup>52", "3 52"),
        ("<sup>12</sup>", "12"),
        ("<del>20</del><ins>15</ins>", "20 15"),
        ("<del>200</del> <ins>150</ins>", "200; 150"),
        ("200<br>150", "200; 150"),
        ('<span class="score">4.5</span><span class="votes">12</span>', "4.5 12"),
        ('7<span style="margin-left: 6px">12</span>', "7 12"),
        ('<span class="qa">$120</span><span class="qb">10% off</span>', "$120 10% off"),
        ('<i class="one">1</i><i class="two">2</i>', "12"),
        ("<b>$1.50</b><i>12</i>", "$1.50 12"),
        ("7<i>2024-03-01</i>", "7 2024-03-01"),
        ('<p style="display:flex;gap:1em"><i>7</i><i>12</i></p>', "7 12"),
        ("<span>1</span><span>20</span>", "120"),
        ('1<b>23</b>4<span class="highlight">5</span>', "12345"),
        ('<i class="n n1">1</i><i class="n n2">2</i>', "12"),
        ("<b>12</b> 500", "12 500"),
        ("<span>310</span> <span>275</span>", "310; 275"),
        ("<span>310</span>&nbsp;<span>275</span>", "310 275"),
        ('<p class="cost"><i>£</i><i>7</i><i>45</i></p>', "£7.45"),
        ('<p class="cost"><i>€</i> <i>1.207</i><i>45</i></p>', "€ 1.207,45"),
        ("<i>£</i><i>7</i><i>45</i>", "£7^45"),
        ("<b>7</b><span>45</span> €", "7^45 €"),
        ('<p class="cost"><i>¥</i><i>7</i><i>45</i></p>', "¥7^45"),
        ('<p class="cost"><i>£</i><i>7</i><i>4</i><i>5</i></p>', "£745"),
        ('<p class="cost"><i>£</i><i>7</i><i>1</i><i>45</i></p>', "£7145"),
        ('<p class="cost"><i>£</i><i>7</i><i>45</i><i>.20</i></p>', "£745.20"),
        ('<p class="cost"><i>£</i><i>7</i><i hidden>3</i><i>45</i></p>', "£745"),
        ('<p class="cost"><i>£</i><i>7</i><i style="opacity:0">3</i><i>45</i></p>', "£745"),
        ("£7<mark>45</mark>", "£745"),
        ('<span class="whole">12</span><span class="decimal">.5</span>', "12.5"),
    ],
)
def test_digits_of_separate_elements_make_no_other_number(rules, cell, expected):
    assert table(page(cell, after="<p><sup>14</sup> An estimate.</p>"), rules) == [(expected,)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("$12<sup>99</sup>", 12.99),
        ("520<sup>2</sup>", 520),
        ("<s>200</s><b>150</b>", "200; 150"),
        ("<i>£</i><i>7</i><i>45</i>", "£7^45"),
        ('<i class="iconfont">&#xe7a1;</i> 308', 308),
    ],
)
def test_cleaning_gives_the_true_number_or_none(cell, expected):
    _, result = read(page(cell), WAYS["css"], clean={"v": ["number"]})

    assert result.readings[0].rows[0].cells == {"v": expected}


def test_markup_in_a_comment_is_read_as_markup():
    assert table("<!-- <td>4<i hidden>7</i>2<sup>1</sup></td> -->", WAYS["regex"]) == [("42¹",)]


def test_html_in_json_is_read_by_its_own_styles():
    body = '{"html": "<style>.x{display:none}</style><p>4<i class=x>7</i>2<sup>1</sup></p>"}'

    assert table(body, {"html": {"json": "html"}, "v": {"in": "html", "css": "p"}}) == [("42¹",)]


@pytest.mark.parametrize("within", [{}, {"css": "article"}, {"regex": "<article>.*</article>"}])
def test_an_article_is_what_a_reader_sees(within):
    sentence = "The ferry carried 4<i class=x>7</i>2 cars in 2019<sup>3</sup>, at $12<sup>50</sup> each. "
    body = f"<style>.x {{ display: none }}</style><article><h1>Ferry</h1><p>{sentence * 5}</p></article>"
    rules = {"part": within, "text": {"in": "part", "auto": "article"}} if within else {"text": {"auto": "article"}}

    assert table(body, rules) == [(("The ferry carried 42 cars in 2019³, at $12.50 each. " * 5).strip(),)]
