"""What Chromium needs of the computer. Nothing here loads it."""

import importlib.metadata
import os
import shutil
import subprocess
import sys

from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr

FLAGS = "QTWEBENGINE_CHROMIUM_FLAGS"
_CURRENT_QT = (6, 12)


class NoBrowserError(SpiderError):
    """Chromium cannot run on this computer."""


def old_browser_warning() -> str:
    """Return a warning if this computer's PySide6 holds an outdated Chromium, and else nothing."""
    version = importlib.metadata.version("PySide6")
    if tuple(map(int, version.split(".")[:2])) >= _CURRENT_QT:
        return ""
    return tr(
        "The built-in browser on this computer (PySide6 {version}) lacks recent security fixes. "
        "Run scripts and log in only on sites that you trust. See docs/reference/install.md.",
        version=version,
    )


def obstacle() -> str:
    """Say why starting Chromium would abort the process, if it would."""
    is_sandboxed = "QTWEBENGINE_DISABLE_SANDBOX" not in os.environ and "--no-sandbox" not in os.environ.get(FLAGS, "")
    if sys.platform != "linux" or not is_sandboxed:
        return ""
    if os.geteuid() == 0:
        return tr("Chromium's sandbox does not work for the user root. Start SpiderGUI as another user.")
    trial = ["unshare", "-Ur", "true"]
    if shutil.which("unshare") and subprocess.run(trial, capture_output=True).returncode:
        return tr("Chromium's sandbox needs user namespaces, which this system forbids.")
    return ""
