"""Where a row stands in its table, and the compact key by which SQLite sorts rows."""

import struct
from typing import NamedTuple, Self

# With an input, the bits of `page_place` hold four numbers. From the highest down:
#   23 bits  the number of the input row
#    1 bit   whether the page was only discovered from that row's page. If so, the other 39 bits order such pages
#   21 bits  the number of the sitemap, where the row's address is a sitemap index
#   18 bits  the number of the entry in its feed or sitemap
_INPUT_ROW, _DISCOVERED, _SITEMAP = 2**40, 2**39, 2**18
# For each level, `place` holds the page's number in its pager, and the row's index on that page.
_LEVEL = struct.Struct(">II")

# The same in SQL, for the table `table_row`.
IS_DISCOVERED = f"page_place & {_DISCOVERED}"
IS_OF_INPUT_ROW = (
    f"page_place >= input_row.number * {_INPUT_ROW} AND page_place < (input_row.number + 1) * {_INPUT_ROW}"
)
SET_DISCOVERY_ORDER = f"page_place = page_place - page_place % {_DISCOVERED} + ?"


class RowPosition(NamedTuple):
    """A row's sort key: its top page first, and then its place on the page of each level.

    Level 0 is the page of the top-level rules, and each detail rule has a level of its own.
    """

    page_place: int
    place: bytes

    @classmethod
    def of_page(cls, visit_id: int, levels: int) -> Self:
        """Return the position of a page in a job without an input. Finalizing the run may reorder the pages."""
        return cls(visit_id, bytes(_LEVEL.size * levels))

    @classmethod
    def of_input_row(cls, number: int, levels: int) -> Self:
        return cls(number * _INPUT_ROW, bytes(_LEVEL.size * levels))

    @property
    def input_row(self) -> int:
        return self.page_place // _INPUT_ROW

    @property
    def is_input_page(self) -> bool:
        """Whether this is the page at the input row's own address."""
        return self.page_place % _INPUT_ROW == 0

    @property
    def is_entry(self) -> bool:
        """Whether this is a page that a feed or a sitemap lists."""
        return self.page_place % _SITEMAP != 0

    def row_index(self, level: int) -> int:
        _, index = _LEVEL.unpack_from(self.place, level * _LEVEL.size)
        return int(index)

    def at_sitemap(self, number: int) -> "RowPosition":
        return RowPosition(self.page_place + number * _SITEMAP, self.place)

    def at_entry(self, number: int) -> "RowPosition":
        return RowPosition(self.page_place + number, self.place)

    def at_discovered_page(self, visit_id: int) -> "RowPosition":
        return RowPosition(self.page_place + _DISCOVERED + visit_id, self.place)

    def at_row(self, level: int, page_number: int, index: int) -> "RowPosition":
        start = level * _LEVEL.size
        place = self.place[:start] + _LEVEL.pack(page_number, index) + self.place[start + _LEVEL.size :]
        return RowPosition(self.page_place, place)
