"""Regex rules for a range of the source, made from what surrounds it."""

import re
from collections.abc import Iterator
from itertools import islice

from spidergui.core.base.text import Span
from spidergui.core.job.model import Job
from spidergui.core.job.patterns import group_spans, literal
from spidergui.core.job.rules import descend
from spidergui.core.propose.examples.finder import (
    FinderCandidate,
    Scope,
    scope_of_rule,
    scopes_of,
    text_rule,
    with_finder,
)
from spidergui.core.propose.examples.text import name_from
from spidergui.core.propose.naming import free_name, names_in
from spidergui.core.propose.proposal import Proposal, inside, try_out
from spidergui.core.propose.selectors import is_stable
from spidergui.core.read.document import Document

_REACH = 600
_MOST_TOKENS = 24
_NAMING = re.compile(r"""\s(?:itemprop|id|class|property|name)=(["'])([^"'<>]{1,40})\1""")
_NEXT_LABEL = re.compile(r"(?P<gap>\s*)[^\W\d]{1,20}(?P<more> [^\W\d]{1,20})?[:：]|\s*[|｜·•]")
_TOKEN = re.compile(
    r"""(?P<tag></?[a-zA-Z][\w:-]*)(?P<attributes>[^<>]*)> | (?P<comment><!--.*?-->)
      | (?P<space>\s+) | (?P<number>\d+(?:[.,]\d+)*)
      | (?P<attribute>[a-zA-Z][\w-]*)="[^"<>]*" | &\#?\w+; | [^\W\d]{1,30} | .""",
    re.VERBOSE | re.DOTALL,
)

_SHORTLIST = 40
_LABEL = re.compile(r"""(?:([^\W\d][\w ]{0,29})(?:[:：]|</(?:dt|th)>)(?:\s|<[^>]*>)*|class="([a-z_-]+)">\s*)$""")


def pattern_for(
    job: Job | None, document: Document, kind: str, start: int, end: int, rule: str = ""
) -> Proposal | None:
    """Propose a short pattern that takes exactly a range, if there is one. With `rule`, replace its finder."""
    if not (0 <= start < end <= len(document.text) and document.text[start:end].strip()):
        return None
    place = start, end
    old = job.data["rules"][rule] if job and rule in job.rules else {}
    name = rule or free_name(_name_before(document.text, start), names_in(job))
    columns = [column for column in job.rules[rule].columns if column != rule] if job and old else []
    scopes = [scope_of_rule(job, document, kind, rule)] if job and old else []
    # A rule can move to the list around the selection, but not into itself or what is in it.
    inner = {below.name for below in descend([job.rules[rule]])} if job and old else set()
    lists = [scope for scope in scopes_of(job, document, kind) if scope.parent not in inner]
    for scope in lists[:-1] + scopes + lists[-1:]:
        for finder in _patterns(document, scope, place, takes_all=old.get("take", "first") != "first"):
            # A column that was a pattern's only named group keeps its name.
            regex = with_group_named(finder.regex, columns[0]) if len(columns) == 1 else finder.regex
            entry = with_finder(old, FinderCandidate(regex=regex))
            if scope.parent != old.get("in", ""):
                entry = inside(scope.parent, {key: entry[key] for key in entry if key not in ("in", "on_url")})
            proposal = Proposal(text_rule(job, scope.parent, {name, *names_in(job)}) | {name: entry}, title=name)
            trial = try_out(proposal, document, job, kind)
            if trial and any(fragment.place() == place for fragment in trial.fragments(name)):
                return proposal
    return None


def _patterns(document: Document, scope: Scope, place: Span, *, takes_all: bool) -> list[FinderCandidate]:
    within = scope.around(place)
    if within is None:
        return []
    untried = sorted(set(patterns_around(document.text, place, within.place() or place)), key=_rank)
    exact = (finder for finder in untried if finder.finds_exactly(place, document, within))
    is_list = len(scope.fragments) > 1
    most = _SHORTLIST if is_list else 3
    # A rule that takes every match need not meet the selection first.
    shortlist = untried[:_SHORTLIST] if takes_all else list(islice(exact, most))
    if is_list:
        shortlist.sort(key=lambda finder: -scope.filled_by(finder, document))
    return shortlist


def _rank(finder: FinderCandidate) -> tuple[float, int, str]:
    return finder.cost, len(finder.regex), finder.regex


def _name_before(text: str, start: int) -> str:
    label = _LABEL.search(text[max(start - 200, 0) : start])
    return name_from(label[1] or label[2]) if label else "value"


def patterns_around(text: str, place: Span, bounds: Span) -> Iterator[FinderCandidate]:
    """Yield patterns with ever more of what stands before a range. Each is yet to be tried."""
    start = place[0]
    tokens = list(_TOKEN.finditer(text, max(start - _REACH, bounds[0]), start))[-_MOST_TOKENS:]
    endings = list(captures(text, place, bounds[1]))
    for loose in (False, True):
        left, has_words, has_name = "", False, False
        for number, token in enumerate(reversed(tokens)):
            is_text = not (token["tag"] or token["space"] or token["comment"])
            if loose and is_text and "<" in left:
                left = "[^<]*" + left.removeprefix(r"\s*").removeprefix("[^<]*")
                continue
            if not (token["space"] and left.startswith("[^<]*")):
                left = _general(token) + left
            has_words |= is_text and token[0][0].isalpha()
            has_name |= bool(token["tag"] and _name_in(token["attributes"]))
            if not token["space"]:
                vagueness = 3 if "<" in left else 4
                cost = (0 if has_words or has_name else vagueness) + number / 6 + loose / 2
                yield from (FinderCandidate(regex=left + ending, cost=cost + extra) for ending, extra in endings)
    if start - bounds[0] <= _REACH and not text[bounds[0] : start].strip():
        yield from (FinderCandidate(regex=r"^\s*" + ending, cost=2 + extra) for ending, extra in endings)


def captures(text: str, place: Span, bound: int) -> Iterator[tuple[str, float]]:
    """Yield a group for a range, with what ends it, and a cost."""
    start, end = place
    value = text[start:end]
    following = list(_TOKEN.finditer(text, end, min(end + _REACH, bound)))[:6]
    solid = next((token for token in following if not token["space"]), None)
    is_plain = "<" not in value
    gap = r"\s*" if following and following[0]["space"] else ""
    if is_plain and (solid is None or solid[0][0] == "<"):
        stop = "<" if solid else "$"
        yield (rf"([^<]*?)\s*{stop}" if gap else "([^<]*)"), 0
    elif following and following[0][0] in "\"'" and following[0][0] not in value:
        yield f"([^{following[0][0]}]*)", 0
    elif solid is None:
        yield r"(.*?)\s*$", 1
    if is_plain and len(value) <= 40 and any(map(str.isdigit, value)):
        yield f"({shape_of(value)})", 0.4
    if is_plain and (label := _NEXT_LABEL.match(text, end, bound)):
        # Another page may go on with another label, or with none.
        stop = r"\s+[^\W\d]+[:：]" if label["gap"] and not label["more"] else general(label[0])
        yield rf"([^<]*?)(?:{stop}|\s*<|\s*$)", 0.5
    right = ""
    for number, token in enumerate(following):
        right += token["tag"] + r"\b" if token["attributes"] else _general(token)
        if not token["space"]:
            is_word = token[0][0].isalnum()
            yield ("([^<]*?)" if is_plain else "(.*?)") + right, 0.6 + number / 3 + is_word
            if token["attributes"] or (is_plain and number > 1):
                break
    if is_plain and gap and not any(map(str.isspace, value)):
        yield r"([^\s<]+)", 1.2


def general(text: str) -> str:
    """Return a pattern for source text, in which numbers, white space and most attributes may vary."""
    return "".join(map(_general, _TOKEN.finditer(text)))


def shape_of(value: str) -> str:
    """Return a pattern for values of the same build, such as other telephone numbers."""
    return "".join(r"\d+(?:[.,]\d+)*" if token["number"] else _general(token) for token in _TOKEN.finditer(value))


def with_group_named(pattern: str, name: str) -> str:
    opening = group_spans(pattern)[0][0] + 1
    return f"{pattern[:opening]}?P<{name}>{pattern[opening:]}"


def _general(token: re.Match[str]) -> str:
    if token["tag"]:
        if not token["attributes"]:
            return f"{token['tag']}>"
        name = _name_in(token["attributes"])
        if name and name == token["attributes"].strip():
            return f"{token['tag']} {literal(name)}>" if token["attributes"][0] == " " else literal(name) + ">"
        return f"{token['tag']}[^>]*{literal(name)}[^>]*>" if name else rf"{token['tag']}\b[^>]*>"
    if token["attribute"] and not _name_in(f" {token[0]}"):
        return f'{token["attribute"]}="[^"]*"'
    if token["number"]:
        return r"\d+" if token[0].isdecimal() else r"[\d.,]+"
    return {"space": r"\s*", "comment": "<!--.*?-->"}.get(token.lastgroup or "") or literal(token[0])


def _name_in(attributes: str) -> str:
    named = (found for found in _NAMING.finditer(attributes) if all(map(is_stable, re.split("[ :]", found[2]))))
    return next((found[0].strip() for found in named), "")
