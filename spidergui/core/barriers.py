"""Knowing a login page, a link that logs out, and a captcha or block page when we meet one."""

import re
from urllib.parse import unquote

_SHORT_TEXT = 1500  # Characters. A page with more is about something, even if it has a login box.
_LARGEST_BARRIER = 300_000
_LOG_IN = re.compile(r"log[ _-]?[io]n(?![a-z])|sign[ _-]?in(?![a-z])|登[录陆錄入]", re.IGNORECASE)
_LOGIN_ADDRESS = re.compile(
    r"[/._-](?:(?:log[_-]?[io]n|sign[_-]?in)(?:\.\w+|/?$|/(?![\w-]{12}))|oauth2?/(?:[\w.]+/)?authorize|saml2?/|sso/)"
    r"|//(?:login|signin|passport|sso)\.",
    re.IGNORECASE,
)
_LOGOUT_WORD = r"(?:log|sign)[_-]?(?:out|off)"
# As a whole step of the path or a whole value, so that /news/how-to-sign-out-of-anything is still read.
_LOGOUT_ADDRESS = re.compile(
    rf"[/=?&!](?:(?:do|user|member|account)[_-]?)?(?:{_LOGOUT_WORD}|end[_-]?session|tuichu|退出|注销)(?:$|[/.?&#=;])",
    re.IGNORECASE,
)
LOGOUT_TEXT = re.compile(
    r"(?:log|sign)[ -]?(?:me )?(?:out|off)|(?:安全)?退出(?:登[录陆]|系统|账[号户])?|注销|登出", re.IGNORECASE
)
_PASSWORD_FIELD = re.compile(r"""<input\b[^<>]*?\btype\s*=\s*["']?password\b""", re.IGNORECASE)
_HEADING = re.compile(r"<(title|h1|h2)\b[^<>]*+>(.{0,300}?)</\1", re.IGNORECASE | re.DOTALL)
_NOT_TEXT = re.compile(r"<(script|style|svg)\b.*?(?:</\1|\Z)|<[^<>]*+>", re.IGNORECASE | re.DOTALL)
_CHALLENGE = re.compile(
    r"(?:verify|confirm|prove|checking)(?: that| if)? you(?: are|'re|’re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|are you a (?:ro)?bot|are you (?:a )?human|not a robot|unusual (?:traffic|activity) from|robot check"
    r"|checking your browser|(?:complete|solve|enter) the (?:captcha|security check|characters)"
    r"|(?:you have|your ip(?: address)? has) been (?:temporarily )?(?:blocked|banned)|pardon our interruption"
    r"|人机(?:身份)?验证|请完成(?:安全)?验证|滑动验证|拖动.{0,4}滑块|访问过于频繁|异常访问|访问异常|输入.{0,4}验证码",
    re.IGNORECASE,
)
_CHALLENGE_HEADING = re.compile(
    r"\W*(?:captcha|just a moment|attention required|security check|安全验证|验证码)\W*(?:\|.*)?", re.IGNORECASE
)
_WIDGET = re.compile(r"g-recaptcha|h-captcha|cf-turnstile|geetest|captcha-delivery|px-captcha", re.IGNORECASE)
_ORDINARY_FORM = re.compile(r"""<textarea|type\s*=\s*["']?(?:email|password|tel)""", re.IGNORECASE)
# One of these is in every such page. Looking for them costs far less than the patterns do.
_HINTS = (b"aptcha", b"APTCHA", b"human", b"Human", b"obot", b" bot", b"blocked", b"banned", b"nusual", b"moment")
_MORE_HINTS = (b"our browser", b"ecurity ", b"nterruption", b"urnstile", b"geetest", b"equired!")
_CHINESE_HINTS = tuple(word.encode(encoding) for word in ("验证", "访问", "滑块") for encoding in ("utf-8", "gbk"))


def is_login_address(url: str) -> bool:
    return bool(_LOGIN_ADDRESS.search(url.partition("?")[0]))


def is_logout_address(url: str) -> bool:
    return bool(_LOGOUT_ADDRESS.search(unquote(url.split("/", 2)[-1])))


def may_be_a_challenge(body: bytes) -> bool:
    return len(body) < _LARGEST_BARRIER and any(hint in body for hint in (*_HINTS, *_MORE_HINTS, *_CHINESE_HINTS))


def is_challenge(html: str) -> bool:
    """An article about captchas, or a contact form that has one, is none."""
    text = _text_of(html)
    if len(text) > _SHORT_TEXT or _ORDINARY_FORM.search(html) or not html.lstrip().startswith("<"):
        return False
    headings = [_text_of(inner) for _, inner in _HEADING.findall(html)]
    if any(map(_CHALLENGE_HEADING.fullmatch, headings)) or (len(text) < 300 and _WIDGET.search(html)):
        return True
    return html.count("<a ") < 8 and bool(_CHALLENGE.search(text))


def is_login_page(html: str, url: str) -> bool:
    """A page that offers to log out is behind the login, whatever it asks for, as that for a new password does."""
    if len(html) > _LARGEST_BARRIER or not _PASSWORD_FIELD.search(html) or _offers_logging_out(html):
        return False
    if is_login_address(url) or len(_text_of(html)) < _SHORT_TEXT // 5:
        return True
    return any(tag.lower() != "h2" and _LOG_IN.search(inner) for tag, inner in _HEADING.findall(html))


def _offers_logging_out(html: str) -> bool:
    labels = re.findall(r">\s*+([^<>]{2,20}?)\s*+</(?:a|button|span)>", html, re.IGNORECASE)
    return any(map(LOGOUT_TEXT.fullmatch, labels))


def _text_of(html: str) -> str:
    return " ".join(_NOT_TEXT.sub(" ", html).split())
