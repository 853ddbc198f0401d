"""The window's commands, with their menus and shortcuts."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from spidergui import __version__
from spidergui.core.base.translation import tr
from spidergui.core.sample_site import example_titles
from spidergui.ui.design.rule_tree import TEMPLATES
from spidergui.ui.language import add_language_menu
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import without_mnemonics

if TYPE_CHECKING:
    from spidergui.ui.window import Window

Standard = QKeySequence.StandardKey
TABS = (tr("Design"), tr("Run##the tab"), tr("Data"), tr("Settings"))
DESIGN, RUN, DATA, SETTINGS = range(len(TABS))
_THEMES = {"system": tr("As the &System"), "light": tr("&Light"), "dark": tr("&Dark")}
_RULE_HELP = tr("""CSS selectors
    h1    an element
    li.book    with a class
    #price    with an id
    h3 a    one inside another
    + dd    the element after the parent rule’s
    td:lexbor-contains("Price") + td    the element after a label
    :scope    the parent rule’s own element

Regex, on the source as it is shown
    <b>(.*?)</b>    what lies between two things
    (\\d+)    digits
    \\s*    any white space
    (?P<name>…)    a column of its own""")
_ABOUT = tr(
    "SpiderGUI {version}\n\nTurns websites into tables. Free software under the MIT licence.", version=__version__
)


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._file_menu(window.menuBar().addMenu(tr("&File")))
        self._edit_menu(window.menuBar().addMenu(tr("&Edit")))
        self._job_menu(window.menuBar().addMenu(tr("&Job")))
        self._view_menu(window.menuBar().addMenu(tr("&View")))
        menu, inform = window.menuBar().addMenu(tr("&Help")), QMessageBox.Icon.NoIcon
        self._add(menu, tr("Writing &Rules"), partial(dialogs.tell, window, _RULE_HELP, inform), Standard.HelpContents)
        examples = menu.addMenu(tr("&Examples"))
        self.examples = {
            name: self._add(examples, title, partial(window.file_controller.open_example, name))
            for name, title in example_titles().items()
        }
        self._add(menu, tr("&About SpiderGUI"), partial(dialogs.tell, window, _ABOUT, inform))

    def _add(
        self, menu: QMenu, text: str, command: Callable[[], object], keys: Standard | str = "", tip: str = ""
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(QKeySequence.keyBindings(keys) if isinstance(keys, Standard) else [QKeySequence(keys)])
        action.setToolTip(tip)

        def perform() -> None:
            self._window.typing_ended.emit()
            if inspect.iscoroutine(result := command()):
                self._window.tasks.start(result)

        action.triggered.connect(perform)
        return action

    def _file_menu(self, menu: QMenu) -> None:
        window, file_controller = self._window, self._window.file_controller
        self.new = self._add(menu, tr("&New Job"), file_controller.new, Standard.New)
        self.open = self._add(menu, tr("&Open a Job…"), file_controller.open, Standard.Open)
        self._recent = menu.addMenu(tr("Open &Recent"))
        menu.aboutToShow.connect(self._list_recent)
        self.open_page = self._add(menu, tr("Open a Saved &Page…"), window.open_saved_page, "Ctrl+Shift+O")
        self.spreadsheet = self._add(menu, tr("Start from a Sprea&dsheet…"), window.spreadsheets.choose, "Ctrl+I")
        menu.addSeparator()
        self.save = self._add(menu, tr("&Save"), file_controller.save, Standard.Save)
        self.save_as = self._add(menu, tr("Save &As…"), file_controller.save_as, "Ctrl+Shift+S")
        self.export = self._add(
            menu, tr("&Export…"), file_controller.export, "Ctrl+E", tr("Write the rows to a file or a database")
        )
        menu.addSeparator()
        self._add(menu, tr("&Quit"), window.quit, "Ctrl+Q")

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent:
            self._add(self._recent, without_mnemonics(str(path)), partial(self._window.file_controller.open, path))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _edit_menu(self, menu: QMenu) -> None:
        history = self._window.document.history
        self.undo = self._add(menu, tr("&Undo"), history.undo, Standard.Undo)
        self.redo = self._add(menu, tr("&Redo"), history.redo, Standard.Redo)
        menu.addSeparator()
        self._add(menu, tr("&Find"), self._window.focus_search, Standard.Find)

    def _job_menu(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, tr("Go to the &Address"), window.focus_address, "Ctrl+L")
        self.fetch = self._add(menu, tr("&Fetch"), window.address.fetch, "F5", tr("Load this page to try the rules on"))
        self.paste_curl = self._add(menu, tr("Paste as &cURL"), window.address.paste_as_curl, "Ctrl+Shift+V")
        self.log_in = self._add(menu, tr("Log &In…"), window.logins.start_logging_in, "Ctrl+Shift+L")
        self.forget_login = self._add(menu, tr("Forget the &Login…"), window.logins.forget)
        self.propose = self._add(menu, tr("Pr&opose Rules for This Page"), window.propose_rules, "Ctrl+G")
        self.add_rule = menu.addMenu(tr("Add a R&ule"))
        for number, (name, template) in enumerate(TEMPLATES.items(), 1):
            self._add(self.add_rule, template.title, partial(window.add_rule, name), f"Ctrl+Alt+{number}")
        self.edit_text = self._add(menu, tr("Edit as &Text…"), window.edit_as_text)
        menu.addSeparator()
        self.run = self._add(menu, tr("&Run"), window.running.run, "Ctrl+R", tr("Save the job and crawl"))
        self.restart = self._add(menu, tr("Start a &New Run"), window.running.restart, "Ctrl+Shift+R")
        self.pause = self._add(
            menu, tr("&Pause"), window.crawl_controller.toggle_pause, "Ctrl+P", tr("Hold the crawl, or let it go on")
        )
        self.stop = self._add(menu, tr("&Stop"), window.stop, "Ctrl+.", tr("Stop the crawl. It can be resumed"))
        menu.addSeparator()
        self.rebuild = self._add(menu, tr("Re&build the Rows"), window.running.rebuild, "Ctrl+B")
        self.stored_pages = self._add(menu, tr("Stored Pa&ges…"), window.running.offer_to_free_pages)
        menu.addSeparator()
        self.schedule = self._add(menu, tr("Sc&hedule…"), window.controller.edit, "Ctrl+T")
        self.scheduled_jobs = self._add(menu, tr("Scheduled &Jobs"), window.controller.show_list, "Ctrl+J")

    def _view_menu(self, menu: QMenu) -> None:
        for index, name in enumerate(TABS):
            self._add(menu, name, partial(self._window.tabs.setCurrentIndex, index), f"Ctrl+{index + 1}")
        menu.addSeparator()
        themes, group = menu.addMenu(tr("&Theme")), QActionGroup(menu)
        for choice, text in _THEMES.items():
            action = self._add(themes, text, partial(self._window.use_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == self._window.preferences.theme)
            group.addAction(action)
        add_language_menu(menu, self._window, self._window.preferences.settings, self._window.restart)
