"""Parses a curl command as its shell and curl would. No message quotes a value, since any may be a secret.

shlex knows neither $'…' nor the carets of Windows, and browsers write both.
"""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import quote_plus, unquote

from spidergui.core.base.errors import UsageError
from spidergui.core.base.translation import tr
from spidergui.core.job.start_urls import has_range

LONGEST_COMMAND = 2**20
HOW_TO_COPY = tr("In the browser's Network panel, right-click one request and choose Copy ▸ Copy as cURL.")
_SEVERAL_REQUESTS = tr("This holds several requests, and a job starts from one. {how_to_copy}", how_to_copy=HOW_TO_COPY)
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
_FRAGMENT = re.compile(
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

_MAX_OPTIONS = 1000
_LONG_NAMES = dict(
    pair.split("=")
    for pair in """H=header b=cookie d=data G=get X=request u=user A=user-agent e=referer g=globoff F=form I=head
    T=upload-file k=insecure x=proxy o=output c=cookie-jar m=max-time w=write-out D=dump-header r=range z=time-cond
    s=silent S=show-error v=verbose i=include L=location f=fail O=remote-name J=remote-header-name N=no-buffer
    q=disable 4=ipv4 6=ipv6 0=http1.0 #=progress-bar""".split()
)
_DATA_OPTIONS = ("data", "data-ascii", "data-raw", "data-binary", "data-urlencode", "json")
_WITH_A_VALUE = frozenset(
    """header cookie request user user-agent referer url url-query oauth2-bearer output cookie-jar max-time write-out
    dump-header range time-cond connect-timeout retry retry-delay retry-max-time max-redirs limit-rate""".split()
).union(_DATA_OPTIONS)
_FLAGS = frozenset(
    """get globoff insecure compressed silent show-error verbose include show-headers location location-trusted fail
    fail-with-body remote-name remote-header-name no-buffer disable ipv4 ipv6 http1.0 http1.1 http2 http3 basic
    progress-bar no-progress-meter path-as-is tlsv1.2 tlsv1.3 no-keepalive ssl-no-revoke""".split()
)
MULTIPART = tr("This request sends a multipart form, as for an upload. SpiderGUI sends only plain forms and JSON.")
_UNSUPPORTED = {
    "form": MULTIPART,
    "form-string": MULTIPART,
    "head": tr("This is a HEAD request, which brings no page. Remove -I from the command."),
    "upload-file": tr("This request uploads a file. SpiderGUI only reads, with GET and POST."),
    "proxy": tr("The command names a proxy. Remove that from it, and give the proxy in the job's settings."),
}


def command_in(text: str) -> str:
    """Return the text from where a copied request begins in it, in any tool's form, or "" if there is none."""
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
            raise UsageError(tr("This is {tool}, not a cURL command. {advice}", tool=tool, advice=HOW_TO_COPY))
        raise UsageError(tr("This is not a cURL command. {advice}", advice=HOW_TO_COPY))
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
    return _shell_words(text)


def _shell_words(text: str) -> list[str]:
    words = []
    position = 0
    while (position := _skip_gap(text, position)) < len(text):
        if re.match(r"[;&|]|\d?>", text[position : position + 2]):
            if re.search(rf"\b{_CURL}", text[position:]):
                raise UsageError(_SEVERAL_REQUESTS)
            break
        word, position = _read_word(text, position)
        words.append(word)
    return words


def _is_for_cmd(text: str) -> bool:
    """Tell whether a command is quoted for Windows' cmd.exe, with carets."""
    first_quote = re.search(r"""\^?"|'|\Z""", text)
    assert first_quote
    return first_quote[0] == '^"' or (first_quote[0] != "'" and bool(re.search(r"\^[\n&%]|\^\\\^", text)))


def _has_lost_characters(text: str) -> bool:
    """Tell whether Chrome has replaced characters outside ASCII by spaces.

    It escapes each such character and then blanks it, whereas it never escapes a true space.
    """
    return any("^ " in word[0].replace("^^", "") for word in _CARET_QUOTED.finditer(text))


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _read_word(text: str, position: int) -> tuple[str, int]:
    """Return the unquoted shell word at a position, and the position after it."""
    fragments = []
    while fragment := _FRAGMENT.match(text, position):
        position = fragment.end()
        found = fragment[fragment.lastgroup] if fragment.lastgroup else ""
        if fragment.lastgroup == "ansi":
            found = _ANSI_ESCAPE.sub(_unescaped, found)
        elif fragment.lastgroup == "double":  # Firefox on Windows has doubled its quotes.
            found = re.sub(r'\\\n|\\([\\"$`])|"(")', lambda match: match[1] or match[2] or "", found)
        fragments.append(found)
    if text.startswith(("'", '"', "$'"), position):
        raise UsageError(tr("A quote in the command is never closed, so its end seems cut off. Copy it again."))
    if text.startswith(("$(", "`"), position):
        raise UsageError(tr("The command runs another command, and nothing is run here. Put its result in its place."))
    # Browsers escape the two halves of an emoji one by one.
    return "".join(fragments).encode("utf-16", "surrogatepass").decode("utf-16", "replace"), position


def _unescaped(escape: re.Match[str]) -> str:
    """Decode one escape, or a run of byte escapes, of a $'…' string."""
    if escape[2]:
        return chr(int(escape[2][1:], 16))
    if escape[3]:
        return _ANSI_LETTERS.get(escape[3], escape[0])
    codes = escape[1].split("\\")[1:]
    data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes)
    try:
        return data.decode()
    except UnicodeDecodeError:  # Safari writes é as \xe9.
        return data.decode("latin-1")


@dataclass(repr=False)
class CurlCommand:
    """The request that a curl command would send."""

    url: str = ""  # In the syntax of `start`: only brackets that curl would expand are a range.
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    body: str | None = None
    is_insecure: bool = False

    def header_name(self, name: str) -> str:
        """Return a header's name in the letter case that the command gave it."""
        return next((given for given in self.headers if given.lower() == name.lower()), name)

    def header(self, name: str) -> str:
        return self.headers.get(self.header_name(name), "")

    def add_header(self, name: str, value: str) -> None:
        separator = "; " if name.lower() == "cookie" else ", "
        self.headers[self.header_name(name)] = separator.join(filter(None, (self.header(name), value.strip())))


def read_command(words: list[str]) -> CurlCommand:
    """Apply curl's options to build the request, or raise UsageError for one that is not supported."""
    options = list(islice(_options(words), _MAX_OPTIONS + 1))
    if len(options) > _MAX_OPTIONS:
        raise UsageError(
            tr(
                "The command has more than the limit of {most_options:,} options. {how_to_copy}",
                most_options=_MAX_OPTIONS,
                how_to_copy=HOW_TO_COPY,
            )
        )
    last_values = dict(options)
    command = CurlCommand()
    url, login = _without_login(_only_url(options))
    for name, value in options:
        if name == "header":
            _add_header_line(command, value)
        elif name == "cookie":
            if value and "=" not in value:
                raise _file_option_error(name)
            command.add_header("Cookie", value)
    for name, value in _implied_headers(last_values, login):
        command.headers.setdefault(command.header_name(name), value)
    data = [_data_value(name, value) for name, value in options if name in _DATA_OPTIONS]
    query = [_data_value("data-urlencode", value) for name, value in options if name == "url-query"]
    if "get" in last_values:
        query = data + query
    elif data:
        command.body = ("" if "json" in last_values else "&").join(data)
    command.url = _escape_ranges(url) if "globoff" in last_values else _unglobbed(url)
    if query:
        command.url += ("&" if "?" in url else "?") + _escape_ranges("&".join(query)).replace("#", "%23")
    command.method = last_values.get("request", "GET" if command.body is None else "POST").upper()
    command.is_insecure = "insecure" in last_values
    return command


def _only_url(options: list[tuple[str, str]]) -> str:
    """Return the command's URL without its fragment, or raise UsageError if there is not exactly one."""
    addresses = [value for name, value in options if name == "url"]
    if not addresses:
        raise UsageError(tr("The command has no address. {how_to_copy}", how_to_copy=HOW_TO_COPY))
    first, *others = addresses
    if any(re.match(r"(?i)curl|https?://", other) for other in others):
        raise UsageError(_SEVERAL_REQUESTS)
    if others:
        raise UsageError(tr("A word in the command belongs to no option. Put plain quotes around a value with spaces."))
    return first.partition("#")[0].strip()


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each option by its long name. Short ones may be run together, as in -sSXPOST."""
    rest = words[::-1]
    while rest:
        word = rest.pop()
        if not word.startswith("-"):
            yield "url", word
            continue
        if word.startswith("--"):
            name, equals, attached = word[2:].partition("=")
            has_attached = bool(equals)
            shown = f"--{name[:30]}"
        else:
            shown, attached = word[:2], word[2:]
            has_attached = bool(attached)
            name = _LONG_NAMES.get(shown[1:], "")
            if name in _FLAGS and attached:
                rest.append(f"-{attached}")
        if name in _FLAGS:
            yield name, ""
        elif name in _UNSUPPORTED:
            raise UsageError(_UNSUPPORTED[name])
        elif name not in _WITH_A_VALUE:
            raise UsageError(tr("SpiderGUI cannot do what {shown} does. Remove it from the command.", shown=shown))
        elif has_attached:
            yield name, attached
        elif rest:
            yield name, rest.pop()
        else:
            raise UsageError(tr("The command ends at {shown}, which needs a value. Copy it again.", shown=shown))


def _add_header_line(command: CurlCommand, line: str) -> None:
    if line.startswith("@"):
        raise _file_option_error("header")
    name, colon, value = line.partition(":")
    if not (colon or line.endswith(";")):
        raise UsageError(tr("A header in the command is not written as “Name: value”."))
    if name:  # A pseudo-header, such as :authority, has none.
        command.add_header(name.strip().removesuffix(";"), value)


def _implied_headers(last_values: dict[str, str], login: str) -> Iterator[tuple[str, str]]:
    """Yield the headers that curl sends because of options other than --header."""
    if token := last_values.get("oauth2-bearer"):
        yield "Authorization", f"Bearer {token}"
    if login := last_values.get("user", login):
        credentials = login if ":" in login else f"{login}:"
        yield "Authorization", f"Basic {base64.b64encode(credentials.encode()).decode()}"
    if referer := last_values.get("referer", "").removesuffix(";auto"):
        yield "Referer", referer
    if "json" in last_values:
        yield "Content-Type", "application/json"
    yield "Accept", "application/json" if "json" in last_values else "*/*"


def _data_value(option: str, value: str) -> str:
    """Return what one data option adds to the body."""
    if option != "data-urlencode":
        if value.startswith("@") and option != "data-raw":
            raise _file_option_error(option)
        return value
    name, equals, content = value.partition("=")
    if not equals and "@" in value:
        raise _file_option_error(option)
    return f"{name}={quote_plus(content)}" if name and equals else quote_plus(content if equals else value)


def _file_option_error(option: str) -> UsageError:
    return UsageError(
        tr(
            "The command takes --{option} from a file, and no file is read. Put its content in its place.",
            option=option,
        )
    )


def _without_login(url: str) -> tuple[str, str]:
    """Split "user:password" off a URL, and return both."""
    found = re.match(r"(\w+://)?([^/?]*)@", url)
    if not found:
        return url, ""
    return (found[1] or "") + url[found.end() :], unquote(found[2])


def _unglobbed(url: str) -> str:
    """Remove the backslashes that keep curl from expanding brackets and braces."""
    url = re.sub(r"\\\[[\d:-]+\\?\]", lambda match: _escape_ranges(match[0].replace("\\", "")), url)
    return re.sub(r"\\([][{}])", r"\1", url)


def _escape_ranges(text: str) -> str:
    """Percent-encode brackets that a job would expand as a range."""
    return re.sub(r"\[([\d:-]+)\]", lambda match: f"%5B{match[1]}%5D" if has_range(match[0]) else match[0], text)
