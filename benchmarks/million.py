"""A million waiting URLs: the crawl's peak memory, and the time from `spidergui run` to its first page. Linux only.

The URLs come from a start range, or from a thousand pages of a thousand new links each. The run goes to a page limit
and is finalized. It is then resumed three times: to be stopped with Ctrl+C, to be killed, and to reach a limit again.
"""

import argparse
import re
import signal
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import count, product
from pathlib import Path

from made_up import serving, start_run, usage_of

LINKS, HUBS, PAGES_IN_A_STINT = 1000, 1002, 100
ADDRESSES = [f"127.0.{high}.{low}" for high in range(1, 5) for low in range(1, 251)]
FOLDER = "catalogue/garden-and-outdoor/product"


class Trial:
    def __init__(self, folder, source, hosts, order):
        self.job = Path(folder, "job.toml")
        self.source, self.addresses, self.order = source, ADDRESSES[:hosts], order
        self.hubs = count()
        self.site = None

    def page_at(self, _path):
        """A hub also links to two URLs of the first hub's, in another spelling, which must not be queued again."""
        page = "<title>Compost</title><p>Compost feeds the soil.</p>"
        if self.source == "links" and (hub := next(self.hubs)) < HUBS:
            paths = [f"{FOLDER}-{hub * LINKS + n}" for n in range(LINKS)] + [f"{FOLDER}-%30", f"{FOLDER}-1#top"]
            for n, path in enumerate(paths):
                address = self.addresses[n % LINKS % len(self.addresses)]
                page += f'<p><a href="http://{address}:{self.site.port}/{path}">Spade</a>'
        return page

    def start(self, pages):
        hosts, last = ("127.0.[1-4].[1-250]", HUBS) if len(self.addresses) > 1 else (ADDRESSES[0], HUBS * LINKS)
        start = f"{hosts}:{self.site.port}/{FOLDER}-[1-{last}]"
        job = f'start = "http://{start if self.source == "range" else f"{ADDRESSES[0]}:{self.site.port}/"}"\n'
        job += f'links = {{ discover = true, scope = "any" }}\nlimits.pages = {pages}\nrules.title.css = "title"\n'
        job += f'crawl = {{ order = "{self.order}", delay_seconds = 0 }}\n'
        if self.order == "best-first":
            job += 'topic = { words = ["compost"], threshold = 0 }\n'
        self.job.write_text(job, encoding="utf-8")
        self.site.hits.clear()
        return time.perf_counter(), start_run(self.job)

    def run(self, pages, ending=None):
        """Return the seconds until the first page, the seconds in all, and the peak memory in MB."""
        began, process = self.start(pages)
        peak = 0
        if ending:
            while len(self.site.hits) < PAGES_IN_A_STINT:
                assert process.poll() is None, self.job.with_suffix(".log").read_text()
                time.sleep(0.01)
            # A killed command cannot report on its crawl process.
            [child] = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())[1])
            process.send_signal(ending)
        peak = max(peak, usage_of(process).ru_maxrss)
        assert ending or process.returncode == 0, self.job.with_suffix(".log").read_text()
        return self.site.hits[0][0] - began, time.perf_counter() - began, peak * 1024 / 1e6

    def count(self, condition):
        with closing(sqlite3.connect(self.job.with_suffix(".db"))) as store:
            return store.execute(f"SELECT count(*) FROM visit WHERE {condition}").fetchone()[0]

    def take_in(self):
        _, seconds, peak = self.run(HUBS)
        assert self.count("1") == HUBS * LINKS + (self.source == "links"), "A URL was lost, or queued twice."
        assert self.count("state = 'waiting'") >= 10**6
        return f"{seconds:.0f} s, {peak:.0f} MB"

    def resume(self):
        runs = [self.run(10**7, signal.SIGINT), self.run(10**7, signal.SIGKILL)]
        pages = self.count("state = 'done'") + PAGES_IN_A_STINT
        runs.append(self.run(pages))
        assert self.count("state = 'done'") == pages
        return " | ".join(f"{first:.1f} s" for first, _, _ in runs) + f" | {max(peak for *_, peak in runs):.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", nargs="*", default=["breadth-first"])
    parser.add_argument("--sources", nargs="+", choices=["range", "links"], default=["range", "links"])
    parser.add_argument("--hosts", nargs="+", type=int, choices=[1, 1000], default=[1, 1000])
    options = parser.parse_args()
    print("| Order | URLs from | Hosts | Taking in | Resume after a limit | After Ctrl+C | After a kill | Resumed |")
    for order, source, hosts in product(options.orders, options.sources, options.hosts):
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(folder, source, hosts, order)
            with serving(trial.page_at, trial.addresses) as trial.site:
                print(f"| `{order}` | {source} | {hosts:,} | {trial.take_in()} | {trial.resume()} |", flush=True)
