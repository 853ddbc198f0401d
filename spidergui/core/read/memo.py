"""What the last pass over a page worked out. A keystroke changes one rule, and the others need not run again."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    def __init__(self) -> None:
        self._earlier: dict[Hashable, Any] = {}
        self._current: dict[Hashable, Any] = {}

    def begin_pass(self) -> None:
        """Forget whatever the last pass did not use."""
        self._earlier, self._current = self._current, {}

    def recall(self, key: Hashable, work_out: Callable[[], Result]) -> Result:
        result: Result | None = self._current.get(key)
        if result is None:
            result = self._current[key] = self._earlier.get(key) or work_out()
        return result
