"""Pages a second from a server that takes 100 ms over each, with 64 threads. That allows 640."""

import asyncio
import sqlite3
import statistics
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from crawl_speed import SPIDERGUI, seconds_of
from serving import free_port, listening

PAGES, THREADS, LATENCY, ROUNDS = 12_800, 64, 0.1, 3
JOB = """start = ["{origin}/page/[1-{pages}]"]
[crawl]
delay_seconds = 0
threads = {threads}
per_host = {threads}
[rules]
title = {{ css = "title" }}
heading = {{ css = "h1" }}
"""
PARAGRAPH = "<p>A sentence of the kind that a page has, with <a href='/page/1'>a link</a> in it.</p>\n"
PAGE = f"<!DOCTYPE html><title>A page</title><h1>Its heading</h1>{PARAGRAPH * 170}".encode()
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n%s" % (len(PAGE), PAGE)


class Slow(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        if data.endswith(b"\r\n\r\n"):
            asyncio.get_running_loop().call_later(LATENCY, self.transport.write, REPLY)


async def serve(port):
    server = await asyncio.get_running_loop().create_server(Slow, "127.0.0.1", port, backlog=256)
    await server.serve_forever()


def pages_a_second(origin):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.toml").write_text(JOB.format(origin=origin, pages=PAGES, threads=THREADS))
        seconds = seconds_of([SPIDERGUI, "run", "job.toml"], folder)
        with closing(sqlite3.connect(Path(folder, "job.db"))) as store:
            assert store.execute("SELECT count(*) FROM table_row").fetchone() == (PAGES,)
    return PAGES / seconds


if __name__ == "__main__" and sys.argv[1:]:
    asyncio.run(serve(int(sys.argv[1])))
elif __name__ == "__main__":
    port = free_port()
    with listening([sys.executable, __file__, str(port)], port) as origin:
        speed = statistics.median(pages_a_second(origin) for _ in range(ROUNDS))
    print(f"{speed:.0f} pages a second, start-up included: {speed * LATENCY / THREADS:.0%} of what the server allows")
