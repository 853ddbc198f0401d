"""Where `python -m spidergui` and the standalone app begin."""

import sys

if getattr(sys, "frozen", False):
    from spidergui.core import standalone

    standalone.restore_environment()
    standalone.become_child_if_asked()

from spidergui.cli import main

main()
