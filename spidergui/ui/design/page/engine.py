"""What QtWebEngine needs of the process. Nothing here loads it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, Qt

_FLAGS = "QTWEBENGINE_CHROMIUM_FLAGS"
# The last is the backstop: with no name or address that resolves, Chromium can open no connection.
_OFFLINE = '--disable-gpu --disable-background-networking --no-pings "--host-resolver-rules=MAP * ~NOTFOUND"'


def prepare_for_drawing() -> None:
    """Call this before the QApplication is made."""
    # A still page needs no graphics card, and Qt aborts on some that it cannot use.
    os.environ.setdefault("QT_QUICK_BACKEND", "software")
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


def obstacle() -> str:
    """Say why starting Chromium would abort the process, if it would."""
    is_sandboxed = "QTWEBENGINE_DISABLE_SANDBOX" not in os.environ and "--no-sandbox" not in os.environ.get(_FLAGS, "")
    if sys.platform != "linux" or not is_sandboxed:
        return ""
    if os.geteuid() == 0:
        return "Chromium's sandbox does not work for the user root. Start SpiderGUI as another user."
    if shutil.which("unshare") and subprocess.run(["unshare", "-Ur", "true"], capture_output=True).returncode:
        return "Chromium's sandbox needs user namespaces, which this system forbids."
    return ""


@contextmanager
def offline_flags() -> Iterator[None]:
    """Chromium reads these as it starts. They are then taken back, so that no child process inherits them."""
    before = os.environ.get(_FLAGS)
    os.environ[_FLAGS] = f"{before or ''} {_OFFLINE}".strip()
    try:
        yield
    finally:
        if before is None:
            del os.environ[_FLAGS]
        else:
            os.environ[_FLAGS] = before
