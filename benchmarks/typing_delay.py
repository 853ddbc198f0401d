"""How long the Design grid takes to follow a keystroke, on a 500 kB page of 2,000 rows."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

import qasync
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from spidergui.ui.design.page.engine import prepare_for_drawing
from spidergui.ui.preferences import Preferences
from spidergui.ui.window import Window

ITEM = """<li class="book"><h3><a href="/book/{n}">The title of book {n}</a></h3>
  <p class="about">A few words about it, <em>some</em> of them stressed, as a shop would have.</p>
  <span class="price">£{n}.50</span> <span class="stock">In stock</span></li>
"""
JOB = """start = ["http://shop.invalid/"]
[rules]
book = { css = "li.book", take = "each" }
title = { in = "book", css = "h3" }
link = { in = "book", css = "a", attr = "href" }
price = { in = "book", regex = '£([\\d.]+)' }
[clean]
price = ["number"]
"""
# What is typed at the end of each rule's pattern, and then deleted again. Every step is a valid pattern.
TYPED = {"price": "</span>", "title": " abbr", "book": "shelf"}


async def keystroke(window, key):
    """Return the milliseconds until the rows on screen are repainted, and until all rows are in."""
    times = []

    def note():
        window.workspace.tabs.design.results.row_grid.viewport().repaint()
        times.append((time.perf_counter() - began) * 1000)

    window.workspace.previews.previewed.connect(note)
    began = time.perf_counter()
    QTest.keyClick(window.workspace.tabs.design.editor.pattern, key)
    await asyncio.sleep(0.25)  # Four keys a second.
    window.workspace.previews.previewed.disconnect(note)
    return times[0], times[-1]


async def measure(folder):
    page = folder / "page.html"
    page.write_text(f"<ul>{''.join(ITEM.format(n=n) for n in range(2000))}</ul>", encoding="utf-8")
    window = Window(Preferences(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)))
    window.show()
    window.workspace.document.open(JOB)
    window.workspace.address.open_saved_page(page)
    while not (window.workspace.previews.marks.cells and window.workspace.tabs.design.sample.page.is_ready):
        await asyncio.sleep(0.1)
    print(f"{page.stat().st_size // 1000} kB, {len(window.workspace.previews.preview.rows)} rows")
    print("Shown as an outline" if window.workspace.tabs.design.sample.page.shows_outline else "Drawn by Chromium")
    for rule, text in TYPED.items():
        window.workspace.tabs.design.rules.select(rule)
        QTest.keyClick(window.workspace.tabs.design.editor.pattern, Qt.Key.Key_End)
        times = [await keystroke(window, key) for key in [*text, *[Qt.Key.Key_Backspace] * len(text)] * 3]
        for name, column in zip(("on screen", "all rows"), zip(*times, strict=True), strict=True):
            print(f"{rule}, {name}: median {statistics.median(column):.0f} ms, slowest {max(column):.0f} ms")
    window.shut_down()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare_for_drawing()
    application = QApplication([])
    with tempfile.TemporaryDirectory() as name, qasync.QEventLoop(application) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(measure(Path(name)))
