"""Sets everything up and starts SpiderGUI. Any arguments are passed on to it."""

import os
import subprocess
import sys

from environment import PROGRAMS, set_up

set_up()
command = [str(PROGRAMS / "python"), "-P", "-m", "spidergui", *sys.argv[1:]]
if os.name == "nt":  # There, exec would hand the prompt back at once.
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
