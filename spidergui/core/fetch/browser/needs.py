"""What Chromium needs of the computer. Nothing here loads it."""

import os
import shutil
import subprocess
import sys

from spidergui.core.errors import SpiderError
from spidergui.core.language import tr

FLAGS = "QTWEBENGINE_CHROMIUM_FLAGS"


class NoBrowserError(SpiderError):
    pass


def obstacle() -> str:
    """Say why starting Chromium would abort the process, if it would."""
    is_sandboxed = "QTWEBENGINE_DISABLE_SANDBOX" not in os.environ and "--no-sandbox" not in os.environ.get(FLAGS, "")
    if sys.platform != "linux" or not is_sandboxed:
        return ""
    if os.geteuid() == 0:
        return tr("Chromium's sandbox does not work for the user root. Start SpiderGUI as another user.")
    trial = ["unshare", "-Ur", "true"]  # no-tr
    if shutil.which("unshare") and subprocess.run(trial, capture_output=True).returncode:
        return tr("Chromium's sandbox needs user namespaces, which this system forbids.")
    return ""
