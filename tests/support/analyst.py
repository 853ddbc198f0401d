"""Using the window with the mouse and the keyboard."""

import asyncio
import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox


async def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.01)
    return value


def shown(grid, *columns):
    """Return the texts of a grid's cells, as its view gets them."""
    model = grid.model()
    columns = columns or range(model.columnCount())
    return [tuple(model.index(row, column).data() for column in columns) for row in range(model.rowCount())]


def click(button):
    assert button.isVisible()
    assert button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def click_cell(grid, row, column=0):
    grid.setFocus()
    QTest.mouseClick(
        grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(grid.model().index(row, column)).center()
    )


def type_on(field, text):
    for character in text:
        QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character))


def fill(field, text, enter=False):
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    type_on(field, text)
    if enter:
        QTest.keyClick(field, Qt.Key.Key_Return)


def pick(choice, value):
    choice.setCurrentIndex(choice.findData(value))
    choice.activated.emit(choice.currentIndex())


def trigger(menu, text):
    next(action for action in menu.actions() if text in action.text()).trigger()


class Analyst:
    def __init__(self, window):
        self.window = window
        self.design = window.design
        self.editor = window.design.editor
        self.preview = window.design.results.row_grid
        self.queues = window.run_tab.queues

    async def open(self, project, fetch=False):
        self.window.open_job(project.path)
        await until(lambda: self.window.document.path == project.path)
        if fetch:
            click(self.window.buttons["fetch"])
            await until(lambda: self.window.previews.preview)

    async def fetch(self, url):
        fill(self.window.address, url, enter=True)
        await until(lambda: self.window.previews.preview)

    def add_rule(self, kind, name, pattern, finder="css"):
        trigger(self.design.rules.add_menu, kind)
        pick(self.editor.finder, finder)
        type_on(self.editor.pattern, pattern)
        fill(self.editor.name, name, enter=True)

    async def sees(self, rows, grid=None, *columns):
        try:
            await until(lambda: shown(grid or self.preview, *columns) == rows, 15)
        except AssertionError:
            assert shown(grid or self.preview, *columns) == rows

    async def dialog(self, kind):
        return await until(lambda: next((one for one in self.window.findChildren(kind) if one.isVisible()), None))

    async def answer(self, text):
        """Press a button of the message box, and return what the box said."""
        box = await self.dialog(QMessageBox)
        said = box.text()
        click(next(one for one in box.buttons() if text in one.text()))
        await asyncio.sleep(0.02)
        return said

    async def choose_file(self, path):
        dialog = await self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    async def run(self):
        click(self.window.buttons["run"])
        await self.run_ends()

    async def run_ends(self):
        await until(lambda: self.window.crawling.is_running)
        await until(lambda: not self.window.crawling.is_running)

    def go_to(self, name):
        tabs = self.window.tabs
        index = next(index for index in range(tabs.count()) if tabs.tabText(index) == name)
        QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(index).center())
