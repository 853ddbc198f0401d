"""All that Chromium gets, it gets from here: it has no network and no files of its own."""

from PySide6.QtCore import QBuffer, QObject, QUrl
from PySide6.QtWebEngineCore import (
    QWebEngineProfile,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
    QWebEngineUrlRequestJob,
    QWebEngineUrlScheme,
    QWebEngineUrlSchemeHandler,
)

from spidergui.core.page import Page
from spidergui.ui.background import Tasks
from spidergui.ui.design.page.resources import Resources

# A resource keeps its address under a scheme of ours, so that relative ones in a style sheet still resolve.
_PREFIX = "sample-"
_PAGE_SCHEME = f"{_PREFIX}page"
_PORTS = {_PAGE_SCHEME: 1, f"{_PREFIX}http": 80, f"{_PREFIX}https": 443}
_Kind = QWebEngineUrlRequestInfo.ResourceType
_DRAWN_KINDS = (_Kind.ResourceTypeImage, _Kind.ResourceTypeStylesheet, _Kind.ResourceTypeFontResource)


def register_schemes() -> None:
    """This must come before the first profile."""
    for name, port in _PORTS.items():
        if QWebEngineUrlScheme.schemeByName(name.encode()).name().isEmpty():
            scheme = QWebEngineUrlScheme(name.encode())
            scheme.setSyntax(QWebEngineUrlScheme.Syntax.HostAndPort)
            scheme.setDefaultPort(port)
            scheme.setFlags(QWebEngineUrlScheme.Flag.CorsEnabled)  # Fonts need it.
            QWebEngineUrlScheme.registerScheme(scheme)


def is_drawing(url: QUrl) -> bool:
    return url.scheme() == _PAGE_SCHEME


class SchemeHandler(QWebEngineUrlSchemeHandler):
    def __init__(self, parent: QObject, profile: QWebEngineProfile) -> None:
        super().__init__(parent)
        self.page_url = QUrl()
        self._drawings = 0
        self._markup = b""
        self._resources: Resources | None = None
        self._moved: dict[str, Page] = {}
        self._fetching = Tasks(self)
        self._detour = _Detour(self)
        profile.setUrlRequestInterceptor(self._detour)
        for name in _PORTS:
            profile.installUrlSchemeHandler(name.encode(), self)

    def offer(self, markup: bytes, resources: Resources | None) -> None:
        """Give up the last page's requests, and serve this one at `page_url`."""
        self._fetching.cancel()
        if self._resources:
            self._resources.close()
        self._markup, self._resources, self._moved = markup, resources, {}
        self._drawings += 1
        # A host of its own tells this page's requests from late ones of the page before.
        self.page_url = QUrl(f"{_PAGE_SCHEME}://drawing-{self._drawings}/")

    def allows(self, request: QWebEngineUrlRequestInfo) -> bool:
        url = request.requestUrl()
        if request.resourceType() == _Kind.ResourceTypeMainFrame:
            return is_drawing(url)
        may_fetch = self._resources is not None and request.firstPartyUrl().host() == self.page_url.host()
        is_web = url.scheme().removeprefix(_PREFIX) in ("http", "https")
        return request.resourceType() in _DRAWN_KINDS and (url.scheme() == "data" or (is_web and may_fetch))

    def requestStarted(self, request: QWebEngineUrlRequestJob) -> None:
        url = request.requestUrl()
        if is_drawing(url):
            _reply(request, "text/html; charset=utf-8", (url == self.page_url and self._markup) or b"<html>")
        elif self._resources is None:
            request.fail(QWebEngineUrlRequestJob.Error.RequestDenied)
        else:
            task = self._fetching.start(self._fetch(request, self._resources))
            request.destroyed.connect(lambda: task.cancel())

    async def _fetch(self, request: QWebEngineUrlRequestJob, resources: Resources) -> None:
        url = _real_address(request.requestUrl())
        page = self._moved.pop(url, None) or await resources.fetch(url)
        if page is None:
            request.fail(QWebEngineUrlRequestJob.Error.RequestFailed)
        elif "css" in page.content_type and (final := _real_address(QUrl(page.url))) != url:
            self._moved[final] = page  # Its addresses are relative to where it was found.
            request.redirect(QUrl(_PREFIX + final))
        else:
            _reply(request, page.content_type, page.body)


class _Detour(QWebEngineUrlRequestInterceptor):
    def __init__(self, supply: SchemeHandler) -> None:
        super().__init__(supply)
        self._supply = supply

    def interceptRequest(self, request: QWebEngineUrlRequestInfo) -> None:
        url = request.requestUrl()
        if not self._supply.allows(request):
            request.block(True)
        elif url.scheme() in ("http", "https"):
            request.redirect(QUrl(_PREFIX + _real_address(url)))


def _real_address(url: QUrl) -> str:
    bare = QUrl(url)
    bare.setUserInfo("")
    return bytes(bare.toEncoded().data()).decode().removeprefix(_PREFIX).partition("#")[0]


def _reply(request: QWebEngineUrlRequestJob, content_type: str, body: bytes) -> None:
    buffer = QBuffer(request)
    buffer.setData(body)
    request.reply(content_type.encode(errors="replace"), buffer)
