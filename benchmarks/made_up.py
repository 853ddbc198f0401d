"""A site whose pages a function makes up, on any number of loopback addresses, and `spidergui run` on it."""

import asyncio
import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

from serving import free_port

_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"


class Site:
    """`page_at` takes a path without its slash."""

    def __init__(self, page_at, port):
        self.page_at, self.port = page_at, port
        self.hits = []  # When each page was asked for, and its path.

    async def answer(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()[1:]
                body = b""
                if path != "robots.txt":
                    self.hits.append((time.perf_counter(), path))
                    body = self.page_at(path).encode()
                writer.write(_HEAD % len(body) + body)
        writer.close()


@contextmanager
def serving(page_at, addresses=("127.0.0.1",), port=None):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    site, loop = Site(page_at, port or free_port()), asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(site.answer, addresses, site.port))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield site
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        for task in asyncio.all_tasks(loop):
            loop.run_until_complete(task)
        loop.close()


def start_run(job, *options):
    command = [sys.executable, "-m", "spidergui", "run", job, *options]
    with job.with_suffix(".log").open("w") as log:
        return subprocess.Popen(command, stdout=log, stderr=log)


def usage_of(process):
    """Wait for a command. Return what it and its crawl process have used."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage
