"""What a renderer process and its owner say to each other."""

from typing import NamedTuple


class StartRenderer(NamedTuple):
    gateway_port: int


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
