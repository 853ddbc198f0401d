"""A page under its address, for the login browser and its pop-ups. Importing this loads QtWebEngine."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtNetwork import QAuthenticator
from PySide6.QtWebEngineCore import QWebEngineCertificateError, QWebEnginePage, QWebEngineProfile, QWebEngineSettings
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from spidergui.core.language import tr
from spidergui.ui.widgets import Banner, button, column, label, row, stretching

_LOOK_MILLISECONDS = 1000  # A script may draw the form long after the page has loaded.
_Action = QWebEnginePage.WebAction


class BrowserPane(QWidget):
    def __init__(self, profile: QWebEngineProfile, note_page: Callable[[str, str], None]) -> None:
        super().__init__()
        self._profile, self._note_page = profile, note_page
        self.view, self.page = QWebEngineView(), _Page(profile, self)
        self.view.setPage(self.page)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.address, self.banner = QLineEdit(), Banner()
        self.address.setReadOnly(True)
        self.address.setAccessibleName(tr("Address"))
        self._not_encrypted = label(tr("Not encrypted"), "error")
        self._not_encrypted.hide()
        self.back, reload = button(tr("Back"), self.view.back), button(tr("Reload"), self.view.reload)
        self.back.setEnabled(False)
        bar = row(self.back, reload, stretching(self.address), self._not_encrypted)
        self.setLayout(column(bar, self.banner, stretching(self.view)))
        going_back = self.page.action(_Action.Back)
        going_back.enabledChanged.connect(self.back.setEnabled)
        self.page.urlChanged.connect(self._show_address)
        self.page.loadFinished.connect(self._on_loaded)
        self.page.certificateError.connect(self._refuse_certificate)
        self.page.authenticationRequired.connect(lambda url, who: self._ask_for_password(url.host(), who))
        self.page.proxyAuthenticationRequired.connect(lambda _, who, host: self._ask_for_password(host, who))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._look)
        self._timer.start(_LOOK_MILLISECONDS)

    @property
    def url(self) -> str:
        return _spelled(self.page.url())

    def open_pop_up(self) -> QWebEnginePage:
        pane = BrowserPane(self._profile, self._note_page)
        pane.setParent(self.window(), Qt.WindowType.Window)
        pane.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        pane.setWindowTitle(tr("Log In – SpiderGUI"))
        pane.setContentsMargins(8, 8, 8, 8)
        pane.resize(640, 620)
        pane.page.windowCloseRequested.connect(pane.close)
        pane.show()
        return pane.page

    def _show_address(self, url: QUrl) -> None:
        self.address.setText(_spelled(url))
        self.address.setCursorPosition(0)
        self._not_encrypted.setVisible(url.scheme() == "http")

    def _on_loaded(self, is_loaded: bool) -> None:
        if is_loaded:
            self.banner.tell("")
            self._look()

    def _look(self) -> None:
        if not self.page.isLoading():
            url = self.url
            self.page.toHtml(lambda html: self._note_page(url, html))

    def _refuse_certificate(self, error: QWebEngineCertificateError) -> None:
        host = error.url().host()
        error.rejectCertificate()
        self.banner.tell(tr("The certificate of {host} cannot be trusted, so nothing was sent to it.", host=host))

    def _ask_for_password(self, host: str, authenticator: QAuthenticator) -> None:
        user, goes_on = QInputDialog.getText(self, "SpiderGUI", tr("Your user name at {host}:", host=host))
        if goes_on:
            hidden = QLineEdit.EchoMode.Password
            password, goes_on = QInputDialog.getText(
                self, "SpiderGUI", tr("Your password at {host}:", host=host), hidden
            )
        if goes_on:
            authenticator.setUser(user)
            authenticator.setPassword(password)


class _Page(QWebEnginePage):
    def __init__(self, profile: QWebEngineProfile, pane: BrowserPane) -> None:
        super().__init__(profile, pane)
        self._pane = pane
        # A page must not start other programs.
        self.settings().setUnknownUrlSchemePolicy(QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes)

    def createWindow(self, _: QWebEnginePage.WebWindowType) -> QWebEnginePage:
        return self._pane.open_pop_up()


def _spelled(url: QUrl) -> str:
    """In ASCII and without a user name, so that no address can pass for another."""
    plain = QUrl(url)
    plain.setUserInfo("")
    return bytes(plain.toEncoded().data()).decode().replace("://@", "://", 1)
