import pytest

from spidergui.core.propose.pager import find_pager
from spidergui.core.propose.suggestion import NO_PAGER, SCRIPT_PAGER, suggest
from tests.core.propose.random_pagers import RandomPager, lost_pages
from tests.support.proposals import document_of, shop

LAST = 12


def numbers(current, shown, marker="<span class=current>{}</span>"):
    return " ".join(
        marker.format(n) if n == current else f'<a href="?page={n}">{n}</a>' for n in shown if 0 < n <= LAST
    )


def blocks(label, gap=""):
    def pager(number):
        first = (number - 1) // 5 * 5 + 1
        onward = f'{gap}<a href="?page={first + 5}">{label}</a>' if first + 5 <= LAST else ""
        return numbers(number, range(first, first + 5)) + onward

    return pager


PAGERS = {
    "arrow to the last": lambda n: numbers(n, range(n - 2, n + 3)) + f'<a href="?page={LAST}">»</a>',
    "arrow to a block": blocks("»"),
    "word to a block": blocks("Next"),
    "block after a gap": blocks("&gt;&gt;", "<span>…</span>"),
    "caption": lambda n: "<span>Pages:</span> " + numbers(n, range(LAST + 1), "<span>{}</span>"),
    "bold caption": lambda n: f"<b>Page {n} of {LAST}</b> " + numbers(n, range(LAST + 1), "<b>{}</b>"),
    "only links": lambda n: numbers(None, range(LAST + 1)),
    "a window of links": lambda n: numbers(None, range(n - 2, n + 3)),
}


@pytest.mark.parametrize("start", ["/list", "/list?page=1"])
@pytest.mark.parametrize("style", PAGERS)
def test_a_crawl_takes_every_page_once_and_in_order(site, project, style, start):
    pages = {n: f"<h2>Item {n}</h2><div class=pagination>{PAGERS[style](n)}</div>" for n in range(1, LAST + 1)}
    site.serve_all({"/list": pages[1]} | {f"/list?page={n}": page for n, page in pages.items()})
    pager = find_pager(document_of(pages[1], site.url(start)))

    project.crawl(site.url(start), rules={"item": {"css": "h2", "take": "each"}, "next": pager.rule})

    assert project.column("item") == [f"Item {n}" for n in pages]


@pytest.mark.parametrize("seen", [1, 5])
def test_random_pagers_lose_no_page(seen):
    pagers = enumerate(map(RandomPager, range(150)))
    results = {seed: lost_pages(pager, seen) for seed, pager in pagers if pager.last > seen}

    assert {seed: result for seed, result in results.items() if result[1]} == {}


def test_links_to_other_lists_are_not_followed_with_the_numbers():
    body = f'<div class=pagination>{numbers(None, range(5))} <a href="/offers">Offers</a></div>'

    assert find_pager(document_of(body, "http://a.test/list?page=1")) is None


@pytest.mark.parametrize(
    ("pager", "warning"),
    [
        ("", NO_PAGER),
        ('<a href="#top">Top</a>', NO_PAGER),
        ('<a class="disabled" href="#">Next</a>', NO_PAGER),
        ('<a href="javascript:go(2)">Next</a>', SCRIPT_PAGER),
        ('<b>1</b><a href="#" onclick="go(2)">2</a>', SCRIPT_PAGER),
        ("<button>Load more</button>", SCRIPT_PAGER),
    ],
)
def test_a_script_is_blamed_only_if_one_was_seen(pager, warning):
    body = shop().replace('<a href="?page=2">Next</a>', pager)

    assert suggest(None, document_of(body))[0].warnings == (warning,)
