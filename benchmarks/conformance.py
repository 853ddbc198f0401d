"""Runs public conformance sets through SpiderGUI's own URL, charset and robots.txt code, and lists each miss.

The folder must hold web-platform-tests' urltestdata.json, html5lib-tests' encoding-*.dat, and
google/robotstxt-spec-test as robots.json. No request is made.
"""

import json
import sys
from pathlib import Path

from w3lib.encoding import resolve_encoding

from spidergui.core.base import urls
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.fetch.robots import Robots
from spidergui.core.read.document import Document


def url_cases(folder):
    for case in json.loads((folder / "urltestdata.json").read_text(encoding="utf-8")):
        if isinstance(case, dict):
            try:  # A link always has a page. Against a blank one, only absolute URLs resolve.
                found = urls.resolve(case["base"] or "about:blank", case["input"])
            except ValueError:
                found = None
            yield f"{case['input']!a} on {case['base']}", found, case.get("href")


def charset_cases(folder):
    for path in sorted(folder.glob("encoding-*.dat")):
        for case in path.read_bytes().split(b"#data\n")[1:]:
            body, _, label = case.partition(b"\n#encoding\n")
            try:
                found = Document(Page(Request("http://a.test/"), body)).encoding
            except BaseException as error:
                found = type(error).__name__
            yield f"{path.name}: {body[-110:]!a}", found, resolve_encoding(label.decode().strip())


def robots_cases(folder):
    for case in json.loads((folder / "robots.json").read_text(encoding="utf-8")):
        rules = Robots(case["robotstxt_latin1"].encode("latin-1"), case["useragent"])
        found = rules.allows(urls.for_request(urls.resolve("http://a.test/", case["url"])))
        kind = "Google's own" if case["google_specific"] else "standard"
        text = case["robotstxt_latin1"][-110:]
        yield f"{kind}, {case['file']}: {case['useragent']!a} {case['url']!a} under {text!a}", found, case["allowed"]


if __name__ == "__main__":
    for cases in (url_cases, charset_cases, robots_cases):
        results = list(cases(Path(sys.argv[1])))
        misses = [result for result in results if result[1] != result[2]]
        print(f"{cases.__name__}: {len(results) - len(misses)} of {len(results)}")
        for name, found, expected in misses:
            print(f"  {name}: {found!a}, not {expected!a}")
