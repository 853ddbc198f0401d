"""The request for a next page that has an address or a parameter."""

import re
from typing import Any

from spidergui.core.base import limits, urls
from spidergui.core.base.cells import as_text
from spidergui.core.base.faults import Cause, skipped
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.job.rules import BY_ROWS, VALUE, Rule
from spidergui.core.read.document import Link
from spidergui.core.read.fragments import Fragment, JsonValue
from spidergui.core.read.json_text import json_as_text

_NO_MORE = ("0", "0.0", "false", "no", "n")
_MOST_DIGITS = 18


def by_link(current: Request, link: Link) -> Link:
    """Return the request for a linked page, with the method and body of the current one."""
    return link if link.fault else Link(current.with_url(link.url))


def by_parameter(current: Request, rule: Rule, fragment: Fragment, rows: int, encoding: str) -> Link | None:
    """Return the current request with its parameter moved on, or None if the match says that there is no more."""
    value: str | int | float = fragment.text()
    if isinstance(fragment, JsonValue) and isinstance(fragment.value, int | float):
        value = fragment.value
    if rule.has_finder and _means_no_more(value, rule):
        return None
    request = _Parameters(current, encoding)
    if rule.step:
        step = rows if rule.step == BY_ROWS else rule.step
        for param in filter(None, (rule.param, rule.end_param)):
            now = request.get(param)
            # Offsets start at 0, but page numbers at either 0 or 1, and the wrong guess would lose a page.
            count = "0" if now in (None, "") and rule.step != 1 and param == rule.param else str(now)
            if not _is_whole_number(count):
                reason = tr(
                    'The request has no number in "{param}" to count on from. Give it the first page\'s.', param=param
                )
                return Link(Request(f"{param}={'' if now is None else now}"), skipped(Cause.BAD_LINK, reason))
            request.set(param, int(count) + step)
    else:
        request.set(rule.param, value, _array_cursor(fragment))
    if len(request.url) > limits.URL_LENGTH:
        reason = tr("The address is longer than the limit of {limit:,} characters.", limit=limits.URL_LENGTH)
        return Link(Request(request.url[:200]), skipped(Cause.LIMIT, reason))
    return Link(Request.with_fields(request.url, request.body))


class _Parameters:
    """A request's path, query and body, while they are changed."""

    def __init__(self, request: Request, encoding: str) -> None:
        self.url, self.body = request.url, request.fields
        self._encoding = encoding

    def get(self, param: str) -> Any:
        if VALUE in param:  # Many a list has index.html before its index_1.html.
            return found[1] if (found := self._end_of_path(param)) else 0
        holder, name = self._place_of(param)
        return urls.parameter(self.url, param) if holder is None else holder.get(name)

    def set(self, param: str, value: str | int | float, as_array: list[Any] | None = None) -> None:
        """Set a parameter. A body gets the value as an array, if it is one."""
        holder, name = self._place_of(param)
        if VALUE in param:
            path, mark, query = self.url.partition("?")
            found = self._end_of_path(param)
            folder = path[: found.start()] if found else path[: path.rindex("/") + 1]
            self.url = folder + param.replace(VALUE, urls.encoded(as_text(value), "utf-8")) + mark + query
        elif holder is None:
            self.url = urls.with_parameter(self.url, param, as_text(value), self._encoding)
        else:
            holder[name] = as_array or _typed_like(holder.get(name), value)

    def _end_of_path(self, param: str) -> re.Match[str] | None:
        """Find a parameter such as "index_{value}.html", which stands for the end of the path."""
        before, _, after = map(re.escape, param.partition(VALUE))
        return re.search(rf"(?<=/){before}(\d+){after}$", self.url.partition("?")[0])

    def _place_of(self, param: str) -> tuple[dict[str, Any] | None, str]:
        holder, name = _place_in(self.body, param)
        # An API may take its search in the body, and its page in the query.
        is_in_query = holder is not None and name not in holder and urls.parameter(self.url, param) is not None
        return None if is_in_query else holder, name


def _means_no_more(value: str | int | float, rule: Rule) -> bool:
    """Tell whether a value ends the paging. For a pager that does not count, 0 may be a cursor."""
    return value is False or value == "" or (bool(rule.step) and str(value).lower() in _NO_MORE)


def _is_whole_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= _MOST_DIGITS


def _place_in(body: Any, param: str) -> tuple[dict[str, Any] | None, str]:
    """Return the table that holds a parameter, and its key. Dots lead into inner tables, as in variables.after."""
    if not (isinstance(body, dict) and body):
        return None, param
    outer, dot, rest = param.partition(".")
    while dot and param not in body and isinstance(body.get(outer), dict):
        body, param = body[outer], rest
        outer, dot, rest = param.partition(".")
    return body, param


def _array_cursor(fragment: Fragment) -> list[Any]:
    """Return a cursor that is an array of plain values, as Elasticsearch's search_after is, or an empty list."""
    values = fragment.value if isinstance(fragment, JsonValue) and isinstance(fragment.value, list) else []
    return [json_as_text(value) if isinstance(value, str | dict | list) else value for value in values]


def _typed_like(earlier: Any, value: str | int | float) -> str | int | float:
    """Return a value in the type of the earlier one. An API that was sent "1" may refuse 2, and the other way round."""
    if isinstance(earlier, str) and earlier:
        return as_text(value)
    if type(earlier) is int and isinstance(value, str) and _is_whole_number(value):
        return int(value)
    return value
