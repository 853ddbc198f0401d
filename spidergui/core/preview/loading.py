"""The two places that pages to try can come from."""

import time
from pathlib import Path

from spidergui.core.fetch.sampling import Sample, Sampler
from spidergui.core.job.model import Job
from spidergui.core.preview.previewer import Previewer
from spidergui.core.preview.survey import Load
from spidergui.core.store.pages import saved_page


def from_the_web(job: Job, sampler: Sampler, previewer: Previewer) -> Load:
    def load(url: str, may_be_private: bool) -> Sample:
        time.sleep(max(job.crawl.delay_seconds, sampler.crawl_delay(url)))
        return previewer.past_refreshes(job, sampler.fetch(job, url, may_be_private=may_be_private), sampler)

    return load


def from_the_store(store: Path) -> Load:
    def load(url: str, may_be_private: bool) -> Sample | None:
        page = saved_page(store, url)
        return Sample(page) if page else None

    return load
