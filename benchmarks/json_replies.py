"""CPU time of the preview's steps on generated JSON replies."""

import gc
import json
import time

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.fetch.samples import Sample
from spidergui.core.job.file import parse_job
from spidergui.core.preview.drawing import lines_of
from spidergui.core.preview.session import PreviewSession
from spidergui.core.propose.picking import pick
from spidergui.core.propose.suggestion import suggest

URL = "https://shop.example/api?page=1"


def record(number):
    author = {"name": f"Writer {number}", "born": 1900 + number % 90}
    fields = {"id": number, "title": f"Book {number}", "price": number / 4, "author": author, "tags": ["a", "b"]}
    return fields | {"link": f"https://shop.example/b/{number}", "text": "Some words. " * 7}


def timed(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    print(f" {time.process_time() - began:.2f} s |", end="")
    return result


def main():
    gc.set_threshold(200_000)  # As in the preview process.
    print("| Reply | Records | Tree | Suggest | Click | All rows | Colours |")
    for count in (2_000, 20_000):
        body = json.dumps({"items": [record(number) for number in range(count)]})
        session, empty = PreviewSession(), parse_job(f'start = "{URL}"\n')
        session.load(Sample(Page(Request(URL), body.encode())), "")
        print(f"| {len(body) / 1e6:.1f} MB | {count:,} |", end="")
        timed(lines_of, empty, session.document)
        job = parse_job(timed(suggest, empty, session.document)[0].applied_to(empty.text))
        timed(pick, job, session.document, "", body.rindex('"Book'))
        session.use_job(job.text)
        timed(session.preview, "", 10)
        timed(session.marks)
        print()


if __name__ == "__main__":
    main()
