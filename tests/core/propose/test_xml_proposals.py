"""Proposals for XML, and for the records that a page's script spells out."""

import json

import pytest

from spidergui.core.job.file import parse_job
from spidergui.core.preview.drawing import drawing_of, outline_of
from spidergui.core.preview.outline import Outline
from spidergui.core.propose.examples.details import detail_fields
from spidergui.core.propose.examples.list_items import learn_with_list
from spidergui.core.propose.picking import pick
from spidergui.core.propose.proposal import try_out
from spidergui.core.propose.suggestion import suggest
from tests.support.project import job_text
from tests.support.proposals import document_of, job_of, rows_of

API = "http://a.test/api"
NAMES = ("Oak", "Elm", "Fir")


def each(record):
    return "".join(record.replace("#", name) for name in NAMES)


def xml(body, url=API):
    return document_of(f'<?xml version="1.0"?>{body}', url)


def rows(proposal, document, job=None):
    return [row.cells for row in try_out(proposal, document, job).reading.rows]


TREES = "<all>" + each('<tree id="t#"><Name>#</Name><f name="kind">k#</f><f name="use">u#</f></tree>') + "</all>"


@pytest.mark.parametrize(
    ("body", "last_row"),
    [
        (TREES, {"id": "tFir", "Name": "Fir", "kind": "kFir", "use": "uFir"}),
        ("<all>" + each('<tree name="#" height="2.5"/>') + "</all>", {"name": "Fir", "height": 2.5}),
        ("<all>" + each('<tree name="#">tall</tree>') + "</all>", {"name": "Fir", "tree": "tall"}),
        ("<all>" + each("<row><c>#</c><c>007</c></row>") + "</all>", {"c_1": "Fir", "c_2": "007"}),
        ("<all>" + each("<string>#</string>") + "</all>", {"string": "Fir"}),
        ("<all><trees><tree><name>Fir</name></tree></trees></all>", {"name": "Fir"}),
        ("<tree><name>Fir</name><size><top>tall</top></size></tree>", {"name": "Fir", "size_top": "tall"}),
        (
            "<s:Envelope><s:Body>" + each("<a:树><a:名>#</a:名><note/></a:树>") + "</s:Body></s:Envelope>",
            {"名": "Fir"},
        ),
        (
            "<all>"
            + each("<tree><name>#</name>" + "<tag><is>a</is><by>b</by></tag>" * 2 + "<x>y</x></tree>")
            + "</all>",
            {"name": "Fir", "tag_is": "a; a", "tag_by": "b; b", "x": "y"},
        ),
        (
            "<all>" + each('<wood of="#s">' + each("<tree><a>#</a><b>b</b><c>c</c></tree>") + "</wood>") + "</all>",
            {"a": "Fir", "b": "b", "c": "c", "wood_of": "Firs"},
        ),
        (
            "<all>"
            + each('<tree><link href="/#"/><link rel="map" href="/m"/><text>&lt;p>#&lt;/p></text></tree>')
            + "</all>",
            {"link": "http://a.test/Fir", "link_map": "http://a.test/m", "text": "Fir"},
        ),
        (f"<string>{json.dumps([{'name': name} for name in NAMES])}</string>", {"name": "Fir"}),
    ],
)
def test_the_records_of_xml_are_found_in_any_shape(body, last_row):
    document = xml(body)
    assert rows(suggest(None, document)[0], document)[-1] == last_row


@pytest.mark.parametrize(
    ("query", "beside", "following"),
    [
        ("", '<link rel="self" href="/api"/><link rel="next" href="/api?p=2"/>', "?p=2"),
        ("", "<paging><nextUrl>/api?p=2</nextUrl></paging>", "?p=2"),
        ("?pageNo=1", "", "?pageNo=2"),
        ("?marker=", "<NextMarker>c</NextMarker>", "?marker=c"),
        ("", "<page>1</page>", "?page=2"),
        ("?verb=List&set=a", "<resumptionToken>c</resumptionToken>", "?verb=List&resumptionToken=c"),
        ("?from=0&to=500", "", None),
        ("?start=2020&end=2022", "", None),
    ],
)
def test_the_pager_of_xml_is_found(query, beside, following):
    document = xml(TREES.replace("<all>", f"<all>{beside}"), API + query)
    found = try_out(suggest(None, document)[0], document).reading.next
    assert [link.url for link in found] == ([API + following] if following else [])


@pytest.mark.parametrize(
    ("clicked", "column", "values"),
    [("<Name>Elm", "Name", NAMES), ('id="tElm', "id", ("tOak", "tElm", "tFir")), ('<f name="use">uElm', "use", None)],
)
def test_a_click_makes_a_column_of_the_list(clicked, column, values):
    document = xml(TREES)
    offset = document.text.index(clicked)
    assert f'data-spidergui-at="{offset}"'.encode() in drawing_of(job_of({}), document).markup
    expected = [{column: value} for value in values or ("uOak", "uElm", "uFir")]
    for job in (job_of({}), job_of({"tree": {"css": "tree", "take": "each"}})):
        assert rows(pick(job, document, "", offset), document, job) == expected


def test_a_feed_without_entries_still_gets_rules_of_its_own():
    document = xml("<rss><channel><title>News</title></channel></rss>")
    [proposal] = suggest(parse_job(job_text(links={"follow_feeds": False})), document)
    assert rows(proposal, document) == [{"channel_title": "News"}]


def test_examples_are_learnt_as_paths():
    document = xml(TREES.replace("Fir<", "<![CDATA[Fir]]><"))
    proposal = learn_with_list(None, document, {"title": "Elm"})
    assert rows(proposal, document) == [{"title": name} for name in NAMES]


def test_a_detail_in_xml_gets_its_fields():
    job, document = job_of({"link": {"css": "a", "follow": "detail"}}), xml("<tree><age>old</age></tree>")
    assert detail_fields(job, document, "link", []).rules == {"age": {"in": "link", "xpath": "/tree/age"}}


def test_xml_is_drawn_as_text_and_outlined_by_its_own_names():
    document = xml("<All><link><![CDATA[<img src=x>]]></link><script>a</script></All>")
    assert b"<img" not in drawing_of(job_of({}), document).markup
    assert [line.name for line in outline_of(job_of({}), document)[0]] == ["All", "link", "script"]
    around = Outline(document.source).ancestors(document.text.index("img"))
    assert [name for name, _ in around] == ["All", "link"]


def test_the_records_in_a_scripts_code_are_proposed_and_its_settings_are_not():
    records = each("{name: '#', },")
    code = (
        f"$(function () {{ grid([{{f: a}}, {{f: b}}, {{f: c}}]); show({{data: {{trees : [{records}]}}, go() {{}}}}) }})"
    )
    body = f"<h1>Trees</h1><script>{code}</script>"
    [proposal] = [found for found in suggest(None, document_of(body)) if found.has_list]
    assert rows_of(body, proposal) == [{"name": name} for name in NAMES]
