"""Rules on XML, XHTML, and replies whose type is named wrongly."""

import pytest

from spidergui.core.base.errors import JobError
from spidergui.core.base.faults import Cause, PageError
from spidergui.core.preview.session import locate_cell
from tests.support.project import read, table
from tests.support.proposals import document_of, job_of

XML = "application/xml"
SHOP = """<?xml version="1.0"?>
<!DOCTYPE shop [<!ENTITY owner SYSTEM "owner.txt"> <!ENTITY big "a > b">]>
<shop xmlns="urn:shop" xmlns:dc="urn:dc" updated="today">
  <book ID="b1" hidden="true">
    <note/><link>one.xml</link><title><![CDATA[Q&A <1>]]> &amp; more</title><!-- <title>no</title> -->
    <table>oak</table><image>a.png</image><script>Latin</script><template><td>x</td></template><body>soft</body>
    <dc:creator>Ann</dc:creator><pubDate>2024</pubDate><Code>A</Code><code>a</code><价格 单位="元">9</价格>
    <size><w>20</w><h>30</h></size><text>See <em>E. coli</em>, too</text><odd>&owner; &big; &#x4e2d;&nbsp;R&D</odd>
    <about><![CDATA[<p>Hard <b>cover</b> &#8230;<code>in text</code></p>]]></about><plain>&lt;i&gt;new&lt;/i&gt;</plain>
  </book>
</shop>"""
BOOK = {"book": {"css": "book", "take": "each"}}


@pytest.mark.parametrize(
    ("finder", "value"),
    [
        *(({kind: "note"}, None) for kind in ("css", "xpath")),
        *(
            ({kind: name}, value)
            for kind in ("css", "xpath")
            for name, value in [
                ("link", "one.xml"),
                ("title", "Q&A <1> & more"),
                ("table", "oak"),
                ("image", "a.png"),
                ("script", "Latin"),
                ("template", "x"),
                ("body", "soft"),
                ("pubDate", "2024"),
                ("pubdate", "2024"),
                ("Code", "A"),
                ("code", "a"),
                ("价格", "9"),
                ("size", "20 30"),
                ("text", "See E. coli, too"),
                ("odd", "&owner; &big; 中 R&D"),
                ("plain", "<i>new</i>"),
            ]
        ),
        ({"css": "dc|creator"}, "Ann"),
        ({"css": "dc\\:creator"}, "Ann"),
        ({"css": ":scope", "attr": "ID"}, "b1"),
        ({"css": "about b"}, "cover"),
        ({"css": "about:html"}, "Hard cover …in text"),
        ({"css": "plain:html"}, "new"),
        ({"css": "link:html"}, "one.xml"),
        ({"css": "title", "html": True}, "<title><![CDATA[Q&A <1>]]> &amp; more</title>"),
        ({"xpath": "dc:creator"}, "Ann"),
        ({"xpath": "*[local-name() = 'creator']"}, "Ann"),
        ({"xpath": "*[namespace-uri() = 'urn:dc']"}, "Ann"),
        ({"xpath": "concat(name(pubDate), ' ', local-name(link), ' ', namespace-uri())"}, "pubDate link urn:shop"),
        ({"xpath": "@ID"}, "b1"),
        ({"xpath": "价格/@单位"}, "元"),
        ({"xpath": "title/text()"}, "Q&A <1> & more"),
        ({"xpath": "/shop/@updated"}, "today"),
        ({"xpath": "/html/body/shop/book/pubdate"}, "2024"),
        ({"xpath": "concat(link, ' ', /shop/@updated)"}, "one.xml today"),
        ({"regex": r"Q&A (.*?)</title>"}, "<1> & more"),
        ({"xpath": ".//about//b"}, "cover"),
        ({"regex": "<title>(.*?)</title>"}, "Q&A <1> & more"),
        ({"regex": r"<about><!\[CDATA\[(.*?)\]\]>"}, "Hard cover …in text"),
    ],
)
def test_a_value_of_xml_is_what_xml_says(finder, value):
    assert table(SHOP, BOOK | {"value": {"in": "book", **finder}}, content_type=XML) == ([(value,)] if value else [])


@pytest.mark.parametrize("finder", [{"css": ":root > book > link"}, {"xpath": "/shop/book/link"}, {"xpath": "//link"}])
def test_paths_begin_at_the_root_of_the_xml(finder):
    assert table(SHOP, {"value": finder}, content_type=XML) == [("one.xml",)]


def test_a_record_without_a_field_does_not_get_the_like_from_the_html_in_its_text():
    body = "<all><one><code>A</code></one><one><n>2</n><text><![CDATA[<code>x</code>]]></text></one></all>"
    rules = {"one": {"css": "one", "take": "each"}} | {name: {"in": "one", "css": name} for name in ("code", "n")}
    assert table(body, rules, content_type=XML) == [("A", ""), ("", "2")]


def test_rules_in_a_regex_read_xml_as_xml_and_cdata_as_html():
    body = '<all><one><link>a</link><row><![CDATA[<tr><td>1<td><a href="?a=1&copy=2">2</a>]]></row></one></all>'
    rules = {
        "one": {"regex": "<one>.*?</one>", "take": "each"},
        "link": {"in": "one", "css": "link"},
        "path": {"in": "one", "xpath": "one/link"},
        "row": {"in": "one", "regex": r"CDATA\[(.*?)\]\]"},
        "second": {"in": "row", "cell": 2},
        "to": {"in": "one", "css": "a", "attr": "href"},
    }
    assert table(body, rules, content_type=XML, url="http://a.test/") == [("a", "a", "2", "http://a.test/?a=1&copy=2")]


def test_a_followed_element_leads_to_its_text_from_the_xml_base():
    body = '<all xml:base="http://b.test/books/"><link>one</link></all>'
    _, result = read(body, {"link": {"css": "link", "follow": "detail"}}, content_type=XML)
    assert result.readings[0].rows[0].details["link"].url == "http://b.test/books/one"


@pytest.mark.parametrize(
    ("finder", "written"),
    [
        ({"css": "dc|creator"}, "<dc:creator>Ann</dc:creator>"),
        ({"xpath": "//book/@ID"}, "b1"),
        ({"css": "about b"}, "<b>cover</b>"),
    ],
)
def test_a_cell_is_placed_in_the_source(finder, written):
    text, (start, end) = locate_cell(job_of({"value": finder}), document_of(SHOP), "", 0, "value")
    assert text[start:end] == written


@pytest.mark.parametrize("content_type", [XML, "text/html", "text/plain", ""])
@pytest.mark.parametrize("prolog", ["", '\n<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><!-- a -->'])
def test_xml_is_known_whatever_type_it_is_served_as(content_type, prolog):
    body = f"{prolog}<response><head><code/></head><body><link>a</link></body></response>"
    assert table(body, {"link": {"css": "body > link"}}, content_type=content_type) == [("a",)]


@pytest.mark.parametrize(
    "body",
    [
        "<!DOCTYPE html><title>a</title><ul><li>one<li>two<br></ul>",
        '<?xml version="1.0"?><html><ul><li>one<li>two</ul>',
        "<div><ul><li>one<li>two<img src=a></ul></div>",
    ],
)
@pytest.mark.parametrize("content_type", [XML, "text/html"])
def test_html_is_known_whatever_type_it_is_served_as(body, content_type):
    assert table(body, {"li": {"css": "li", "take": "each"}}, content_type=content_type) == [("one",), ("two",)]


@pytest.mark.parametrize("finder", [{"css": "body > h1"}, {"css": "h1", "html": True}])
def test_any_tag_of_xhtml_may_close_itself(finder):
    body = (
        '<html><head><title/><script src="a"/></head><body><b/><div/><h1><![CDATA[a <b>]]></h1><p>x</p></body></html>'
    )
    value = "<h1><![CDATA[a <b>]]></h1>" if "html" in finder else "a <b>"
    assert table(body, {"value": finder}, content_type="application/xhtml+xml") == [(value,)]


@pytest.mark.parametrize(
    ("prolog", "encoding"),
    [
        ('<?xml version="1.0" encoding="GB2312"?>', "gbk"),
        ("\n<?xml version='1.0' encoding='Big5'?>", "big5"),
        ('<?xml version="1.0" encoding="utf-16"?>', "utf-16"),
        ('<?xml version="1.0" encoding="utf-16"?>', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_xml_has_its_declared_encoding_and_else_utf8(prolog, encoding):
    body = f'{prolog}<all><meta charset="koi8-r"/><name>中文</name></all>'.encode(encoding)
    assert table(body, {"name": {"css": "name"}}, content_type="text/xml") == [("中文",)]


@pytest.mark.parametrize("end", ["", "</name", "</name><name><![CDATA[b</name></all>"])
def test_xml_that_is_cut_off_gives_no_rows(end):
    with pytest.raises(PageError, match="cut off") as error:
        read(f"<all><name>a{end}", {"name": {"css": "name"}}, content_type=XML)
    assert error.value.fault.retry


def test_a_tag_without_a_partner_is_named_and_loose_html_is_not():
    def note(inner):
        return read(f"<all>\n<one>{inner}</one></all><script>", {"one": {"css": "one"}}, content_type=XML)[1].note

    assert "<name> on line 2" in note("<name>a<price>1</price>")
    assert not note("a < b<br>c<p>d")


def test_a_warning_before_the_xml_is_passed_over():
    body = '<br /><b>Notice</b>: x<?xml version="1.0"?><all><link>a</link></all>'
    assert table(body, {"link": {"xpath": "/all/link"}}, content_type=XML) == [("a",)]


@pytest.mark.parametrize(
    "body",
    [
        '<error code="7">Bad key</error>',
        "<reply><head><resultCode>30</resultCode><msg>Bad key</msg></head></reply>",
        "<s:Envelope><s:Body><s:Fault><faultstring>Bad key</faultstring></s:Fault></s:Body></s:Envelope>",
    ],
)
def test_an_error_in_xml_is_no_empty_list(body):
    with pytest.raises(PageError, match="Bad key") as error:
        read(body, BOOK, content_type=XML)
    assert error.value.fault.cause == Cause.API


@pytest.mark.parametrize(
    "body",
    [
        "<books/>",
        "<reply><code>0</code><msg>Done</msg><error/><books/></reply>",
        "<error>No results</error>",
        "<shop><code>GB</code><description>Too many requests to list</description></shop>",
    ],
)
def test_an_empty_list_in_xml_is_no_error(body):
    assert table(body, BOOK, content_type=XML) == []


def test_a_prefix_with_a_colon_gets_advice():
    with pytest.raises(JobError, match=r"dc\|creator"):
        job_of({"value": {"css": "dc:creator"}})
