"""What an `auto` rule finds inside a fragment."""

import html

from selectolax.lexbor import LexborNode

from spidergui.core.job.finders import ArticlePart
from spidergui.core.read import markup
from spidergui.core.read.article import content
from spidergui.core.read.article.blocks import HEADINGS, Block
from spidergui.core.read.article.content import Article, article_in, article_of
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Derived, Element, Fragment, Source, TextSpan


def find_automatically(part: str, fragment: Fragment, document: Document) -> Derived | None:
    """Return one of the ArticleParts of the article in a fragment, or None if it has none."""
    source, article = _article_around(fragment, document)
    if part == ArticlePart.TEXT:
        kept = [block for block in article.blocks if block.kept]
        parts = tuple(filter(None, (_written(block, source) for block in kept)))
        return Derived(article.text, lambda: "\n".join(map(_html, kept)), parts, source) if kept else None
    if part == ArticlePart.DATE:
        found = content.date_of(article, document, whole_page=fragment is document.whole)
    else:
        found = content.title_of(article) if part == ArticlePart.TITLE else content.author_of(article)
    if found is None:
        return None
    text, node = found
    return Derived(text, lambda: html.escape(text, quote=False), () if node is None else (Element(source, node),))


def _article_around(fragment: Fragment, document: Document) -> tuple[Source, Article]:
    if fragment is document.whole:
        return document.source, article_of(document)
    if isinstance(fragment, Element):
        return fragment.source, article_in(fragment.node, fragment.source.styles)
    source = fragment.text_span().cut_out(is_partial=False)
    return source, article_in(source.root, source.styles)


def _written(block: Block, source: Source) -> Fragment | None:
    """Return a block as it stands in the source. Text between two <br> is no element, so it goes by its edges."""
    if not source.located:
        return None
    (before, before_opens), (after, after_opens) = block.edges
    start, end = _span(before, source), _span(after, source)
    if start is None or end is None:
        return Element(source, block.box.node)
    return TextSpan(source, start[0] if before_opens else start[1], end[0] if after_opens else end[1])


def _span(node: LexborNode, source: Source) -> tuple[int, int] | None:
    text_span = Element(source, node).located()
    return None if text_span is None else (text_span.start, text_span.end)


def _html(block: Block) -> str:
    (_, before_opens), (_, after_opens) = block.edges
    is_whole_element = before_opens and not after_opens
    inner = (
        markup.without_stamps(block.box.node.inner_html or "")
        if is_whole_element
        else html.escape(block.text, quote=False)
    )
    tag = block.box.tag if block.box.tag in HEADINGS or block.box.tag == "pre" else "p"
    return f"<{tag}>{inner}</{tag}>"
