"""A preview reuses the work of the last one. Whatever was edited, it must show what a fresh one shows."""

import random

import pytest

from spidergui.core.base.errors import JobError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.job.file import parse_job
from spidergui.core.job.finders import FINDERS
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.extraction import Memo
from spidergui.core.read.page_reader import Trace, read_page
from tests.support.project import PAGE_URL, job_text

HTML = """<title>Teas</title><h1>All teas</h1><table>
<tr><td><a href="/green" title="Green">name</a><td>1 <b>kg</b><td><a href="#/green">more</a>
<tr><td><a href="/black">title</a><td>2<td><script>{"name": "Assam", "a": [1, 2], "title": "/b"}</script></table>"""
JSON = '{"name": "Tea", "title": "<a href=/x>name</a>", "a": [{"name": "Green", "td": 1}, {"name": "Black"}]}'
# The same texts serve several finders, since that is where an identity can confuse them.
WORDS = ["name", "title", "a", "td", "tr", "script"]
GROUPS = [r"(?P<x>\w)(?P<y>\w)", r"(?P<y>\w)(?P<x>\w)", r"(\w)(\w)", r"\(?<b>", r"\(?<td>"]
VALUES = {"cell": [1, 2, 3], "auto": ["title", "article"], "regex": WORDS + GROUPS}
VALUES["xpath"] = [*WORDS, "//a", "//tr", "//a/@href", "//td/text()", "count(//td)", "/html/body/h1", "."]
OPTIONS = {
    "in": [None, "one", "two"],
    "take": [None, "each", "joined"],
    "follow": [None, None, "detail", "next", "download"],
    "attr": [None, "href", "title"],
    "html": [None, True],
    "on_url": [None, "a.test", "elsewhere"],
}


def edited(sections, chance):
    """Return a job's sections after one random edit, which may leave them invalid."""
    rules = dict(sections["rules"])
    name = chance.choice(["one", "two", "three"])
    entry = rules.get(name, {"css": "a"})
    old = next(key for key in entry if key in FINDERS)
    match chance.choice(["finder", "finder", "value", "option", "option", "remove", "clean", "browser"]):
        case "finder":
            rules[name] = {chance.choice(list(FINDERS)) if key == old else key: value for key, value in entry.items()}
        case "value":
            finder = chance.choice(list(FINDERS))
            others = {key: value for key, value in entry.items() if key != old}
            rules[name] = others | {finder: chance.choice(VALUES.get(finder, WORDS))}
        case "option":
            option = chance.choice(list(OPTIONS))
            changed = entry | {option: chance.choice(OPTIONS[option])}
            rules[name] = {key: value for key, value in changed.items() if value}
        case "remove":
            rules.pop(name, None)
        case "clean":
            steps = [["upper"], ["lower"], [{"replace": ["a", "-"]}], [{"replace": ["e", "-"]}]]
            return sections | {"clean": chance.choice([{}, {name: chance.choice(steps)}])}
        case "browser":
            return sections | {"request": {"browser": chance.random() < 0.5}}
    return sections | {"rules": rules}


def document_of(body):
    return Document(Page(Request(PAGE_URL), body.encode(), "text/html; charset=utf-8"), located=True)


def shown(job, document, memo):
    """Return the rows, the links and the places of the matches."""
    memo.begin_pass()
    trace = Trace(memo)
    result = read_page(job, document, [""], ReadBudget(), discover=True, trace=trace)
    return result, {name: [match.fragment.place() for match in matches] for name, matches in trace.matches.items()}


def job_of(**sections):
    return parse_job(job_text(links={"discover": True}, **sections))


@pytest.mark.parametrize("body", [HTML, JSON], ids=["html", "json"])
@pytest.mark.parametrize("seed", range(2))
def test_a_warm_preview_equals_a_fresh_one_after_any_edit(body, seed):
    chance, document, memo = random.Random(seed), document_of(body), Memo()
    sections, compared = {"rules": {}}, 0
    while compared < 150:
        attempt = edited(sections, chance)
        try:
            job = job_of(**attempt)
        except JobError:
            continue
        if sum(rule.repeats and not rule.parent for rule in job.rules.values()) > 1:
            continue
        sections, compared = attempt, compared + 1
        assert shown(job, document, memo) == shown(job, document_of(body), Memo()), job.text


def test_switching_from_a_json_path_to_the_same_regex_gives_new_rows():
    document, memo = document_of(JSON), Memo()
    jobs = [job_of(rules={"value": {finder: "name"}}) for finder in ("json", "regex")]

    results = [shown(job, document, memo)[0] for job in jobs]

    assert [result.readings[0].rows[0].cells for result in results] == [{"value": "Tea"}, {"value": "name"}]
    assert not jobs[0].reads_like(jobs[1])


def test_spelling_a_rule_otherwise_keeps_its_identity():
    plain = job_of(rules={"link": {"css": "a", "attr": "href"}})
    wordy = job_of(rules={"link": {"attr": "HREF", "css": " a ", "take": "first", "in": "", "html": False}})

    assert plain.reads_like(wordy)


def test_renaming_a_group_changes_the_identity_but_not_the_definition():
    old, new = (job_of(rules={"size": {"regex": rf"(?P<{name}>\d+)"}}).rules["size"] for name in ("kg", "weight"))

    assert (old.identity == new.identity, old.definition == new.definition) == (False, True)
