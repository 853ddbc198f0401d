"""The window: its tabs, its bars, and what is possible in each state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QLabel, QMainWindow, QProgressBar, QStackedWidget, QTabBar, QWidget

from spidergui.core.base.translation import tr
from spidergui.core.job.model import TOP
from spidergui.ui import theme
from spidergui.ui.address_bar import AddressBar
from spidergui.ui.background import Tasks
from spidergui.ui.banners import Banners
from spidergui.ui.controllers.crawl import CrawlController
from spidergui.ui.controllers.files import FileController
from spidergui.ui.controllers.run import RunController
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.document import JobDocument
from spidergui.ui.input.controller import InputController
from spidergui.ui.language import start_again
from spidergui.ui.login.controller import LoginController
from spidergui.ui.menus import DATA, DESIGN, RUN, SETTINGS, TABS, Menus
from spidergui.ui.preferences import Preferences
from spidergui.ui.schedule.controller import BackgroundScheduler, ScheduleController
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import (
    button,
    button_for,
    caption_of,
    clear,
    column,
    descendants,
    label,
    one_line,
    panel,
    row,
    stretching,
    tooltip,
    without_mnemonics,
)

if TYPE_CHECKING:
    from spidergui.core.schedule.scheduled_job import JobState
    from spidergui.ui.data.tab import DataTab
    from spidergui.ui.design.tab import DesignTab
    from spidergui.ui.run.tab import RunTab
    from spidergui.ui.settings.tab import SettingsTab

_NOTE_MILLISECONDS = 12_000

_STEPS = (
    tr("1   Paste a page’s address into the bar above and press Fetch, or start from a spreadsheet."),
    tr("2   Check the proposed table. Click anything on the page to add a column."),
    tr("3   Press Run, and export the rows to Excel, CSV or a database."),
)


class StatusLine(QWidget):
    def __init__(self, crawl_controller: CrawlController) -> None:
        super().__init__()
        self._crawl_controller = crawl_controller
        self.status, self.note, self._progress = label(), one_line(role="muted"), QProgressBar()
        self._progress.setTextVisible(False)
        self._progress.setFixedWidth(160)
        layout = row(self.status, self.note, self._progress, spacing=16)
        layout.setContentsMargins(10, 0, 10, 2)
        self.setLayout(layout)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.note.clear)

    def say(self, text: str) -> None:
        self.note.setText(text)
        self._timer.start(_NOTE_MILLISECONDS)

    def refresh(self, scheduled: JobState | None) -> None:
        progress, lead = self._crawl_controller.progress, tr("Rebuilding: ") * self._crawl_controller.is_rebuilding
        if not progress and scheduled and scheduled.progress:
            progress, lead = scheduled.progress, tr("Scheduled run: ")
        self.status.setText(lead + progress.in_words() if progress else "   ".join(self._words()))
        self._progress.setVisible(self._crawl_controller.state == "running" and progress is not None)
        if progress:
            pages = progress.counts["done"] + progress.counts["error"]
            self._progress.setValue(100 * pages // max(pages + progress.pages_left, 1))

    def _words(self) -> Iterator[str]:
        if self._crawl_controller.is_running:
            yield tr("Starting…")
        elif self._crawl_controller.state == "new":
            yield tr("Not run yet")
        else:
            from spidergui.core.report.status import counts_in_words
            from spidergui.core.report.summary import HEADLINES

            status = self._crawl_controller.status
            yield from (HEADLINES[status.stop_reason], counts_in_words(status.counts))


class Welcome(QWidget):
    def __init__(self, example: QAction, others: Sequence[QAction], open_job: Callable[[Path], None]) -> None:
        super().__init__()
        self._open_job = open_job
        logo = QLabel()
        logo.setPixmap(theme.icon("spidergui").pixmap(56, 56))
        self.example_button = button(tr("Try the example"), example.trigger, role="primary")
        buttons = row(self.example_button, *(button(caption_of(action), action.trigger) for action in others), None)
        self._recent = column(spacing=0)
        title = row(logo, label(tr("Turn a website into a table"), "title"), None, spacing=14)
        note = label(tr("The example crawls a small bookshop on this computer, and needs no network."), "muted")
        card = panel(
            column(
                title,
                column(*map(label, _STEPS), spacing=8),
                column(buttons, note),
                self._recent,
                margin=32,
                spacing=20,
            ),
            "card",
        )
        self.setLayout(column(None, row(None, card, None), None, None))

    def show_recent(self, paths: Sequence[Path]) -> None:
        clear(self._recent)
        if paths:
            self._recent.addWidget(label(tr("Recent jobs"), "heading"))
        for path in paths[:5]:
            link = button(without_mnemonics(path.name), partial(self._open_job, path), role="link")
            link.setToolTip(tooltip(str(path)))
            self._recent.addWidget(link, 0, Qt.AlignmentFlag.AlignLeft)


def make_design(window: Window) -> DesignTab:
    from spidergui.ui.design.tab import DesignTab

    tab = DesignTab(window.document, window.previews)
    tab.rules.selected.connect(window.refresh)
    window.forms_enabled.connect(tab.set_editable)
    window.typing_ended.connect(tab.editor.finish_renaming)
    window.shutting_down.connect(tab.results.survey.shut_down)
    return tab


def make_run(window: Window) -> RunTab:
    from spidergui.core.store.queries import RowSelection, Selection
    from spidergui.ui.run.tab import RunTab

    def show_selection(selection: Selection) -> None:
        if isinstance(selection, RowSelection):
            window.data.show_selection(selection)
            window.tabs.setCurrentIndex(DATA)
        else:
            tab.queues.show_selection(selection)

    tab = RunTab(window.document, window.crawl_controller)
    tab.queues.retry_asked.connect(lambda ids: window.tasks.start(window.running.retry(ids)))
    tab.queues.relevance.marked.connect(lambda mark: window.tasks.start(window.running.mark(mark)))
    tab.receipt.followed.connect(show_selection)
    for grid in tab.queues.grids.values():
        window.shutting_down.connect(grid.shut_down)
    return tab


def make_data(window: Window) -> DataTab:
    from spidergui.ui.data.tab import DataTab

    tab = DataTab(window.document, window.crawl_controller)
    tab.grid.listed.connect(window.refresh)
    window.shutting_down.connect(tab.grid.shut_down)
    window.shutting_down.connect(tab.evidence.shut_down)
    return tab


def make_settings(window: Window) -> SettingsTab:
    from spidergui.ui.settings.tab import SettingsTab

    tab, menus = SettingsTab(window.document), window.menus
    tab.spreadsheet_asked.connect(menus.spreadsheet.trigger)
    tab.login_asked.connect(menus.log_in.trigger)
    tab.forgetting_asked.connect(menus.forget_login.trigger)
    tab.login_button.setEnabled(menus.log_in.isEnabled())
    menus.log_in.enabledChanged.connect(tab.login_button.setEnabled)
    window.forms_enabled.connect(tab.setEnabled)
    return tab


MAKERS = make_design, make_run, make_data, make_settings


class Window(QMainWindow):
    closed = Signal()
    # These are for the tabs that have been made.
    forms_enabled = Signal(bool)
    typing_ended = Signal()  # A command is about to use the job.
    shutting_down = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self._may_close = False
        theme.apply_theme(preferences.theme)
        self.tasks = Tasks(self)
        self.document, self.crawl_controller = JobDocument(self), CrawlController(self)
        self.previews = PreviewController(self, self.document)
        self.file_controller = FileController(self, self.document, self.crawl_controller, preferences)
        self.running = RunController(self, self.document, self.crawl_controller, self.file_controller)
        self.scheduling = BackgroundScheduler(self, preferences)
        self.controller, self.banners, self.status_line = (
            ScheduleController(self),
            Banners(self),
            StatusLine(self.crawl_controller),
        )
        self.banner, self.status, self.note = self.banners.general, self.status_line.status, self.status_line.note
        self.address, self.tabs = AddressBar(self.document, self.previews), QTabBar()
        self.spreadsheets = InputController(self, self.document, self.previews, preferences)
        self.logins = LoginController(self)
        self.menus = Menus(self)
        others = [self.menus.spreadsheet, self.menus.open, self.menus.open_page]
        self.welcome = Welcome(self.menus.examples["books"], others, self.open_job)
        self._made_tabs: dict[int, QWidget] = {}
        self._lay_out()
        self._connect()
        self.setWindowIcon(theme.icon("spidergui"))
        self.resize(1280, 720)
        preferences.restore_layout(self)
        self.refresh()
        self.address.setFocus()

    @property
    def design(self) -> DesignTab:
        return cast("DesignTab", self._tab(DESIGN))

    @property
    def run_tab(self) -> RunTab:
        return cast("RunTab", self._tab(RUN))

    @property
    def data(self) -> DataTab:
        return cast("DataTab", self._tab(DATA))

    @property
    def settings(self) -> SettingsTab:
        return cast("SettingsTab", self._tab(SETTINGS))

    def _tab(self, index: int) -> QWidget:
        if index not in self._made_tabs:
            tab = self._made_tabs[index] = MAKERS[index](self)
            self._pages.addWidget(tab)
            self.preferences.restore_splitters(tab)
            # It has missed all that happened so far.
            (self.crawl_controller if index in (RUN, DATA) else self.document).changed.emit()
        return self._made_tabs[index]

    def _lay_out(self) -> None:
        self.tabs.setProperty("role", "main")
        for name in TABS:
            self.tabs.addTab(name)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        menus = self.menus
        self.buttons = {
            name: button_for(getattr(menus, name), name, "primary" if name == "run" else "")
            for name in ("fetch", "run", "pause", "stop", "export")
        }
        bar = row(self.address, *self.buttons.values())
        bar.insertSpacing(2, 14)
        bar.insertSpacing(6, 14)
        tabs = row(self.tabs, None, self.controller.list_button, self.controller.form_button)
        banners = self.banners.alarm, self.logins.banner, self.banner, self.address.banner
        layout = column(bar, tabs, *banners, stretching(self._pages), spacing=5)
        layout.setContentsMargins(10, 4, 10, 8)
        self.setCentralWidget(panel(layout))
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.status_line, 1)

    def _connect(self) -> None:
        for signal in (
            *(self.document.changed, self.document.history.indexChanged, self.crawl_controller.changed),
            *(self.scheduling.changed, self.previews.state_changed, self.tabs.currentChanged),
        ):
            signal.connect(self.refresh)
        self.document.opened.connect(self._on_opened)
        self.address.fetching.connect(lambda: self.tabs.setCurrentIndex(DESIGN))
        self.address.began_job.connect(lambda: self.design.propose())
        self.file_controller.example_opened.connect(self.fetch_first_page)
        self.spreadsheets.fetching.connect(lambda: self.tabs.setCurrentIndex(DESIGN))
        self.spreadsheets.began_job.connect(lambda: self.design.propose())
        self.file_controller.said.connect(self.status_line.say)
        self.crawl_controller.said.connect(self.status_line.say)
        self.running.started.connect(
            lambda: self.tabs.setCurrentIndex(DATA if self.crawl_controller.is_rebuilding else RUN)
        )
        self.running.refused.connect(self.banners.show_error)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    @property
    def is_editable(self) -> bool:
        """A scheduled run has its own copy of the saved job, and must not take the keyboard from the analyst."""
        return not self.crawl_controller.runs_elsewhere or self.scheduling.is_listed(self.document.path)

    async def stop(self) -> None:
        if self.document.path:
            self.scheduling.stop(self.document.path)
        await self.crawl_controller.stop()

    def quit(self) -> None:
        self.typing_ended.emit()
        self.tasks.start(self._close_if_allowed(may_stay=False))

    async def restart(self) -> None:
        self.typing_ended.emit()
        await self._close_if_allowed(may_stay=False)
        if self._may_close:
            start_again(None if self.file_controller.is_example else self.document.path)

    def open_job(self, path: Path) -> None:
        self.tasks.start(self.file_controller.open(path))

    async def open_saved_page(self) -> None:
        kinds = [tr("Web pages, JSON and feeds (*.html *.htm *.xhtml *.json *.xml)"), tr("All files (*)")]
        if path := await dialogs.file_to_open(self, tr("Open a saved page"), self.preferences.folder, kinds):
            self.address.open_saved_page(path)

    async def edit_as_text(self) -> None:
        if (text := await dialogs.edited_job_text(self, self.document.text)) is not None:
            self.document.edit(tr("Edit as Text"), text)

    def fetch_first_page(self) -> None:
        if self.document.value("input"):
            self.spreadsheets.fetch_first_page()
        else:
            self.address.fetch()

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
        self.typing_ended.emit()
        application = QGuiApplication.instance()
        is_logging_out = isinstance(application, QGuiApplication) and application.isSavingSession()
        may_stay = self.scheduling.has_work and not is_logging_out
        if not self._may_close and (may_stay or self.crawl_controller.is_running or self.document.is_modified):
            event.ignore()
            self.tasks.start(self._close_if_allowed(may_stay=may_stay))
            return
        self.preferences.save_layout(self)
        self.shut_down()
        self.closed.emit()

    def shut_down(self) -> None:
        self._may_close = True
        self.document.history.blockSignals(True)
        for tasks in descendants(self, Tasks):
            tasks.stop()
        self.shutting_down.emit()
        self.logins.cancel()
        self.scheduling.shut_down()
        self.controller.tray.hide()
        self.crawl_controller.shut_down()
        self.previews.shut_down()
        self.file_controller.shut_down()

    async def _close_if_allowed(self, *, may_stay: bool) -> None:
        if may_stay and await self.controller.stays_open():
            return
        if self.crawl_controller.is_running or self.document.is_modified:
            self.controller.show_window()  # There will be a question.
        if await self.file_controller.may_leave():
            await self.scheduling.wind_down()
            self._may_close = True
            self.close()

    def _follow_system_theme(self) -> None:
        self.use_theme(self.preferences.theme)

    def _on_opened(self) -> None:
        self.crawl_controller.watch(self.document.store)
        self.tabs.setCurrentIndex(DESIGN)
        self.refresh()

    def refresh(self) -> None:
        document, previews = self.document, self.previews
        name = (
            tr("The example")
            if self.file_controller.is_example
            else document.path.name
            if document.path
            else tr("New job")
        )
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – SpiderGUI")
        self.setWindowModified(document.is_modified)
        is_blank = not (
            document.path or document.rules or TOP in previews.samples or previews.activity or previews.fetch_fault
        )
        shows_welcome = is_blank and self.tabs.currentIndex() == DESIGN
        if shows_welcome and not self.welcome.isVisible():
            self.welcome.show_recent(self.preferences.recent)
        if not is_blank:
            self._tab(DESIGN)  # It must be there before the first page is.
        self._pages.setCurrentWidget(self.welcome if shows_welcome else self._tab(self.tabs.currentIndex()))
        self._enable_commands()
        self.banners.refresh()
        self.logins.refresh()
        self.controller.refresh()
        self.status_line.refresh(self.scheduling.standing_of(document.path))

    def _enable_commands(self) -> None:
        menus, crawl_controller, history = self.menus, self.crawl_controller, self.document.history
        scheduled = self.scheduling.standing_of(self.document.path)
        runs_on_schedule = scheduled is not None and scheduled.is_running
        is_free, is_editable = crawl_controller.state != "running" and not runs_on_schedule, self.is_editable
        menus.run.setText(tr("&Resume") if crawl_controller.state == "interrupted" else tr("&Run"))
        menus.pause.setText(
            tr("&Continue") if crawl_controller.is_running and crawl_controller.is_paused else tr("&Pause")
        )
        for action, enabled in (
            (menus.run, is_free),
            (menus.restart, is_free),
            (menus.rebuild, is_free and crawl_controller.table_job is not None),
            (menus.stored_pages, is_free and crawl_controller.state != "new"),
            (menus.pause, crawl_controller.is_running),
            (menus.stop, crawl_controller.is_running or runs_on_schedule),
            (menus.schedule, is_editable),
            (menus.export, crawl_controller.state != "new"),
            (menus.undo, is_editable and history.canUndo()),
            (menus.redo, is_editable and history.canRedo()),
            (menus.edit_text, is_editable),
            (menus.paste_curl, is_editable),
            (menus.log_in, is_editable and not crawl_controller.is_running),
            (menus.forget_login, bool(self.document.last_good.request.login)),
            (menus.spreadsheet, is_editable),
            (menus.propose, is_editable and TOP in self.previews.samples),
            (menus.add_rule.menuAction(), is_editable and self.document.fits_forms),
        ):
            action.setEnabled(enabled)
        self.forms_enabled.emit(is_editable and self.document.fits_forms)
