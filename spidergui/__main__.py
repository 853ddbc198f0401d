"""The entry point of `python -m spidergui` and of the standalone app."""

import sys

if getattr(sys, "frozen", False):
    from spidergui.core.base import processes

    processes.restore_environment()
    processes.become_child_if_asked()

from spidergui.cli import main

main()
