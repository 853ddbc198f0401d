import tomllib

from hypothesis import given
from hypothesis import strategies as st

from spidergui.core.base.files import replacing
from spidergui.core.job import editing
from spidergui.core.job.file import load_job

JOB = """# Books.
start = ["https://shop.example/"]  # the shop

[rules]
# One row for each.
book = { css = "li", take = "each" }  # the list
price = { in = "book", regex = 'price = (\\d+)' }  # in pounds
title = { in = "book", css = "h3" }  # as printed

[clean]
price = ["number"]  # no sign

[records]
key = ["price", "title"]
"""


def test_changing_values_keeps_every_comment_and_the_other_lines():
    changed = editing.with_values(JOB, {("rules", "title"): {"in": "book", "regex": r"\w+"}, ("crawl", "threads"): 3})

    assert changed == JOB.replace('css = "h3"', r"regex = '\w+'") + "\n[crawl]\nthreads = 3\n"


def test_a_rule_written_as_a_table_keeps_its_comments():
    text = 'start = ["a.test"]\n[rules.title]\ncss = "h1"  # big\ntake = "each"  # all\n'

    assert editing.with_values(text, {("rules", "title"): {"css": "h2", "take": "each"}}) == text.replace("h1", "h2")


def test_a_renamed_rule_stays_in_place_and_its_column_is_renamed_everywhere():
    renamed = editing.with_rule_renamed(editing.with_rule_renamed(JOB, "price", "价格"), "book", "item")

    expected = JOB.replace("\nprice =", '\n"价格" =').replace('["price"', '["价格"').replace("book", "item")
    assert renamed == expected


def test_removing_a_rule_removes_what_depends_on_it():
    data = tomllib.loads(editing.without_rule(JOB, "price"))

    assert (list(data["rules"]), data["clean"], data["records"]) == (["book", "title"], {}, {})
    assert tomllib.loads(editing.without_rule(JOB, "book"))["rules"] == {}


def test_swapped_rules_take_their_comments_along():
    price, title = JOB.splitlines(keepends=True)[6:8]

    assert editing.with_rules_swapped(JOB, "price", "title") == JOB.replace(price + title, title + price)
    assert "# One row for each.\nbook" in editing.with_rules_swapped(JOB, "book", "title")


names = st.text(min_size=1, max_size=8).filter(lambda name: name.strip() and not name.startswith("_"))


@given(
    st.dictionaries(names, st.text(max_size=30), min_size=1, max_size=4),
    st.lists(st.text(max_size=60), max_size=4),
    st.floats(0, 1000),
)
def test_a_job_survives_saving_and_loading(tmp_path_factory, defaults, keywords, delay):
    changes = {("start",): ["https://a.test/"], ("crawl", "delay_seconds"): delay}
    changes["links", "must_contain_all"] = keywords
    for name, default in defaults.items():
        changes["rules", name] = {"css": "h1"}
        changes["clean", name] = [{"default": default}]
    path = tmp_path_factory.getbasetemp() / "saved.toml"

    with replacing(path) as file:
        file.write(editing.with_values(editing.NEW_JOB, changes))
    job = load_job(path)

    assert {column: job.clean[column][0].argument for column in job.columns} == defaults
    assert job.columns == tuple(defaults)
    assert job.data["links"]["must_contain_all"] == keywords
    assert job.crawl.delay_seconds == delay


SEARCH = {"fill": {"q": ["pan", "kettle"]}, "click": "Search"}
STEPS = """start = ["https://shop.example/"]
note = '''
[[steps]]
'''

# Agree first.
[[steps]]
click = "Agree"  # the cookies

# Then search.
[[steps]]
click = "Go"
[steps.fill]
q = ["pan"]  # what to find
City = "Leeds"  # only there

# The rows.
[rules]
title = { css = "h3" }

[records]
key = ["q", "title"]
total = { css = ".count" }
"""


def test_a_first_step_stands_before_the_rules_and_removing_it_gives_the_text_back():
    text = editing.with_step(JOB, 0, SEARCH)

    step = '[[steps]]\nfill = { q = ["pan", "kettle"] }\nclick = "Search"\n'
    assert text == JOB.replace("[rules]", f"{step}\n[rules]")
    assert editing.with_step(text, 0, None) == JOB
    assert editing.with_step(editing.NEW_JOB, 0, SEARCH) == f"{editing.NEW_JOB}\n{step}"


def test_a_further_step_comes_after_the_last():
    text = editing.with_step(STEPS, 2, {"click": "More"})

    assert text == STEPS.replace("# The rows.", '[[steps]]\nclick = "More"\n\n# The rows.')


def test_a_changed_step_keeps_its_comments():
    text = editing.with_step(STEPS, 1, {"fill": {"q": ["pot"], "City": "Leeds"}, "click": "Go"})

    assert text == STEPS.replace('"pan"', '"pot"')


def test_a_removed_step_takes_along_its_own_comments_and_the_key_that_had_its_column():
    text = editing.with_step(STEPS, 1, None)

    gone = STEPS[STEPS.index("# Then search.") : STEPS.index("# The rows.")]
    assert text == STEPS.replace(gone, "").replace('key = ["q", "title"]\n', "")


def test_steps_that_are_written_on_one_line_can_be_edited():
    text = editing.with_step('steps = [{ click = "Agree" }]\n', 1, SEARCH)

    assert tomllib.loads(text) == {"steps": [{"click": "Agree"}, SEARCH]}
    assert tomllib.loads(editing.with_step(text, 0, None)) == {"steps": [SEARCH]}


def test_an_edit_of_the_rules_keeps_the_total_and_a_key_with_a_search_column():
    text = editing.with_rule_renamed(STEPS, "title", "name")

    assert tomllib.loads(text)["records"] == {"key": ["q", "name"], "total": {"css": ".count"}}
