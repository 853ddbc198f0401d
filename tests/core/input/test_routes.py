"""Addresses with a #/route, which only a page's scripts read."""

import pytest

from spidergui.core.base.errors import JobError
from tests.support.project import urls_of

ROWS = "Name,Website\ngreen tea,http://a.test/?v=1#/shop\n"


@pytest.mark.parametrize(
    ("url", "fetched"),
    [
        ("{Website}", "http://a.test/?v=1#/shop"),
        ("{Website}?lang=en", "http://a.test/?v=1&lang=en#/shop"),
        ("{Website}/contact", "http://a.test/contact"),
        ("{Website}#/about", "http://a.test/?v=1#/about"),
        ("http://b.test/#/find/{Name}", "http://b.test/#/find/green%20tea"),
        ("http://b.test/#!find?q={Name}", "http://b.test/#!find?q=green%20tea"),
    ],
)
def test_a_browser_gets_the_route(read, url, fetched):
    assert urls_of(read(ROWS, url, request={"browser": True})) == [fetched]


def test_without_a_browser_a_route_is_dropped_and_that_is_said(read):
    table = read(ROWS)

    assert urls_of(table) == ["http://a.test/?v=1"]
    assert "1 address has a #/route" in table.notes[0]


def test_a_field_in_a_route_needs_a_browser(read):
    with pytest.raises(JobError, match="needs browser = true"):
        read(ROWS, "http://b.test/#/find/{Name}")
