import pytest

from tests.support.analyst import pick, shown, until


@pytest.mark.parametrize(
    ("name", "previewed", "rows"), [("lookup", 1, 6), ("api", 10, 50), ("leaflets", 10, 10), ("news", 1, 5)]
)
async def test_an_example_shows_rows_at_once_and_runs(analyst, name, previewed, rows):
    analyst.window.menus.examples[name].trigger()
    await until(lambda: len(shown(analyst.preview)) == previewed)

    await analyst.run()

    analyst.go_to("Data")
    await until(lambda: analyst.window.workspace.tabs.data.grid.rows.length == rows)


async def test_a_column_of_the_spreadsheet_can_be_the_key(analyst):
    analyst.window.menus.examples["lookup"].trigger()
    await until(lambda: analyst.window.workspace.document.input_table)

    pick(analyst.window.workspace.tabs.settings.input_summary.key, "Order")

    assert analyst.window.workspace.document.job.key == ("Order",)
