"""From the start of the process until the window is painted and has taken a key, against a bare Qt window."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 15
# Both get the same probe. After the first paint it posts a key, and ends the process once a field holds it.
PROBE = """
import os
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow

class Probe(QObject):
    def eventFilter(self, field, event):
        if event.type() == QEvent.Type.Paint:
            QApplication.postEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, "x"))
        return False

def show(window, show=QMainWindow.show):
    field = window.focusWidget()
    field.installEventFilter(Probe(field))
    field.textEdited.connect(lambda: os._exit(42))
    show(window)

QMainWindow.show = show
"""
SCRIPTS = {
    "A bare window": """
application, window = QApplication([]), QMainWindow()
window.setCentralWidget(field := QLineEdit())
field.setFocus()
window.resize(1280, 720)
window.show()
application.exec()
""",
    "SpiderGUI": "from spidergui.cli import main; main()",
}


def seconds_of(script, environment):
    began = time.perf_counter()
    if subprocess.run([sys.executable, "-c", PROBE + script], env=environment).returncode != 42:
        sys.exit("The window took no key.")
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # An installed program has its bytecode. The first round, which is not counted, writes it.
        environment = os.environ | {"XDG_CONFIG_HOME": folder, "PYTHONDONTWRITEBYTECODE": ""}
        rounds = [[seconds_of(script, environment) for script in SCRIPTS.values()] for _ in range(ROUNDS + 1)][1:]
    bare = statistics.median(seconds for seconds, _ in rounds)
    for name, times in zip(SCRIPTS, zip(*rounds, strict=True), strict=True):
        median = statistics.median(times)
        print(f"{name:16}{median:6.3f} s ({min(times):.3f} to {max(times):.3f}){median / bare:6.2f} times")
