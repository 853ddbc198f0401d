"""Signs that a page is not where its records are: it has a frame, shows an API's reply, or is a search form."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.base import urls
from spidergui.core.job.model import Job
from spidergui.core.propose.next_page import items_of
from spidergui.core.propose.nodes import and_ancestors, class_and_id
from spidergui.core.propose.wizards import FIELD
from spidergui.core.read import links
from spidergui.core.read.controls import caption_of, labels_of, type_of
from spidergui.core.read.document import Document
from spidergui.core.read.forms import SUBMIT_TYPES, form_of

_SCRIPTS = 'script:is(:not([type]), [type=""], [type*=script i], [type=module i]), [onclick], [href^="javascript:" i]'
_NO_CONTENT_IN_FRAME = re.compile(r"(?<![a-z])(?:ads?|advert\w*|banner|captcha|consent|player|video|maps?)(?![a-z])")
_SMALLEST_FRAME = 120
_FRAMES_OFFERED = 3
_RECORD_IN_JSON = re.compile(r'\[\s*\{\s*"[^"\n]+"\s*:')
_MOST_FIELDS = 6
_TYPED_IN = ("text", "search", "number", "date", "select")
_NOT_FOR_A_SEARCH = ":is(textarea, input[type=password i], input[type=email i], input[type=file i])"


class SearchForm(NamedTuple):
    """What a step would call a form's first box, and its button."""

    control: str
    button: str


class Detours(NamedTuple):
    """The other ways to a page's records."""

    has_scripts: bool = False
    has_frames: bool = False
    frames: tuple[str, ...] = ()  # The addresses of those that may hold the content, the largest first.
    shown_json: str = ""  # The text of a reply that the page only displays.
    json_link: str = ""
    form: SearchForm | None = None


def find_detours(job: Job, document: Document) -> Detours:
    """Look at a page that the job's rules read."""
    if document.json or "html" not in (document.page.content_type.lower() or "html"):
        return Detours()
    tree = document.source.tree
    frames = sorted((node for node in tree.css("frame, iframe") if _may_hold_content(node, document)), key=_area)
    written = (node.attrs.get("src") or node.attrs.get("data-src") or "" for node in reversed(frames))
    addresses = dict.fromkeys(filter(None, (_address(document, source) for source in written)))
    blocks = (node.text() for node in tree.css("pre")[:20])
    as_json = (_address(document, node.attrs["href"] or "") for node in tree.css('a[href*="format=json"]'))
    return Detours(
        has_scripts=tree.css_first(_SCRIPTS) is not None,
        has_frames=bool(frames),
        frames=tuple(addresses)[:_FRAMES_OFFERED],
        shown_json=max((text for text in blocks if _RECORD_IN_JSON.search(text)), key=len, default=""),
        json_link=next(filter(None, as_json), ""),
        form=_search_form(job, document),
    )


def _address(document: Document, written: str) -> str:
    link = links.link_to(document, written)
    if link is None or link.fault or link.url == document.url:
        return ""
    return urls.for_request(link.url) + urls.route_of(written)


def _may_hold_content(frame: LexborNode, document: Document) -> bool:
    around = and_ancestors(frame)
    is_hidden = any(node.tag == "noscript" or document.source.styles.is_removed(node) for node in around)
    is_player = "autoplay" in (frame.attrs.get("allow") or "")
    is_named_otherwise = _NO_CONTENT_IN_FRAME.search(f"{class_and_id(frame)} {frame.attrs.get('title')}".lower())
    return min(_sides(frame)) >= _SMALLEST_FRAME and not (is_hidden or is_player or is_named_otherwise)


def _sides(frame: LexborNode) -> list[int]:
    """Return a frame's width and height in pixels. One that is not given in those is taken to be large."""
    written = ((frame.attrs.get(name) or "").removesuffix("px") for name in ("width", "height"))
    return [int(side) if side.isdecimal() and len(side) < 6 else 600 for side in written]


def _area(frame: LexborNode) -> int:
    width, height = _sides(frame)
    return width * height


def _search_form(job: Job, document: Document) -> SearchForm | None:
    """Return the form in a page's content, unless the page has a list that is more than that form's own rows."""
    items = items_of(job, document)
    fields = [item for item in items[:_MOST_FIELDS] if item.css_first(FIELD) and not item.css_first("a[href]")]
    if 2 * len(fields) < len(items):
        return None
    for box in document.source.tree.css("input, select")[:200]:
        around = and_ancestors(box)
        is_aside = any(node.tag in ("header", "nav", "footer") or document.source.styles.hides(node) for node in around)
        form = form_of(document, box)
        if type_of(box) not in _TYPED_IN or is_aside or (form and form.css_first(_NOT_FOR_A_SEARCH) is not None):
            continue
        if control := box.attrs.get("name") or next(iter(labels_of(document, box)), ""):
            return SearchForm(control, _button_for(box, form))
    return None


def _button_for(box: LexborNode, form: LexborNode | None) -> str:
    if form is None:  # A script reads the box, and may not listen for Enter.
        nearby = (above.css_first("button, input[type=button i]") for above in and_ancestors(box, 4))
        return next(map(caption_of, filter(None, nearby)), "")
    return next((caption_of(node) for node in form.css("button, input") if type_of(node) in SUBMIT_TYPES), "")
