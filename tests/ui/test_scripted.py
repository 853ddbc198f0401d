import pytest

from spidergui.core.job.file import load_job
from spidergui.core.sample_site import example_job
from tests.support.analyst import click, shown, until


@pytest.fixture
def endless_list():
    with example_job("scripted") as job:
        yield load_job(job).first_url


async def offered(analyst, url, title):
    await analyst.fetch(url, keep_proposal=True)
    return await until(lambda: analyst.design.advice.buttons.get(title), 60)


async def test_a_list_that_only_scripts_build_is_found_and_they_are_turned_on(analyst, endless_list):
    await analyst.fetch(endless_list, keep_proposal=True)

    await until(lambda: "built by scripts" in analyst.design.advice.message.text(), 60)
    await until(lambda: len(shown(analyst.preview)) == 10)
    assert analyst.window.workspace.document.value("request") == {"browser": True, "scroll": True}
    analyst.window.menus.undo.trigger()
    await until(lambda: not analyst.window.workspace.previews.sample.is_rendered)


async def test_the_request_behind_the_list_is_offered_as_the_faster_job(analyst, endless_list, tmp_path):
    click(await offered(analyst, endless_list, "Use the JSON request"))
    await until(lambda: analyst.window.workspace.previews.is_json and len(shown(analyst.preview)) == 10)

    click(analyst.window.buttons["run"])
    await analyst.choose_file(tmp_path / "api.toml")
    await analyst.run_ends()

    assert not analyst.window.workspace.document.job.request.browser
    assert analyst.window.workspace.crawl_controller.counts["rows"] == 50
