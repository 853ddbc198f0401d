"""The CPU time of ten times the pages, in each crawl order. Name orders to measure only those.

The site has five times as many pages as are crawled, so the waiting queue grows in step. The time of a crawl of one
page, which is all start-up, is taken off both figures.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from made_up import serving, start_run, usage_of
from orders import generated

from spidergui.core.crawl.ranking.orders import ORDERS

MENU = "<nav>" + "".join(f'<a href="/{number}">Section {number}</a>' for number in range(16)) + "</nav>"


def write_job(folder, pages, port, order, budget):
    job = f'start = "http://127.0.0.1:{port}/1"\nlinks.discover = true\nlimits.pages = {budget}\n'
    # Loading what computes PageRank is start-up too.
    job += f'crawl = {{ order = "{order}", delay_seconds = 0{", rescore_every = 1" * (budget == 1)} }}\n'
    job += 'rules.title.css = "title"\n'
    if order == "best-first":
        job += 'topic = { relevant = "yes", irrelevant = "no", threshold = 0 }\n'
        for name, examples in {"yes": pages[800:960:8], "no": pages[801:1161:9]}.items():
            Path(folder, name).mkdir()
            for number, page in enumerate(examples):
                Path(folder, name, f"{number}.html").write_text(page.html, encoding="utf-8")
    Path(folder, "job.toml").write_text(job, encoding="utf-8")
    return Path(folder, "job.toml")


def cpu_seconds(pages, order, budget):
    with tempfile.TemporaryDirectory() as folder, serving(lambda path: pages[int(path)].html + MENU) as site:
        job = write_job(folder, pages, site.port, order, budget)
        usage = usage_of(process := start_run(job))
        assert process.returncode == 0, job.with_suffix(".log").read_text()
    assert len(site.hits) == len({path for _, path in site.hits}) == budget
    return usage.ru_utime + usage.ru_stime


def compare(order, small_site, large_site, budget, rounds):
    trials = ((small_site, 1), (small_site, budget), (large_site, 10 * budget))
    times = [[cpu_seconds(pages, order, most) for pages, most in trials] for _ in range(rounds)]
    start_up, small, large = map(statistics.median, zip(*times, strict=True))
    small, large = small - start_up, large - start_up
    print(f"| `{order}` | {start_up:.2f} s | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", nargs="*", default=ORDERS)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    sites = generated(5 * options.pages), generated(50 * options.pages)
    print(f"| Order | Start-up | {options.pages:,} pages | {10 * options.pages:,} pages | Ratio |")
    for order in options.orders:
        compare(order, *sites, options.pages, options.rounds)
