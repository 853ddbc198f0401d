"""The replies that built a list. Going back to the list replays them, which costs the site nothing."""

from spidergui.core.fetch.responses import RawResponse

_MOST_BYTES = 32 * 2**20


class Recording:
    """One tab's replies, by their requests."""

    def __init__(self, *, is_needed: bool) -> None:
        self.is_recording = True
        self.is_replaying = False
        self._is_usable = is_needed
        self._replies: dict[tuple[str, str, bytes], RawResponse] = {}
        self._size = 0

    def add(self, method: str, url: str, body: bytes, reply: RawResponse) -> None:
        if not (self._is_usable and self.is_recording and reply.status == 200):
            return
        self._size += len(reply.body)
        earlier = self._replies.setdefault((method, url, body), reply.without_cookies())
        # A site that answers one request in two ways keeps the list's state itself, and must be asked.
        if earlier.body != reply.body or self._size > _MOST_BYTES:
            self._replies, self._is_usable = {}, False

    def replay(self, method: str, url: str, body: bytes) -> RawResponse | None:
        return self._replies.get((method, url, body)) if self.is_replaying else None
