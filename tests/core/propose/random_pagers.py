"""Ordinary pagers, made from a seed, and the pages that a proposed rule reaches in them."""

import random

from spidergui.core.propose.pager import find_pager
from tests.support.project import read
from tests.support.proposals import document_of

WORDS = [
    ("First", "Previous", "Next", "Last"),
    ("« First", "‹ Prev", "Next ›", "Last »"),
    ("首页", "上一页", "下一页", "尾页"),
    ("«", "‹", "›", "»"),
    ("&lt;&lt;", "&lt;", "&gt;", "&gt;&gt;"),
]
JUMPS = [("«", "»"), ("&lt;&lt;", "&gt;&gt;"), ("Previous", "Next"), ("...", "..."), ("上5页", "下5页")]
CURRENT = ["<span class=current>{n}</span>", "<span>{n}</span>", "<b>{n}</b>", "<strong>{n}</strong>", "<a>{n}</a>"]
CURRENT += ['<a href="#">{n}</a>', '<a href="{url}">{n}</a>', '<a class=on href="{url}">{n}</a>', "{n}"]
DISABLED = ["", "<span>{}</span>", "<span class=disabled>{}</span>", '<a href="#">{}</a>', "<a class=disabled>{}</a>"]
CAPTIONS = ["", "", "<span>Pages:</span>", "<b>Page {n} of {last}</b>", "<span>共{last}页</span>", "Pages:"]
ADDRESSES = ["list?page={n}", "list/page/{n}/", "index_{n}.html", "list?start={offset}"]


class RandomPager:
    def __init__(self, seed):
        choose = random.Random(seed).choice
        self.last = choose([3, 7, 12, 17])
        self.layout = choose(["all", "window", "gaps", "blocks", "blocks and last"])
        self.words, self.jumps = choose(WORDS), choose(JUMPS)
        self.has_ends, self.has_steps = choose([True, False]), choose([True, False])
        self.current, self.disabled, self.caption = choose(CURRENT), choose(DISABLED), choose(CAPTIONS)
        self.is_wrapped, self.is_active = choose([True, False]), choose([True, False])
        self.separator = "" if self.is_wrapped else choose([" ", " ", " | ", " <i>|</i> "])
        self.address, self.is_first_plain = choose(ADDRESSES), choose([True, False])
        self.name, self.copies = choose(["pagination", "pages", "bar"]), choose([1, 1, 2])

    def url(self, number):
        return "http://a.test/" + self.address.format(n=number, offset=(number - 1) * 20)

    def page(self, number):
        entries = [entry for entry in self._entries(number) if entry]
        if self.is_wrapped:
            marked = self.current.format(n=number, url=self.url(number)) if self.is_active else None
            entries = ["<ul>", *(f"<li{' class=active' * (one == marked)}>{one}</li>" for one in entries), "</ul>"]
        pager = f"<div class={self.name}>{self.separator.join(entries)}</div>"
        return f'<div><a href="/about">About</a></div><h1>List</h1>{pager * self.copies}'

    def _link(self, text, target, number):
        is_on = 1 <= target <= self.last and target != number
        return f'<a href="{self.url(target)}">{text}</a>' if is_on else self.disabled.format(text)

    def _entries(self, number):
        is_blocks, block = self.layout.startswith("blocks"), (number - 1) // 5 * 5 + 1
        low, high = (block, block + 4) if is_blocks else (1, 99) if self.layout == "all" else (number - 2, number + 2)
        yield self.caption.format(n=number, last=self.last)
        yield self.has_ends and self._link(self.words[0], 1, number)
        yield self.has_steps and self._link(self.words[1], number - 1, number)
        yield is_blocks and self._link(self.jumps[0], block - 1, number)
        if self.layout == "gaps" and low > 1:
            yield from (self._link(1, 1, number), "<span>…</span>")
        for n in range(max(low, 1), min(high, self.last) + 1):
            yield self.current.format(n=n, url=self.url(n)) if n == number else self._link(n, n, number)
        if self.layout in ("gaps", "blocks and last") and high < self.last:
            yield from ("<span>…</span>", self._link(self.last, self.last, number))
        yield is_blocks and self._link(self.jumps[1], block + 5, number)
        yield self.has_steps and self._link(self.words[2], number + 1, number)
        yield self.has_ends and self._link(self.words[3], self.last, number)


def lost_pages(pager, seen=1):
    """Propose a rule on one page and follow it. Return the rule, and the later pages that it never reaches."""
    start = "http://a.test/list" if seen == 1 and pager.is_first_plain else pager.url(seen)
    found = find_pager(document_of(pager.page(seen), start))
    numbers = {pager.url(number): number for number in range(1, pager.last + 1)} | {start: seen}
    reached = [start]
    for url in reached if found else []:
        _, result = read(pager.page(numbers[url]), {"next": found.rule}, url=url)
        reached += [link.url for link in result.readings[0].next if link.url not in reached]
    return found and found.rule, sorted(set(range(seen, pager.last + 1)) - {numbers[url] for url in reached})
