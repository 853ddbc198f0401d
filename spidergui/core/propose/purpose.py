"""What a new rule is for. The window's menus name these at start-up, so this module imports no parser."""

from enum import Enum, auto


class Purpose(Enum):
    """What a new rule is to make of an element."""

    LIST = auto()
    COLUMN = auto()
    DETAIL_LINK = auto()
    NEXT_LINK = auto()
    DOWNLOAD = auto()
