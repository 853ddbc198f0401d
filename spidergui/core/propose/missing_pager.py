"""The change to a job that makes it go on from a page at which a run stopped short."""

from spidergui.core.base.translation import tr
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import Follow
from spidergui.core.propose.json.suggestion import for_reply
from spidergui.core.propose.next_page import buttons_for, propose_pagers
from spidergui.core.propose.proposal import RUNS_SCRIPTS, Proposal, next_page_proposal
from spidergui.core.read.document import Document


def propose_way_on(job: Job, document: Document, kind: str = TOP) -> Proposal | None:
    """Return the best pager for a page or reply, or else the clicking of its Load more button."""
    if document.json:
        rules = (rule for found in for_reply(document) for rule in found.rules.values())
        pager = next((rule for rule in rules if rule.get("follow") == Follow.NEXT), None)
        return next_page_proposal(job, document, kind, pager) if pager else None
    if pagers := propose_pagers(job, document, kind):
        return pagers[0]
    if kind == TOP and (caption := buttons_for(job, document).load_more()):
        return Proposal(title=tr("The next page"), settings={**RUNS_SCRIPTS, ("request", "click"): caption})
    return None
