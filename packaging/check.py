"""Sets everything up, and runs every check and test. Any arguments are passed on to pytest."""

import sys

from environment import PROGRAMS, link_libraries, run, set_up

set_up("dev")
link_libraries()
run(PROGRAMS / "ruff", "check", ".")
run(PROGRAMS / "ruff", "format", "--check", ".")
run(PROGRAMS / "mypy")
run(PROGRAMS / "lint-imports")
run(PROGRAMS / "pytest", "-q", "-n", "3", *sys.argv[1:])
