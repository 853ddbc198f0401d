import json

import pytest

from tests.support.project import TITLE
from tests.support.site import links
from tests.support.topics import prose, save_examples, serve_two_sections, story

ONE = {"threads": 1}
WANTED = ["/", "/x/0", *(f"/y/{n}" for n in range(5))]


@pytest.mark.parametrize(("wanted", "other"), [("garden", "football"), ("经济", "体育")])
@pytest.mark.parametrize("given", ["words", "relevant", "relevant irrelevant", "words relevant"])
def test_a_crawl_crosses_its_start_page_and_keeps_to_the_topic(site, project, wanted, other, given):
    serve_two_sections(site, wanted, other)
    save_examples(project.path.parent / "yes", wanted)
    save_examples(project.path.parent / "no", other)
    words = ["Tomatoes", "compost", "soil"] if wanted == "garden" else ["经济", "投资"]
    topic = {"words": words, "relevant": ["yes"], "irrelevant": ["no"]}

    project.crawl(site.url("/"), rules=TITLE, topic={key: topic[key] for key in given.split()}, crawl=ONE)

    assert sorted(site.paths) == WANTED
    assert [row["_relevance"] > 0.5 for row in project.rows()] == [False] * 2 + [True] * 5
    [skipped] = project.queue("skipped")
    assert 0 < float(skipped["score"]) < 0.2
    assert skipped["score"][:4] in skipped["reason"]
    assert project.status()["receipt"]["relevant_pages"] == 5


def test_lowering_the_threshold_brings_skipped_links_back_under_any_order(site, project):
    serve_two_sections(site)
    settings = {"crawl": {"order": "depth-first"}}

    project.crawl(site.url("/"), topic={"words": ["compost", "soil"]}, **settings)
    assert sorted(site.paths) == WANTED
    project.crawl(site.url("/"), topic={"words": ["compost", "soil"], "threshold": 0}, **settings)

    assert len(site.paths) == len(set(site.paths)) == 11


@pytest.mark.parametrize("threshold", [0.2, 0.6])
def test_a_hub_that_says_nothing_is_crossed(site, project, threshold):
    site.serve_all(
        {"/": story("football", "/hub"), "/hub": links("/a", "/b"), "/a": story("garden"), "/b": story("cooking", "/c")}
    )

    project.crawl(site.url("/"), topic={"words": ["compost"], "threshold": threshold})

    assert sorted(site.paths) == ["/", "/a", "/b", "/hub"]


def test_a_links_text_address_block_and_other_pages_all_count(site, project):
    plain = "".join(f"<p>{prose('football')} {links(path)}</p>" for path in ("/plain", "/compost/1", "/shared"))
    site.serve(
        "/1", f'{plain}<p>{prose("football")} <a href="/text">compost</a></p><p>{prose("garden")} {links("/block")}</p>'
    )
    site.serve("/2", story("garden", "/shared"))
    site.serve("/", story("football", "/1", "/2"))

    project.crawl(
        site.url("/"),
        topic={"words": ["compost"], "threshold": 0},
        crawl=ONE | {"order": "breadth-first"},
        limits={"pages": 3},
    )
    project.write(site.url("/"), topic={"words": ["compost"], "threshold": 0}, limits={"pages": 3})
    project.run("--resume")

    scores = {entry["url"].removeprefix(site.origin): float(entry["score"]) for entry in project.queue("run")}
    assert [path for path, score in scores.items() if score <= scores["/plain"]] == ["/plain"]
    assert len(scores) == 5


def test_each_folder_is_a_class_and_the_deciding_words_are_shown(site, project):
    for subject in ("garden", "cooking"):
        save_examples(project.path.parent / "examples" / subject, subject)
    site.serve_all({"/1": story("cooking"), "/2": story("garden")})

    project.crawl(site.url("/[1-2]"), rules=TITLE, topic={"relevant": ["examples\\garden", "examples/cooking"]})

    assert list(project.rows()[0]) == ["title", "_url", "_error", "_relevance", "_topic"]
    assert project.column("_topic") == ["cooking", "garden"]
    assert "compost" in project.queue("done")[1]["words"] or "soil" in project.queue("done")[1]["words"]


def test_examples_may_be_urls_and_text_files_among_a_browsers_leftovers(site, project):
    folder = project.path.parent / "yes"
    (folder / "page_files").mkdir(parents=True)
    for name in ("page_files/logo.png", ".DS_Store", "Thumbs.db"):
        (folder / name).write_bytes(b"\x00\x01")
    (folder / "笔记.txt").write_bytes(prose("经济").encode("gbk"))
    site.serve_all(
        {"/example": story("garden", seed=9), "/1": story("经济", seed=1), "/2": story("garden"), "/3": story("体育")}
    )

    project.crawl(site.url("/[1-3]"), rules=TITLE, topic={"relevant": ["yes", site.url("/example")]})

    assert [relevance > 0.5 for relevance in project.column("_relevance")] == [True, True, False]


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ({"topic": {"relevant": ["typo"]}}, 'topic.relevant: the example "typo" cannot be used. There is no such file'),
        ({"topic": {"relevant": ["report.pdf"]}}, "report.pdf is no .html, .txt or .md file"),
        ({"topic": {"words": ["the"]}}, "too short or too common"),
        ({"topic": {"threshold": 0.5}}, "needs words, or relevant examples"),
        ({"crawl": {"order": "best-first"}}, "best-first needs a topic"),
        ({"crawl": {"order": {"opik": 1}}}, 'Did you mean "opic"?'),
        ({"crawl": {"order": {"opic": 0}}}, "a weight above 0"),
    ],
)
def test_a_wrong_topic_or_order_is_refused_before_anything_is_fetched(site, project, sections, expected):
    project.path.with_name("report.pdf").write_bytes(b"%PDF")

    assert expected in project.crawl(site.url("/"), expect=2, **sections)
    assert site.hits == []


def test_marking_a_page_retrains_and_brings_its_like_back(site, project):
    serve_two_sections(site)
    project.crawl(site.url("/"), rules=TITLE, topic={"words": ["compost", "soil"]})

    assert project.call("mark", "relevant", site.url("/x/0")).exit_code == 0
    assert "not a done page" in project.call("mark", "relevant", site.url("/x/3")).stderr
    project.run()

    assert len(site.paths) == len(set(site.paths)) == 11
    assert min(project.column("_relevance")) > 0.5


def test_best_first_goes_the_same_way_with_and_without_a_resume(site, project):
    subjects = ["garden", "football", "cooking"]
    for n in range(40):
        site.serve(f"/{n}", story(subjects[n % 3], *(f"/{(n * k + k) % 40}" for k in (3, 7, 11)), seed=n))
    settings = {"topic": {"words": ["compost", "soil"], "threshold": 0}, "crawl": ONE}

    project.crawl(site.url("/0"), **settings)
    undisturbed = site.paths
    for pages in (5, 13, 100):
        project.crawl(site.url("/0"), limits={"pages": pages}, **settings)

    assert len(undisturbed) == 20
    assert site.paths == undisturbed * 2


def test_the_preview_scores_a_page_and_its_links_as_the_crawl_does(site, project):
    site.serve("/", story("garden", "/a"))
    save_examples(project.path.parent / "yes", "garden")
    project.crawl(site.url("/"), rules=TITLE, topic={"relevant": ["yes"], "threshold": 1})

    line = json.loads(project.call("preview", site.url("/"), "--refused").stdout)

    assert [line["relevance"]] == project.column("_relevance")
    assert line["refused"] == {site.url("/a"): project.reasons("skipped")["/a"]}


def test_a_phrase_counts_as_a_whole_and_a_word_keeps_its_vowel_signs(site, project):
    texts = [
        "Black holes grow.",
        "A black shirt lay by the last hole.",
        "New York grows.",
        "York grows.",
        "खेती बढ़ रही है।",
    ]
    site.serve_all({f"/{n}": f"<h1>{n}</h1><p>{text} {prose('cooking')}</p>" for n, text in enumerate(texts)})

    project.crawl(site.url("/[0-4]"), rules=TITLE, topic={"words": ["black hole", "New York", "खेती"]})

    assert [relevance > 0.5 for relevance in project.column("_relevance")] == [True, False, True, False, True]
