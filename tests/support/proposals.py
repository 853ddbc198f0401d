"""Pages to propose rules for, and what the rules then take."""

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.job.file import parse_job
from spidergui.core.read.document import Document
from tests.support.project import PAGE_URL, job_text, read

MENU = "<nav><ul>" + "".join(f'<li><a href="/s/{n}">Section number {n}</a></li>' for n in range(30)) + "</ul></nav>"


def document_of(body, url=PAGE_URL):
    return Document(
        Page(url if isinstance(url, Request) else Request(url), body.encode(), "text/html; charset=utf-8"), located=True
    )


def job_of(rules):
    return parse_job(job_text(rules=rules))


def rows_of(body, proposal, rules=None):
    _, result = read(body, {**(rules or {}), **proposal.rules}, clean=dict(proposal.clean))
    return [row.cells for row in result.readings[0].rows]


def shop(count=4):
    items = "".join(
        f'<li class="book"><img src="data:," data-src="/{n}.jpg"><h3><a href="/b/{n}">Book {n}</a></h3>'
        f'<span class="writer">Writer {n}</span><span class="cost">${n}.50</span><i>2024-03-{n % 28:02}</i></li>'
        for n in range(1, count + 1)
    )
    return f'{MENU}<h1>Shop</h1><ul class="books">{items}</ul><p class="pager"><a href="?page=2">Next</a></p>'
