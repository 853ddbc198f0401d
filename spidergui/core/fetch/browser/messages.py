"""What a renderer process and its owner say to each other."""

from typing import NamedTuple


class Start(NamedTuple):
    gateway_port: int


class Open(NamedTuple):
    url: str
    password: str
    user_agent: str


class Call(NamedTuple):
    """Of a function in resources/render.js. It is answered with a Value."""

    script: str


class Close:
    pass


class Value(NamedTuple):
    json: str  # Nothing while the page is not there yet.


class Unavailable(NamedTuple):
    reason: str


class Left(NamedTuple):
    """The page tried to go elsewhere, which only the crawl may do."""

    url: str
    by_form: bool


class Crashed:
    pass
