import pytest

from spidergui.core.base.actions import NextPage
from spidergui.core.job.file import parse_job
from spidergui.core.propose.element_rules import Purpose, rule_for_element
from spidergui.core.propose.next_page import more_rows_by, propose_pagers
from spidergui.core.propose.picking import pick
from spidergui.core.propose.proposal import BROWSER
from spidergui.core.propose.suggestion import suggest
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.clicks import element_for
from spidergui.core.read.page_reader import read_page
from tests.support.project import job_text
from tests.support.proposals import document_of, job_of, rows_of

LAST = 12
LIST = {"item": {"css": "ul.news li", "take": "each"}}


def news(number, count=4):
    items = (f'<li><a href="/n/{number}-{n}">Next steps for harbour {number}-{n}</a></li>' for n in range(count))
    return f'<ul class="news">{"".join(items)}</ul>'


def off(number, mark=" disabled"):
    return mark * (number == LAST)


def numbers(number, shown, current, other):
    return "".join((current if n == number else other).format(n) for n in shown if 0 < n <= LAST)


def block(number):
    first = (number - 1) // 5 * 5 + 1
    link = """<td><a to={0} href="javascript:__doPostBack('grid','Page${0}')">{1}</a></td>"""
    cells = [link.format(first - 1, "...")] * (first > 1)
    cells.append(numbers(number, range(first, first + 5), "<td><span>{}</span></td>", link.replace("{1}", "{0}")))
    cells += [link.format(first + 5, "...")] * (first + 5 <= LAST)
    return f"<form><table class=foot><tr>{''.join(cells)}</table></form>"


# What leads on has the number of its page in `to`.
PAGERS = {
    "word": lambda n: f'<a to={n + 1} href="javascript:;">Next</a>' * (n < LAST),
    "span": lambda n: f"<div><span>上一页</span><span to={n + 1} class='go{off(n)}'>下一页</span></div>",
    "label": lambda n: f"<button aria-label='Go to next page' to={n + 1}{off(n)}><svg></svg></button>",
    "title of a wrapper": lambda n: f"<ul><li title='Next Page' class='x{off(n)}'><button to={n + 1}></button></ul>",
    "class": lambda n: f"<div class=pager><i class=prev></i><i to={n + 1} class='next{off(n)}'></i></div>",
    "arrow": lambda n: f"<p>{n} / {LAST} <button>‹</button><button to={n + 1}{off(n)}>›</button></p>",
    "icon font": lambda n: f"<p>{n} of {LAST}<button to={n + 1}{off(n)}><i>chevron_right</i></button></p>",
    "picture": lambda n: f"<form><input type=image name=pager$next src=n.gif to={n + 1}{off(n)}></form>",
    "submit": lambda n: f"<form><input type=hidden name=page><input type=submit value=Next to={n + 1}{off(n)}></form>",
    "beside a jump": lambda n: (
        f"<div class=pager><a title='Next 5 Pages' class=jump-next to={n + 5}>•••</a>"
        f"<a class='next{off(n)}' to={n + 1}></a><a class=next-last to={LAST}></a></div>"
    ),
    "beside a carousel": lambda n: (
        "<div class=carousel><div><button class=next>Next</button></div></div>"
        f"<div class=foot><button class=next to={n + 1}{off(n)}>Next</button></div>"
    ),
    "beside a banner": lambda n: (
        "<div class=top><button aria-label=Previous>‹</button><button aria-label=Next>›</button></div>"
        f"<p class=foot><button>‹</button>{n} / {LAST}<button to={n + 1}{off(n)}>›</button></p>"
    ),
    "numbers": lambda n: (
        "<ul class=pages>"
        + numbers(n, range(n - 2, n + 3), "<li class='n is-active'>{}</li>", "<li class=n to={0}>{0}</li>")
        + "</ul>"
    ),
    "numbers and an arrow to the last": lambda n: (
        "<div class=pages>"
        + numbers(n, range(n - 2, n + 3), "<b>{}</b>", "<a to={0} href=# onclick=go({0})>{0}</a>")
        + f"<a to={LAST} href=# onclick=go({LAST})>»</a>" * (n < LAST)
        + "</div>"
    ),
    "numbers with a disabled one": lambda n: (
        f"<nav>{numbers(n, range(LAST + 1), '<button disabled>{}</button>', '<button to={0}>{0}</button>')}</nav>"
    ),
    "blocks of postbacks": block,
}


@pytest.mark.parametrize("style", PAGERS)
def test_the_rule_clicks_what_leads_on_from_every_page_and_nothing_on_the_last(style):
    pages = {n: news(n) + PAGERS[style](n) for n in range(1, LAST + 1)}
    job = job_of(LIST)

    paged = parse_job(propose_pagers(job, document_of(pages[1]))[0].applied_to(job.text))

    clicked = [element_for(paged, document_of(pages[n]), NextPage(0)).attrs["to"] for n in range(1, LAST)]
    assert clicked == [str(n) for n in range(2, LAST + 1)]
    assert read_page(paged, document_of(pages[LAST]), [""], ReadBudget(), discover=False).readings[0].next == []
    assert paged.request.browser == (style not in ("picture", "submit", "blocks of postbacks"))


def test_numbers_that_do_not_mark_the_current_page_are_counted():
    body = news(1) + "<div class=pages>" + "".join(f"<button>{n}</button>" for n in range(1, 5)) + "</div>"

    [proposal] = propose_pagers(job_of(LIST), document_of(body))

    assert proposal.pager == {"css": "div.pages button", "take": "each", "follow": "next"}


QUESTIONS = "".join(f"<li>How was day {n}? <input type=radio name=q{n}>Good</li>" for n in range(12))


@pytest.mark.parametrize(
    "body",
    [
        f"<form><ul class=news>{QUESTIONS}</ul><p>Page 1 of 3 <button name=page>Next page</button></form>",
        news(1, 12) + "<form method=post action=/checkout/address><button>Next</button></form>",
        news(1, 12) + "<form method=post><input type=email name=mail><button>Next</button></form>",
        news(1) + "<form method=post><input type=hidden name=token><button>Next</button></form>",
        news(1) + """<form><a href="javascript:__doPostBack('Wizard1$StepNextLink','')">Next</a></form>""",
        "<h1>Step 1 of 3: your plan</h1>" + news(1) + "<button onclick=go()>Next</button>",
        "<h1>购物车</h1>" + news(1) + "<button onclick=go()>下一页</button>",
        news(1) + "<div class=datepicker><div><a class=next>›</a></div></div>",
        news(1) + "<div><label>Name <input name=n></label><button onclick=go()>Next</button></div>",
        news(1) + "<p><button>Back</button><button onclick=go()>Next</button></p>",
        news(1, 12) + "<form method=post>Was this useful? <button>1</button><button>2</button></form>",
        news(1) + "<p>Was this useful? <button>1</button><button>2</button><button>3</button></p>",
        news(1) + "<div role=dialog><p>Welcome!</p><button>Next</button></div>",
        news(1) + "<div hidden><button>Next</button></div>",
    ],
)
def test_a_next_that_is_no_pager_is_not_offered(body):
    assert propose_pagers(job_of(LIST), document_of(body)) == []


def test_a_list_of_payments_has_a_pager_all_the_same():
    body = f"<div class=payments>{news(1)}<p class=pager>1-4 of 48 <button>Next</button></p></div>"

    assert len(propose_pagers(job_of(LIST), document_of(body))) == 1


def test_a_click_on_a_next_button_gives_the_pager_with_the_browser():
    body = news(1) + "<ul class=pager><li class=next><button><span>Next</span></button></li></ul>"
    job, document = job_of(LIST), document_of(body)

    for start in ("<li class=next", "<button", "<span>Next"):
        picked = pick(job, document, "", body.index(start))
        assert (picked.pager["follow"], picked.settings) == ("next", {BROWSER: True})


@pytest.mark.parametrize(
    ("link", "settings"),
    [("<span onclick=show({0})>Bid {0}</span>", {BROWSER: True}), ("<button name=bid value={0}>Bid {0}</button>", {})],
)
def test_an_element_without_an_address_can_be_a_detail_link(link, settings):
    body = f"<form><ul class=news>{''.join(f'<li>{link.format(n)}' for n in range(3))}</ul></form>"

    rule = rule_for_element(job_of(LIST), document_of(body), "", body.index(link[:5]), Purpose.DETAIL_LINK)

    rules = LIST | {"link": {"in": rule.parent, **rule.finder, "follow": "detail"}}
    job = parse_job(job_text(rules=rules, request={"browser": bool(rule.settings)}))
    rows = read_page(job, document_of(body), [""], ReadBudget(), discover=False).readings[0].rows
    assert [row.details["link"].request.actions[0].label for row in rows] == ["Bid 0", "Bid 1", "Bid 2"]
    assert rule.settings == settings


@pytest.mark.parametrize("key", ["", "aria-colindex", "data-col"])
def test_a_grid_of_plain_elements_gets_its_columns_by_their_headers(key):
    def line(role, texts, order=(0, 1)):
        cells = (f"<div role={role} {key and f'{key}={n + 1}'}><span>{texts[n]}</span></div><i></i>" for n in order)
        return f"<div role=row>{''.join(cells)}</div>"

    rows = [(f"Ferry {n}", "Leeds") for n in range(5)]
    lines = [line("gridcell", row, (1, 0) if key and n == 3 else (0, 1)) for n, row in enumerate(rows)]
    body = f"<div role=grid>{line('columnheader', ('Boat', 'Port'))}{''.join(lines)}</div>"

    assert rows_of(body, suggest(None, document_of(body))[0]) == [{"Boat": boat, "Port": port} for boat, port in rows]


def test_headers_in_a_table_of_their_own_name_the_columns():
    rows = "".join(f"<tr><td>Ferry {n}<td>Port {n}" for n in range(4))
    body = f"<div><table><tr><th>Boat<th>Port<th></table></div><div><div><table>{rows}</table></div></div>"

    assert rows_of(body, suggest(None, document_of(body))[0])[0] == {"Boat": "Ferry 0", "Port": "Port 0"}


def test_a_pager_inside_the_table_gives_no_row_on_the_next_page():
    def grid(pager):
        rows = "".join(f"<tr><td>Ferry {n}<td>Port {n}" for n in range(4))
        return f"<table id=boats><tr><th>Boat<th>Port{rows}<tr><td colspan=2><table><tr>{pager}</table></table>"

    proposal = suggest(None, document_of(grid("<td>Next")))[0]

    assert len(rows_of(grid("<td>Previous<td>Next"), proposal)) == 4


def test_a_load_more_button_counts_while_it_is_still_hidden_unless_it_is_an_items():
    button = "<button hidden>Load more</button>"
    bodies = (news(1) + button, news(1).replace("</li>", f"{button}</li>"))

    assert [more_rows_by(job_of(LIST), document_of(body)).button for body in bodies] == ["Load more", ""]
