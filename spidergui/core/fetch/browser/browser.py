"""Renders a fetched page: runs its scripts, waits until it is ready, and asks it for more rows."""

import os
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from w3lib.encoding import html_to_unicode

from spidergui.core.base import limits, urls
from spidergui.core.base.faults import Cause, Fault, PageError, too_large
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.text import duration, shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.fetch.browser.interceptor import Interceptor, SharedNetwork
from spidergui.core.fetch.browser.proxy import Proxy
from spidergui.core.fetch.browser.renderers import OpenPage, Renderer, RendererPool
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.fetch.politeness import Politeness
from spidergui.core.fetch.redirects import Redirect, RedirectKind
from spidergui.core.fetch.responses import Fetched, RawResponse
from spidergui.core.fetch.transport import RequestHandle
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import on_page

_POLL_SECONDS = 0.05
_STILL_SECONDS = 0.5
_RESTLESS_SECONDS = 3  # A page that changes this long after its last request has a clock or a slide show.
_LAST_CHANCE_SECONDS = 2  # Many lists show a spinner before they ask for their rows.
_LONGEST_WAIT = 10
_IDLE_REQUESTS_WAITED_FOR = 10

_LABELS = {"cp932": "shift_jis", "cp949": "euc-kr", "big5hkscs": "big5"}
_MOST_RENDERERS = 6  # Each takes a few hundred MB.


class PageWaiter:
    """Waits until an open page is ready to be read, and scrolls or clicks for more rows."""

    def __init__(
        self, job: Job, renderer: Renderer, interceptor: Interceptor, handle: RequestHandle, list_selector: str
    ) -> None:
        self._request = job.request
        self._stall_seconds = job.crawl.stall_seconds
        self._renderer = renderer
        self._interceptor = interceptor
        self._handle = handle
        self._list = list_selector
        self._patience = min(self._stall_seconds / 2, _LONGEST_WAIT)
        self.note = ""  # Why the page may lack rows.

    def wait_until_ready(self, wanted: str = "", at_least: float = _STILL_SECONDS) -> None:
        """Return once the page is still and has the wanted element, or has tried to leave."""
        interceptor = self._interceptor
        began = polled = time.monotonic()
        spent = 0.0
        idle_before = interceptor.idle_requests
        while not self._renderer.left:
            time.sleep(_POLL_SECONDS)
            state = self._renderer.call(self._handle, "state", wanted, self._list)
            now = time.monotonic()
            if interceptor.fault:
                raise PageError(interceptor.fault)
            # Our own delay is not held against the page, unless it keeps asking for nothing.
            if not interceptor.is_held_back or interceptor.idle_requests - idle_before > _IDLE_REQUESTS_WAITED_FOR:
                spent += now - polled
            polled = now
            lacks_rows = bool(state and state["lacksRows"])
            interceptor.abort_third_parties(self._patience / 2, self._stall_seconds if lacks_rows else 0)
            is_due = now - began >= (_LAST_CHANCE_SECONDS if lacks_rows else at_least)
            if is_due and state and state["isParsed"] and state["hasWanted"] and self._is_still(state, began, wanted):
                return
            if spent >= self._patience and self._may_give_up(state, spent):
                if not state["hasWanted"]:
                    self.note = tr(
                        '"{wanted}" had not appeared after {time}, and the page was read as it was.',
                        wanted=wanted,
                        time=duration(spent),
                    )
                return

    def load_more(self, most: int) -> None:
        """Scroll or click until the list stops growing, at most this many times."""
        for _ in range(most):
            before = self._measure()
            self._interceptor.reset_after_click()
            has_requested = self._ask_for_more()
            if not has_requested:  # The button may come back in a moment.
                self.wait_until_ready(at_least=_LAST_CHANCE_SECONDS)
                before = self._measure()
                has_requested = self._ask_for_more()
            if self._renderer.left or not (has_requested and self._grows(before)):
                if refusal := self._interceptor.own_refusal:
                    self.note = tr("The list may go on. {reason}", reason=refusal.reason)
                return
        self.note = tr_count(
            most,
            "Stopped after loading more rows {count:,} time. Raise most_loads for the rest.",
            "Stopped after loading more rows {count:,} times. Raise most_loads for the rest.",
        )

    def _measure(self) -> Any:
        measures = self._renderer.call(self._handle, "measure", self._list)
        if measures["size"] > limits.PAGE_BYTES:
            raise too_large()
        return measures

    def _grows(self, before: Any) -> bool:
        for at_least in (_STILL_SECONDS, _LAST_CHANCE_SECONDS):
            self.wait_until_ready(at_least=at_least)
            after = self._measure()
            measure = "rows" if after["rows"] else "elements"  # Not every list has a selector.
            if after[measure] > before[measure]:
                return True
        return False

    def _ask_for_more(self) -> bool:
        # By screens, since a long list may hold only the rows that are in view.
        while self._request.scroll and self._renderer.call(self._handle, "scroll", self._list):
            time.sleep(_POLL_SECONDS)
            if self._interceptor.is_busy:
                break
        has_clicked = self._request.click and self._renderer.call(
            self._handle, "click", self._request.click, self._list
        )
        return bool(self._request.scroll or has_clicked)

    def _is_still(self, state: Any, began: float, wanted: str) -> bool:
        interceptor = self._interceptor
        # With the wanted element there, a request that is kept open for news need not be waited out.
        is_busy = interceptor.is_busy and not (wanted and interceptor.is_only_hanging(self._patience / 2))
        quiet = 0 if is_busy else time.monotonic() - max(interceptor.busy_at, began)
        return bool(min(quiet, state["stillFor"]) >= _STILL_SECONDS or quiet >= _RESTLESS_SECONDS)

    def _may_give_up(self, state: Any, spent: float) -> bool:
        """Tell whether a restless page may be read as it is. Raise PageError if its data is overdue."""
        slow = self._interceptor.unanswered(self._patience / 2)
        if (slow or not (state and state["isParsed"])) and spent >= self._stall_seconds:
            reason = (
                tr(
                    "After {time} the page was still waiting for {url}.",
                    time=duration(spent),
                    url=shortened(slow[0].partition("?")[0]),
                )
                if slow
                else tr("After {time} the page was still loading.", time=duration(spent))
            )
            raise PageError(Fault(Cause.STALL, reason, retry=True))
        return bool(state and state["isParsed"] and not slow)


class Browser:
    """Runs pages' scripts in a pool of renderers, whose requests come back through the fetcher."""

    def __init__(self, fetcher: Fetcher, politeness: Politeness, script_cache: dict[str, RawResponse]) -> None:
        self._job = fetcher.job
        self._fetcher = fetcher
        self._shared = SharedNetwork(fetcher, politeness, script_cache)
        self._proxy = Proxy()
        most = min(self._job.crawl.threads, 1 + (os.cpu_count() or 1), _MOST_RENDERERS)
        self._renderers = RendererPool(self._proxy.port, most)

    def warm_up(self) -> None:
        self._renderers.warm_up()

    def close(self) -> None:
        self._renderers.close()
        self._proxy.shutdown()
        self._proxy.server_close()

    def render(
        self, page: Page, handle: RequestHandle, kinds: Sequence[str], most_loads: int = 0
    ) -> Fetched | Redirect:
        """Return the page as its scripts leave it, or raise PageError or NoBrowserError. Only HTML is changed."""
        mask = self._fetcher.builder.mask
        url = page.url
        is_html = "html" in page.content_type.lower() or (not page.content_type and b"<script" in page.body.lower())
        if not is_html:
            return Fetched(replace(page, body=mask.in_bytes(page.body)))
        declared = (
            f"text/html; charset={self._job.request.encoding}" if self._job.request.encoding else page.content_type
        )
        encoding = html_to_unicode(declared or None, page.body, url=url)[0]
        cookies = [("Set-Cookie", f"{pair}; Path=/") for pair in self._fetcher.cookies.for_scripts(url)]
        headers = [("Content-Type", f"text/html; charset={_label(encoding)}"), *cookies]
        interceptor = Interceptor(self._shared, page, RawResponse(200, headers, page.body))
        sent = self._fetcher.builder.build(Request(url), with_secret_parameters=True)
        agent = sent.headers["User-Agent"]
        location = f"{sent.url}{urls.route_of(url)}"  # Scripts read their key there.
        try:
            with self._renderers.borrow(handle) as renderer, self._proxy.serving(interceptor.answer) as password:
                renderer.open(OpenPage(location, password, agent.decode() if isinstance(agent, bytes) else agent))
                waiter = PageWaiter(self._job, renderer, interceptor, handle, self._list_of(kinds) or "")
                result = self._result(page, renderer, waiter, handle, kinds, most_loads or self._job.request.most_loads)
        finally:
            interceptor.close()
        if isinstance(result, Redirect):
            return replace(result, request=Request(mask.in_text(result.url)))
        body, encoding = _encode_for_store(result, encoding)
        if len(body) > limits.PAGE_BYTES:
            raise too_large()
        rendered = replace(
            page, body=mask.in_bytes(body), content_type=f"text/html; charset={encoding}", etag="", modified=""
        )
        return Fetched(rendered, waiter.note, interceptor.refusal, tuple(interceptor.json_replies))

    def _list_of(self, kinds: Sequence[str]) -> str | None:
        """Return the selector of the page's list, which is empty for a list that is found otherwise."""
        rules = (rule for kind in kinds for rule in on_page(self._job.page_rules[kind]))
        return next((rule.browser_selector for rule in rules if rule.repeats), None)

    def _result(
        self,
        page: Page,
        renderer: Renderer,
        waiter: PageWaiter,
        handle: RequestHandle,
        kinds: Sequence[str],
        most_loads: int,
    ) -> str | Redirect:
        settings = self._job.request
        url = page.url
        selector = self._list_of(kinds)
        waiter.wait_until_ready(settings.wait_for if TOP in kinds else "")
        self._fetcher.cookies.store_from_scripts(url, (renderer.call(handle, "cookies") or "").split("; "))
        if (left := renderer.left) and not left.by_form:
            return Redirect(
                Request(urls.for_request(left.url) + urls.route_of(left.url)), RedirectKind.SCRIPT, page.private
            )
        if (settings.scroll or settings.click) and (selector is not None or TOP in kinds):
            waiter.load_more(most_loads)
        if renderer.left:
            waiter.note = tr(
                "The page tried to go to another, and was read as it was. For a pager, follow its next link."
            )
        html: str = renderer.call(handle, "html", selector or "", url) or ""
        return html


def _label(encoding: str) -> str:
    """Return the web's name for one of Python's encodings."""
    return _LABELS.get(encoding) or re.sub(r"^cp(?=125|874)", "windows-", encoding.replace("_", "-"))


def _encode_for_store(html: str, encoding: str) -> tuple[bytes, str]:
    """Return a rendered page's bytes and their encoding.

    Links encode their queries as their page does. Only the Chinese encoding has every character, and can stay.
    """
    if encoding.startswith("gb"):
        return html.encode("gb18030", "replace"), "gb18030"
    return html.encode("utf-8-sig", "replace"), "utf-8"  # The BOM goes before any encoding that the job names.
