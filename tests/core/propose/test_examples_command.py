import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from spidergui.core.job.file import parse_job
from tests.support.site import page

BODY = "<h1>E = mc²</h1><dl><dt>页数<dd>120</dl>"


def learn(*arguments):
    return CliRunner().invoke(commands, ["learn", *map(str, arguments)], catch_exceptions=False)


def test_a_saved_page_gives_a_valid_job_and_warns_of_what_it_lacks(tmp_path):
    saved = tmp_path / "book.html"
    saved.write_text(BODY, encoding="utf-8-sig")

    result = learn(saved, "title=E = mc²", "页数=120", "price=£4")

    assert result.exit_code == 0
    assert parse_job(result.stdout).columns == ("title", "页数")
    assert 'price: the page does not have "£4".' in result.stderr


def test_a_fetched_page_is_the_start(site):
    site.serve("/book", page(BODY))

    job = parse_job(learn(site.url("/book"), "pages=120").stdout)

    assert (job.start, job.columns) == ((site.url("/book"),), ("pages",))


@pytest.mark.parametrize(("examples", "complaint"), [(["Pan"], "not COLUMN=VALUE"), (["a=1", "a=2"], "given twice")])
def test_a_wrong_example_is_refused(tmp_path, examples, complaint):
    result = learn(tmp_path / "book.html", *examples)

    assert result.exit_code == 2
    assert complaint in result.stderr
