"""Rules that the window writes for the user: for a whole page, a detail page, or an example."""

import re
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from spidergui.core.errors import SpiderError
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample
from spidergui.core.job import editing
from spidergui.core.job.model import TOP
from spidergui.core.preview.result import Place
from spidergui.core.propose.examples.details import detail_fields
from spidergui.core.propose.examples.learning import learn
from spidergui.core.propose.examples.mending import mend
from spidergui.core.propose.examples.selection import pattern_for
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.suggestion import suggest
from spidergui.core.wording import counted, shortened
from spidergui.ui import dialogs
from spidergui.ui.background import Tasks
from spidergui.ui.design.advice_bar import Action, AdviceBar
from spidergui.ui.design.previews import Previews
from spidergui.ui.design.rule_edits import RuleEdits
from spidergui.ui.design.script_offer import ScriptOffer
from spidergui.ui.document import JobDocument

_DETAIL_PAGES_COMPARED = 3
_CHANGES_SHOWN = 8
_FILE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|wps|ofd|csv|zip|rar|7z|gz|jpe?g|png|gif|webp|mp[34])(?:[?#]|$)", re.IGNORECASE
)
DOWNLOADS = "The run will download each file, and put its path into the table. “Save as” says how it is named."


class Proposing(QObject):
    made = Signal(str)  # The name of a rule to select.

    def __init__(
        self, tab: QWidget, document: JobDocument, previews: Previews, edits: RuleEdits, bar: AdviceBar
    ) -> None:
        super().__init__(tab)
        self._tab = tab
        self._document = document
        self._previews = previews
        self._edits = edits
        self._bar = bar
        self._tasks = Tasks(self)
        self.script_offer = ScriptOffer(document, previews, bar)
        self.is_allowed = True
        self._asked_on: Sample | None = None
        document.opened.connect(self._forget)
        previews.sample_changed.connect(self._withdraw_question)
        document.history.indexChanged.connect(self._hide_if_undone)

    def start(self, work: Callable[..., Coroutine[Any, Any, None]], *arguments: object) -> None:
        """Do one thing at a time, and only on a job that is valid, since proposals build on it."""
        if not self.is_allowed:
            return
        if self._document.error:
            self._bar.advise(f"Mend this first. {self._document.error}")
        elif self._previews.sample is None:
            self._bar.advise("Fetch a page first.")
        else:
            self._tasks.cancel()
            self._tasks.start(work(*arguments))

    def apply(self, action: str, proposal: Proposal) -> str:
        """Put a proposal into the job, and return the name of its last rule."""
        before = self._document.last_good.columns
        text = editing.with_columns_followed(proposal.applied_to(self._document.text), before)
        self._document.edit(action, self._document.with_names_free(text))
        name = next(reversed(list(proposal.rules)), "")
        self.made.emit(name := name if not name or name in self._document.rules else f"{name}_on_page")
        return name

    async def for_the_page(self) -> None:
        if self._document.rules and not await dialogs.ask(
            self._tab, "Propose rules in place of the job’s own?", "Replace"
        ):
            return
        text = self._document.text
        self._previews.show_kind(TOP)
        proposals = await self._previews.ask(suggest, bool((entry := self._previews.entry) and entry.is_entry))
        if proposals and text == self._document.text:  # Or the user has begun by hand.
            self._choose(proposals, proposals[0])
            await self.script_offer.make(proposals[0], lambda found: self._choose([found], found))

    def _choose(self, proposals: Sequence[Proposal], chosen: Proposal | None) -> None:
        emptied = editing.without_rules(self._document.text)
        text = self._document.with_names_free(chosen.applied_to(emptied)) if chosen else emptied
        self._document.edit("Propose Rules", text)
        self.made.emit(next(iter(self._document.rules), ""))
        others: dict[str, Action] = {
            one.title: partial(self._choose, proposals, one) for one in proposals if one is not chosen
        }
        addresses = chosen.addresses if chosen else {}
        files = [name for name, address in addresses.items() if _FILE.search(address)]
        actions = self.offers([name for name in addresses if name not in files], files)
        actions["Other choices"] = others | (
            {"No rules: I will pick myself": partial(self._choose, proposals, None)} if chosen else {}
        )
        found = f"Found {chosen.title}. {' '.join(chosen.warnings)}" if chosen else ""
        self._bar.advise(f"{found.strip()} {self._how_to_pick}".strip(), actions)

    @property
    def _how_to_pick(self) -> str:
        return f"Click {'any value' if self._previews.is_json else 'anything on the page'} to make it a column."

    def offers(self, links: Sequence[str], files: Sequence[str]) -> dict[str, Any]:
        """Return the next steps for columns that hold addresses. A JSON record may have many, to choose among."""
        actions: dict[str, Any] = {}
        for title, work, names in (
            ("Follow each link", self.follow, links),
            ("Download each file", self.download, files),
        ):
            choices = {name: partial(self.start, work, name) for name in names}
            if choices:
                actions[title] = choices if len(choices) > 1 and self._previews.is_json else choices[names[0]]
        return actions

    async def download(self, name: str) -> None:
        if name in self._document.rules:
            self.made.emit(self._edits.download(name))
            self._bar.advise(DOWNLOADS)

    async def follow(self, name: str) -> None:
        """Make a link lead to each row's own page, and propose that page's fields."""
        listing, rows = self._previews.sample, self._previews.preview.rows if self._previews.preview else []
        links = dict.fromkeys(self._previews.page_of(str(row.cells[name])) for row in rows if name in row.cells)
        self._bar.advise("Fetching a few of the linked pages…")
        pages: list[Sample] = []
        fault = "The rule finds no link."
        for url in islice((url for url in links if url.startswith("http")), 2 * _DETAIL_PAGES_COMPARED):
            try:
                pages.append(await self._previews.fetch_sample(url, listing, politely=True))
            except (PageError, SpiderError) as error:
                fault = str(error)
            if len(pages) == _DETAIL_PAGES_COMPARED:
                break
        if not pages:
            self._bar.advise(f"No linked page could be loaded. {fault}")
            return
        self._edits.change(name, {"follow": "detail"})
        self._previews.use(name, pages[0])
        proposal = await self._previews.ask(detail_fields, name, [sample.page for sample in pages[1:]])
        found = "No field stands out on this page."
        if proposal and proposal.rules:
            self.apply("Propose Fields", proposal)
            self.made.emit(next(iter(proposal.rules)))
            found = f"Each row also gets, from its own page: {', '.join(proposal.rules)}."
        self._bar.advise(f"{found} {self._how_to_pick}")

    async def from_value(self, value: str = "") -> None:
        answers = await dialogs.fields(
            self._tab, "A column from an example", {"Its value on this page": value, "Name of the column": ""}
        )
        if answers and answers[0].strip():
            name = self._edits.free_name(answers[1].strip() or "column")
            self._offer(await self._previews.ask(learn, {name: answers[0]}, self._previews.kind))

    async def from_selection(self, place: Place) -> None:
        self._offer(await self._previews.ask(pattern_for, self._previews.kind, *place))

    def _offer(self, proposal: Proposal | None) -> None:
        if proposal and proposal.rules:
            self._bar.advise(f'Added the column "{self.apply("Add Rule", proposal)}". {" ".join(proposal.warnings)}')
        else:
            self._bar.advise(
                " ".join(proposal.warnings) if proposal and proposal.warnings else "No rule could be found for that."
            )

    def ask_for_value(self, column: str, others: Callable[[], list[Sample]]) -> None:
        self._asked_on = self._previews.sample
        self.made.emit(self._document.last_good.rule_of(column))

        def start() -> None:
            self.start(self._mend, column, self._bar.value.text(), others())

        self._bar.advise(
            f'"{column}" misses on this page. Type or paste the right value to mend its rule.',
            {"Mend": start},
            asks=True,
        )

    async def _mend(self, column: str, value: str, samples: list[Sample]) -> None:
        rule = self._document.last_good.rule_of(column)
        others = [sample.page for sample in samples if sample is not self._previews.sample]
        mending = await self._previews.ask(mend, self._previews.kind, rule, value, others, column) if rule else None
        if mending is None:
            self._bar.message.setText(
                "No rule gives that value here and still fits the other pages. Is it on the page as typed?"
            )
            return
        lines = [
            shortened(f"{url}: {before or '(empty)'} → {after or '(empty)'}", 160)
            for url, before, after in mending.changes
        ]
        what_else = (
            f"It also changes {counted(len(lines), 'other page')}:" if lines else "Nothing changes on the other pages."
        )
        question = "\n".join([f"The mended rule gives “{shortened(value)}” here. {what_else}", *lines[:_CHANGES_SHOWN]])
        if await dialogs.ask(self._tab, question + "\n…" * (len(lines) > _CHANGES_SHOWN), "Mend the Rule"):
            self.apply("Mend Rule", mending.proposal)
            self._bar.advise(f'Mended the rule for "{column}".')

    def _withdraw_question(self) -> None:
        if not self._bar.value.isHidden() and self._previews.sample is not self._asked_on:
            self._bar.advise("")

    def _forget(self) -> None:
        self._tasks.cancel()
        self._bar.advise("")

    def _hide_if_undone(self) -> None:
        if self._document.history.canRedo():
            self._bar.advise("")
