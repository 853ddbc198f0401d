"""Splitting a command into words, as the shell that it was written for would.

shlex knows neither $'…' nor the carets of Windows, and browsers write both.
"""

import re

from spidergui.core.errors import UsageError
from spidergui.core.language import tr

LONGEST_COMMAND = 2**20
HOW_TO_COPY = tr("In the browser's Network panel, right-click one request and choose Copy ▸ Copy as cURL.")
SEVERAL = tr("This holds several requests, and a job starts from one. {how_to_copy}", how_to_copy=HOW_TO_COPY)
_CURL = r"curl(?:\.exe)?(?=\s+\S)"
_OTHER_TOOLS = {
    "PowerShell": r"\$session\s*=\s*New-Object|Invoke-(?:WebRequest|RestMethod)\s",
    tr("a call of fetch"): r"(?:await\s+)?fetch\(\s*[\"'`]",
}
_ANY_COMMAND = re.compile("|".join((_CURL, *_OTHER_TOOLS.values())), re.IGNORECASE)
_START = re.compile(rf"[\s\ufeff]*+(?:(?:```|#).*\n\s*+)*+(?:[$%>]\s*+)?{_CURL}", re.IGNORECASE)
_CARET = re.compile(r'("\^\n\n"|\^\n\n)|\^\n|\^([^A-Za-z0-9])|(?<=%)\^')
_CARET_QUOTED = re.compile(r'\^"(?:\^\\\^.|\^[^"]|[^^])*+(?:\^")?', re.DOTALL)
_GAP = re.compile(r"(?:\s|[\\`][ \t]*\n|\\(?=\s|\Z)|#.*|```)*+")
_PIECE = re.compile(
    r"""'(?P<single>[^']*+)'
    | \$'(?P<ansi>(?:[^'\\]++|\\.)*+)'
    | "(?P<double>(?:[^"\\]++|\\.|"")*+)"
    | \\\n | \\(?P<escaped>.)
    | (?P<bare>(?:[^\s'"\\$;&|`]++|\$(?!['(])|[;&](?![\s&]|\Z|curl\s))++)""",
    re.VERBOSE | re.DOTALL,
)
_ANSI_ESCAPE = re.compile(
    r"((?:\\x[0-9a-fA-F]{1,2}|\\[0-3]?[0-7]{1,2})+)|\\(u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5})|\\(.)"
)
_ANSI_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))


def command_in(text: str) -> str:
    """Return the text from where a copied request begins in it, in any tool's form, or nothing."""
    found = _ANY_COMMAND.search(text)
    return text[found.start() :] if found else ""


def split(text: str) -> list[str]:
    """Return the words after `curl`, up to any pipe."""
    if len(text) > LONGEST_COMMAND:
        raise UsageError(
            tr(
                "The command is longer than the limit of {longest_command:,} characters. {how_to_copy}",
                longest_command=LONGEST_COMMAND,
                how_to_copy=HOW_TO_COPY,
            )
        )
    text = text.replace("\r\n", "\n")
    if not (start := _START.match(text)):
        tool = next((name for name, sign in _OTHER_TOOLS.items() if re.search(sign, text, re.IGNORECASE)), "")
        if tool:
            raise UsageError(tr("This is {tool}, and no cURL command. {advice}", tool=tool, advice=HOW_TO_COPY))
        raise UsageError(tr("This is no cURL command. {advice}", advice=HOW_TO_COPY))
    text = text[start.end() :]
    if _is_for_cmd(text):
        if _has_lost_characters(text):
            raise UsageError(
                tr(
                    "“Copy as cURL (cmd)” has turned characters such as é or 书 into spaces. "
                    "Copy the request again with “Copy as cURL (bash)”, which works here on Windows too."
                )
            )
        text = _CARET.sub(lambda match: "\n" if match[1] else match[2] or "", text)
    words, at = [], 0
    while (at := _past_gap(text, at)) < len(text):
        if re.match(r"[;&|]|\d?>", text[at : at + 2]):
            if re.search(rf"\b{_CURL}", text[at:]):
                raise UsageError(SEVERAL)
            break
        word, at = _word(text, at)
        words.append(word)
    return words


def _is_for_cmd(text: str) -> bool:
    first_quote = re.search(r"""\^?"|'|\Z""", text)
    assert first_quote
    return first_quote[0] == '^"' or (first_quote[0] != "'" and bool(re.search(r"\^[\n&%]|\^\\\^", text)))


def _has_lost_characters(text: str) -> bool:
    """Chrome escapes each character outside ASCII, and then blanks it. It never escapes a true space."""
    return any("^ " in word[0].replace("^^", "") for word in _CARET_QUOTED.finditer(text))


def _past_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _word(text: str, at: int) -> tuple[str, int]:
    pieces = []
    while piece := _PIECE.match(text, at):
        at, found = piece.end(), piece[piece.lastgroup] if piece.lastgroup else ""
        if piece.lastgroup == "ansi":
            found = _ANSI_ESCAPE.sub(_unescaped, found)
        elif piece.lastgroup == "double":  # Firefox on Windows has doubled its quotes.
            found = re.sub(r'\\\n|\\([\\"$`])|"(")', lambda match: match[1] or match[2] or "", found)
        pieces.append(found)
    if text.startswith(("'", '"', "$'"), at):
        raise UsageError(tr("A quote in the command is never closed, so its end seems cut off. Copy it again."))
    if text.startswith(("$(", "`"), at):
        raise UsageError(tr("The command runs another command, and nothing is run here. Put its result in its place."))
    # Browsers escape the two halves of an emoji one by one.
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace"), at


def _unescaped(escape: re.Match[str]) -> str:
    if escape[2]:
        return chr(int(escape[2][1:], 16))
    if escape[3]:
        return _ANSI_LETTERS.get(escape[3], escape[0])
    data = bytes(int(one[1:], 16) if one[0] == "x" else int(one, 8) for one in escape[1].split("\\")[1:])
    try:
        return data.decode()
    except UnicodeDecodeError:  # Safari writes é as \xe9.
        return data.decode("latin-1")
