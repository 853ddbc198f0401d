"""The text that a reader sees in an element. Digits of neighbouring elements never run together."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from spidergui.core.read.markup import BLOCKS, SHOWN_RAW
from spidergui.core.read.styles import Styles, class_words, lineage

# A text and the node that has it. The edge of a block is a space with no node.
TextRun = tuple[str, LexborNode | None]
BLOCK_EDGE: TextRun = (" ", None)

CURRENCY = r"(?:[$¢£¤¥₠-₿฿￠￡￥元円]|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|CNY|RMB|zł|Kč|kr|lei|Ft|руб)(?![A-Za-z]))"
PRICE_WORDS = frozenset("price prices pricing cost amount money preis prix precio prezzo prijs preco".split())
_CENTS_WORDS = frozenset("cent cents centavos centimes decimal decimals dec fraction frac pence penny".split())
_MARK_WORDS = frozenset("sup super superscript footnote fn fnref noteref".split())
_APART_WORDS = frozenset("badge count counter old was strike del".split())
_HIGHLIGHT_WORDS = frozenset("highlight highlighted hl hit match mark keyword digit".split())

_LEVELS = 6  # How far up from a text its elements are looked at.
_REACH = 40  # How much text beside a number tells what it is.
_SHORT_CELL = 25
_APART = "\0"  # A space that stands between two numbers.
_SUPERSCRIPTS = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")

# In runs that are joined by NUL: one that begins with a number, and either touches the last or follows a number.
_MEETING = re.compile(r"[^\s\0]\0[(+−-]?[0-9]|[0-9][.,€$]?[^\S\0]*+\0[\s\0]*+€?[0-9]")
_OPENS_NUMBER = re.compile(r"\s*+[(+−€-]?[0-9]|\s*+[+−-]\s*$")
_MARK = re.compile(r"\s*+(?:[(+−-]?[0-9]{1,3}\)?(?:[,–-] ?(?=[0-9]))?){1,4}(?<![0-9]{4})[a-z*]?\s*")
_WHOLE_AMOUNT = re.compile(
    r"(?<![0-9.,])(?P<whole>[0-9]{1,3}(?:[., ][0-9]{3})+|[0-9]+)(?P<mark>[.,]?) ?(?P<sign>[€$]?) ?$"
)
_CENTS = re.compile(r"\s*(?P<sign>€?)(?P<cents>[0-9]{2})(?P<rest>\s*|\s?[^\s0-9.,]{1,4}\s*)")
_CURRENCY_BEFORE = re.compile(rf"{CURRENCY} ?$")
_CURRENCY_AFTER = re.compile(rf"\s*{CURRENCY}")
_LIKE_THOUSANDS = re.compile(r"\D*+\d{1,3}(?:[., \0]\d{3})++(?:[.,]\d+)?\D*+")
_DATE = re.compile(r"[0-9]{4}[-/.][0-9]{2}[-/.][0-9]{2}|[0-9]{2}[-/.][0-9]{2}[-/.][0-9]{4}")
_ENDS_IN_DECIMALS = re.compile(r"[0-9][.,][0-9]{2}$")
_GAPS = ("gap", "column-gap")
_ZERO = re.compile(r"0(?:\.0+)?[a-z%]*")
_OFF_SCREEN = re.compile(r"-[0-9]{3,}[a-z]+")

_NO_TEXT = frozenset(("script", "style", "template", "iframe", "noembed", "noframes"))
_SPACED = BLOCKS | SHOWN_RAW


def join_runs(runs: Sequence[TextRun], styles: Styles) -> str:
    """Return the text of some runs, with white space collapsed."""
    texts = [text for text, _ in runs]
    if len(texts) < 2 or not _MEETING.search("\0".join(texts)):
        return " ".join("".join(texts).split())
    text = " ".join(_Line(list(_without_decoys(runs, styles)), styles).read().split())
    if _APART not in text:
        return text
    # "200 150" would be read as one number, with a space between its thousands.
    return text.replace(_APART, "; " if _LIKE_THOUSANDS.fullmatch(text) else " ")


def _without_decoys(runs: Sequence[TextRun], styles: Styles) -> Iterator[TextRun]:
    """Leave out digits that are made unreadable inside a number. Elsewhere such text fades in, or labels a picture."""
    start = 0
    for end in range(1, len(runs) + 1):
        if end < len(runs) and runs[end - 1][0][-1:].isdecimal() and runs[end][0][:1].isdecimal():
            continue
        number, start = runs[start:end], end
        readable = [run for run in number if not _is_unreadable(run[1], styles)] if number[1:] else number
        yield from readable or number


def _is_unreadable(node: LexborNode | None, styles: Styles) -> bool:
    return any(
        any(_ZERO.fullmatch(styles.value(element, name)) for name in ("opacity", "font-size"))
        or any(_OFF_SCREEN.fullmatch(styles.value(element, name)) for name in ("left", "text-indent"))
        for element in islice(lineage(node), 1)
    )


class _Line:
    """Runs that are written out one by one, each number as the elements around it set it."""

    def __init__(self, runs: Sequence[TextRun], styles: Styles) -> None:
        self._runs = runs
        self._styles = styles
        self._written: list[str] = []
        self._tail = ""  # The end of what has been written, with white space collapsed.
        self._is_short = sum(len(text.strip()) for text, _ in runs) <= _SHORT_CELL

    def read(self) -> str:
        previous, is_new_block = None, False
        for index, (text, node) in enumerate(self._runs):
            if node is None or not text.strip():
                is_new_block |= node is None
            else:
                if previous is not None and _OPENS_NUMBER.match(text):
                    text = self._set_apart(text) if is_new_block else self._number(index, previous)
                previous, is_new_block = node, False
            self._write(text)
        return "".join(self._written)

    def _write(self, text: str) -> None:
        self._written.append(text)
        tail = self._tail + text
        self._tail = (" ".join(tail.rsplit(maxsplit=_REACH)[-_REACH:]) + " " * tail[-1:].isspace())[-_REACH:]

    def _take_back(self, count: int = 0) -> None:
        """Remove the white space at the end of what is written, and so many other characters."""
        self._tail = self._tail.rstrip()
        while self._written:
            self._written[-1] = self._written[-1].rstrip()
            if not self._written[-1]:
                self._written.pop()
            elif count:
                self._written[-1], self._tail, count = self._written[-1][:-1], self._tail[:-1].rstrip(), count - 1
            else:
                break

    def _set_apart(self, text: str) -> str:
        if not (self._tail.rstrip()[-1:].isdecimal() and text.lstrip()[:1].isdecimal()):
            return text
        self._take_back()
        return _APART + text.lstrip()

    def _number(self, index: int, previous: LexborNode) -> str:
        """Return how to write a run that begins with a number, given the node of the text before it."""
        text, node = self._runs[index]
        is_touching = not (self._tail.endswith(" ") or text[0].isspace())
        follows_number = bool(_WHOLE_AMOUNT.search(self._tail)) or self._tail.rstrip()[-1:].isdecimal()
        if not (is_touching or follows_number):
            return text
        left, right = _own_elements(previous, node), _own_elements(node, previous)
        raised = next((one for one in islice(lineage(node), 3) if one.tag == "sup"), None)
        if raised is not None and self._is_all_in(raised):
            raised = None
        if follows_number and raised is None:
            raised = next(filter(self._is_raised, right), None)
        if follows_number and (cents := self._as_cents(index, right, raised)):
            return cents
        if raised is not None and _MARK.fullmatch(raised.text()) and (right or self._tail[-1:] in "⁺⁻⁽,"):
            return self._as_mark(index, raised)
        if raised is not None or self._are_apart(left, right, text, is_touching=is_touching):
            return self._set_apart(text)
        return text

    def _as_cents(self, index: int, elements: list[LexborNode], raised: LexborNode | None) -> str:
        """Return two digits as the decimals of the amount before them, if they are that."""
        text, node = self._runs[index]
        amount, cents = _WHOLE_AMOUNT.search(self._tail), _CENTS.fullmatch(text)
        if amount is None or cents is None:
            return ""
        if not any(class_words(one) & _CENTS_WORDS for one in elements):
            is_small = raised is not None or any(self._is_small(one) for one in elements)
            if not is_small or (raised is not None and self._is_footnote(raised)):
                return ""
            is_money = (
                amount["sign"]
                or cents["sign"]
                or (amount["mark"] and self._is_short)
                or cents["cents"][0] == "0"
                or _CURRENCY_BEFORE.search(self._tail, 0, amount.start())
                or _CURRENCY_AFTER.match(cents["rest"] + self._text_after(index))
                or any(class_words(one) & PRICE_WORDS for one in islice(lineage(node), 3))
            )
            if not is_money:
                return ""
        self._take_back(len(amount["mark"] + amount["sign"]))
        mark = amount["mark"] or ("," if "." in amount["whole"] else ".")
        return f"{mark}{cents['cents']}{amount['sign']}{cents['sign']}{cents['rest']}"

    def _as_mark(self, index: int, raised: LexborNode) -> str:
        """Return a footnote mark or an exponent in superscript digits."""
        text, before = self._runs[index][0], self._tail.rstrip()
        if self._text_after(index).startswith(("/", "⁄")):  # The top of a fraction.
            return self._set_apart(text)
        if re.search(rf"(?<![0-9] )(?<![0-9]){CURRENCY}$", before):  # The amount itself is raised.
            return text
        if before[-1:].isdecimal():
            is_footnote = self._is_footnote(raised)
            if re.search(r"(?<![0-9.,])10$", before):
                if is_footnote or self._tail.endswith(" ") or _CURRENCY_BEFORE.search(before[:-2]):
                    return ""  # It would be read as a power of ten.
            elif self._is_short and not is_footnote and _CENTS.fullmatch(text) and _WHOLE_AMOUNT.search(before):
                self._take_back()
                return f"^{text.lstrip()}"  # Cents, a footnote or a power: no cleaning step may choose.
            self._take_back()
            text = text.lstrip()
        return text.translate(_SUPERSCRIPTS)

    def _are_apart(self, left: list[LexborNode], right: list[LexborNode], text: str, *, is_touching: bool) -> bool:
        """Tell two numbers from one that is only split over elements, by the elements that hold just one side."""
        if not self._tail.rstrip()[-1:].isdecimal():
            return False
        if any(map(self._styles.strikes, left)) != any(map(self._styles.strikes, right)):
            return True
        names = [{word for one in side for word in class_words(one)} for side in (left, right)]
        if (names[0] ^ names[1]) & _APART_WORDS or any(map(self._is_block, left + right)):
            return True
        if not is_touching:
            return bool(left and right and names[0] != names[1])
        if any(one.tag in ("sub", "small") for one in right) or any(map(self._is_raised, left)):
            return True
        if any(self._has_margin(one, side) for side, own in (("right", left), ("left", right)) for one in own):
            return True
        if _DATE.match(text) or any(date.end() == len(self._tail) for date in _DATE.finditer(self._tail)):
            return True
        if (names[0] ^ names[1]) & _HIGHLIGHT_WORDS or not (left and right):
            return False
        if (row := right[-1].parent) is not None and any(self._styles.value(row, name) for name in _GAPS):
            return True
        if _ENDS_IN_DECIMALS.search(self._tail) and (names[0] != names[1] or left[-1].tag != right[-1].tag):
            return True
        # A counter may give each of its digits a class of its own.
        is_counter = len(left[0].text()) == len(right[0].text()) == 1
        return all(names) and names[0] != names[1] and not is_counter

    def _is_raised(self, element: LexborNode) -> bool:
        alignment = self._styles.value(element, "vertical-align")
        return element.tag == "sup" or alignment == "super" or bool(class_words(element) & _MARK_WORDS)

    def _is_small(self, element: LexborNode) -> bool:
        is_at_top = self._styles.value(element, "vertical-align") in ("top", "text-top")
        return element.tag in ("sub", "small") or (is_at_top and bool(self._styles.value(element, "font-size")))

    def _is_block(self, element: LexborNode) -> bool:
        return self._styles.value(element, "display") in ("block", "flex", "grid", "table-cell", "list-item")

    def _has_margin(self, element: LexborNode, side: str) -> bool:
        return bool(
            re.match(r"(?:[3-9]|[1-9][0-9]+)px|0?\.[2-9]|[1-9]r?em", self._styles.value(element, f"margin-{side}"))
        )

    def _is_footnote(self, raised: LexborNode) -> bool:
        is_linked = raised.css_first("a[href]") is not None or any(
            one.tag == "a" and (one.attrs.get("href") or "").startswith("#") and one.text() == raised.text()
            for one in islice(lineage(raised), 2)
        )
        return is_linked or "footnote" in class_words(raised) or raised.text().strip() in self._styles.footnotes

    def _is_all_in(self, element: LexborNode) -> bool:
        first = next(node for text, node in self._runs if text.strip())
        last = next(node for text, node in reversed(self._runs) if text.strip())
        return all(element.mem_id in {one.mem_id for one in islice(lineage(node), _LEVELS)} for node in (first, last))

    def _text_after(self, index: int) -> str:
        return "".join(text for text, _ in self._runs[index + 1 : index + 4])[:_REACH]


def _own_elements(node: LexborNode | None, other: LexborNode | None) -> list[LexborNode]:
    """Return the elements around a node that are not around another, innermost first."""
    shared = {element.mem_id for element in islice(lineage(other), 2 * _LEVELS)}
    return list(takewhile(lambda element: element.mem_id not in shared, islice(lineage(node), _LEVELS)))


def shown_text(root: LexborNode, styles: Styles, without: int = 0) -> str:
    """Return an element's text, less what is hidden inside it and the element whose `mem_id` is `without`."""
    runs: list[TextRun] = []
    above: list[tuple[LexborNode, bool, bool]] = []
    node, is_visible = None if root.tag in _NO_TEXT else root.first_child, True
    while node is not None or above:
        if node is None:
            node, is_spaced, is_visible = above.pop()
            if is_spaced:
                runs.append(BLOCK_EDGE)
        elif (tag := node.tag or "-") == "-text":
            if is_visible:
                runs.append((node.text_content or "", node))
        elif tag[0] != "-" and tag not in _NO_TEXT and not (without and node.mem_id == without):
            is_in_doubt = not is_visible or styles.may_hide(tag, node.attributes)
            if not (is_in_doubt and styles.is_removed(node)):
                above.append((node, is_spaced := tag in _SPACED, is_visible))
                if is_spaced:
                    runs.append(BLOCK_EDGE)
                if is_in_doubt:
                    is_visible = styles.is_visible(node, inherited=is_visible)
                node = node.first_child
                continue
        node = node.next
    return join_runs(runs, styles)
