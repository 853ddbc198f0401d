"""Driving the real window while a 16 ms timer notes how late it fires."""

import asyncio
import os
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer

from spidergui.ui.application import open_window
from spidergui.ui.window import Window

_MILLISECONDS = 16


async def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        await asyncio.sleep(0.01)


@contextmanager
def timed(name):
    ticks, timer = [time.perf_counter()], QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(_MILLISECONDS)
    yield
    timer.stop()
    ticks.append(time.perf_counter())
    late = sorted(max((after - before) * 1000 - _MILLISECONDS, 0) for before, after in pairwise(ticks))
    print(
        f"{name:40}{ticks[-1] - ticks[0]:6.2f} s   late by: median {late[len(late) // 2]:4.1f} ms, "
        f"99th percentile {late[len(late) * 99 // 100]:5.1f} ms, most {late[-1]:5.1f} ms"
    )


def drive(scenario):
    """Open the window as the command does, with settings of its own, and hand it to a coroutine."""
    show, failures = Window.show, []

    async def play(window):
        try:
            await asyncio.sleep(2)  # As long as a person takes to choose a job.
            await scenario(window)
        except Exception:
            failures.append(traceback.format_exc())
        window.shut_down()
        window.close()

    def show_and_play(window):
        show(window)
        window.playing = asyncio.ensure_future(play(window))

    Window.show = show_and_play
    with tempfile.TemporaryDirectory() as settings:
        os.environ["XDG_CONFIG_HOME"] = settings
        open_window()
    if failures:
        sys.exit(failures[0])
