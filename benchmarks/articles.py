"""Measures the `auto` rules on labelled pages: text and CPU time beside trafilatura, then title, date and author.

The argument is a .jsonl.xz whose records have `url`, `html` and `text`, and may have `title`, `date` and `author`.
trafilatura must be installed by hand. No request is made.
"""

import json
import lzma
import re
import sys
import time
from collections import Counter
from statistics import harmonic_mean, mean

import trafilatura

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.read.article.content import find_automatically
from spidergui.core.read.document import Document

HAN_OR_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
HELD_OUT = slice(5, None, 6)  # Never look at the failures among these pages: they stand for unseen sites.


def found_by_spidergui(record, kind="article"):
    document = Document(Page(Request(record["url"]), record["html"].encode()), "utf-8")
    found = find_automatically(kind, document.whole, document)
    return found.text() if found else ""


def found_by_trafilatura(record):
    return trafilatura.extract(record["html"].encode(), include_comments=False) or ""


def words(text):
    return HAN_OR_WORD.findall(text)


def shingles(text):
    tokens = words(text)
    return Counter(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))


def f1(records, texts):
    precisions, recalls = [], []
    for record, text in zip(records, texts, strict=True):
        wanted, found = shingles(record["text"]), shingles(text)
        shared = (wanted & found).total()
        precisions += [shared / found.total()] if found else []
        recalls += [shared / wanted.total()] if wanted else []
    return harmonic_mean([mean(precisions), mean(recalls)])


def report_text(name, extract, records):
    extract(records[0])  # Whatever is loaded on first use is not part of an article's time.
    began = time.process_time()
    texts = [extract(record) for record in records]
    seconds = (time.process_time() - began) / len(records)
    print(
        f"{name}: F1 {f1(records, texts):.3f} ({f1(records[HELD_OUT], texts[HELD_OUT]):.3f} on every sixth page), "
        f"{seconds * 1000:.1f} ms of CPU for each article"
    )
    return seconds


def is_right(kind, found, label):
    return found[:10] == label[:10] if kind == "date" else words(found.casefold()) == words(label.casefold())


def report_labels(kind, records):
    verdicts = {
        number: is_right(kind, found_by_spidergui(record, kind), record[kind])
        for number, record in enumerate(records)
        if record.get(kind)
    }
    if verdicts:
        held_out = [verdicts[number] for number in range(len(records))[HELD_OUT] if number in verdicts]
        print(
            f"{kind}: {sum(verdicts.values())} of {len(verdicts)} labelled pages, {mean(verdicts.values()):.2f} "
            f"({sum(held_out)} of {len(held_out)} on every sixth page)"
        )


if __name__ == "__main__":
    with lzma.open(sys.argv[1], "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    ours = report_text("SpiderGUI", found_by_spidergui, records)
    peer = report_text(f"trafilatura {trafilatura.__version__}", found_by_trafilatura, records)
    print(f"SpiderGUI takes {ours / peer:.2f} of trafilatura's CPU time")
    for kind in ("title", "date", "author"):
        report_labels(kind, records)
