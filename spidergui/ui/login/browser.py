"""The window in which the analyst logs in. Importing this loads QtWebEngine."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QCloseEvent
from PySide6.QtWebEngineCore import QWebEngineProfile
from PySide6.QtWidgets import QApplication, QWidget

from spidergui import __version__
from spidergui.core.fetch.browser.needs import old_browser_warning
from spidergui.core.language import tr
from spidergui.ui import theme
from spidergui.ui.design.page.engine import prepare_for_drawing
from spidergui.ui.login.harvest import LoginCapture
from spidergui.ui.login.messages import BeginLogin, Cancelled
from spidergui.ui.login.pane import BrowserPane
from spidergui.ui.widgets import Banner, button, column, label, row, stretching

_LAST_COOKIES_MILLISECONDS = 300  # Chromium reports a cookie a moment after it has set it.


def show_browser(begin: BeginLogin, answer: Callable[[object], None]) -> None:
    prepare_for_drawing()
    application = QApplication(["spidergui"])
    application.setApplicationName("SpiderGUI")
    application.setDesktopFileName("spidergui")
    application.setQuitOnLastWindowClosed(False)  # The parent ends this process once it has the answer.
    theme.apply_theme(begin.theme)
    window = LoginBrowser(begin, answer)
    window.show()
    window.activateWindow()
    application.exec()


class LoginBrowser(QWidget):
    def __init__(self, begin: BeginLogin, answer: Callable[[object], None]) -> None:
        super().__init__()
        self._answer, self._sites = answer, ", ".join(begin.sites[:5])
        self._harvest = LoginCapture(begin.sites)
        self._profile = QWebEngineProfile()  # Having no name, it is off the record.
        self._profile.setHttpUserAgent(f"{self._profile.httpUserAgent()} SpiderGUI/{__version__}")
        self._profile.cookieStore().cookieAdded.connect(self._harvest.add_cookie)
        self._profile.cookieStore().cookieRemoved.connect(self._harvest.remove_cookie)
        self.pane = BrowserPane(self._profile, self._harvest.note_page)
        self.done = button(tr("I am logged in"), self._finish_soon, role="primary")
        advice = label(
            tr(
                "Log in as you always do, until you see the pages that you want. "
                "SpiderGUI keeps only the cookies of {sites}, and never your password.",
                sites=self._sites,
            ),
            wrap=True,
        )
        buttons = row(stretching(advice), button(tr("Cancel"), self.close), self.done, spacing=10)
        self.warning = Banner()
        self.setLayout(column(self.warning, stretching(self.pane), buttons, margin=10, spacing=10))
        self.warning.tell(old_browser_warning())
        self.setWindowTitle(tr("Log In – SpiderGUI"))
        self.setWindowIcon(theme.icon("spidergui"))
        self.resize(1000, 660)
        self.pane.page.load(QUrl(begin.address))
        self.pane.view.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._answer(Cancelled())

    def _finish_soon(self) -> None:
        self.done.setEnabled(False)
        QTimer.singleShot(_LAST_COOKIES_MILLISECONDS, self._finish)

    def _finish(self) -> None:
        login = self._harvest.login(self._profile.httpUserAgent(), self.pane.url)
        if login.cookies:
            self._answer(login)
            return
        self.done.setEnabled(True)
        self.pane.banner.tell(
            tr(
                "There is no cookie from {sites} yet. Finish logging in first. "
                "If you have, the site keeps its login elsewhere: cancel, and use Job ▸ Paste as cURL.",
                sites=self._sites,
            )
        )
