"""The pool of renderer processes and their messages. One that hangs or crashes costs only its page."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from spidergui.core.base.faults import Cause, Fault, PageError
from spidergui.core.base.processes import Child, Ended
from spidergui.core.base.translation import tr
from spidergui.core.fetch.browser.requirements import NoBrowserError
from spidergui.core.fetch.transport import RequestHandle, RequestPhase

_START_SECONDS = 60
_CLOSE_SECONDS = 2
_POLL_SECONDS = 0.05
_PAGES_FOR_EACH_PROCESS = 200  # Chromium does not give all of a page's memory back.


class StartRenderer(NamedTuple):
    """The first message to a renderer process."""

    proxy_port: int


class OpenPage(NamedTuple):
    """Load a page. The password is the one under which the proxy serves it."""

    url: str
    password: str
    user_agent: str


class CallScript(NamedTuple):
    """Call a function in resources/render.js. It is answered with a ScriptResult."""

    script: str


class ClosePage:
    """Close the page. It is answered with the same message."""


class ScriptResult(NamedTuple):
    """What a script returned."""

    json: str  # Nothing while the page is not there yet.


class RendererUnavailable(NamedTuple):
    """Chromium cannot run on this computer."""

    reason: str


class Navigated(NamedTuple):
    """The page tried to go elsewhere, which only the crawl may do."""

    url: str
    by_form: bool


class Crashed:
    """The page's Chromium process has died."""


class Renderer:
    """The owner's end of one renderer process."""

    def __init__(self, proxy_port: int) -> None:
        self._child = Child("spidergui.core.fetch.browser.process")
        self._child.send(StartRenderer(proxy_port))
        self.pages = 0
        self.left: Navigated | None = None
        if not isinstance(first := self._child.receive(_START_SECONDS), ScriptResult):
            self.kill()
            reason = first.reason if isinstance(first, RendererUnavailable) else tr("QtWebEngine did not start.")
            raise NoBrowserError(
                tr(
                    "Pages' scripts cannot be run on this computer. {reason} See docs/reference/install.md.",
                    reason=reason,
                )
            )

    def open(self, message: OpenPage) -> None:
        self.pages += 1
        self.left = None
        self._child.send(message)

    def call(self, handle: RequestHandle, function: str, *arguments: object) -> Any:
        """Return what a function in render.js returns, or None while the page is not there.

        A script that never ends keeps this waiting until it is aborted.
        """
        self._child.send(CallScript(f"JSON.stringify(self.spider?.{function}(...{json.dumps(arguments)}))"))
        while True:
            handle.check_not_aborted()
            match self._child.receive(_POLL_SECONDS):
                case ScriptResult(text):
                    handle.progressed_at = time.monotonic()
                    return json.loads(text or "null")
                case Navigated() as left if left.url.startswith("http"):
                    self.left = self.left or left
                case Crashed() | Ended():
                    raise PageError(Fault(Cause.RENDERER, tr("The browser crashed on this page."), retry=True))

    def close_page(self) -> bool:
        """Close the page, and return whether the renderer is fit for another."""
        self._child.send(ClosePage())
        while (message := self._child.receive(_CLOSE_SECONDS)) is not None and not isinstance(message, Ended):
            if isinstance(message, ClosePage):
                return self.pages < _PAGES_FOR_EACH_PROCESS
        return False

    def kill(self) -> None:
        self._child.kill()


class RendererPool:
    """Starts renderers as they are needed, and reuses them."""

    def __init__(self, proxy_port: int, most: int) -> None:
        self._port = proxy_port
        self._free = threading.Semaphore(most)
        self._idle: list[Renderer] = []
        self._is_closed = False

    def warm_up(self) -> None:
        self._idle.append(Renderer(self._port))

    @contextmanager
    def borrow(self, handle: RequestHandle) -> Iterator[Renderer]:
        """Wait for a free renderer, and lend it for one page."""
        handle.step = RequestPhase.TURN
        while not self._free.acquire(timeout=_POLL_SECONDS):
            handle.check_not_aborted()
        renderer = None
        is_reusable = False
        try:
            renderer = self._take()
            handle.progressed_at = time.monotonic()
            handle.step = RequestPhase.RENDER
            yield renderer
            is_reusable = renderer.close_page()
        finally:
            if renderer and is_reusable and not self._is_closed:
                self._idle.append(renderer)
            elif renderer:
                renderer.kill()
            self._free.release()

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop().kill()

    def _take(self) -> Renderer:
        try:
            return self._idle.pop()
        except IndexError:
            return Renderer(self._port)
