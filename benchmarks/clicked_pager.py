"""Seconds for a pager of 100 pages that has no addresses and is clicked in the browser, with no delay."""

import json
import sqlite3
import tempfile
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from crawl_speed import SPIDERGUI, seconds_of

PAGES, ROWS = 100, 20
JOB = """start = ["http://127.0.0.1:{port}/"]
[request]
browser = true
[crawl]
delay_seconds = 0
[rules]
item = {{ css = "li", take = "each" }}
next = {{ css = "button", follow = "next" }}
"""
PAGE = f"""<!DOCTYPE html><ul></ul><button>Next</button><script>
let page = 0;
const button = document.querySelector("button");
(button.onclick = async () => {{
  const rows = await (await fetch(`/rows/${{++page}}`)).json();
  document.querySelector("ul").innerHTML = rows.map((row) => `<li>${{row}}`).join("");
  button.disabled = page === {PAGES};
}})();
</script>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        number = self.path.removeprefix("/rows/")
        rows = [f"Row {row} of page {number}" for row in range(ROWS)]
        body, kind = (json.dumps(rows), "application/json") if number.isdecimal() else (PAGE, "text/html")
        self.send_response(404 if self.path == "/robots.txt" else 200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Path(folder, "job.toml").write_text(JOB.format(port=server.server_port))
        seconds = seconds_of([SPIDERGUI, "run", "job.toml"], folder)
        with closing(sqlite3.connect(Path(folder, "job.db"))) as store:
            assert store.execute("SELECT count(*) FROM table_row").fetchone() == (PAGES * ROWS,)
        server.shutdown()
    print(f"{PAGES} clicked pages in {seconds:.1f} s, start-up included")
