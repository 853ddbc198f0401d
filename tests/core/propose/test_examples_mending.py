import pickle

import pytest

from spidergui.core.propose.examples.repair import repair_rule
from tests.support.examples import document_of, job_of, page_of, rows_with

OLD = '<h1>Pan</h1><p class="cost"><span class="price">£4.50</span></p>'
SALE = '<h1>Pot</h1><div class="offer"><b class="now">£7.25</b></div>'
STRUCK = '<h1>Lid</h1><s><span class="price">£9.00</span></s><b class="now">£7.25</b>'


def mended(job, rule, value, body, *others, **options):
    pages = [page_of(other, f"http://a.test/{number}") for number, other in enumerate(others)]
    return repair_rule(job, document_of(body), "", rule, value, pages, **options)


@pytest.mark.parametrize(
    "finder", [{"css": "span.price"}, {"regex": '"price">(.*?)<'}, {"regex": r'(?<="price">)[^<]+'}]
)
@pytest.mark.parametrize("body", [SALE, STRUCK])
@pytest.mark.parametrize("typed", ["£7.25", "7.25"])
def test_a_mended_rule_fits_both_layouts(finder, body, typed):
    job = job_of({"price": finder}, clean={"price": ["number"]})

    mending = mended(job, "price", typed, body, OLD)

    assert rows_with(mending.proposal, body, job) == [{"price": 7.25}]
    assert rows_with(mending.proposal, OLD, job) == [{"price": 4.5}]
    assert mending.changes == []


def test_one_selector_that_fits_both_beats_a_list():
    job = job_of({"price": {"css": "p.cost > span.price", "on_url": "a.test"}})

    mending = mended(job, "price", "£1", '<div><b class="price">£1</b></div>', OLD)

    assert mending.proposal.rules == {"price": {"on_url": "a.test", "css": ".price"}}


def test_without_other_pages_the_old_selector_is_kept():
    mending = mended(job_of({"price": {"css": "span.price"}}), "price", "£7.25", SALE)

    assert mending.proposal.rules == {"price": {"css": "span.price, b.now"}}


def test_filled_misses_are_reported():
    mending = mended(job_of({"price": {"css": ".price"}}), "price", "£7.25", SALE, OLD, SALE.replace("7.25", "3"))

    assert pickle.loads(pickle.dumps(mending)).changes == [("http://a.test/1", "", "£3")]


def test_a_rule_in_a_list_keeps_its_other_rows():
    body = "<ul><li><i>1</i><li><b>2</b><li><i>3</i> <b>x</b></ul>"
    job = job_of({"row": {"css": "li", "take": "each"}, "n": {"in": "row", "css": "> i"}})

    assert rows_with(mended(job, "n", "2", body).proposal, body, job) == [{"n": "1"}, {"n": "2"}, {"n": "3"}]


def test_a_named_group_is_mended_and_its_neighbours_stay():
    job = job_of({"facts": {"regex": r"Pages: (?P<pages>\d+).*?Year: (?P<year>\d+)"}})
    old, new = "<p>Pages: 10<p>Year: 1999", "<p>Pages: 20<p>Year: 1<p>Printed: 2004</p>"

    proposal = mended(job, "facts", "2004", new, old, column="year").proposal

    assert rows_with(proposal, new, job) == [{"pages": "20", "year": "2004"}]
    assert rows_with(proposal, old, job) == [{"pages": "10", "year": "1999"}]


def test_a_miss_of_the_outer_rule_is_mended_there():
    job = job_of({"row": {"css": "li.book", "take": "each"}, "name": {"in": "row", "css": "b"}})
    new = "<div class=card><b>Two</b></div><div class=card><b>Three</b></div>"

    proposal = mended(job, "name", "Three", new, "<li class=book><b>One</b></li>").proposal

    assert proposal.rules == {"row": {"css": "li.book, div.card", "take": "each"}}


def test_a_value_that_the_page_lacks_mends_nothing():
    assert mended(job_of({"price": {"css": ".price"}}), "price", "£99", SALE, OLD) is None


def test_a_label_in_the_same_element_is_cleaned_away():
    job = job_of({"price": {"css": ".price"}}, clean={"price": ["lower"]})
    new = "<ul><li><b>Size:</b> L<li><b>Price:</b> Free</ul>"

    proposal = mended(job, "price", "Free", new, OLD).proposal

    assert rows_with(proposal, "<ul><li><b>Price:</b> Ask<li><b>Size:</b> S</ul>", job) == [{"price": "ask"}]
    assert rows_with(proposal, OLD, job) == [{"price": "£4.50"}]
