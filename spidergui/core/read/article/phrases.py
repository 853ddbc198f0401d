"""The stock phrases that stand in and around articles without being part of them, in English and Chinese."""

import re

from spidergui.core.read.article.blocks import COMMENTS, FURNITURE, Block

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
    r"|(?:image|photo|picture|slide) \d+ ?(?:of|/) ?\d+$|(?:相关|延伸|推荐)阅读|广告$)",
    re.IGNORECASE,
)
_COMMENTS_HEADING = re.compile(
    r"[\W\d]*(?:(?:readers?'? )?comments?|\d (?:replies|responses)(?: to .*)?|leave a (?:comment|reply)"
    r"|(?:网友|读者|全部|最新|热门|发表|条)?(?:评论|留言)区?)[\W\d条]*",
    re.IGNORECASE,
)
_FURNITURE_HEADING = re.compile(
    r"(?:about (?:us|me|the authors?)|you (?:may|might) (?:also )?(?:like|enjoy)|recommended for you"
    r"|(?:related|recent|latest|popular|more)(?: (?:posts|articles|stories|news))|(?:share|like) this(?: \w+)?"
    r"|(?:相关|推荐|热门|延伸)(?:文章|新闻|阅读|推荐)|猜你喜欢|作者简介|关于(?:作者|我们))\W*",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"\b(?:subscribe|newsletter|sign up|follow (?:us|me|him|her)|click here|contact us|get in touch"
    r"|e-?mail(?= (?:us|me|him|her|at|to)\b|:)|\w+@\w+"
    r"|comments? (?:section )?below|all rights reserved|affiliate|disclaimer|disclosure)\b"
    r"|^©|扫码|二维码|关注我们|转载|版权|声明[:：】]|不代表本|本(?:平台|网站?|站)",
    re.IGNORECASE,
)


def ends_a_sentence(block: Block) -> bool:
    """Tell whether a block ends in a full stop or the like."""
    return bool(_SENTENCE_END.search(block.text[-8:]))


def is_credit(block: Block) -> bool:
    """Tell whether a block is a byline, a dateline or the name of a source."""
    if block.size >= _LINE_SIZE:
        return False
    return bool(_CREDIT.match(block.text) or (_DATE_OR_TIME.search(block.text) and not ends_a_sentence(block)))


def points_elsewhere(block: Block) -> bool:
    """Tell whether a block is a line such as "Read more:", "Advertisement" or "Image 2 of 5"."""
    return block.size < _LINE_SIZE and bool(_POINTER.match(block.text))


def role_announced_by(block: Block) -> int:
    """Return the role of what follows a line such as "12 comments", or 0 after any other."""
    if block.size >= _LINE_SIZE:
        return 0
    if _COMMENTS_HEADING.fullmatch(block.text):
        return COMMENTS
    return FURNITURE if _FURNITURE_HEADING.fullmatch(block.text) else 0


def is_appeal(block: Block) -> bool:
    """Tell whether a block is the publisher's word to the reader: a call to act, or a legal notice."""
    return block.size < _PARAGRAPH_SIZE and bool(_APPEAL.search(block.text))
