"""Rules that the window writes for the user: for a page, a detail page, an example, or a list built by scripts."""

import re
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from spidergui.core.base import urls
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.base.text import Span, listed, shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.fetch.browser.requirements import NoBrowserError
from spidergui.core.fetch.samples import Sample
from spidergui.core.job import editing
from spidergui.core.job.model import TOP
from spidergui.core.job.validation import Key
from spidergui.core.preview import scripted
from spidergui.core.preview.client import Previewer
from spidergui.core.preview.scripted import ScriptedList
from spidergui.core.propose.examples.details import detail_fields
from spidergui.core.propose.examples.learning import learn
from spidergui.core.propose.examples.patterns import pattern_for
from spidergui.core.propose.examples.repair import repair_rule
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.suggestion import suggest
from spidergui.ui.background import Tasks, in_thread
from spidergui.ui.design.advice_bar import Action, AdviceBar
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.design.rule_tree import RuleEdits
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import dialogs

_LOOKING = tr("Looking whether its scripts build a list…")
_FROM_JSON = tr("The page gets these rows from a JSON request. Asking for that directly is much faster.")

_DETAIL_PAGES_COMPARED = 3
_CHANGES_SHOWN = 8
_FILE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|wps|ofd|csv|zip|rar|7z|gz|jpe?g|png|gif|webp|mp[34])(?:[?#]|$)", re.IGNORECASE
)
DOWNLOADS = tr("The run will download each file, and put its path into the table. “Save as” says how it is named.")


class ScriptOffer:
    """Offers to run a page's scripts, or to use their JSON request, where scripts build its list."""

    def __init__(self, document: JobDocument, previews: PreviewController, bar: AdviceBar) -> None:
        self._document = document
        self._previews = previews
        self._bar = bar

    async def make(self, best: Proposal, choose: Callable[[Proposal], None]) -> None:
        """Look for such a list. Call this once the best proposal for the sample is in the job and in the bar."""
        job, text, sample = self._document.last_good, self._document.text, self._previews.sample
        if sample is None or not scripted.may_have_scripted_list(sample, best):
            return
        advice = self._bar.message.text()
        request = sample.page.request
        if urls.for_request(self._previews.typed_url) == request.url:
            request = request.with_url(self._previews.typed_url)  # With its #/route.
        looking = advice if sample.is_rendered else f"{advice} {_LOOKING}"
        self._bar.message.setText(looking)
        found, fault = None, ""
        try:
            with Previewer() as previewer:  # One of its own, so that the preview does not wait for it.
                found = await in_thread(
                    partial(scripted.find_scripted_list, job, sample, request, self._previews.sampler, previewer)
                )
        except NoBrowserError as error:
            fault = str(error)
        except (PageError, SpiderError):
            pass  # Nobody asked for this, and the plain page stands.
        finally:
            if is_still_shown := self._bar.message.text() == looking:
                self._bar.message.setText(f"{advice} {fault}".strip())
        if found and is_still_shown and (text, sample) == (self._document.text, self._previews.sample):
            self._offer(found, choose, is_rendered=sample.is_rendered)

    def _offer(self, found: ScriptedList, choose: Callable[[Proposal], None], *, is_rendered: bool) -> None:
        faster: Mapping[str, Action] = (
            {tr("Use the JSON request"): partial(self._ask_directly, found)} if found.source else {}
        )
        if is_rendered:
            if faster:
                self._bar.add(_FROM_JSON, faster)
            return
        text = tr("This page’s list is built by scripts. With them, it has {rows}.", rows=found.proposal.title) + (
            f" {_FROM_JSON}" if faster else ""
        )
        self._bar.advise(text, {tr("Run the scripts"): partial(self._switch, found, choose), **faster})

    def _switch(self, found: ScriptedList, choose: Callable[[Proposal], None]) -> None:
        self._previews.use(TOP, found.sample)
        self._document.history.beginMacro(tr("Run the Scripts"))
        self._document.set("", found.settings)
        choose(found.proposal)
        self._document.history.endMacro()

    def _ask_directly(self, found: ScriptedList) -> None:
        assert found.source
        command = scripted.as_curl(found.source, self._document.last_good)
        plain: dict[Key, None] = {
            ("request", name): None for name in ("browser", "wait_for", "scroll", "click", "most_loads")
        }
        self._previews.samples.clear()
        self._document.edit(
            tr("Use the JSON Request"), editing.with_values(editing.without_rules(self._document.text), plain)
        )
        self._bar.advise("")
        self._previews.request_found.emit(command)


class ProposalController(QObject):
    """Asks the preview process for rules, puts them into the job, and says so in the advice bar."""

    made = Signal(str)  # The name of a rule to select.

    def __init__(
        self, tab: QWidget, document: JobDocument, previews: PreviewController, edits: RuleEdits, bar: AdviceBar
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
            self._bar.advise(tr("Fix this first. {error}", error=self._document.error))
        elif self._previews.sample is None:
            self._bar.advise(tr("Fetch a page first."))
        else:
            self._tasks.cancel()
            self._tasks.start(work(*arguments))

    def apply(self, action: str, proposal: Proposal) -> str:
        """Put a proposal into the job, and return the name of its last rule."""
        before = self._document.last_good.columns
        text = editing.with_columns_followed(proposal.applied_to(self._document.text), before)
        self._document.edit(action, self._document.with_names_free(text))
        name = next(reversed(list(proposal.rules)), "")
        if name and name not in self._document.rules:  # An input column had that name.
            name = f"{name}_on_page"
        self.made.emit(name)
        return name

    async def for_the_page(self) -> None:
        """Replace the job's rules by the best proposal for the sample."""
        if self._document.rules and not await dialogs.ask(
            self._tab, tr("Propose rules in place of the job’s own?"), tr("Replace")
        ):
            return
        text = self._document.text
        self._previews.show_kind(TOP)
        entry = self._previews.entry
        proposals = await self._previews.ask(suggest, entry is not None and entry.is_entry)
        if proposals and text == self._document.text:  # Or the user has begun by hand.
            self._choose(proposals, proposals[0])
            await self.script_offer.make(proposals[0], lambda found: self._choose([found], found))

    def _choose(self, proposals: Sequence[Proposal], chosen: Proposal | None) -> None:
        emptied = editing.without_rules(self._document.text)
        text = self._document.with_names_free(chosen.applied_to(emptied)) if chosen else emptied
        self._document.edit(tr("Propose Rules"), text)
        self.made.emit(next(iter(self._document.rules), ""))
        others: dict[str, Action] = {
            other.title: partial(self._choose, proposals, other) for other in proposals if other is not chosen
        }
        addresses = chosen.addresses if chosen else {}
        files = [name for name, address in addresses.items() if _FILE.search(address)]
        actions = self.offers([name for name in addresses if name not in files], files)
        if chosen:
            others[tr("No rules: I will pick myself")] = partial(self._choose, proposals, None)
        actions[tr("Other choices")] = others
        warnings = " ".join(chosen.warnings) if chosen else ""
        found = tr("Found {title}. {warnings}", title=chosen.title, warnings=warnings) if chosen else ""
        self._bar.advise(f"{found.strip()} {self._how_to_pick}".strip(), actions)

    @property
    def _how_to_pick(self) -> str:
        return (
            tr("Click any value to make it a column.")
            if self._previews.is_json
            else tr("Click anything on the page to make it a column.")
        )

    def offers(self, links: Sequence[str], files: Sequence[str]) -> dict[str, Any]:
        """Return the next steps for columns that hold addresses. A JSON record may have many, to choose among."""
        actions: dict[str, Any] = {}
        for title, work, names in (
            (tr("Follow each link"), self.follow, links),
            (tr("Download each file"), self.download, files),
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
        listing = self._previews.sample
        rows = self._previews.preview.rows if self._previews.preview else []
        links = dict.fromkeys(self._previews.page_of(str(row.cells[name])) for row in rows if name in row.cells)
        self._bar.advise(tr("Fetching a few of the linked pages…"))
        pages: list[Sample] = []
        fault = tr("The rule finds no link.")
        for url in islice((url for url in links if url.startswith("http")), 2 * _DETAIL_PAGES_COMPARED):
            try:
                pages.append(await self._previews.fetch_detail(Request(url), listing, is_urgent=False))
            except (PageError, SpiderError) as error:
                fault = str(error)
            if len(pages) == _DETAIL_PAGES_COMPARED:
                break
        if not pages:
            self._bar.advise(tr("No linked page could be loaded. {fault}", fault=fault))
            return
        self._edits.change(name, {"follow": "detail"})
        self._previews.use(name, pages[0])
        proposal = await self._previews.ask(detail_fields, name, [sample.page for sample in pages[1:]])
        found = tr("No field stands out on this page.")
        if proposal and proposal.rules:
            self.apply(tr("Propose Fields"), proposal)
            self.made.emit(next(iter(proposal.rules)))
            found = tr("Each row also gets, from its own page: {rules}.", rules=listed(proposal.rules))
        self._bar.advise(f"{found} {self._how_to_pick}")

    async def from_value(self, value: str = "") -> None:
        """Add a column from a value that the user types."""
        answers = await dialogs.fields(
            self._tab,
            tr("A column from an example"),
            {tr("Its value on this page"): value, tr("Name of the column"): ""},
        )
        if answers and answers[0].strip():
            name = self._edits.free_name(answers[1].strip() or "column")
            self._offer(await self._previews.ask(learn, {name: answers[0]}, self._previews.kind))

    async def from_selection(self, place: Span) -> None:
        """Add a column from the text that is selected in the source."""
        self._offer(await self._previews.ask(pattern_for, self._previews.kind, *place))

    def _offer(self, proposal: Proposal | None) -> None:
        if proposal and proposal.rules:
            self._bar.advise(
                tr(
                    'Added the column "{name}". {warnings}',
                    name=self.apply(tr("Add Rule"), proposal),
                    warnings=" ".join(proposal.warnings),
                )
            )
        else:
            self._bar.advise(
                " ".join(proposal.warnings)
                if proposal and proposal.warnings
                else tr("No rule could be found for that.")
            )

    def ask_for_value(self, column: str, others: Callable[[], list[Sample]]) -> None:
        """Ask for the right value of a column that misses on this page, in order to fix its rule."""
        self._asked_on = self._previews.sample
        self.made.emit(self._document.last_good.rule_of(column))

        def start() -> None:
            self.start(self._fix, column, self._bar.value.text(), others())

        self._bar.advise(
            tr('"{column}" misses on this page. Type or paste the right value to fix its rule.', column=column),
            {tr("Fix"): start},
            asks=True,
        )

    async def _fix(self, column: str, value: str, samples: list[Sample]) -> None:
        rule = self._document.last_good.rule_of(column)
        others = [sample.page for sample in samples if sample is not self._previews.sample]
        fix = await self._previews.ask(repair_rule, self._previews.kind, rule, value, others, column) if rule else None
        if fix is None:
            self._bar.message.setText(
                tr("No rule gives that value here and still fits the other pages. Is it on the page as typed?")
            )
            return
        empty = tr("(empty)")
        lines = [shortened(f"{url}: {before or empty} → {after or empty}", 160) for url, before, after in fix.changes]
        what_else = (
            tr_count(len(lines), "It also changes {count:,} other page:", "It also changes {count:,} other pages:")
            if lines
            else tr("Nothing changes on the other pages.")
        )
        question = "\n".join(
            [
                tr("The fixed rule gives “{value}” here. {what_else}", value=shortened(value), what_else=what_else),
                *lines[:_CHANGES_SHOWN],
            ]
        )
        if await dialogs.ask(self._tab, question + "\n…" * (len(lines) > _CHANGES_SHOWN), tr("Fix the Rule")):
            self.apply(tr("Fix Rule"), fix.proposal)
            self._bar.advise(tr('Fixed the rule for "{column}".', column=column))

    def _withdraw_question(self) -> None:
        if not self._bar.value.isHidden() and self._previews.sample is not self._asked_on:
            self._bar.advise("")

    def _forget(self) -> None:
        self._tasks.cancel()
        self._bar.advise("")

    def _hide_if_undone(self) -> None:
        if self._document.history.canRedo():
            self._bar.advise("")
