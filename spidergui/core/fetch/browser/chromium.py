"""The Qt side of a renderer process. Importing this loads QtWebEngine."""

from collections.abc import Callable

import shiboken6
from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtNetwork import QAuthenticator
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineScript,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication

from spidergui import RESOURCES
from spidergui.core.base.processes import Ended, Parent, exit_now
from spidergui.core.fetch.browser.renderers import CallScript, ClosePage, Crashed, Navigated, OpenPage, ScriptResult

_SIZE = (1280, 1600)
_World = QWebEngineScript.ScriptWorldId
_Kind = QWebEngineUrlRequestInfo.ResourceType
_Navigation = QWebEnginePage.NavigationType
# Rules read none of these, and each would cost a delay.
_NOT_FETCHED = {
    getattr(_Kind, f"ResourceType{name}")
    for name in "Image FontResource Media Favicon Ping Prefetch CspReport Object ServiceWorker".split()
}
_TURNED_OFF = """JavascriptCanOpenWindows PluginsEnabled PdfViewerEnabled DnsPrefetchEnabled HyperlinkAuditingEnabled
    AutoLoadIconsForPage ErrorPageEnabled WebGLEnabled LocalContentCanAccessFileUrls""".split()
# These would open connections of their own. A site takes their absence for an older browser.
_WITHOUT_SOCKETS = (
    "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete self[name];"
)


def serve(parent: Parent) -> None:
    """Obey the parent's messages until it is gone."""
    application = QApplication(["spidergui"])
    application.setQuitOnLastWindowClosed(False)
    tab = _Tab(parent.send)
    parent.listen(lambda message: exit_now() if isinstance(message, Ended) else tab.received.emit([message]))
    parent.send(ScriptResult(""))
    application.exec()


class _Tab(QObject):
    """The one page that is open, with a profile of its own."""

    received = Signal(object)  # A list of one, since Qt would make a plain tuple of a message.

    def __init__(self, send: Callable[[object], None]) -> None:
        super().__init__()
        self._send = send
        self._parts: tuple[QWebEngineView, _Page, QWebEngineProfile] | None = None
        self._filter = _Filter()
        self.received.connect(self._on_message)

    def _on_message(self, messages: list[object]) -> None:
        match messages[0]:
            case OpenPage() as opening:
                self._open(opening)
            case CallScript(script) if self._parts:
                self._parts[1].runJavaScript(
                    script, _World.ApplicationWorld.value, lambda value: self._send(ScriptResult(value or ""))
                )
            case ClosePage():
                for part in self._parts or ():  # Qt needs this order.
                    shiboken6.delete(part)
                self._parts = None
                self._send(ClosePage())

    def _open(self, opening: OpenPage) -> None:
        profile = QWebEngineProfile()  # Having no name, it is off the record. Nothing passes from page to page.
        profile.setHttpUserAgent(opening.user_agent)
        profile.setUrlRequestInterceptor(self._filter)
        page = _Page(profile, opening, self._send)
        view = QWebEngineView()
        view.setPage(page)
        view.resize(*_SIZE)
        view.show()  # A hidden page gets no animation frames, on which endless lists rely.
        page.load(QUrl(opening.url))
        self._parts = view, page, profile


class _Filter(QWebEngineUrlRequestInterceptor):
    """Blocks what no rule reads: images, fonts, media and other sites' frames."""

    def interceptRequest(self, request: QWebEngineUrlRequestInfo) -> None:
        kind = request.resourceType()
        is_elsewhere = request.requestUrl().authority() != request.firstPartyUrl().authority()
        request.block(kind in _NOT_FETCHED or (kind == _Kind.ResourceTypeSubFrame and is_elsewhere))


class _Page(QWebEnginePage):
    """A page that runs its scripts, and reports any attempt to navigate away."""

    def __init__(self, profile: QWebEngineProfile, opening: OpenPage, send: Callable[[object], None]) -> None:
        super().__init__(profile)
        self._send = send
        self._password = opening.password
        self._has_begun = False
        for name in _TURNED_OFF:
            self.settings().setAttribute(QWebEngineSettings.WebAttribute[name], False)
        self.settings().setUnknownUrlSchemePolicy(QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes)
        ours = (RESOURCES / "render.js").read_text(encoding="utf-8")
        for source, world in ((ours, _World.ApplicationWorld), (_WITHOUT_SOCKETS, _World.MainWorld)):
            script = QWebEngineScript()
            script.setSourceCode(source)
            script.setWorldId(world.value)
            script.setRunsOnSubFrames(world == _World.MainWorld)
            script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
            self.scripts().insert(script)
        self.proxyAuthenticationRequired.connect(self._give_password)
        self.renderProcessTerminated.connect(lambda *_: send(Crashed()))

    def acceptNavigationRequest(self, url: QUrl | str, kind: _Navigation, is_main: bool) -> bool:
        address = bytes(QUrl(url).toEncoded().data()).decode()
        if not (is_main and self._has_begun):
            self._has_begun = True
            return True
        if (
            kind != _Navigation.NavigationTypeReload
            and "#" in address
            and _without_fragment(QUrl(url)) == _without_fragment(self.url())
        ):
            return True
        self._send(Navigated(address, kind == _Navigation.NavigationTypeFormSubmitted))
        return False

    def javaScriptAlert(self, *_: object) -> None:
        """Nobody is there to read it."""

    def javaScriptConfirm(self, *_: object) -> bool:
        return False

    def javaScriptPrompt(self, *_: object) -> tuple[bool, str]:
        return False, ""

    def javaScriptConsoleMessage(self, *_: object) -> None:
        """What a page gets wrong is nothing for the terminal."""

    def _give_password(self, _url: QUrl, authenticator: QAuthenticator, _host: str) -> None:
        authenticator.setUser("page")
        authenticator.setPassword(self._password)


def _without_fragment(url: QUrl) -> str:
    return url.toString().partition("#")[0]
