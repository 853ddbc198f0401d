import threading

import pytest

from spidergui.ui.widgets import store_grid
from spidergui.ui.widgets.grid import Grid, ListModel
from spidergui.ui.widgets.store_grid import StoreModel
from tests.support.analyst import fill, until

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
def crawled(site, project):
    site.serve("/", "".join(f"<li>item {number}</li>" for number in range(2500)))
    project.crawl(site.url("/"), rules={"name": {"css": "li", "take": "each"}})
    return project


async def test_the_first_rows_show_before_all_are_counted(analyst, crawled):
    await analyst.open(crawled)
    tab, seen = analyst.window.workspace.tabs.data, []
    tab.grid.listed.connect(lambda: seen.append((tab.count.text(), tab.grid.rows.value(0, 0))))

    analyst.go_to("Data")
    await until(lambda: len(seen) > 1)
    assert seen[:2] == [("Reading…", "item 0"), ("2,500 rows", "item 0")]

    fill(tab.search_box, "item 1")
    await until(lambda: tab.count.text() == "1,111 rows found")


async def test_a_new_search_breaks_off_the_one_before(analyst, crawled, monkeypatch):
    began, ended, listing = threading.Event(), threading.Event(), store_grid.StoreQuery

    def endless_for_one_word(store, run, job, view, most):
        if view.search == "endless":
            began.set()
            try:
                store.sql(ENDLESS).fetchall()
            finally:
                ended.set()
        return listing(store, run, job, view, most)

    monkeypatch.setattr(store_grid, "StoreQuery", endless_for_one_word)
    await analyst.open(crawled)
    analyst.go_to("Data")
    tab = analyst.window.workspace.tabs.data
    await until(lambda: tab.grid.rows.length == 2500)
    tab.search_box.setText("endless")
    await until(began.is_set)
    tab.grid.scrollToBottom()
    await until(lambda: tab.grid.rows.value(2499, 0) == "item 2499")

    tab.search_box.setText("item 2499")
    await analyst.sees([("item 2499",)], tab.grid, 0)
    await until(ended.is_set)


async def test_selecting_a_column_does_not_ask_about_every_row(analyst, crawled, monkeypatch):
    asked, count_rows = [], StoreModel.rowCount
    # Before the model is made, since PySide6 remembers which method an object has.
    monkeypatch.setattr(StoreModel, "rowCount", lambda *given: asked.append(1) or count_rows(*given))
    await analyst.open(crawled)
    analyst.go_to("Data")
    grid = analyst.window.workspace.tabs.data.grid
    await until(lambda: grid.rows.length == 2500)
    asked.clear()

    grid.selectAll()
    grid.horizontalHeader().grab()

    assert len(grid.selected_rows()) == 2500
    assert 0 < len(asked) < 2500


def test_a_last_column_of_numbers_stays_near_its_heading_and_one_of_texts_takes_the_room(qtbot):
    grid = Grid(ListModel(), "Rows")
    qtbot.addWidget(grid)
    grid.resize(900, 200)
    grid.show()
    widths = []

    for last in (12.5, "steel", 7):
        grid.table.show(("name", "last"), [("Kettle", last)])
        grid.fit_columns()
        qtbot.wait(1)
        widths.append(grid.columnWidth(1) > 400)

    assert widths == [False, True, False]
