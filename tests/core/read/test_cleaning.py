import html
from datetime import datetime

import pytest

from tests.support.project import read

FETCHED = datetime(2021, 3, 4, 12, 0).timestamp()
UNREAD = object()


def cleaned(text, *steps, language=""):
    body = f'<html lang="{language}"><h1>x</h1><p>{html.escape(text)}</p>'
    rules = {"other": {"css": "h1"}, "value": {"css": "p"}}
    [row] = read(body, rules, clean={"value": list(steps)}, fetched_at=FETCHED)[1].readings[0].rows
    if row.unread:
        assert row.cells["value"] == text
        return UNREAD
    return row.cells.get("value", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("１２３", 123),
        ("¥1,299.00", 1299),
        ("1.299,50 €", 1299.5),
        ("12.5万", 125000),
        ("1.1亿元", 110000000),
        ("−5", -5),
        ("-£5.50", -5.5),
        ("涨跌-5%", -5),
        ("SKU-5", 5),
        ("In stock (22 available)", 22),
        ("(17)", 17),
        ("1 234 567,8", 1234567.8),
        ("1'299.50", 1299.5),
        ("1,29,999", 129999),
        ("1.234.567", 1234567),
        ("0,299", 0.299),
        (".5", 0.5),
        ("3,5", 3.5),
        ("$1,299", 1299),
        ("1.299 €", 1299),
        ("1.2k", 1200),
        ("$3.5M", 3500000),
        ("5 kg", 5),
        ("1 299 Kč", 1299),
        ("$500 más IVA", 500),
        ("£5 B&B", 5),
        ("$15 w tax", 15),
        ("1.2k人", 1200),
        ("5千克", 5),
        ("80 m²", 80),
        ("1.5e3", 1500),
        ("123456789012345678901", 123456789012345678901),
        ("", ""),
        *((text, UNREAD) for text in ("1,299", "1.299", "10-20", "3 of 5", "free", "1,23,4", "1.2.3", "5M", "1½")),
        *((text, UNREAD) for text in ("($1,200.00)", "1200-", "0.12345678901234567890123")),
    ],
)
def test_number(text, expected):
    assert cleaned(text, "number") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("730⁴", 730),
        ("$4,800¹²", 4800),
        ("110²", 110),
        ("730[4]", 730),
        ("730 [4][12]", 730),
        ("[4]", 4),
        ("10⁵", 100000),
        ("3.5×10⁴", 35000),
        ("3.5 x 10⁻³ mol", 0.0035),
        ("30 25", UNREAD),
    ],
)
def test_raised_digits_are_a_footnote_or_a_power_of_ten(text, expected):
    assert cleaned(text, "number") == expected


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1,299", "en", 1299),
        ("1,299", "de", 1.299),
        ("1.299", "de-DE", 1299),
        ("1.299", "de-CH", 1.299),
        ("1,299", "zh-cmn-Hans", 1299),
        ("1,299", "nonsense", UNREAD),
        ("1.299 €", "en", UNREAD),
    ],
)
def test_the_pages_language_decides_a_lone_mark(text, language, expected):
    assert cleaned(text, "number", language=language) == expected


def test_a_named_decimal_mark_is_obeyed():
    assert [cleaned(text, {"number": ","}, language="en") for text in ("1,299", "1.299", "1.5")] == [
        1.299,
        1299,
        UNREAD,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2021 年 3 月 4 日", "2021-03-04"),
        ("２０２１年３月４日", "2021-03-04"),
        ("4 March 2021", "2021-03-04"),
        ("Posted on March 4th, 2021 by the editor", "2021-03-04"),
        ("4. März 2021", "2021-03-04"),
        ("2021-03-04", "2021-03-04"),
        ("20210304", "2021-03-04"),
        ("发布时间：2021/3/4 下午 2:05 来源：本站", "2021-03-04T14:05:00"),
        ("2021-03-04T10:00:00.5+02:00", "2021-03-04T10:00:00+02:00"),
        ("13/04/2021 12:30 am", "2021-04-13T00:30:00"),
        ("04/13/2021", "2021-04-13"),
        ("04.04.2021", "2021-04-04"),
        ("March 2021", "2021-03"),
        ("3小时前", "2021-03-04T09:00:00"),
        ("2 days ago", "2021-03-02"),
        ("昨天", "2021-03-03"),
        *((text, UNREAD) for text in ("03/04/2021", "03/04/21", "2021-02-30", "4 March", "Monday", "12", "soon")),
        *((text, UNREAD) for text in ("2021-03-04 to 2021-03-09", "2021-03-04 10:00-12:00", "2021-03-04 晚上12:30")),
    ],
)
def test_date(text, expected):
    assert cleaned(text, "date") == expected


@pytest.mark.parametrize(
    ("text", "layout", "expected"),
    [
        ("03/04/2021", "DMY", "2021-04-03"),
        ("03/04/21", "MDY", "2021-03-04"),
        ("13/04/2021", "MDY", UNREAD),
        ("2021-03-04", "DMY", "2021-03-04"),
        ("04|03|2021", "%d|%m|%Y", "2021-03-04"),
        ("later", "%d|%m|%Y", UNREAD),
    ],
)
def test_a_date_with_its_order_or_format(text, layout, expected):
    assert cleaned(text, {"date": layout}) == expected


def test_steps_run_from_left_to_right():
    assert cleaned("ＡＢ，１ m²", "halfwidth", "lower") == "ab,1 m²"
    assert cleaned("a-b", {"replace": [r"(\w)-(\w)", r"\2\x\1"]}, "upper") == r"B\XA"
    assert cleaned("n/a", {"replace": ["n/a", ""]}, {"default": "0"}, "number") == 0
    assert cleaned("0", "number", {"default": "none"}) == 0


def test_a_default_makes_no_row_out_of_nothing():
    _, result = read("<p></p>", {"value": {"css": "p"}}, clean={"value": [{"default": "none"}]})

    assert result.readings[0].rows == []
