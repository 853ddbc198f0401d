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
from spidergui.core.fetch.transport import RequestHandle

_START_SECONDS = 60
_CLOSE_SECONDS = 2
_LOOK_UP_SECONDS = 0.05
_PAGES_FOR_EACH_PROCESS = 200  # Chromium does not give all of a page's memory back.


class StartRenderer(NamedTuple):
    proxy_port: int


class OpenPage(NamedTuple):
    url: str
    password: str
    user_agent: str


class CallScript(NamedTuple):
    """Of a function in resources/render.js. It is answered with a Value."""

    script: str


class ClosePage:
    pass


class ScriptResult(NamedTuple):
    json: str  # Nothing while the page is not there yet.


class RendererUnavailable(NamedTuple):
    reason: str


class Navigated(NamedTuple):
    """The page tried to go elsewhere, which only the crawl may do."""

    url: str
    by_form: bool


class Crashed:
    pass


class Renderer:
    def __init__(self, proxy_port: int) -> None:
        self._child = Child("spidergui.core.fetch.browser.process")
        self._child.send(StartRenderer(proxy_port))
        self.pages = 0
        self.left: Navigated | None = None
        if not isinstance(first := self._child.receive(_START_SECONDS), ScriptResult):
            self.kill()
            reason = first.reason if isinstance(first, RendererUnavailable) else tr("QtWebEngine did not start.")
            raise NoBrowserError(
                tr("Pages' scripts cannot be run on this computer. {reason} See docs/install.md.", reason=reason)
            )

    def open(self, order: OpenPage) -> None:
        self.pages, self.left = self.pages + 1, None
        self._child.send(order)

    def call(self, handle: RequestHandle, function: str, *arguments: object) -> Any:
        """Return None while the page is not there. A script that never ends keeps this waiting until it is aborted."""
        self._child.send(CallScript(f"JSON.stringify(self.spider?.{function}(...{json.dumps(arguments)}))"))
        while True:
            handle.check_not_aborted()
            match self._child.receive(_LOOK_UP_SECONDS):
                case ScriptResult(text):
                    handle.progressed_at = time.monotonic()
                    return json.loads(text or "null")
                case Navigated() as left if left.url.startswith("http"):
                    self.left = self.left or left
                case Crashed() | Ended():
                    raise PageError(Fault(Cause.RENDERER, tr("The browser crashed on this page."), retry=True))

    def close_page(self) -> bool:
        """Return whether it is fit for another."""
        self._child.send(ClosePage())
        while (message := self._child.receive(_CLOSE_SECONDS)) is not None and not isinstance(message, Ended):
            if isinstance(message, ClosePage):
                return self.pages < _PAGES_FOR_EACH_PROCESS
        return False

    def kill(self) -> None:
        self._child.kill()


class RendererPool:
    def __init__(self, proxy_port: int, most: int) -> None:
        self._port = proxy_port
        self._free = threading.Semaphore(most)
        self._idle: list[Renderer] = []
        self._is_closed = False

    def warm_up(self) -> None:
        self._idle.append(Renderer(self._port))

    @contextmanager
    def one(self, handle: RequestHandle) -> Iterator[Renderer]:
        handle.step = "turn"
        while not self._free.acquire(timeout=_LOOK_UP_SECONDS):
            handle.check_not_aborted()
        renderer, is_fit = None, False
        try:
            renderer = self._take()
            handle.progressed_at, handle.step = time.monotonic(), "render"
            yield renderer
            is_fit = renderer.close_page()
        finally:
            if renderer and is_fit and not self._is_closed:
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
