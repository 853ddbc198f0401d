"""Offering to run a page's scripts, or to ask its API, where they build a list that a plain fetch lacks."""

from collections.abc import Callable, Mapping
from functools import partial

from spidergui.core import request, urls
from spidergui.core.errors import SpiderError
from spidergui.core.faults import PageError
from spidergui.core.fetch.browser.needs import NoBrowserError
from spidergui.core.job import editing
from spidergui.core.job.entries import Key
from spidergui.core.job.model import TOP
from spidergui.core.language import tr
from spidergui.core.preview import scripted
from spidergui.core.preview.previewer import Previewer
from spidergui.core.preview.scripted import ScriptedList
from spidergui.core.propose.proposal import Proposal
from spidergui.ui.background import in_thread
from spidergui.ui.design.advice_bar import Action, AdviceBar
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.document import JobDocument

_LOOKING = tr("Looking whether its scripts build a list…")
_FROM_JSON = tr("The page gets these rows from a JSON request. Asking for that directly is much faster.")


class ScriptOffer:
    def __init__(self, document: JobDocument, previews: PreviewController, bar: AdviceBar) -> None:
        self._document, self._previews, self._bar = document, previews, bar

    async def make(self, best: Proposal, choose: Callable[[Proposal], None]) -> None:
        """Call this once the best proposal for the sample is in the job, and the bar has told of it."""
        job, text, sample = self._document.last_good, self._document.text, self._previews.sample
        if sample is None or not scripted.may_have_scripted_list(sample, best):
            return
        said, asked = self._bar.message.text(), sample.page.url
        if urls.for_request(self._previews.typed_url) == request.url_of(asked):
            asked = request.moved(asked, self._previews.typed_url)  # With its #/route.
        self._bar.message.setText(looking := said if sample.is_rendered else f"{said} {_LOOKING}")
        found, fault = None, ""
        try:
            with Previewer() as previewer:  # One of its own, so that the preview does not wait for it.
                found = await in_thread(
                    partial(scripted.find_scripted_list, job, sample, asked, self._previews.sampler, previewer)
                )
        except NoBrowserError as error:
            fault = str(error)
        except (PageError, SpiderError):
            pass  # Nobody asked for this, and the plain page stands.
        finally:
            if is_still_shown := self._bar.message.text() == looking:
                self._bar.message.setText(f"{said} {fault}".strip())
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
