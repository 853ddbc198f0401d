"""What differs in the standalone app, where one program is the window, the commands and every child process."""

import importlib
import os
import re
import sys
from pathlib import Path

CONSOLE_PROGRAM = "spidergui-cli.exe"
# A child obeys whatever comes down its standard input, so no argument may be enough to make one.
_CHILD = "SPIDERGUI_CHILD"
_OWN_MODULE = re.compile(r"spidergui(\.[a-z][a-z0-9_]*)+")


def child_command(module: str) -> tuple[list[str], dict[str, str]]:
    """Return the arguments and the environment that have this program run a module's `main`."""
    program = Path(sys.executable)
    if sys.platform == "win32":  # Only in a console program do the system's standard handles follow `dup2`.
        program = program.with_name(CONSOLE_PROGRAM)
    return [str(program), module], {**os.environ, _CHILD: module}


def become_child_if_asked() -> None:
    """Return only if this process was not started by `child_command`."""
    module = os.environ.pop(_CHILD, None)
    if module is None:
        return
    main = None
    if _OWN_MODULE.fullmatch(module) and sys.argv[1:] == [module]:
        del sys.argv[1:]
        main = getattr(importlib.import_module(module), "main", None)
    if main is None:
        sys.exit(f"{_CHILD} is for SpiderGUI's own use. Unset it.")  # no-tr
    sys.exit(main())


def restore_environment() -> None:
    """Keep the app's libraries from other programs. This process's loader has read its path already."""
    # When the app starts itself, its launcher must set the path anew, and not count on inheriting it.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform != "linux":
        return
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if (original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
        os.environ["LD_LIBRARY_PATH"] = original
    # Chromium's helper does need them, and this script gives it the path back.
    os.environ["QTWEBENGINEPROCESS_PATH"] = str(Path(__file__).parents[2] / "web-engine-process")
