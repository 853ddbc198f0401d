"""A renderer process: Chromium, with no display and one tab at a time."""

import os

from spidergui.core.base.processes import Parent, exit_now
from spidergui.core.base.translation import tr
from spidergui.core.fetch.browser import requirements
from spidergui.core.fetch.browser.renderers import RendererUnavailable, StartRenderer

# No name and no address resolves but the proxy's, so what would go around it goes nowhere.
_FLAGS = (
    "--disable-gpu --disable-background-networking --no-pings --disable-quic --mute-audio --ignore-certificate-errors "
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp --js-flags=--max-old-space-size=2048 "
    "--proxy-server=http://gateway.invalid:{port} --proxy-bypass-list=<-loopback> "
    '"--host-resolver-rules=MAP gateway.invalid 127.0.0.1,MAP * ~NOTFOUND"'
)


def main() -> None:
    parent = Parent()
    start = parent.receive()
    if not isinstance(start, StartRenderer):
        exit_now()
    for stream in (1, 2):  # Chromium has much to say about graphics cards and about our certificate.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ[requirements.FLAGS] = f"{os.environ.get(requirements.FLAGS, '')} {_FLAGS.format(port=start.proxy_port)}"
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_QUICK_BACKEND="software")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    try:
        from spidergui.core.fetch.browser.chromium import serve
    except ImportError as error:
        parent.send(
            RendererUnavailable(tr("QtWebEngine needs a system library that is missing: {error}.", error=error))
        )
        exit_now()
    if obstacle := requirements.obstacle():
        parent.send(RendererUnavailable(obstacle))
        exit_now()
    serve(parent)


if __name__ == "__main__":
    main()
