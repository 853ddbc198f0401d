"""The hold that other threads have on a request in flight."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from spidergui.core.faults import Cause, Fault, PageError
from spidergui.core.language import tr


class RequestHandle:
    """One request's step and socket. `abort` frees the requesting thread from any step but "dns"."""

    def __init__(self) -> None:
        self.step = "waiting"
        self.give_way: Callable[[], None] = lambda: None  # Called when the reply begins to arrive.
        self.aborted = False
        self.progressed_at = 0.0  # When a long piece of work was last seen to be getting on.
        self._lock = threading.Lock()
        self._socket: int | None = None  # Its number. An object for it costs more than a small request.

    def has_stalled(self, began: float, patience: float, now: float) -> bool:
        """Waiting for its turn or for the disk is no stall, nor is a file or a list that is still arriving."""
        return self.step not in ("turn", "disk") and now - max(began, self.progressed_at) >= patience

    def hold(self, sock: socket.socket) -> None:
        with self._lock:
            if self.aborted:
                raise ConnectionAbortedError(tr("the request was aborted"))
            self._drop()
            # A duplicate, because wrapping a socket in TLS detaches the original.
            self._socket = socket.dup(sock.fileno())

    def check_not_aborted(self) -> None:
        """A shut socket can look like the end of a body."""
        if self.aborted:
            raise PageError(Fault(Cause.NETWORK, tr("The request was aborted."), retry=True))

    def release(self) -> None:
        with self._lock:
            self._drop()

    def abort(self) -> None:
        with self._lock, suppress(OSError):
            self.aborted = True
            if self._socket is not None:
                with socket.socket(fileno=socket.dup(self._socket)) as sock:
                    sock.shutdown(socket.SHUT_RDWR)

    def _drop(self) -> None:
        if self._socket is not None:
            socket.close(self._socket)
            self._socket = None


STEP_NAMES = {
    "waiting": tr("getting ready"),
    "dns": tr("looking up the host (DNS)"),
    "connect": tr("connecting"),
    "tls": tr("securing the connection (TLS)"),
    "headers": tr("waiting for the headers"),
    "body": tr("receiving the body"),
    "disk": tr("writing the file"),
    "render": tr("running the page's scripts"),
    "turn": tr("waiting for its turn"),
    "read": tr("reading the page"),
}
