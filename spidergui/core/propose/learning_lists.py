"""Example values that stand in one item of the page's main list mean all its items."""

from spidergui.core.job.model import Job
from spidergui.core.propose.examples.learning import learn
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.suggestion import suggest
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document

_FEWEST_ROWS = 3


def learn_with_list(job: Job | None, document: Document, values: dict[str, str]) -> Proposal:
    return _as_list(document, values) or learn(job, document, values)


def _as_list(document: Document, values: dict[str, str]) -> Proposal | None:
    best = suggest(None, document)[0].rules
    frame = {name: entry for name, entry in best.items() if entry.get("take") == "each" or entry.get("follow")}
    item = next((name for name, entry in frame.items() if entry.get("take") == "each"), "")
    is_sheet_of_facts = sum(entry.get("in") == item for entry in best.values()) == 2 and len(values) == 1
    framed = try_out(Proposal(frame), document) if item and not is_sheet_of_facts else None
    if framed is None or frame.keys() & values.keys():
        return None
    learnt = learn(framed.job, document, values)
    columns = {name: entry for name, entry in learnt.rules.items() if name != f"{item}_text"}
    proposal = Proposal({item: frame[item]} | columns | frame, learnt.clean, learnt.title)
    trial = try_out(proposal, document)
    if learnt.warnings or trial is None or not all(entry.get("in") for entry in columns.values()):
        return None
    full_rows = [row for row in trial.reading.rows if values.keys() <= row.cells.keys()]
    return proposal if len(full_rows) >= max(_FEWEST_ROWS, len(trial.trace.matches[item]) / 2) else None
