"""The pager of a JSON reply: a link, a cursor, a page number or an offset."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spidergui.core import request, urls
from spidergui.core.language import tr
from spidergui.core.propose.json.paging_facts import (
    Fact,
    Parameter,
    facts_around,
    graphql_query,
    parameters_of,
    whole_number,
)
from spidergui.core.propose.json.records import RecordList
from spidergui.core.propose.json.steps import Steps, path_of
from spidergui.core.propose.proposal import Entry
from spidergui.core.read import links
from spidergui.core.read.document import Document
from spidergui.core.read.json_text import spelled

# All of these are for names that `plain` has been through.
_LINK = r"(?:odata|hydra)?next(?:page|records)?(?:url|uri|link|href|path)?"
_CURSOR = (
    r"next(?:page)?(?:cursor(?:mark|str)?|token|marker|key|maxid)|endcursor|continuation(?:token)?|after|scrollid"
    r"|next(?:page)?|(?:max)?cursor|pagetoken|bookmark|[a-z]{2,3}continue"
)
_CURSOR_PARAMETER = (
    r"(?:page|next|start|max)?cursor(?:mark)?|(?:page)?after|(?:next|page|nextpage|pagination|continuation)token"
    r"|continuation|marker|scrollid|maxid|bookmark|next|[a-z]{2,3}continue"
)
_PAGE = r"(?:cur|curr|current)?page(?:no|num|number|index|idx|current)?|paged|pg"
_PAGE_IF_FIRST = r"p|pn|current"
_OFFSET = r"(?:page|result)?offset|skip(?:count)?|start(?:index|at|row|record)|firstresult"
_OFFSET_IF_FIRST = r"start|from|begin"
_END = r"end(?:index|row|record)?|to|stop"
_PAGES = r"totalpages?|pages|lastpage|nbpages|numpages"  # Not "pageCount", which may count one page's rows.
_MORE = r"has(?:more|next)(?:pages?|results|items|data)?|more"
_LAST = r"(?:is)?last(?:page)?|isend"
NO_PAGER = tr(
    "No way to a next page was found in the reply or the request. "
    "If there are more, add the first page's parameter to the request, such as page=1 or offset=0, and propose again."
)
NO_VARIABLE = tr('To get further pages, the query needs a variable for the cursor, such as "after: $cursor".')


class JsonPager(NamedTuple):
    rule: Entry
    source: Steps = ()  # The value in the reply that leads on.
    warnings: tuple[str, ...] = ()
    doubt: int = 0


def find_pagers(document: Document, records: RecordList) -> tuple[list[JsonPager], str]:
    """Return the pagers that the signs point to, the surest first, and what to say if none works."""
    search = _Search(document, records.outermost)
    found = [*search.by_link(), *search.by_cursor(), *search.by_counting(), *search.by_echo()]
    lacks_variable = search.query and search.fact("endcursor")
    return sorted(found, key=lambda pager: pager.doubt), NO_VARIABLE if lacks_variable else NO_PAGER


class _Search:
    def __init__(self, document: Document, records: RecordList) -> None:
        self._document, self._records = document, records
        self._facts = facts_around(document.json and document.json.value, records.steps)
        self._parameters = parameters_of(document.page.url)
        self.query = graphql_query(document.page.url)

    def facts(self, names: str) -> list[Fact]:
        return [fact for fact in self._facts if re.fullmatch(names, fact.name)]

    def fact(self, names: str) -> Fact | None:
        return next(iter(self.facts(names)), None)

    def by_link(self) -> Iterator[JsonPager]:
        for fact in self.facts(_LINK):
            rule = {"json": fact.path, "follow": "next"}
            if _is_address(fact.value) and (link := links.link_to(self._document, fact.value)):
                # Some servers leave the search out of their links, or give the name that they have behind a proxy.
                lost = {one.param for one in parameters_of(self._document.url)}
                lost -= {one.param for one in parameters_of(link.url)}
                is_odd = lost or link.fault or urls.host_of(link.url) != urls.host_of(self._document.url)
                yield JsonPager(rule, fact.steps, doubt=3 if is_odd else 0)
            elif fact.value is None and self._would_be_link(fact):  # There is one page today, and may be more later.
                yield JsonPager(rule, fact.steps, doubt=1)

    def by_cursor(self) -> Iterator[JsonPager]:
        more, sent = self._more(), [str(one.value) for one in self._parameters if one.value]
        asked = self._asked(_CURSOR_PARAMETER)
        for fact in self.facts(_CURSOR):
            is_vague = fact.name in ("next", "nextpage")
            if _is_address(fact.value) or isinstance(fact.value, bool) or str(fact.value) in sent:
                continue
            if (is_vague and not asked and (not fact.value or whole_number(fact.value) is not None)) or (
                not fact.value and not asked and not fact.name.startswith(("next", "end"))
            ):
                continue
            rule = {"json": f"{more} && {fact.path}" if more else fact.path, "follow": "next"}
            if param := self._variable("after") or (asked and asked.param):
                warnings = (_starts_late(asked),) if asked and asked.value not in (None, "", "*", 0, "0", "-1") else ()
                yield JsonPager(rule | {"param": param}, fact.steps, warnings)
            elif not self.query and fact.name != "endcursor":
                yield _guessed(rule, _usual_parameter(fact), fact)
        first = self._records.values[0]
        is_stripe_like = self._asked("startingafter") or any(fact.value == "list" for fact in self.facts("object"))
        if more and is_stripe_like and isinstance(first, dict) and "id" in first:
            path = f"{more} && {path_of((*self._records.steps, -1, 'id'))}"
            yield JsonPager({"json": path, "follow": "next", "param": "starting_after"}, doubt=1)

    def by_counting(self) -> Iterator[JsonPager]:
        has_end = any(whole_number(one.value) for one in self._parameters if re.fullmatch(_END, one.name))
        for names, names_if_first, step in ((_PAGE, _PAGE_IF_FIRST, 1), (_OFFSET, _OFFSET_IF_FIRST, "rows")):
            for asked in self._parameters:
                number = whole_number(asked.value)
                is_sure = re.fullmatch(names, asked.name)
                if number is None or not (is_sure or (number <= 1 and re.fullmatch(names_if_first, asked.name))):
                    continue
                if step == 1 or not has_end:  # The end of a window would have to move too.
                    condition = self._more() or (self._pages_left() if step == 1 else "")
                    rule = {"follow": "next", "param": asked.param, "step": step}
                    warnings = (_starts_late(asked),) if number > 1 else ()
                    yield JsonPager(
                        ({"json": condition} if condition else {}) | rule, (), warnings, 0 if is_sure else 1
                    )

    def by_echo(self) -> Iterator[JsonPager]:
        """The request names no page, but the reply says which it is, so nothing need be assumed of the first number."""
        if self.query:
            return
        condition = self._more() or self._pages_left()
        for fact in self.facts("next(?:page)?(?:no|num|number)?|nextoffset"):
            # A bare "next" may count pages or rows.
            if (number := whole_number(fact.value)) and (
                fact.name != "next" or number == 2 != len(self._records.values)
            ):
                param = "offset" if fact.name == "nextoffset" else self._page_parameter()
                yield _guessed({"json": fact.path, "follow": "next"}, param, fact)
        if page := self._page():
            current = page.path if type(page.value) is int else f"to_number({page.path})"
            path = f"{condition} && " * bool(condition) + f"sum([{current}, `1`])"
            yield _guessed({"json": path, "follow": "next"}, self._page_parameter(), page)
        for fact in self.facts(f"{_OFFSET}|start"):
            if whole_number(fact.value) == 0:
                rule = ({"json": more} if (more := self._more()) else {}) | {"follow": "next", "step": "rows"}
                yield _guessed(rule, str(fact.steps[-1]), fact)

    def _asked(self, names: str) -> Parameter | None:
        return next((one for one in self._parameters if re.fullmatch(names, one.name)), None)

    def _variable(self, argument: str) -> str:
        """Return the GraphQL variable that an argument is given, if the request has a table of variables."""
        found = re.search(rf"\b{argument}\s*:\s*\$(\w+)", self.query)
        asked = self._document.page.url
        body = request.body_of(asked) if found and request.is_post(asked) else None
        has_table = isinstance(body, dict) and isinstance(body.get("variables"), dict)
        return f"variables.{found[1]}" if found and has_table else ""

    def _would_be_link(self, fact: Fact) -> bool:
        is_named_so = re.search("url|uri|link|href", fact.path.lower())
        return bool(is_named_so or (fact.name == "next" and self.fact("previous") and self.fact("count")))

    def _page(self) -> Fact | None:
        names = f"{_PAGE}|current|number" if self.fact(_PAGES) else _PAGE
        return next((fact for fact in self.facts(names) if whole_number(fact.value) in (0, 1)), None)

    def _page_parameter(self) -> str:
        page = self._page()
        is_its_name = page and re.fullmatch("page(?:no|num|index)|current", page.name)
        return str(page.steps[-1]) if page and is_its_name else "page"

    def _more(self) -> str:
        """Return a condition that holds while there are more pages."""
        if more := next((fact for fact in self.facts(_MORE) if isinstance(fact.value, bool)), None):
            return more.path
        last = next((fact for fact in self.facts(_LAST) if isinstance(fact.value, bool)), None)
        return f"!({last.path})" if last else ""

    def _pages_left(self) -> str:
        """Put as a denial, so that a reply which leaves the total out does not end the paging."""
        page, pages = self._page(), self.fact(_PAGES)
        if page and pages and type(page.value) is type(pages.value) is int and pages.value > 0:
            return f"!({page.path} >= {pages.path})"
        return ""


def _is_address(value: object) -> bool:
    # A cursor in Base64 may begin with a slash.
    return isinstance(value, str) and bool(re.match(r"https?://|\?|/[\w./-]*(?:\?|[./-]\w+/?$)|[\w./-]+\?\w+=", value))


def _usual_parameter(fact: Fact) -> str:
    key = str(fact.steps[-1])
    if fact.name in ("next", "nextpage"):
        return "cursor"
    bare = re.sub(r"^(?:next_?|_)", "", key, flags=re.IGNORECASE)
    return key if fact.name == "nexttoken" or bare == key else bare[:1].lower() + bare[1:]


def _guessed(rule: Entry, param: str, fact: Fact) -> JsonPager:
    param = spelled(param)
    warning = tr(
        'The request has no parameter for the page, so "{param}" is inferred from the reply. '
        "If the run stops because page 2 repeats page 1, the site calls it something else.",
        param=param,
    )
    return JsonPager(rule | {"param": param}, fact.steps, (warning,), 2)


def _starts_late(asked: Parameter) -> str:
    return tr(
        'The request does not begin at the first page, since "{param}" is set. Earlier pages are not read.',
        param=asked.param,
    )
