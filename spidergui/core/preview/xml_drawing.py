"""Draws XML as an indented tree, in which each element and attribute can be clicked."""

from html import escape

from selectolax.lexbor import LexborNode

from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.read import xml_markup
from spidergui.core.read.fragments import Source
from spidergui.core.read.markup import STAMP

MOST_ELEMENTS = 20_000
_LONGEST_TEXT = 2000
_STYLE = (
    "<style>body{font:13px monospace;background:#fff;color:#111} div{padding:1px 0;overflow-wrap:anywhere}"
    "div div{margin-left:1.5em} b{color:#7b1fa2;font-weight:normal} i{color:#8a4b00;font-style:normal}</style>"
)


def draw_xml(source: Source) -> tuple[str, dict[int, int]]:
    """Return the markup, and the end of each element and attribute in it by its start in the source."""
    parts, ends = [_STYLE], {}
    waiting: list[LexborNode | str] = [*reversed(list(source.root.iter(include_text=True)))]
    drawn = 0
    while waiting and drawn < MOST_ELEMENTS:
        node = waiting.pop()
        if isinstance(node, str):
            parts.append(node)
        elif not node.is_element_node:
            parts.append(_text(node.text_content or ""))
        elif tag := source.xml.start_tag(node):
            drawn += 1
            ends[tag.start()] = source.ends[tag.start()]
            parts.append(f'<div {STAMP}="{tag.start()}"><b>&lt;{escape(tag["name"])}</b>')
            for name, written, value in xml_markup.attributes_in(tag):
                ends[written.start()] = written.end()
                parts.append(f' <span {STAMP}="{written.start()}"><i>{escape(name)}=</i>"{_text(value)}"</span>')
            parts.append("<b>&gt;</b>")
            waiting += ["</div>", *list(node.iter(include_text=True))[::-1]]
    if any(not isinstance(node, str) and node.is_element_node for node in waiting):
        note = tr("The first {most:,} elements are shown. The rules see them all.", most=MOST_ELEMENTS)
        parts.insert(1, f"<p>{escape(note)}</p>")
    return "".join(parts), ends


def _text(text: str) -> str:
    return escape(shortened(text, _LONGEST_TEXT))
