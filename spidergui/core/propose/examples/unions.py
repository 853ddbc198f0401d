"""One selector or pattern that covers an old layout and a new one."""

import re
from collections.abc import Sequence

from spidergui.core.job.patterns import group_spans
from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.selectors import with_scope

_COMMA_OR_NOT = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\((?:[^()]|\([^()]*\))*\)|[^,])+""")


def loosened(old: FinderCandidate) -> list[FinderCandidate]:
    """Return a plain selector with one of its demands dropped."""
    if not re.fullmatch(r"[\w\s.#>-]+", old.css):
        return []
    last = re.split(r"[\s>]+", old.css.strip())[-1]
    untagged = re.sub(r"^[\w-]+(?=[.#])", "", last)
    selectors = (old.css.removesuffix(last) + untagged, " ".join(old.css.replace(">", " ").split()), last, untagged)
    return [
        FinderCandidate(css, old.attr) for css in dict.fromkeys(selectors) if css != old.css and re.search("[.#]", css)
    ]


def joined(
    old: FinderCandidate, new: Sequence[FinderCandidate], group: int, *, is_nested: bool
) -> list[list[FinderCandidate]]:
    """Return three shapes of union: whichever comes first on the page, the new one first, and the old one first.

    `group` is the number that a new pattern's group must get, or 0 if it has a name.
    """
    if old.regex:
        alternatives = [_alternations(old.regex, one.regex, group) for one in new]
        return [[FinderCandidate(regex=pattern) for pattern in shape] for shape in zip(*alternatives, strict=True)]
    if not old.css:
        return []
    lists = [_comma_lists(old.css, one.css, is_nested=is_nested) for one in new if one.attr == old.attr]
    return [[FinderCandidate(css, old.attr) for css in shape] for shape in zip(*lists, strict=True)]


def _comma_lists(old: str, new: str, *, is_nested: bool) -> tuple[str, str, str]:
    olds = [with_scope(part.strip()) for part in _COMMA_OR_NOT.findall(old)]
    root = ":scope" if is_nested else ":root"

    def unless(others: Sequence[str], selector: str) -> str:
        absent = ", ".join(other.removeprefix(":scope ") for other in others)
        return f"{root}:not(:has({absent})) {selector.removeprefix(':scope ')}"

    new = with_scope(new)
    return (
        ", ".join([*olds, new]),
        ", ".join([new, *(unless([new], one) for one in olds)]),
        ", ".join([*olds, unless(olds, new)]),
    )


def _alternations(old: str, new: str, group: int) -> tuple[str, str, str]:
    if not group:
        # Each looks ahead from the start, so the old pattern's other groups keep their values. The later one wins.
        either, other = rf"(?=.*?(?:{old}))?", rf"(?=.*?{new})?"
        return f"{old}|{new}", rf"\A{either}{other}", rf"\A{other}{either}"
    old = old if group_spans(old) else f"({old})"
    new = "()" * (group - 1) + new
    return f"(?|{old}|{new})", rf"\A(?|.*?{new}|.*?(?:{old}))", rf"\A(?|.*?(?:{old})|.*?{new})"
