"""Gives a control on a live page its value."""

from selectolax.lexbor import LexborNode

from spidergui.core.base.actions import Fill
from spidergui.core.base.translation import tr
from spidergui.core.fetch.browser.tab import BrowserTab, Snapshot
from spidergui.core.fetch.browser.waiting import PageWaiter
from spidergui.core.read.controls import CHOICE_TYPES, controls_called, step_error, type_of
from spidergui.core.read.forms import form_of, option_for, options_of


def likeliest(tab: BrowserTab, snapshot: Snapshot, nodes: list[LexborNode]) -> LexborNode:
    """Return the one of several elements with one name that is shown, and in the form that is being filled."""
    place: int = tab.call("likeliest", [snapshot.stamp_of(node) for node in nodes])
    return nodes[place]


def fill_control(tab: BrowserTab, snapshot: Snapshot, action: Fill, waiter: PageWaiter) -> bool:
    """Type a value, or choose what it names. Return False if the page has redrawn the control meanwhile."""
    document = snapshot.document
    # A hidden field of the same name often stands for a checkbox that is not ticked.
    found = sorted(controls_called(document, action.control), key=lambda node: type_of(node) == "hidden")
    control = likeliest(tab, snapshot, found)
    stamp = snapshot.stamp_of(control)
    if stamp is None or not tab.call("reach", stamp):
        return False
    value = tab.builder.reveal(action.value, tab.call("originOf", stamp)) if action.is_secret else action.value
    if control.tag == "select" or type_of(control) in CHOICE_TYPES:
        group = [node for node in found if form_of(document, node) == form_of(document, control)]
        options = options_of([control] if control.tag == "select" else group)
        chosen = option_for(document, action.control, options, value)
        for option in options:
            is_chosen = chosen is not None and option.mem_id == chosen.mem_id
            if is_chosen or type_of(option) == "checkbox":
                tab.call("fill", snapshot.stamp_of(option), is_chosen)
    elif "readonly" not in control.attrs or not _pick(tab, stamp, action.control, value, waiter):
        tab.call("fill", stamp, value)
    return True


def _pick(tab: BrowserTab, stamp: int, name: str, value: str, waiter: PageWaiter) -> bool:
    """Choose from a list that the page draws itself. Return False if a click on the control opens none."""
    tab.call("dropDown", stamp)
    waiter.wait_until_ready()
    picked = tab.call("pick", value)
    if picked["choices"] and not picked["isPicked"]:
        tab.call("dropDown", stamp)  # Closes it, for the next try.
        problem = tr('The control "{name}" has no option "{value}".', name=name, value=value)
        raise step_error(problem, picked["choices"])
    return bool(picked["isPicked"])
