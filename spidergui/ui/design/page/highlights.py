"""How rules' matches look on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtGui import QColor

from spidergui.core.base.text import Span
from spidergui.core.preview.drawing import Extents
from spidergui.ui import theme
from spidergui.ui.widgets.source_view import Layer


class Highlights(NamedTuple):
    """Places in the source of which one should be in view. With `focus`, the first also stands out."""

    places: Sequence[Span] = ()
    focus: bool = False


def holders(extents: Extents, places: Sequence[Span]) -> list[int]:
    """Return the start offsets of the elements that hold these places."""
    return [start for start in dict.fromkeys(map(extents.holder, places)) if start is not None]


def style_sheet(layers: Sequence[Layer]) -> str:
    """Return the CSS that marks each layer. Outlines and shadows take no room, so marking moves nothing."""
    rules = ["* { cursor: default !important; user-select: text !important; -webkit-user-drag: none !important }"]
    for index, layer in enumerate(layers):
        line = f"{2 if layer.is_selected else 1}px {'dashed' if layer.is_list else 'solid'}"
        tint = (0.04 if layer.is_list else 0.13) * (2 if layer.is_selected else 1)
        rules.append(_rule(f'mark="{index}"', line, layer.colour, tint))
    accent = theme.colour("accent")
    return "\n".join([*rules, _rule("hover", "2px solid", accent, 0.08), _rule("focus", "3px solid", accent, 0.3)])


def _rule(attribute: str, line: str, colour: QColor, tint: float) -> str:
    shade = f"{colour.red()} {colour.green()} {colour.blue()}"
    # The ids that no element has outweigh a page's own "outline: none !important".
    return (
        f"[data-spidergui-{attribute}]:not(#spidergui#spidergui) {{ outline: {line} rgb({shade}) !important;"
        f" outline-offset: -1px !important; box-shadow: inset 0 0 0 100vmax rgb({shade} / {tint}) !important }}"
    )
