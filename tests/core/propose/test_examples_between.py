import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spidergui.core.job.patterns import compile_pattern, group_spans, pattern_between, texts_around
from tests.support.project import table

SIDES = st.lists(st.sampled_from([*"ab s+\\.*?()[]{}^$|<>#\n\t价", "(.*?)", r"\s+", r"\s*([^<\n]*)"])).map("".join)


@given(SIDES, SIDES)
def test_the_two_texts_come_back_from_their_pattern(before, after):
    pattern = pattern_between(before, after)

    assert texts_around(pattern) == (re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after))
    assert compile_pattern(pattern, ()).search(f"{before}值{after}")[1] == "值"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("Cost (net):", "€", "12"), ("Cost   (net):", "", "12 € each"), ("", "€", "Cost (net): 12"), ("", "", "Pan")],
)
def test_an_empty_side_reaches_to_the_nearest_tag(before, after, expected):
    body = "<h1>Pan</h1>\n<p>Cost (net): 12 € each</p>"

    assert table(body, {"value": {"regex": pattern_between(before, after)}}) == [(expected,)]


@pytest.mark.parametrize("pattern", ["", "a(.*)b", r"\d(.*?)b", "a(.*?)b(.*?)c", "a.(.*?)b", "a(.*?)b\\"])
def test_other_patterns_have_no_two_texts(pattern):
    assert texts_around(pattern) is None


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [
        (r"a(b(c))(?:d)(?P<e>f)(?<=g)(?<h>i)", ["(b(c))", "(c)", "(?P<e>f)", "(?<h>i)"]),
        (r"\((a[)(]\))", [r"(a[)(]\))"]),
        ("))(a(b", ["(a(b", "(b"]),
        ("(a[)(", ["(a[)("]),
        ("(a)(?(1)b)(?#(c)", ["(a)"]),
        ("(?x) # (no)\n(a)", ["(a)"]),
    ],
)
def test_groups_are_found_in_half_typed_patterns(pattern, groups):
    assert [pattern[start:end] for start, end in group_spans(pattern)] == groups
