"""Whole pages in ordinary layouts, most of them without a class name that gives anything away."""

import pytest

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.read.article.content import article_of
from spidergui.core.read.document import Document

ONE, TWO, THREE, FOUR = ENGLISH = [
    "The orchard on the hill has forty kinds of apple, and most of them have not been sold in a shop for a century.",
    "Each tree is pruned in February, when the sap is low and the shape of the branches is easy to see from below.",
    "Young trees need a stake, a guard against rabbits, and a bucket of water every week through their first summer.",
    "The fruit keeps until March if it is picked dry, wrapped in paper and laid on slatted trays in a cold shed.",
]
CHINESE = [
    "山坡上的果园里种着四十种苹果，其中大多数已经有一百年没在商店里出售过了。",
    "每棵树都在二月修剪，那时树液流动缓慢，站在树下就能看清枝条的形状。",
    "幼树需要支架和防兔的护网，头一个夏天每周还要浇一桶水。",
    "果子在干燥时采下，用纸包好，放在阴凉的棚屋里，可以一直存到三月。",
]
OPINION = "My grandfather grew these too, and I still think that nothing in the shops comes near them for flavour. " * 3
CHINESE_OPINION = "我爷爷以前也种过这些品种，我到现在都觉得，商店里的苹果没有一种比得上它们的味道。" * 3
BLURB = "We are a small club of growers, founded long ago, and we meet in the village hall on most Fridays. " * 2
CODE = "for tree in orchard: prune(tree)"


def each(tag, texts):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def links(*texts):
    return "<ul>" + "".join(f'<li><a href="/{place}">{text}</a></li>' for place, text in enumerate(texts)) + "</ul>"


def page(body, title="Old apples"):
    menu = links("Home", "News", "About")
    return f"<title>{title} - Example</title><div>{menu}</div>{body}<div>© Example, since long ago.</div>"


HEADLINE = "<h1>Old apples</h1>"
STORY = each("p", ENGLISH)
READERS = "".join(f"<div><div>Reader {n}</div><div>5 March 2024</div><p>{OPINION}</p></div>" for n in range(4))
CHINESE_READERS = "".join(f"<div><div>网友{n} 2024-03-05 08:30</div><p>{CHINESE_OPINION}</p></div>" for n in range(4))

LAYOUTS = {
    "one short paragraph beside a longer sidebar": (
        page(f"<div><div>{HEADLINE}<p>{ONE}</p></div><div><h3>About us</h3><p>{BLURB}</p></div></div>"),
        [ONE],
    ),
    "one short paragraph above named comments": (
        page(f'<div>{HEADLINE}<p>{ONE}</p></div><div id="comments">{READERS}</div>'),
        [ONE],
    ),
    "longer comments without names": (
        page(f"<div><div>{HEADLINE}{STORY}</div><div><h3>4 comments</h3>{READERS}</div></div>"),
        ENGLISH,
    ),
    "longer comments in Chinese": (
        page(
            f"<div><h1>老品种苹果</h1><div>{each('p', CHINESE)}</div>"
            f"<div><h3>网友评论</h3>{CHINESE_READERS}</div></div>",
            "老品种苹果",
        ),
        CHINESE,
    ),
    "a sidebar of prose outside the article element": (
        page(f"<div><article>{HEADLINE}{STORY}</article><div><h3>About us</h3>{each('p', [BLURB] * 2)}</div></div>"),
        ENGLISH,
    ),
    "a sidebar of prose before the headline": (
        page(f"<div><div><h3>About us</h3><p>{BLURB}</p></div><div>{HEADLINE}{STORY}</div></div>"),
        ENGLISH,
    ),
    "sections with subheadings": (
        page(
            f"<main>{HEADLINE}<p>{ONE}</p>"
            + each("section", [f"<h2>Care</h2><div><p>{text}</p></div>" for text in ENGLISH[1:]])
            + "</main>"
        ),
        [ONE, "Care", TWO, "Care", THREE, "Care", FOUR],
    ),
    "subheadings whose anchors are everyday words": (
        page(
            f'<div>{HEADLINE}{STORY}<h2 id="sharing-the-crop">Sharing the crop</h2><p>{ONE}</p>'
            f'<h2 id="popular-kinds">Popular kinds</h2><p>{TWO}</p><p>{THREE}</p></div>'
        ),
        [*ENGLISH, "Sharing the crop", ONE, "Popular kinds", TWO, THREE],
    ),
    "a list at the end": (
        page(f"<div>{HEADLINE}{STORY}<h2>Tools</h2><ul>{each('li', ['Saw', 'Ladder', 'Twine'])}</ul></div>"),
        [*ENGLISH, "Tools", "Saw", "Ladder", "Twine"],
    ),
    "a wrapped table at the end": (
        page(
            f"<div>{HEADLINE}{STORY}<div><table><tr><th>Kind<th>Picked<tr><td>Russet<td>2024-10-05</table></div></div>"
        ),
        [*ENGLISH, "Kind", "Picked", "Russet", "2024-10-05"],
    ),
    "a quotation and code": (
        page(
            f"<div>{HEADLINE}<blockquote><p>{ONE}</p></blockquote>{STORY}"
            f'<div><pre><code><span class="comment"># Winter</span><br>{CODE}</code></pre></div></div>'
        ),
        [ONE, *ENGLISH, "# Winter", CODE],
    ),
    "line breaks in a table layout": (
        page(
            f"<table><tr><td>{links('首页', '新闻')}<td><b>老品种苹果</b><br>2024-03-05 来源：示例网<br>"
            f"{'<br><br>'.join(CHINESE)}<br><a href=/>返回首页</a></table>",
            "老品种苹果",
        ),
        CHINESE,
    ),
    "parts between adverts": (
        page(
            f"<div>{HEADLINE}<div><div>{each('p', ENGLISH[:2])}</div></div><div>Advertisement</div>"
            f"<div><div>{each('p', ENGLISH[2:])}</div></div></div>"
        ),
        ENGLISH,
    ),
    "other stories listed at the end": (
        page(
            f"<div>{HEADLINE}{STORY}<h3>You may also like</h3>"
            f"{links('Pears for a cold wall', 'Plums in pots')}<p>Share this:</p></div>"
        ),
        ENGLISH,
    ),
    "a last paragraph that only mentions e-mail": (
        page(
            f"<div>{HEADLINE}{STORY}<p>The owner said in an email that the orchard would open again in May.</p></div>"
        ),
        [*ENGLISH, "The owner said in an email that the orchard would open again in May."],
    ),
    "a note on the author at the end": (
        page(f"<div>{HEADLINE}{STORY}<h2>About the author</h2><div><p>{BLURB}</p><p>{BLURB}</p></div></div>"),
        ENGLISH,
    ),
    "text that goes on after a list of other stories": (
        page(f"<div>{HEADLINE}{STORY}<div><h3>Related posts</h3>{links('Pears', 'Plums')}</div>{STORY}</div>"),
        ENGLISH * 2,
    ),
    "a form amid the text": (
        page(f"<div>{HEADLINE}{STORY}<form><p>Get our letter, once a week.</p><input></form>{STORY}</div>"),
        ENGLISH * 2,
    ),
    "a whole page inside a form": (page(f"<form><div>{HEADLINE}{STORY}</div></form>"), ENGLISH),
    "generated class names": (
        page(f'<div>{HEADLINE}{STORY}<div class="part-3ad41f"><p>{ONE}</p></div>{STORY}</div>'),
        [*ENGLISH, ONE, *ENGLISH],
    ),
    "a breadcrumb that repeats the title better than the headline": (
        page(f"<nav><ol><li>Old apples</ol></nav><div><h1>Forty kinds on a hill</h1>{STORY}</div>"),
        ENGLISH,
    ),
    "verse": (
        page(f"<div>{HEADLINE}<div>Red on the bough<br>Gold in the grass<br>Frost on the gate</div></div>"),
        ["Red on the bough", "Gold in the grass", "Frost on the gate"],
    ),
}


@pytest.mark.parametrize("located", [False, True], ids=["plain", "stamped"])
@pytest.mark.parametrize(("body", "lines"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_article_is_found_whole_and_alone(body, lines, located):
    document = Document(Page(Request("http://a.test/"), body.encode()), "utf-8", located=located)

    assert article_of(document).text.split("\n") == lines


def test_a_closing_line_under_the_opening_does_not_cut_off_the_rest():
    body = page(f'<div>{HEADLINE}<div>{STORY}</div><p>Share this</p><div class="rest">{STORY * 2}</div></div>')

    text = article_of(Document(Page(Request("http://a.test/"), body.encode()), "utf-8")).text

    assert text.count(FOUR) == 3
