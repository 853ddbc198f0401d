"""`spidergui curl`: a job for a request that was copied from a browser."""

import sys
from pathlib import Path
from typing import BinaryIO

from w3lib.encoding import html_to_unicode

from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sampler
from spidergui.core.files import replacing
from spidergui.core.job import editing
from spidergui.core.job.file import load_job, parse_job
from spidergui.core.preview.previewer import Previewer
from spidergui.core.propose.curl.adopting import adopt, renew
from spidergui.core.propose.curl.pasted import Pasted, read_curl
from spidergui.core.propose.curl.words import LONGEST_COMMAND
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.suggestion import suggest
from spidergui.terminal.output import say
from spidergui.terminal.proposing import print_job


def print_pasted_job(file: BinaryIO) -> None:
    adopted = adopt(_read(file), editing.NEW_JOB)
    text = adopted.applied_to(editing.NEW_JOB)
    proposal = Proposal(warnings=(adopted.lack,)) if adopted.lack else _proposal_for(text)
    print_job(proposal.applied_to(text))
    for line in filter(None, (*adopted.notes, proposal.title, *proposal.warnings)):
        say(line)


def renew_job(file: BinaryIO, job_path: Path) -> None:
    job = load_job(job_path)
    adopted = renew(_read(file), job.text)
    if (text := adopted.applied_to(job.text)) != job.text:
        with replacing(job_path) as target:
            target.write(text)
        say(f"{job_path} now names the secrets that are new.")
    for line in adopted.notes:
        say(line)
    if adopted.lack:
        raise SpiderError(adopted.lack)


def _read(file: BinaryIO) -> Pasted:
    if file.isatty():
        say(f"Paste the command, then press Enter and {'Ctrl+Z, Enter' if sys.platform == 'win32' else 'Ctrl+D'}.")
    data = file.read(4 * LONGEST_COMMAND + 8)
    _, text = html_to_unicode("text/plain; charset=utf-8", data)
    if "\ufffd" in text[:LONGEST_COMMAND] and "\ufffd".encode() not in data:
        raise UsageError("The command is not in the UTF-8 encoding. Save it again as UTF-8.")
    return read_curl(text)


def _proposal_for(job_text: str) -> Proposal:
    job, sampler = parse_job(job_text), Sampler()
    try:
        sample = sampler.fetch(job, job.start_request(job.first_url))
        with Previewer() as previewer:
            return previewer.ask(job, previewer.past_refreshes(job, sample, sampler), suggest)[0]
    except (PageError, SpiderError) as error:
        return Proposal(warnings=(f"The job has no rules, since its page could not be read: {error}",))
