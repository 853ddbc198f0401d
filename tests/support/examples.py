"""Pages and jobs for the tests of rules from examples."""

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.job.file import parse_job
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.page_reader import read_page
from tests.support.project import PAGE_URL, job_text


def page_of(body, url=PAGE_URL):
    return Page(Request(url), body.encode(), "text/html; charset=utf-8")


def document_of(body):
    return Document(page_of(body), located=True)


def job_of(rules=None, **sections):
    return parse_job(job_text(rules=rules or {}, **sections))


def rows_with(proposal, body, job=None, kind=""):
    """Write a proposal into the job's text, and read a page with the result."""
    changed = parse_job(proposal.applied_to((job or job_of()).text))
    [reading] = read_page(changed, document_of(body), [kind], ReadBudget(), discover=False).readings
    return [row.cells for row in reading.rows]
