import json

import pytest

from spidergui.core.base.errors import JobError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.read.article.content import article_of
from spidergui.core.read.document import Document
from tests.support.project import PAGE_URL, table

ENGLISH = [
    "The river rose through the night, and by morning it had covered the lower meadow and most of the lane.",
    "Farmers moved their sheep to the ridge, where the grass is thin but the ground stays dry all winter.",
    "The council says that the old bridge is sound, though it will stay closed until divers have seen the piers.",
]
CHINESE = [
    "昨夜河水持续上涨，到今天早晨，已经淹没了低处的草场和村口的大半条小路。",
    "村民把羊群赶上了山梁，那里的草虽然稀疏，地面却整个冬天都是干的。",
    "有关部门表示，老桥结构完好，但在潜水员检查桥墩之前仍将封闭。",
]
TEXT = "\n".join(ENGLISH)
CHATTER = "I have lived here for years, and I must say that nobody ever listens to us about the drains. " * 3
MENU = "<ul>" + "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Home", "World", "Sport")) + "</ul>"
BODY = {"body": {"auto": "article"}}


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


STORY = paragraphs(ENGLISH)


def news(story=STORY, *, head="", under_headline="", after=""):
    return (
        f"<html><head><title>Flood closes bridge | Example Post</title>{head}</head><body>{MENU}"
        f"<div><h1>Flood closes bridge</h1>{under_headline}<div>{story}</div></div>{after}</body></html>"
    )


def document_of(body, located=False):
    return Document(Page(Request(PAGE_URL), body.encode()), "utf-8", located=located)


def text_of(body):
    return article_of(document_of(body)).text


def found(kind, body, **options):
    rows = table(body, {"value": {"auto": kind}}, **options)
    return rows[0][0] if rows else None


@pytest.mark.parametrize("texts", [ENGLISH, CHINESE])
@pytest.mark.parametrize("layout", [paragraphs, "<br><br>".join])
def test_the_article_keeps_its_paragraphs_and_leaves_the_menu_and_headline(texts, layout):
    assert found("article", news(layout(texts))) == "\n".join(texts)


@pytest.mark.parametrize(
    "after",
    [
        f'<div id="comments">{paragraphs([CHATTER] * 3)}</div>',
        f"<aside>{paragraphs([CHATTER] * 3)}</aside>",
        "<ul>" + f'<li><h3><a href="/other">Another story that you may like</a></h3><p>{CHATTER}</p>' * 4 + "</ul>",
    ],
    ids=["comments", "sidebar", "teasers"],
)
def test_longer_text_of_another_kind_is_not_taken_for_the_article(after):
    assert text_of(news(after=after)) == TEXT


@pytest.mark.parametrize(
    "intruder",
    [
        '<div class="adSlot">Buy our boots, now at half the price.</div>',
        "<figure><img src=a.png><figcaption>The lane, on Monday.</figcaption></figure>",
        '<p>Read more: <a href="/x">Last flood</a></p>',
        '<p style="display: none">Never shown, to anyone.</p><script>say("Hello, you.")</script>',
        MENU.replace("<li>", "<div>"),
    ],
)
def test_what_interrupts_the_article_is_left_out(intruder):
    assert text_of(news(paragraphs(ENGLISH[:2]) + intruder + paragraphs(ENGLISH[2:]))) == TEXT


def test_a_stray_sentence_is_noise_but_the_same_sentence_among_the_paragraphs_is_kept():
    sentence = "Our offices are closed on Sundays, and on most public holidays, but the front desk takes letters."
    far_away = f"<section><div><div><div><p>{sentence}</p></div></div></div></section>"

    assert text_of(news(after=far_away)) == TEXT
    assert text_of(news(STORY + paragraphs([sentence]))) == f"{TEXT}\n{sentence}"


def test_headings_lists_and_tables_inside_the_article_stay():
    middle = "<h2>What to bring</h2><ul><li>Boots<li>Rope</ul><table><tr><td>Depth<td>2 m</table>"

    lines = text_of(news(STORY + middle + STORY)).split("\n")

    assert lines == [*ENGLISH, "What to bring", "Boots", "Rope", "Depth", "2 m", *ENGLISH]


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [(ENGLISH, "By Test Writer", "Subscribe to our letter, it is free."), (CHINESE, "来源：示例网", "责任编辑：某某")],
)
def test_credits_and_appeals_at_the_ends_are_left_out(texts, first, last):
    assert text_of(news(paragraphs([first, *texts, last]))) == "\n".join(texts)


def test_a_wrapper_that_is_named_after_its_sidebar_still_holds_the_article():
    body = f'<div class="sidebar-layout"><h1>Flood</h1>{STORY}</div><footer>{paragraphs([CHATTER] * 2)}</footer>'

    assert text_of(body) == TEXT


def test_hidden_text_is_read_when_the_page_shows_no_other():
    assert text_of(f"<p>Loading</p><div hidden>{STORY * 4}</div>") == "\n".join(ENGLISH * 4)


@pytest.mark.parametrize(("body", "text"), [("", None), (MENU, None), ("<h1>Notice</h1><p>Shut.</p>", "Shut.")])
def test_pages_with_little_or_no_text(body, text):
    assert found("article", body) == text


def test_every_link_is_in_one_block_and_a_link_around_blocks_goes_with_its_first_text():
    body = (
        '<div><a href="/logo"><img src=a.png></a></div><a href="/card"><div><img></div><h3>Card</h3></a>'
        f'<div><p>{ENGLISH[0]} <a href="/1">One</a> <a name=x>and</a> <a href="/2">two</a>.</p></div>'
    )

    blocks = article_of(document_of(body)).blocks

    assert [(block.text, [link.attrs["href"] for link in block.links], block.kept) for block in blocks] == [
        ("", ["/logo"], False),
        ("Card", ["/card"], False),
        (f"{ENGLISH[0]} One and two.", ["/1", "/2"], True),
    ]


def test_stamps_change_nothing_and_the_tree_is_left_as_it_was():
    body = news(STORY.replace("river", "<b>river</b>"))
    document = document_of(body, located=True)
    before = document.source.tree.html

    article = article_of(document)

    assert article.text == text_of(body) == TEXT
    assert article_of(document) is article
    assert document.source.tree.html == before


def test_a_very_deep_page_is_read():
    assert text_of("<div>" * 4900 + STORY) == TEXT


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (news().replace("<body>", "<body><h1>Example Post</h1>"), "Flood closes bridge"),
        (f"<title>老桥封闭_示例网</title><div>老桥封闭</div>{paragraphs(CHINESE)}", "老桥封闭"),
        (f"<title>Flood closes bridge | Example Post</title>{STORY}", "Flood closes bridge"),
        (STORY, None),
    ],
)
def test_the_title_is_the_headline_without_the_name_of_the_site(body, title):
    assert found("title", body) == title


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("parts", "date"),
    [
        ({"head": linked({"datePublished": "2024-03-05T08:30:00.000Z"})}, "2024-03-05T08:30:00+00:00"),
        ({"head": '<meta property="article:published_time" content="2024-03-05">'}, "2024-03-05"),
        ({"under_headline": '<p><time datetime="2024-03-05">Tuesday</time></p>'}, "2024-03-05"),
        ({"under_headline": "<p>Posted March 5, 2024 in Weather</p>"}, "2024-03-05"),
        ({"under_headline": "<p>2024年3月5日 08:30 来源：示例网</p>"}, "2024-03-05T08:30:00"),
        ({"under_headline": "<p>03/05/2024</p>"}, None),
        ({"head": '<script type="application/ld+json">{broken</script>'}, None),
    ],
)
def test_the_date_comes_out_in_iso_8601_or_not_at_all(parts, date):
    assert found("date", news(**parts)) == date


def test_the_address_gives_the_date_when_the_page_does_not():
    assert found("date", news(), url="http://a.test/2024/03/05/flood") == "2024-03-05"


@pytest.mark.parametrize(
    ("parts", "author"),
    [
        ({"head": linked({"author": [{"name": "Test One"}, "Test Two"]})}, "Test One, Test Two"),
        ({"head": linked({"@graph": [{"author": {"@id": "#a"}}, {"@id": "#a", "name": "Test One"}]})}, "Test One"),
        ({"head": '<meta name="author" content="Test Writer">'}, "Test Writer"),
        ({"head": '<meta property="article:author" content="https://a.test/me">'}, None),
        ({"under_headline": "<p>By Test Writer March 5, 2024</p>"}, "Test Writer"),
        ({"under_headline": '<p><a rel="author" href="/me">Test Writer</a></p>'}, "Test Writer"),
        ({"under_headline": "<p>作者：某某某 来源：示例网</p>"}, "某某某"),
        ({"after": '<div class="comment"><b class="author">Test Reader</b></div>'}, None),
    ],
)
def test_the_author(parts, author):
    assert found("author", news(**parts)) == author


@pytest.mark.parametrize("post", [{"css": "section"}, {"regex": "<section>(.*?)</section>"}])
def test_each_piece_has_an_article_and_a_title_of_its_own(post):
    body = f"<section><h2>Flood</h2>{STORY}</section><section><h2>涨水</h2>{paragraphs(CHINESE)}</section>"
    rules = {
        "post": post | {"take": "each"},
        "title": {"in": "post", "auto": "title"},
        "body": {"in": "post", "auto": "article"},
    }

    assert table(body, rules) == [("Flood", TEXT), ("涨水", "\n".join(CHINESE))]


def test_the_article_keeps_its_markup_on_request_and_rules_inside_it_see_nothing_else():
    story = STORY.replace("river", '<a href="/river">river</a>')
    inside = {"link": {"in": "body", "css": "a", "attr": "href"}, "word": {"in": "body", "regex": "<a .*?>(.*?)<"}}

    assert table(news(story), {"body": {"auto": "article", "html": True}}) == [(story.replace("><p", ">\n<p"),)]
    assert table(news(story), BODY | inside) == [("http://a.test/river", "river")]


def test_inside_a_detail_rule_the_article_is_that_of_the_linked_page(site, project):
    site.serve("/", '<a href="/flood">Flood</a>')
    site.serve("/flood", news())
    link = {"css": "a", "attr": "href", "follow": "detail"}

    project.crawl(site.url("/"), rules={"link": link, "body": {"in": "link", "auto": "article"}})

    assert project.column("body") == [TEXT]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"auto": "artical"}, 'Did you mean "article"?'),
        ({"auto": "title", "css": "h1"}, "exactly one of"),
        ({"auto": "title", "attr": "href"}, "only a css rule"),
        ({"auto": "date", "take": "each"}, "only one date"),
        ({"auto": "author", "follow": "detail"}, "not a link to follow"),
    ],
)
def test_a_wrong_rule_is_refused(rule, message):
    with pytest.raises(JobError) as refusal:
        table("", {"value": rule})

    assert message in refusal.value.problem


def test_a_page_with_only_a_footer_has_no_article():
    body = "<h1>Search</h1><footer><p>All prices include tax. We ship on working days, and never on Sundays.</footer>"

    assert table(body, {"title": {"auto": "title"}, "text": {"auto": "article"}}) == [("Search", "")]
