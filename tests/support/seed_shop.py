"""The site that the frozen stores were crawled from. Its pages must never change: add new ones instead.

A store holds its URLs with host and port. The site is therefore served as an HTTP proxy, which may have any port.
"""

import json
from urllib.parse import parse_qs

from tests.support.site import as_json, page, redirect, robots, status

ORIGIN = "http://seeds.test"
_NAMES = ["Bean", "Beet", "白菜", "Dill", "Kale", "Leek", "Okra", "Pea", "Rocket", "Sage"]
_GARDEN = "Sow it in warm soil with compost, water the seedling, and mulch the roots until the harvest. " * 4
_FOOTBALL = "The striker scored a late goal, and the referee gave the keeper a penalty in the league derby. " * 4
_PER_PAGE = 2


def serve_shop(site, edition):
    """Serve the shop as it is in an edition, from 1 to 5. Each adds a product, and changes the price of Beet."""
    products = [
        {"number": number, "name": name, "price": f"{number}.{edition if name == 'Beet' else 0}5"}
        for number, name in enumerate(_NAMES[: 5 + edition], 1)
    ]
    pages = [products[first : first + _PER_PAGE] for first in range(0, len(products), _PER_PAGE)]
    replies = {
        "/robots.txt": robots("User-agent: *\nDisallow: /staff"),
        "/search": lambda handler: _search_reply(pages, parse_qs(handler.body.decode()))(handler),
        "/api": lambda handler: _api_reply(pages, json.loads(handler.body))(handler),
        "/": _story("Welcome", "0.00", _FOOTBALL, "/list/1", "/club/1", "/staff"),
    }
    for number, listed in enumerate(pages, 1):
        more = f'<a class="next" href="/list/{number + 1}">Next</a>' if number < len(pages) else ""
        replies[f"/list/{number}"] = page(f"<title>Seeds</title>{_list(listed)}<p>{_GARDEN}</p>{more}")
    for number in range(1, 4):
        replies[f"/club/{number}"] = _story(f"Match {number}", "9.00", _FOOTBALL, f"/club/{min(number + 1, 3)}")
    for product in products:
        number = product["number"]
        replies[f"/item/{number}"] = _story(product["name"], product["price"], _GARDEN)
        replies[f"/sheet/{number}.pdf"] = page(sheet(number), "application/pdf")
    replies |= {"/item/4": status(404), "/item/3": redirect("/cabbage"), "/cabbage": replies["/item/3"]}
    site.serve_all({ORIGIN + path: reply for path, reply in replies.items()})


def sheet(number):
    return b"%%PDF-1.4\n%% How to sow number %d\n%%%%EOF\n" % number


def _story(name, price, text, *paths):
    links = "".join(f'<a href="{path}">more</a> ' for path in paths)
    return page(f"<title>Seeds</title><h1>{name}</h1><b>{price}</b><p>{text}</p><p>{links}</p>")


def _list(products):
    item = '<li><a class="item" href="/item/{number}">{name}</a> <b>{price}</b> <a href="/sheet/{number}.pdf">PDF</a>'
    return f"<ul>{''.join(item.format(**product) for product in products)}</ul>"


def _search_reply(pages, form):
    number = int(form["page"][0])
    more = f'<i class="next">{number + 1}</i>' if number < len(pages) else ""
    return page(f"<title>Seeds</title>{_list(pages[number - 1])}{more}")


def _api_reply(pages, query):
    number = int(query["after"] or 0)
    more = str(number + 1) if number + 1 < len(pages) else None
    return as_json({"shop": "Seeds", "items": pages[number], "more": more})
