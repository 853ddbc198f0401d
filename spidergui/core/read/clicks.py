"""Finds, on a page that has been fetched again, the element that an action is to click."""

from selectolax.lexbor import LexborNode

from spidergui.core.base.actions import NextPage, OpenLink
from spidergui.core.base.translation import tr
from spidergui.core.job.model import Job
from spidergui.core.read import links
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.controls import step_error
from spidergui.core.read.document import Document
from spidergui.core.read.extraction import Extraction, Memo


def element_for(job: Job, document: Document, action: NextPage | OpenLink) -> LexborNode:
    """Return the element to click, or raise PageError.

    The page's request must be the one that the action follows, since a pager of numbers counts from it.
    """
    links.apply_settings(document, job.request)
    extraction = Extraction(document, action.level, ReadBudget(), Memo(), None)
    for rules in list(job.page_rules.values())[action.level : action.level + 1]:
        rows = extraction.page_rows(rules)
        extraction.links_of(rows)
        extraction.next_links(len(rows), job.request.query_encoding)
    if isinstance(action, NextPage):
        action = NextPage(action.level)
        problem = tr("The Next button that leads to this page is gone. The list may have become shorter.")
    else:
        problem = tr('The row whose "{label}" leads to this page is no longer on its list page.', label=action.label)
    if action not in extraction.clicks:
        raise step_error(problem)
    return extraction.clicks[action]
