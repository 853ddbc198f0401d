"""The peak memory of `spidergui export` on a million rows."""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from large_store import SIZE, large_job

SPIDERGUI = Path(sys.executable).with_name("spidergui")
EXPORTS = {"csv": ["rows.csv"], "new": ["rows.csv", "--new"], "xlsx": ["rows.xlsx"], "all": ["rows.csv", "--all-runs"]}


def rows_in(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return sum(1 for _ in csv.DictReader(file))
    with zipfile.ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
        return int(re.search(rb'<dimension ref="A1:[A-Z]+(\d+)"', sheet.read(2000))[1]) - 1


def measure(job_path, arguments):
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        command = subprocess.Popen([SPIDERGUI, "export", job_path, *arguments], cwd=folder, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(command.pid, 0)
        seconds = time.perf_counter() - began
        if status or rows_in(Path(folder, arguments[0])) != SIZE:
            sys.exit(f"The export to {arguments} failed, or lacks rows.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"{' '.join(arguments):22}{peak:5.0f} MB{seconds:7.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="keep the store here, for the next time")
    parser.add_argument("--export", choices=EXPORTS, action="append")
    options = parser.parse_args()
    with large_job(options.folder) as path:
        for name in options.export or EXPORTS:
            measure(path.absolute(), EXPORTS[name])
