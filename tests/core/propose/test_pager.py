import pytest

from spidergui.core.propose.pager import find_pager
from tests.support.project import read
from tests.support.proposals import document_of

LAST = 9


def url_of(number):
    return f"http://a.test/list?page={number}"


def worded(back, on):
    def pager(number):
        earlier = back.format(f'href="{url_of(number - 1)}"') if number > 1 else ""
        return earlier + (on.format(f'href="{url_of(number + 1)}"') if number < LAST else "")

    return pager


def numbered(current, other="<a {}>{}</a>", gap="<span>…</span>"):
    def pager(number):
        def entry(n):
            if n == number:
                return current.format(n)
            return other.format(f'href="{url_of(n)}"', n) if abs(n - number) < 3 or n in (1, LAST) else gap

        return "".join(map(entry, range(1, LAST + 1)))

    return pager


PAGERS = {
    "English": worded("<a {}>Previous</a>", "<a {}>Next page »</a>"),
    "Chinese": worded("<a {}>上一页</a>", "<a {}>下一页</a>"),
    "German": worded("<a {}>Zurück</a>", "<a {}><span>Weiter</span></a>"),
    "Russian": worded("<a {}>Назад</a>", "<a {}>Следующая</a>"),
    "rel": worded("<a rel=prev {}></a>", "<a rel=next {}></a>"),
    "label": worded("<a {}></a>", '<a aria-label="Page suivante" {}></a>'),
    "arrows": worded("<a {}>&lt;</a>", '<a {}>&gt;</a><a href="?page=9">&gt;&gt;</a>'),
    "blog": worded('<a class="next" {}>Newer posts</a>', '<a class="previous" {}>Older posts</a>'),
    "marked": numbered('<span class="current">{}</span>'),
    "unmarked": numbered("<span>{}</span>"),
    "bold": numbered("<b>{}</b>"),
    "bare": numbered(" {} "),
    "items": numbered('<li class="active"><a href="#">{}</a></li>', "<li><a {}>{}</a></li>", "<li>…</li>"),
}


@pytest.mark.parametrize("seen", [1, 5])
@pytest.mark.parametrize("style", PAGERS)
def test_the_rule_leads_through_every_page_and_ends_on_the_last(style, seen):
    def page(number):
        return f'<h1>List</h1><div class="pages">{PAGERS[style](number)}</div>'

    rules = {"next": find_pager(document_of(page(seen), url_of(seen))).rule}

    for number in range(1, LAST + 1):
        _, result = read(page(number), rules, url=url_of(number))
        assert [link.url for link in result.readings[0].next] == ([url_of(number + 1)] if number < LAST else [])


@pytest.mark.parametrize("style", PAGERS)
def test_the_last_page_has_no_pager(style):
    assert find_pager(document_of(f'<div class="pages">{PAGERS[style](LAST)}</div>', url_of(LAST))) is None


@pytest.mark.parametrize(
    "body",
    [
        '<a rel="next" href="/story">A story about something else</a>',
        '<a href="/abort.html" title="ABORT">Next</a>',
        '<a class="carousel-next" href="/slide">›</a>',
        '<a href="?page=2">Next</a>',
        '<a href="/2.html">下一篇</a>',
    ],
)
def test_a_link_to_something_else_or_backwards_is_no_pager(body):
    assert find_pager(document_of(body, url_of(3))) is None
