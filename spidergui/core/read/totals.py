"""Finds how many records and pages an HTML page says that its list has."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.base.signs import Stated
from spidergui.core.read.styles import lineage
from spidergui.core.read.surroundings import SEPARATOR, NearbyBlock, Surroundings

# All patterns are for text in lower case.
_NUMBER = r"(?:\d{1,3}(?:[,.'’\xa0\u202f ]\d{3}){1,3}|\d{1,12})(?![.,]?\d)"
_NUMBERS = re.compile(_NUMBER)
_OF = r"(?:out of|of|von|de|del|di|sur|van|av|af|ze?|из|з|dari|/)(?:\s+(?:a total of|total|insgesamt|un total de))?"
_RESULTS = (
    r"(?:results?|match(?:es)?|records?|entries|hits|rows|ergebnisse?|treffer|einträge|résultats?|resultados?"
    r"|risultati|resultaten|registros|wyników|результат\w*|записей)"
)
_THINGS = (
    r"(?:items?|products?|jobs|vacancies|positions|listings|properties|homes|books|titles|articles|documents|events"
    r"|companies|courses|recipes|datasets|publications|offers|ads|cars|vehicles|hotels|artikel|produkte|produits"
    r"|productos|produtos|prodotti|producten|товар\w*)"
)
_CHINESE_THINGS = (
    r"(?:相关|相關|符合条件的|搜索|搜尋)?(?:结果|結果|记录|記錄|紀錄|数据"
    r"|資料|信息|商品|产品|职位|文章|新闻|公告|项目|房源|企业|图书)"
)
_TOTAL = rf"(?P<total>{_NUMBER})"
_RANGE = re.compile(
    rf"(?P<first>{_NUMBER})\s*(?:[-–—~～〜]|to|through|bis|al?|à|até|tot|para|至|到)\s*第?\s*(?P<last>{_NUMBER})"
    rf"[\s(（]*(?:[a-z]{{3,12}}\s+|[条條项項件筆](?:记录|结果)?[\s,，]*)?(?:{_OF}\s*(?:总?共|全)?|总?共)\s*{_TOTAL}"
)
_PART = re.compile(
    rf"(?:showing|displaying|viewing|viewed|seen|loaded)\s+(?P<last>{_NUMBER})\s+(?:\w+\s+)?(?:out )?of\s+{_TOTAL}"
    rf"|(?P<shown>{_NUMBER})\s+(?:out )?of\s+(?P<all>{_NUMBER})\s+(?:{_RESULTS}|{_THINGS})\b"
)
_DECLARED = re.compile(
    rf"(?:[共全]有?|[总總合共][计計]|[总總]共有?|(?:找到|搜索到|查询到|检索到)(?:相关)?(?:结果)?|\d[页頁][\s/,，]*+(?!\d+\s*[条條]\s*/))"
    rf"[\s:：]*{_TOTAL}\s*"
    rf"(?:[条條项項筆件篇个個家本部款套则](?:\s*{_CHINESE_THINGS}|(?!\s?[^\W\d共第每当分首上下中页])))"
    rf"|(?:[总總]记录数?|记录总?数|总条数|(?<![问問览覽击擊论論户戶员員])[总總]数|総件数|检索结果|検索結果)[\s:：]*(?P<all>{_NUMBER})"
    rf"|\b(?:total(?: number)?(?: of)? (?:{_RESULTS}|{_THINGS}|count)|(?:number of )?{_RESULTS}(?: found)?(?=\s*:))"
    rf"[\s:]*(?P<named>{_NUMBER})(?!\s*[-–/]|\s+(?:to|of)\b)"
    rf"|\b(?:found|showing all|total of|найдено)[\s:]+(?P<found>{_NUMBER})\s+[^\W\d]"
    rf"|(?P<before>{_NUMBER})\s+(?:(?!not )[^\W\d]+\s+){{0,3}}(?:found|in total|total|gefunden|trouvés?|encontrados)\b"
    r"(?![\s:]*\d)"
)
_COUNTED = re.compile(
    rf"{_TOTAL}\s*(?:(?:(?:search|matching|total) )?(?:{_RESULTS}|{_THINGS})\b|[条條个個件项]\s*{_CHINESE_THINGS}|件中)"
    rf"|\btotal[\s:]+(?P<all>{_NUMBER})(?= *(?:$|[{SEPARATOR},;|)]))"
)
_STATEMENTS = (_RANGE, _PART, _DECLARED, _COUNTED)  # The surest first.
_NONE = re.compile(
    rf"\bno (?:matching |search )?(?:{_RESULTS}|{_THINGS})(?: (?:were )?found|\.?(?:$|{SEPARATOR})| for\b| match)"
    r"|\bnothing (?:was )?(?:found|matche[sd])|(?:did|could) ?n[o'’]t (?:match|find|return) any"
    rf"|(?:没有|未)(?:找到|搜索到|查询到)|(?:暂?无|没有)(?:匹配的?)?{_CHINESE_THINGS}"
)
_PAGES = re.compile(
    rf"\b(?:page|seite|p[aá]gina|страница)s?[\s:]*(?P<page>\d{{1,6}})\s*{_OF}\s*(?P<pages>{_NUMBER})"
    r"|(?:页次[\s:：]*(?P<at>\d{1,6})\s*/\s*(?P<of>\d{1,6}))"
    r"|(?P<this>\d{1,6})\s*[页頁]?\s*[/,，]\s*共?\s*(?P<last>\d{1,6})\s*[页頁]"
    r"|共\s*(?P<all>\d{1,6})\s*[页頁]"
)
# Any statement has one of these, and most blocks have none.
_HINT = re.compile(r"\d\s*(?:(?!next|last|下一|尾页|末页)[^\W\d]|/)|(?:total|count|[:：数果])\s*\d")
_NOT_EXACT_BEFORE = re.compile(
    r"(?:\b(?:about|approx\w*\.?|around|over|than|nearly|almost|least|up to|top|first|last|latest|next|max\w*\.?"
    r"|ca\.|etwa|über|environ|show|view|display|load|buy|select\w*|only|per|page|step|cart|basket|bag|order|sub)"
    r"|[~≈>$€£¥#+]|约|約|超过|近|每[页頁]\w{0,2}|本[页頁]\w{0,2}|已选\w?|购物车\w{0,2}|评论\w?|附件|\d[.,])[\s:：(（]*$"
)
_NOT_EXACT_AFTER = re.compile(
    r" ?\+|\s*(?:%|[km]\b|万|余|多|/\s*(?:page|[页頁])|(?:\w+\s+)?(?:per |a page|on this page|pro seite|par page|por p)"
    r"|(?:\w+ )?(?:in (?:your |the |my )?(?:cart|basket|bag)|selected|sold|left|shown|displayed|hidden)"
    r"|(?:stars?|comments?|reviews?|ratings?|replies|votes|people|pages)\b|[条條个]?(?:评论|评价|回复|留言))"
)
_OF_SOMETHING_ELSE = re.compile(r"comment|review|rating|repl[iy]|view|vote|member|user|online|page")
_COMMENTS = re.compile(r"(?:\b(?:comments|reviews|replies)|评论|评价)\W*(?:showing|displaying)?\W*$")
_BEGINS_A_PHRASE = re.compile(rf"(?:^|[{SEPARATOR}(（\[:：|·,，–—-]|\b(?:are|is|all|returned|has|yielded))\s*$")
_ENDS_A_PHRASE = re.compile(rf" *(?:$|[{SEPARATOR}.,;:|·)）\]，。(（\d]|(?:for|available|match\w*|in|für|pour|para)\b)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CHOSEN_AMONG = ("a", "button", "label", "option")
_FAR = 1500  # A bare count that is further from the list than this may be of anything.
_MOST_MATCHES = 12
_NEAREST = 3  # The blocks that are read even if one of them has given a total already.


def stated_around(around: Surroundings) -> Stated:
    """Return what the text around a list, or else a grid's own markup, says of its size."""
    total = page = pages = None
    surer: tuple[re.Pattern[str], ...] = _STATEMENTS  # Than the one that has given the total.
    for number, block in enumerate(around.blocks(), 1):
        text = SEPARATOR.join(block.texts).lower()
        has_pages, ranks = _statements_in(text)
        if has_pages and pages is None:
            page, pages = next(_pages_in(around, block, text), (None, None))
        for rank in ranks:
            totals = set(_totals_in(around, block, text, surer[rank]) if rank < len(surer) else ())
            if len(totals) == 1:  # Several are the counts of facets or of groups.
                total, surer = totals.pop(), surer[:rank]
                break
        if total is None and not around.count and _NONE.search(text):
            return Stated(0)
        # One below the number of items is likely that of a group among them.
        if total is not None and (not surer or (number >= _NEAREST and total >= around.count)):
            break
    if total is None:
        return Stated(_row_count(around), pages, page)
    return Stated(total, pages, page, _STATEMENTS[len(surer)] in (_RANGE, _PART))


@lru_cache(maxsize=256)  # Most of what stands around a list is the same on each page.
def _statements_in(text: str) -> tuple[bool, tuple[int, ...]]:
    """Return whether a text may state a number of pages, and the ranks of the statements that it may have."""
    if not _HINT.search(text):
        return False, ()
    return bool(_PAGES.search(text)), tuple(rank for rank, pattern in enumerate(_STATEMENTS) if pattern.search(text))


def total_in(text: str) -> int | None:
    """Return the total in a text that is known to have it: the one that it states, or else its largest number."""
    text = text.lower()
    for pattern in _STATEMENTS:
        if found := pattern.search(text):
            return _value(found[found.lastgroup or 0])
    return max(map(_value, _NUMBERS.findall(text)), default=None)


def _value(written: str) -> int:
    return int(written if written.isdecimal() else re.sub(r"\D", "", written))


def _totals_in(around: Surroundings, block: NearbyBlock, text: str, pattern: re.Pattern[str]) -> Iterator[int]:
    if pattern is _COUNTED and block.distance > _FAR:
        return
    for found in islice(pattern.finditer(text), _MOST_MATCHES):
        group = found.lastgroup or 0
        total = _value(found[group])
        if _NOT_EXACT_AFTER.match(text, found.end(group)):
            continue
        if pattern is _RANGE:
            first, last = _value(found["first"]), _value(found["last"])
            if first <= last and last - first + 1 == around.count <= total:
                yield total  # That it counts the list's items shows whose it is.
                continue
            is_plausible = first <= min(last, total) and 3 * (last - first + 1) >= 2 * around.count
        else:
            is_plausible = total >= around.count // 2 and _is_plain_count(found, text)
        is_of_comments = _COMMENTS.search(text, max(found.start() - 30, 0), found.start())
        if is_plausible and not is_of_comments and _stands_by_itself(around, block, found[group]):
            yield total


def _is_plain_count(found: re.Match[str], text: str) -> bool:
    """Tell whether the words around a count leave it an exact count of the list."""
    before = text[max(found.start() - 30, 0) : found.start()]
    own_before = before.rpartition(SEPARATOR)[2]
    if _NOT_EXACT_BEFORE.search(own_before) or _NOT_EXACT_AFTER.match(text, found.end()):
        return False
    if not own_before and before.rstrip().endswith(("about", "over", "than", "showing", "约", "約", "每页")):
        return False
    if found.re is _COUNTED:
        is_whole_phrase = _BEGINS_A_PHRASE.search(before) and _ENDS_A_PHRASE.match(text, found.end())
        return bool(is_whole_phrase) and not _YEAR.fullmatch(found["total"] or "")
    return not _OF_SOMETHING_ELSE.search(found[0].replace("viewing", "").replace("viewed", ""))


def _stands_by_itself(around: Surroundings, block: NearbyBlock, number: str) -> bool:
    """Tell whether a number is shown with the list, and is no link or choice, as a facet's is, nor a column's sum."""
    texts = [block.node] if block.node.is_text_node else block.node.traverse(include_text=True)
    holders = (text for text in texts if number in (own := text.text_content or "") and number in _NUMBERS.findall(own))
    return any(
        around.belongs_to_list(holder) and not _is_choice_or_sum(holder, number)
        for holder in islice(holders, _MOST_MATCHES)
    )


def _is_choice_or_sum(holder: LexborNode, number: str) -> bool:
    for outer in islice(lineage(holder), 3):
        if outer.tag in _CHOSEN_AMONG and (outer.tag != "a" or _is_real_link(outer)):
            return True
        if outer.tag in ("td", "th", "dd") and outer.text(strip=True) == number:
            return True
    return False


def _is_real_link(anchor: LexborNode) -> bool:
    """Pagers often draw their total as one more of their links, which leads nowhere."""
    return not (anchor.attrs.get("href") or "#").startswith(("#", "javascript:"))


def _pages_in(around: Surroundings, block: NearbyBlock, text: str) -> Iterator[tuple[int | None, int]]:
    """Yield a page's own number, if it is stated, with the number of pages."""
    for found in islice(_PAGES.finditer(text), _MOST_MATCHES) if block.distance <= _FAR else ():
        *own, written = filter(None, found.groups())
        page, pages = int(own[0]) if own else None, _value(written)
        if (page or 0) <= pages and _stands_by_itself(around, block, written):
            yield page, pages


def _row_count(around: Surroundings) -> int | None:
    """Return a grid's aria-rowcount, without its rows of headings."""
    grid = next((outer for outer in lineage(around.first) if "aria-rowcount" in outer.attrs), None)
    stated = "" if grid is None else grid.attrs["aria-rowcount"] or ""
    if grid is None or not re.fullmatch(r"[0-9]{1,12}", stated):  # -1 means that it is unknown.
        return None
    if int(stated) == around.count:  # Some grids do not count their headings.
        return around.count
    headings = grid.css(":is(thead tr, [role=row]:has([role=columnheader]))")
    # A grid with pinned columns draws each row of headings several times.
    return max(int(stated) - len({row.attrs.get("aria-rowindex") or row.mem_id for row in headings}), 0)
