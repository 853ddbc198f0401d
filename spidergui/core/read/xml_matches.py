"""Where css and xpath rules look in XML: among its own elements first, and then in the HTML that its texts hold."""

import re
from collections.abc import Iterator

from spidergui.core.job.finders import CssFinder, XPathFinder
from spidergui.core.job.patterns import HTML_ATTRIBUTE, last_name_in
from spidergui.core.read.fragments import Element, Fragment, TextSpan


def scopes_for(finder: CssFinder | XPathFinder, fragment: Fragment) -> Iterator[Fragment]:
    """Yield the fragment to search, and for XML then the same as HTML, if the rule may mean what is in its texts."""
    yield fragment
    if not (isinstance(fragment, Element | TextSpan) and fragment.source.is_xml):
        return
    source = fragment.source if isinstance(fragment, Element) else fragment.as_source()
    path = finder.identity
    # A record that lacks its <code> must not get the one in its description.
    is_own_name = last_name_in(path).lower() in source.xml_names
    is_from_body = path.startswith("/html/") or (re.match(r"(?:html|body)\s", path) and "body" not in source.xml_names)
    if HTML_ATTRIBUTE in path or is_from_body or (source.xml.has_html and not is_own_name):
        yield as_html(fragment) if isinstance(fragment, Element) else TextSpan(source.as_html, 0, len(source.text))


def as_html(element: Element) -> Element:
    """Return an element of XML as it is in the tree in which the HTML of its texts is parsed too."""
    source = element.source.as_html
    node = source.element_at(element.text_span().start)
    return element if node is None else Element(source, node)
