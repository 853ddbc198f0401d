"""The stock phrases that stand in and around articles without being part of them, in English and Chinese."""

import re

from spidergui.core.read.article.blocks import Block

_LINE_SIZE = 150
_PARAGRAPH_SIZE = 400

_SENTENCE_END = re.compile(r"[.!?。！？…؟।][\"'”’)）」]*$")
_DATE_OR_TIME = re.compile(r"\d{4}\s?[-/.年]\s?\d|\d,? (?:[^\W\d]+,? )?\d{4}|\d:\d\d")
_CREDIT = re.compile(
    r"\W*(?:(?:(?:written|reviewed|edited|posted|photos?) )?by |(?:photo|image|source|tag)s?(?: credits?| source)?:"
    r"|(?:本文|文章|图片)?来源|(?:责任)?编辑|责编|作者|原标题|校对|审核)",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\W*(?:(?:related|read (?:more|also|next)|see also|also read|more|advertisement)\b[^:]{0,12}(?::|$)"
    r"|(?:相关|延伸|推荐)阅读|广告$)",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"\b(?:subscribe|newsletter|sign up|follow (?:us|me|him|her)|click here|contact us|e-?mail"
    r"|comments? (?:section )?below|all rights reserved|affiliate|disclaimer|disclosure)\b"
    r"|扫码|二维码|关注我们|转载|版权|声明[:：】]|不代表本|本(?:平台|网站?|站)",
    re.IGNORECASE,
)


def ends_a_sentence(block: Block) -> bool:
    return bool(_SENTENCE_END.search(block.text[-8:]))


def is_credit(block: Block) -> bool:
    """Tell whether a block is a byline, a dateline or the name of a source."""
    if block.size >= _LINE_SIZE:
        return False
    return bool(_CREDIT.match(block.text) or (_DATE_OR_TIME.search(block.text) and not ends_a_sentence(block)))


def points_elsewhere(block: Block) -> bool:
    return block.size < _LINE_SIZE and bool(_POINTER.match(block.text))


def is_appeal(block: Block) -> bool:
    """Tell whether a block is the publisher's word to the reader: a call to act, or a legal notice."""
    return block.size < _PARAGRAPH_SIZE and bool(_APPEAL.search(block.text))
