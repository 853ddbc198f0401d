"""Opening, scrolling, searching and sorting a million rows and a million visits. It needs a display."""

import argparse
import asyncio

from large_store import SIZE, large_job, url
from lateness import drive, timed, until
from PySide6.QtCore import Qt

from spidergui.ui.menus import Tab


def top(grid, column=0):
    return grid.rows.value(0, column) if grid.rows.length else None


async def scroll(grid):
    """Drag the bar from top to bottom in two seconds."""
    await until(lambda: not grid.awaits_more)
    bar = grid.verticalScrollBar()
    for step in range(1, 61):
        bar.setValue(bar.maximum() * step // 60)
        await asyncio.sleep(1 / 30)
    await until(lambda: grid.rows.entry(grid.rows.length - 1))


async def select_all(grid):
    grid.selectAll()
    await asyncio.sleep(0.5)
    grid.clearSelection()


async def use_rows(window, job_path):
    with timed("Open the job, until the first rows show"):
        window.open_job(job_path)
        await until(lambda: window.workspace.document.path == job_path)
        window.tabs.setCurrentIndex(Tab.DATA)
        grid, search = window.workspace.tabs.data.grid, window.workspace.tabs.data.search_box.setText
        await until(lambda: top(grid, 3) == "978-0")
    with timed("Rows: until all are counted"):
        await until(lambda: grid.rows.length == window.workspace.crawl_controller.counts["rows"] == SIZE)
    with timed("Rows: scroll"):
        await scroll(grid)
    with timed("Rows: select all"):
        await select_all(grid)
    with timed("Rows: search"):
        search("978-99999")
        await until(lambda: grid.rows.length == 11)
    search("nowhere")
    await asyncio.sleep(0.2)
    with timed("Rows: give up a search for another"):
        search("Author 12")
        await until(lambda: top(grid, 1) == "Author 12")
    search("")
    await until(lambda: grid.rows.length == SIZE)
    with timed("Rows: sort"):
        grid.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
        await until(lambda: top(grid, 2) == 99.98)
    with timed("Rows: scroll when sorted"):
        await scroll(grid)


async def use_queues(window):
    window.tabs.setCurrentIndex(Tab.RUN)
    queues = window.workspace.tabs.run.queues
    for index, (name, first) in enumerate({"run": 10, "done": 1, "error": 4, "skipped": 7}.items()):
        with timed(f"Queue {name}: until the first show"):
            queues.tabs.setCurrentIndex(index)
            await until(lambda name=name, first=first: top(queues.grids[name]) == url(first))
    queues.tabs.setCurrentIndex(1)
    grid = queues.grids["done"]
    with timed("Queue done: scroll"):
        await scroll(grid)
    with timed("Queue done: select all"):
        await select_all(grid)
    with timed("Queue done: sort"):
        grid.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
        await until(lambda: top(grid) == url(999_999))
    with timed("Queue done: search"):
        queues.search_box.setText("book/99999")
        await until(lambda: grid.rows.length == 8)
    with timed("Receipt: the rest of the wait"):
        await until(lambda: window.workspace.tabs.run.receipt.summary)


async def use(window, job_path):
    await use_rows(window, job_path)
    await use_queues(window)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="keep the store here, for the next time")
    with large_job(parser.parse_args().folder) as path:
        drive(lambda window: use(window, path))
