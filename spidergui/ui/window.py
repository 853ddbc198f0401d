"""The window: its tabs, its bars, and what is possible in each state."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QProgressBar, QStackedWidget, QTabBar

from spidergui.core.crawl.plan import Mode
from spidergui.core.errors import JobError
from spidergui.core.job.model import TOP
from spidergui.core.store.selections import RowSelection, Selection
from spidergui.core.store.status import counts_in_words
from spidergui.core.store.summary import HEADLINES
from spidergui.ui import dialogs, theme
from spidergui.ui.address_bar import AddressBar
from spidergui.ui.background import Tasks
from spidergui.ui.crawling import Crawling
from spidergui.ui.data.tab import DataTab
from spidergui.ui.design.previews import Previews
from spidergui.ui.design.tab import DesignTab
from spidergui.ui.document import JobDocument
from spidergui.ui.filing import Filing
from spidergui.ui.menus import TABS, Menus
from spidergui.ui.preferences import Preferences
from spidergui.ui.run.tab import RunTab
from spidergui.ui.running import Running
from spidergui.ui.settings.tab import SettingsTab
from spidergui.ui.store_grid import StoreGrid
from spidergui.ui.welcome import Welcome
from spidergui.ui.widgets import Banner, button_for, column, descendants, label, one_line, panel, row, stretching

DESIGN, RUN, DATA, SETTINGS = range(4)
_NOTE_MILLISECONDS = 12_000


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self._may_close = False
        theme.apply_theme(preferences.theme)
        self.tasks = Tasks(self)
        self.document, self.crawling = JobDocument(self), Crawling(self)
        self.previews = Previews(self, self.document)
        self.filing = Filing(self, self.document, self.crawling, preferences)
        self.running = Running(self, self.document, self.crawling, self.filing)
        self.address, self.tabs, self.banner = AddressBar(self.document, self.previews), QTabBar(), Banner()
        self.menus = Menus(self)
        self.welcome = Welcome(self.menus.example, [self.menus.open, self.menus.open_page], self.open_job)
        self.design, self.run_tab = DesignTab(self.document, self.previews), RunTab(self.document, self.crawling)
        self.data, self.settings = DataTab(self.document, self.crawling), SettingsTab(self.document)
        self._lay_out()
        self._connect()
        self.setWindowIcon(theme.icon("spidergui"))
        self.resize(1280, 720)
        preferences.restore_layout(self)
        self._refresh()
        self.address.setFocus()

    def _lay_out(self) -> None:
        self.tabs.setProperty("role", "main")
        for name in TABS:
            self.tabs.addTab(name)
        self._pages = QStackedWidget()
        for page in (self.design, self.run_tab, self.data, self.settings, self.welcome):
            self._pages.addWidget(page)
        menus = self.menus
        self.buttons = {
            name: button_for(getattr(menus, name), name, "primary" if name == "run" else "")
            for name in ("fetch", "run", "pause", "stop", "export")
        }
        bar = row(self.address, *self.buttons.values())
        bar.insertSpacing(2, 14)
        bar.insertSpacing(6, 14)
        layout = column(bar, row(self.tabs, None), self.banner, self.address.banner, stretching(self._pages), spacing=5)
        layout.setContentsMargins(10, 4, 10, 8)
        self.setCentralWidget(panel(layout))
        self.status, self.note, self._progress = label(), one_line(role="muted"), QProgressBar()
        self._progress.setTextVisible(False)
        self._progress.setFixedWidth(160)
        status_row = row(self.status, self.note, self._progress, spacing=16)
        status_row.setContentsMargins(10, 0, 10, 2)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(panel(status_row), 1)
        self._note_timer = QTimer(self)

    def _connect(self) -> None:
        for signal in (
            *(self.document.changed, self.document.history.indexChanged, self.crawling.changed),
            *(self.previews.state_changed, self.tabs.currentChanged, self.design.rules.selected, self.data.grid.listed),
        ):
            signal.connect(self._refresh)
        self.document.opened.connect(self._on_opened)
        self.address.fetching.connect(lambda: self.tabs.setCurrentIndex(DESIGN))
        self.address.began_job.connect(self.design.propose)
        self.filing.example_opened.connect(self.address.fetch)
        self.filing.said.connect(self._say)
        self._note_timer.timeout.connect(lambda: self._say(""))
        self.running.started.connect(lambda mode: self.tabs.setCurrentIndex(DATA if mode == Mode.REBUILD else RUN))
        self.crawling.logged.connect(lambda lines: self._say(" ".join(lines)) if self.crawling.is_rebuilding else None)
        self.running.refused.connect(self._show_error)
        self.run_tab.queues.retry_asked.connect(lambda ids: self.tasks.start(self.running.retry(ids)))
        self.run_tab.queues.relevance.marked.connect(lambda mark: self.tasks.start(self.running.mark(mark)))
        self.run_tab.receipt.followed.connect(self._show_selection)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def open_job(self, path: Path) -> None:
        self.tasks.start(self.filing.open(path))

    async def open_saved_page(self) -> None:
        kinds = ["Web pages (*.html *.htm *.xhtml)", "All files (*)"]
        if path := await dialogs.file_to_open(self, "Open a saved page", self.preferences.folder, kinds):
            self.address.open_saved_page(path)

    async def edit_as_text(self) -> None:
        if (text := await dialogs.edited_job_text(self, self.document.text)) is not None:
            self.document.edit("Edit as Text", text)

    def add_rule(self, template: str) -> None:
        self.tabs.setCurrentIndex(DESIGN)
        self.design.add_rule(template)

    def propose_rules(self) -> None:
        self.tabs.setCurrentIndex(DESIGN)
        self.design.propose()

    def focus_address(self) -> None:
        self.address.setFocus()
        self.address.selectAll()

    def focus_search(self) -> None:
        if box := getattr(self._pages.currentWidget(), "search_box", None):
            box.setFocus()
            box.selectAll()

    def use_theme(self, choice: str) -> None:
        self.preferences.theme = choice
        theme.apply_theme(choice)
        self.document.changed.emit()  # Items keep the colours that they were given.

    def closeEvent(self, event: QCloseEvent) -> None:
        self.design.editor.finish_renaming()
        if not self._may_close and (self.crawling.is_running or self.document.is_modified):
            event.ignore()
            self.tasks.start(self._close_if_allowed())
            return
        self.preferences.save_layout(self)
        self.shut_down()
        self.closed.emit()

    def shut_down(self) -> None:
        self._may_close = True
        self.document.history.blockSignals(True)
        for tasks in descendants(self, Tasks):
            tasks.stop()
        for grid in descendants(self, StoreGrid):
            grid.shut_down()
        self.crawling.shut_down()
        self.previews.shut_down()
        self.data.evidence.shut_down()
        self.design.results.survey.shut_down()
        self.filing.shut_down()

    async def _close_if_allowed(self) -> None:
        self._may_close = await self.filing.may_leave()
        if self._may_close:
            self.close()

    def _follow_system_theme(self) -> None:
        self.use_theme(self.preferences.theme)

    def _on_opened(self) -> None:
        self.crawling.watch(self.document.store)
        self.tabs.setCurrentIndex(DESIGN)
        self._refresh()

    def _say(self, text: str) -> None:
        self.note.setText(text)
        self._note_timer.start(_NOTE_MILLISECONDS)

    def _show_selection(self, selection: Selection) -> None:
        if isinstance(selection, RowSelection):
            self.data.show_selection(selection)
            self.tabs.setCurrentIndex(DATA)
        else:
            self.run_tab.queues.show_selection(selection)

    def _place_of(self, error: JobError) -> tuple[int, str] | None:
        """Return the tab, and the rule, whose form can mend an error."""
        if not self.document.fits_forms or "no such key" in error.problem or "key belongs" in error.problem:
            return None
        if error.key[:1] in self.settings.fields or error.key[:2] in self.settings.fields:
            return SETTINGS, ""
        heading, name = (*error.key, "", "")[:2]
        if heading == "rules" and name in self.document.rules:
            return DESIGN, name
        owner = self.document.last_good.rule_of(name)
        return (DESIGN, owner) if heading == "clean" and owner else None

    def _show_error(self, error: JobError) -> None:
        if place := self._place_of(error):
            self.tabs.setCurrentIndex(place[0])
            if place[1]:
                self.design.rules.select(place[1])

    def _refresh(self) -> None:
        document, crawling, previews = self.document, self.crawling, self.previews
        name = "The example" if self.filing.is_example else document.path.name if document.path else "New job"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – SpiderGUI")
        self.setWindowModified(document.is_modified)
        is_blank = not (
            document.path or document.rules or TOP in previews.samples or previews.activity or previews.fetch_fault
        )
        shows_welcome = is_blank and self.tabs.currentIndex() == DESIGN
        if shows_welcome and not self.welcome.isVisible():
            self.welcome.show_recent(self.preferences.recent)
        self._pages.setCurrentIndex(len(TABS) if shows_welcome else self.tabs.currentIndex())
        self._enable_commands()
        self._show_banner()
        progress, status = crawling.progress, crawling.status
        self.status.setText(
            "Rebuilding: " * crawling.is_rebuilding + progress.in_words()
            if progress
            else "   ".join(self._status_words())
        )
        self._progress.setVisible(status.state == "running" and progress is not None)
        if progress:
            pages = progress.counts["done"] + progress.counts["error"]
            self._progress.setValue(100 * pages // max(pages + progress.pages_left, 1))

    def _status_words(self) -> Iterator[str]:
        status = self.crawling.status
        if self.crawling.is_running:
            yield "Starting…"
        elif status.state == "new":
            yield "Not run yet"
        else:
            yield from (HEADLINES[status.stop_reason], counts_in_words(status.counts))

    def _enable_commands(self) -> None:
        menus, crawling, history = self.menus, self.crawling, self.document.history
        is_free, is_editable = crawling.status.state != "running", not crawling.runs_elsewhere
        menus.run.setText("&Resume" if crawling.status.state == "interrupted" else "&Run")
        menus.pause.setText("&Continue" if crawling.is_running and crawling.is_paused else "&Pause")
        for action, enabled in (
            (menus.run, is_free),
            (menus.restart, is_free),
            (menus.rebuild, is_free and crawling.table_job is not None),
            (menus.stored_pages, is_free and crawling.status.state != "new"),
            (menus.pause, crawling.is_running),
            (menus.stop, crawling.is_running),
            (menus.export, crawling.status.state != "new"),
            (menus.undo, is_editable and history.canUndo()),
            (menus.redo, is_editable and history.canRedo()),
            (menus.edit_text, is_editable),
            (menus.propose, is_editable and TOP in self.previews.samples),
            (menus.add_rule.menuAction(), is_editable and self.document.fits_forms),
        ):
            action.setEnabled(enabled)
        self.design.set_editable(is_editable and self.document.fits_forms)
        self.settings.setEnabled(is_editable and self.document.fits_forms)

    def _show_banner(self) -> None:
        error, progress = self.document.error, self.crawling.progress
        place = self._place_of(error) if error else None
        is_in_view = place in ((self.tabs.currentIndex(), ""), (self.tabs.currentIndex(), self.design.rules.current))
        if self.crawling.store_fault:
            self.banner.tell(self.crawling.store_fault)
        elif self.crawling.runs_elsewhere:
            self.banner.tell(
                "Another window or terminal is running this job. You can watch it here, but not change it."
            )
        elif progress and progress.offline:
            self.banner.tell(
                "The network or the site is down. The run is waiting, and goes on by itself when it is back."
            )
        elif error and place is None:
            self.banner.tell(str(error), "Edit as text", self.menus.edit_text.trigger)
        elif error and not is_in_view:
            self.banner.tell(str(error), "Show me", lambda: self._show_error(error))
        elif self._rows_are_outdated() and self.tabs.currentIndex() != SETTINGS:
            self.banner.tell(
                "The rules have changed since the rows were made.",
                "Rebuild from the stored pages",
                self.menus.rebuild.trigger,
            )
        else:
            self.banner.tell("")

    def _rows_are_outdated(self) -> bool:
        job, made_by = self.document.job, self.crawling.table_job
        return bool(job and made_by and not self.crawling.is_running and not job.reads_like(made_by))
