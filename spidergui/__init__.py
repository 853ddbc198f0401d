"""SpiderGUI turns websites into tables."""

from pathlib import Path

__version__ = "0.1.0"

_PACKAGE = Path(__file__).parent
# The files that ship with the program. A wheel has the folder inside the package; a checkout has it beside.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
