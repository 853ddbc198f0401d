"""What QtWebEngine needs of the process. Nothing here loads it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, Qt

from spidergui.core.fetch.browser.requirements import FLAGS

# The last is the backstop: with no name or address that resolves, Chromium can open no connection.
_OFFLINE = '--disable-gpu --disable-background-networking --no-pings "--host-resolver-rules=MAP * ~NOTFOUND"'


def prepare_for_drawing() -> None:
    """Set Qt up for QtWebEngine. Call this before the QApplication is made."""
    # A still page needs no graphics card, and Qt aborts on some that it cannot use.
    os.environ.setdefault("QT_QUICK_BACKEND", "software")
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


@contextmanager
def offline_flags() -> Iterator[None]:
    """Set the flags that keep Chromium offline while it starts, and take them back so that no child inherits them."""
    before = os.environ.get(FLAGS)
    os.environ[FLAGS] = f"{before or ''} {_OFFLINE}".strip()
    try:
        yield
    finally:
        if before is None:
            del os.environ[FLAGS]
        else:
            os.environ[FLAGS] = before
