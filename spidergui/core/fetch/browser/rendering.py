"""From a fetched page to the page that its scripts make of it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from w3lib.encoding import html_to_unicode

from spidergui.core import limits, request, urls
from spidergui.core.faults import Fault, too_large
from spidergui.core.fetch.browser.gateway import Proxy
from spidergui.core.fetch.browser.messages import OpenPage
from spidergui.core.fetch.browser.pacing import RateLimiter
from spidergui.core.fetch.browser.renderers import Renderer, RendererPool
from spidergui.core.fetch.browser.traffic import DataRequest, Interceptor, SharedNetwork
from spidergui.core.fetch.browser.waiting import PageWaiter
from spidergui.core.fetch.fetcher import Fetcher, RawResponse, Redirect
from spidergui.core.fetch.line import RequestHandle
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import on_page
from spidergui.core.language import tr
from spidergui.core.page import Page

_LABELS = {"cp932": "shift_jis", "cp949": "euc-kr", "big5hkscs": "big5"}
_MOST_RENDERERS = 6  # Each takes a few hundred MB.


@dataclass(frozen=True)
class Rendering:
    result: Page | Redirect
    note: str = ""
    refusal: Fault | None = None  # Why one of its requests was not made, which would explain an empty page.
    json_replies: tuple[DataRequest, ...] = ()


class Browser:
    def __init__(self, job: Job, fetcher: Fetcher, files: dict[str, RawResponse] | None = None) -> None:
        self.pacer = RateLimiter(job.crawl, fetcher)
        self._job, self._fetcher, self._shared = (
            job,
            fetcher,
            SharedNetwork(job, fetcher, self.pacer, {} if files is None else files),
        )
        self._gateway = Proxy()
        self._renderers = RendererPool(
            self._gateway.port, min(job.crawl.threads, 1 + (os.cpu_count() or 1), _MOST_RENDERERS)
        )

    def warm_up(self) -> None:
        self._renderers.warm_up()

    def close(self) -> None:
        self._renderers.close()
        self._gateway.shutdown()
        self._gateway.server_close()

    def render(self, page: Page, line: RequestHandle, kinds: Sequence[str], most_loads: int = 0) -> Rendering:
        """Raise PageError, or NoBrowserError. What is not HTML comes back as it is."""
        mask, url = self._fetcher.composer.mask, request.url_of(page.url)
        if not ("html" in page.content_type.lower() or (not page.content_type and b"<script" in page.body.lower())):
            return Rendering(replace(page, body=mask.in_bytes(page.body)))
        declared = (
            f"text/html; charset={self._job.request.encoding}" if self._job.request.encoding else page.content_type
        )
        encoding = html_to_unicode(declared or None, page.body, url=url)[0]
        cookies = [("Set-Cookie", f"{pair}; Path=/") for pair in self._fetcher.cookies.for_scripts(url)]
        headers = [("Content-Type", f"text/html; charset={_label(encoding)}"), *cookies]
        traffic = Interceptor(self._shared, page, RawResponse(200, headers, page.body))
        sent = self._fetcher.composer.compose(url, with_secret_parameters=True)
        agent, location = sent.headers["User-Agent"], f"{sent.url}{urls.route_of(url)}"  # Scripts read their key there.
        try:
            with self._renderers.one(line) as renderer, self._gateway.serving(traffic.answer) as password:
                renderer.open(OpenPage(location, password, agent.decode() if isinstance(agent, bytes) else agent))
                waiting = PageWaiter(self._job, renderer, traffic, line, self._list_of(kinds) or "")
                result = self._result(page, renderer, waiting, line, kinds, most_loads or self._job.request.most_loads)
        finally:
            traffic.close()
        if isinstance(result, Redirect):
            return Rendering(replace(result, url=mask.in_text(result.url)))
        body, encoding = _stored(result, encoding)
        if len(body) > limits.PAGE_BYTES:
            raise too_large()
        rendered = replace(
            page, body=mask.in_bytes(body), content_type=f"text/html; charset={encoding}", etag="", modified=""
        )
        return Rendering(rendered, waiting.note, traffic.refusal, tuple(traffic.json_replies))

    def _list_of(self, kinds: Sequence[str]) -> str | None:
        """Return the selector of the page's list, which is empty for a list that is found otherwise."""
        rules = (rule for kind in kinds for rule in on_page(self._job.page_rules[kind]))
        return next((rule.selector for rule in rules if rule.repeats), None)

    def _result(
        self,
        page: Page,
        renderer: Renderer,
        waiting: PageWaiter,
        line: RequestHandle,
        kinds: Sequence[str],
        most_loads: int,
    ) -> str | Redirect:
        asking, url = self._job.request, request.url_of(page.url)
        selector = self._list_of(kinds)
        waiting.settle(asking.wait_for if TOP in kinds else "")
        self._fetcher.cookies.keep_from_scripts(url, (renderer.call(line, "cookies") or "").split("; "))
        if (left := renderer.left) and not left.by_form:
            return Redirect(urls.for_request(left.url) + urls.route_of(left.url), tr("by a script"), page.private)
        if (asking.scroll or asking.click) and (selector is not None or TOP in kinds):
            waiting.load_more(most_loads)
        if renderer.left:
            waiting.note = tr(
                "The page tried to go to another, and was read as it was. For a pager, follow its next link."
            )
        html: str = renderer.call(line, "html", selector or "", url) or ""
        return html


def _label(encoding: str) -> str:
    """Return the web's name for one of Python's encodings."""
    return _LABELS.get(encoding) or re.sub(r"^cp(?=125|874)", "windows-", encoding.replace("_", "-"))


def _stored(html: str, encoding: str) -> tuple[bytes, str]:
    """A page's links spell their queries in its encoding. Only the Chinese one has every character, and can be kept."""
    if encoding.startswith("gb"):
        return html.encode("gb18030", "replace"), "gb18030"
    return html.encode("utf-8-sig", "replace"), "utf-8"  # The BOM goes before any encoding that the job names.
