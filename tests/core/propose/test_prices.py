import pytest

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.propose.examples.details import detail_fields
from spidergui.core.propose.examples.learning import learn
from spidergui.core.propose.examples.list_items import learn_with_list
from spidergui.core.propose.picking import pick
from spidergui.core.propose.suggestion import suggest
from spidergui.core.read.fragments import Element
from tests.support.proposals import document_of, job_of, rows_of

STYLE = "<style>.gone { text-decoration: line-through } .key { display: none }</style>"
# How a shop writes a regular price, and a reduced one.
LAYOUTS = {
    "same markup in del and ins": (
        '<p class="price"><span class="sum">{now}</span></p>',
        '<p class="price"><del><span class="sum">{old}</span></del> <ins><span class="sum">{now}</span></ins></p>',
    ),
    "bare text after": ('<p class="cost">{now}</p>', '<p class="cost"><s>{old}</s> {now}</p>'),
    "bare text before": ('<p class="cost">{now}</p>', '<p class="cost">{now}<strike>{old}</strike></p>'),
    "inline style": (
        "<p><span>{now}</span></p>",
        '<p><span style="text-decoration: line-through">{old}</span><span>{now}</span></p>',
    ),
    "style rule": (
        '<p><span class="sum">{now}</span></p>',
        '<p><span class="sum gone">{old}</span> <span class="sum">{now}</span></p>',
    ),
    "classes of their own": (
        '<p><span class="regular-price">{now}</span></p>',
        '<p><span class="old-price">{old}</span> <span class="special-price">{now}</span></p>',
    ),
    "said again for screen readers": (
        '<p class="price"><bdi>{now}</bdi></p>',
        '<p class="price"><del><bdi>{old}</bdi></del><span class="sr">Was {old}.</span><ins><bdi>{now}</bdi></ins></p>',
    ),
    "a class in German": (
        '<p><span class="preis">{now}</span></p>',
        '<p><span class="streichpreis">{old}</span> <span class="preis">{now}</span></p>',
    ),
    "a label": (
        '<p><span class="big">{now}</span></p>',
        '<p><span class="grey">RRP {old}</span> <span class="big">{now}</span></p>',
    ),
    "an attribute": (
        '<p><span class="sum">{now}</span></p>',
        '<p><span class="sum" data-strike="true">{old}</span> <span class="sum">{now}</span></p>',
    ),
    "a regular price beside a lower one": (
        '<p><span class="price">{now}</span></p>',
        '<p><span class="regular-price">{old}</span> <span class="price">{now}</span></p>',
    ),
    "a saving between": (
        "<p><b>{now}</b></p>",
        "<p><del>{old}</del> <em>Save $30</em> <b>{now}</b></p>",
    ),
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def cards(prices):
    items = (
        f'<li class="card"><h3><a href="/t/{n}">Garden tool {n}</a></h3>{one}</li>' for n, one in enumerate(prices)
    )
    return f"{STYLE}<h1>Tools</h1><ul>{''.join(items)}</ul>"


def grid(prices):
    rows = (f"<tr><td>Garden tool {n}</td><td>{one}</td></tr>" for n, one in enumerate(prices))
    return f"{STYLE}<table><tr><th>name</th><th>price</th></tr>{''.join(rows)}</table>"


def written(layout, reduced, count=6):
    return [layout[n in reduced].format(now=f"${n + 110}.50", old=f"${n + 140}.50") for n in range(count)]


def column(body, proposal, name):
    return [row.get(name) for row in rows_of(body, proposal)]


def picked(body, text):
    """Click the element that has a text."""
    document = document_of(body)
    clicked = Element(document.source, document.source.element_around(body.index(text)))
    return pick(job_of({}), document, "", clicked.place()[0])


@every_layout
@pytest.mark.parametrize("page", [cards, grid])
@pytest.mark.parametrize("reduced", [{1, 4}, {0, 1, 2, 4, 5}, set(range(6))], ids=["some", "most", "all"])
def test_price_is_what_each_costs_now(page, layout, reduced):
    body = page(written(layout, reduced))

    proposal = suggest(None, document_of(body))[0]

    assert column(body, proposal, "price") == [n + 110.5 for n in range(6)]
    assert column(body, proposal, "old_price") == [n + 140.5 if n in reduced else None for n in range(6)]
    assert not any(name.startswith("price_") for row in rows_of(body, proposal) for name in row)


def test_one_reduced_item_in_a_long_list_is_noticed():
    body = cards(written(LAYOUTS["style rule"], {37}, count=100))

    assert column(body, suggest(None, document_of(body))[0], "price") == [n + 110.5 for n in range(100)]


@pytest.mark.parametrize("first_page", [set(), set(range(6))], ids=["no sale", "all on sale"])
def test_rules_from_one_page_hold_on_a_page_with_some_sales(first_page):
    layout = LAYOUTS["same markup in del and ins"]
    proposal = suggest(None, document_of(cards(written(layout, first_page))))[0]

    assert column(cards(written(layout, {2})), proposal, "price") == [n + 110.5 for n in range(6)]


@pytest.mark.parametrize(
    "layout",
    [
        LAYOUTS["style rule"],
        (
            '<p class="price-box"><b class="price">{now}</b></p>',
            '<p class="price-box"><i class="old-price"><b class="price">{old}</b></i> <b class="price">{now}</b></p>',
        ),
    ],
    ids=["style rule", "wrapper"],
)
def test_rules_from_a_page_without_a_sale_leave_out_later_old_prices(layout):
    proposal = suggest(None, document_of(cards(written(layout, set()))))[0]

    assert column(cards(written(layout, {2})), proposal, "price") == [n + 110.5 for n in range(6)]


def test_a_regular_price_beside_the_cost_of_postage_is_the_price():
    body = cards(f'<b class="regular-price">${n + 20}</b><i class="postage-price">${n + 1}</i>' for n in range(6))

    assert column(body, suggest(None, document_of(body))[0], "price") == [n + 20 for n in range(6)]


@every_layout
@pytest.mark.parametrize("page", [cards, grid])
@pytest.mark.parametrize("clicked", ["$110.50", "$111.50"])
def test_a_click_on_a_current_price_gives_all_current_prices(page, layout, clicked):
    body = page(written(layout, {1, 4}))

    assert column(body, picked(body, clicked), "price") == [n + 110.5 for n in range(6)]


@every_layout
@pytest.mark.parametrize("page", [cards, grid])
def test_a_click_on_a_struck_out_price_gives_old_price(page, layout):
    body = page(written(layout, {1, 4}))

    assert column(body, picked(body, "$141.50"), "old_price") == [141.5, 144.5]


@every_layout
def test_clicks_on_a_page_about_one_thing(layout):
    body = f"{STYLE}<h1>Spade</h1><div>{written(layout, {0})[0]}</div>"

    assert rows_of(body, picked(body, "$110.50")) == [{"price": 110.5}]
    assert rows_of(body, picked(body, "$140.50")) == [{"old_price": 140.5}]


@every_layout
@pytest.mark.parametrize("example", ["$110.50", "$111.50"])
def test_an_example_of_a_current_price_gives_no_old_one(layout, example):
    body = cards(written(layout, {1, 4}))

    proposal = learn_with_list(None, document_of(body), {"cost": example})

    assert column(body, proposal, "cost") == [f"${n + 110}.50" for n in range(6)]


@pytest.mark.parametrize("reduced", [{0, 2}, {1}])
def test_a_detail_pages_price_is_the_current_one(reduced):
    prices = written(LAYOUTS["same markup in del and ins"], reduced, count=3)
    first, *others = bodies = [f"<h1>Spade {n}</h1><div>{price}</div>" for n, price in enumerate(prices)]
    pages = [Page(Request("http://a.test/"), body.encode(), "text/html") for body in others]

    proposal = detail_fields(job_of({}), document_of(first), "", pages)

    assert [column(body, proposal, "price") for body in bodies] == [[110.5], [111.5], [112.5]]


SPLIT_PRICES = [
    '<p class="price">${}<sup>25</sup></p>',
    '<p><span class="sign">$</span><span class="whole">{}</span><span class="fraction">25</span></p>',
    "<p><b>${}</b><sup>25</sup></p>",
    '<p class="main-price"><span>$</span><span>{}</span><span>25</span></p>',
    '<p><span>${}</span><span class="key">7</span><span>.25</span></p>',
]
LOOSE_PRICE = '<span class="sum">${}</span><sup>25</sup>'


def test_plain_figures_side_by_side_stay_two_columns():
    body = cards(f"<p><span>{n + 10}</span><span>{n + 30}</span></p>" for n in range(6))

    assert {10, 30} <= set(rows_of(body, suggest(None, document_of(body))[0])[0].values())


@pytest.mark.parametrize("price", [*SPLIT_PRICES, LOOSE_PRICE])
def test_a_price_in_pieces_is_one_column(price):
    body = cards(price.format(n + 10) for n in range(6))

    rows = rows_of(body, suggest(None, document_of(body))[0])

    assert [row["price"] for row in rows] == [n + 10.25 for n in range(6)]
    assert set(rows[0]) == {"title", "link", "price"}


@pytest.mark.parametrize("price", [*SPLIT_PRICES, LOOSE_PRICE])
def test_a_click_on_a_piece_of_a_price_takes_all_of_it(price):
    body = cards(price.format(n + 10) for n in range(6))

    assert column(body, picked(body, "25<"), "price") == [n + 10.25 for n in range(6)]


@pytest.mark.parametrize("price", SPLIT_PRICES)
def test_an_example_is_typed_as_the_page_shows_it(price):
    example, other = (f"{STYLE}<h1>Spade</h1>{price.format(whole)}" for whole in (12, 340))

    proposal = learn(None, document_of(example), {"price": "$12.25"})

    assert rows_of(other, proposal) == [{"price": "$340.25"}]


def test_a_column_with_a_footnote_is_still_one_of_numbers():
    body = grid(["310", "470<sup>1</sup>", "95", "1200"])

    assert column(body, suggest(None, document_of(body))[0], "price") == [310, 470, 95, 1200]


def test_hidden_parts_and_columns_are_not_proposed():
    listed = cards(f'<p class="key">${n + 90}</p><p>${n + 10}</p>' for n in range(6))
    tabled = grid(f"${n + 10}" for n in range(6)).replace("<tr><td>", "<tr><td hidden>7</td><td>")

    assert rows_of(listed, suggest(None, document_of(listed))[0])[0] == {
        "title": "Garden tool 0",
        "link": "http://a.test/t/0",
        "price": 10,
    }
    assert rows_of(tabled, suggest(None, document_of(tabled))[0])[0] == {"name": "Garden tool 0", "price": 10}
