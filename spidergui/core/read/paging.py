"""The request for a next page: by a link, or by setting a parameter of the current request."""

from typing import Any

from spidergui.core import limits, request, urls
from spidergui.core.faults import Cause, skipped
from spidergui.core.job.rules import BY_ROWS, Rule
from spidergui.core.language import tr
from spidergui.core.read.document import Link
from spidergui.core.read.json_text import spelled
from spidergui.core.read.pieces import Fragment, JsonValue
from spidergui.core.table import as_text

_NO_MORE = ("0", "0.0", "false", "no", "n")


def by_link(current: str, link: Link) -> Link:
    """The pages of a pager are all asked for in the same way."""
    return link if link.fault else Link(request.moved(current, link.url))


def by_parameter(current: str, rule: Rule, piece: Fragment, rows: int, encoding: str) -> Link | None:
    """Return None where the piece says that there is no more."""
    value = piece.value if isinstance(piece, JsonValue) and isinstance(piece.value, int | float) else piece.text()
    if rule.has_finder and (value is False or value == "" or (rule.step and str(value).lower() in _NO_MORE)):
        return None
    url, body = request.url_of(current), request.body_of(current) if request.is_post(current) else None
    holder, name = _place_in(body, rule.param)
    if holder is not None and name not in holder and urls.parameter(url, rule.param) is not None:
        holder = None  # An API may take its search in the body, and its page in the query.
    now = urls.parameter(url, rule.param) if holder is None else holder.get(name)
    if rule.step:
        # Offsets start at 0, but page numbers at either 0 or 1, and the wrong guess would lose a page.
        count = "0" if now in (None, "") and rule.step != 1 else str(now)
        if not (count.isdecimal() and len(count) < 19):
            reason = tr(
                'The request has no number in "{param}" to count on from. Give it the first page\'s.', param=rule.param
            )
            return Link(f"{rule.param}={'' if now is None else now}", skipped(Cause.BAD_LINK, reason))
        value = int(count) + (rows if rule.step == BY_ROWS else rule.step)
    if holder is not None:
        holder[name] = _like(now, value) if rule.step else _sort_values(piece) or _like(now, value)
    else:
        url = urls.with_parameter(url, rule.param, as_text(value), encoding)
    if len(url) > limits.URL_LENGTH:
        reason = tr("The address is longer than the limit of {limit:,} characters.", limit=limits.URL_LENGTH)
        return Link(url[:200], skipped(Cause.LIMIT, reason))
    return Link(url if body is None else request.posted(url, body))


def _place_in(body: Any, param: str) -> tuple[dict[str, Any] | None, str]:
    """Return the table that holds a parameter. Dots lead into inner tables, as in variables.after."""
    if not (isinstance(body, dict) and body):
        return None, param
    outer, dot, rest = param.partition(".")
    while dot and param not in body and isinstance(body.get(outer), dict):
        body, param = body[outer], rest
        outer, dot, rest = param.partition(".")
    return body, param


def _sort_values(piece: Fragment) -> list[Any]:
    """A cursor may be an array of plain values, as Elasticsearch's search_after is."""
    values = piece.value if isinstance(piece, JsonValue) and isinstance(piece.value, list) else []
    return [spelled(one) if isinstance(one, str | dict | list) else one for one in values]


def _like(earlier: Any, value: str | int | float) -> str | int | float:
    """An API that was sent "1" may refuse 2, and the other way round."""
    if isinstance(earlier, str) and earlier:
        return as_text(value)
    is_number = isinstance(value, str) and value.isdecimal() and len(value) < 19
    return int(value) if type(earlier) is int and is_number else value
