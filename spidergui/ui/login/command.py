"""`spidergui login`."""

from pathlib import Path

import click

from spidergui.core import request, urls
from spidergui.core.errors import JobError, SpiderError
from spidergui.core.fetch.logins import forget_login
from spidergui.core.files import replacing
from spidergui.core.input.starts import read_input
from spidergui.core.job.editing import with_values
from spidergui.core.job.file import load_job, naming, read_text
from spidergui.core.job.model import Job
from spidergui.core.language import tr
from spidergui.ui.login.visit import LoginProcess, login_address


def log_in(path: Path) -> None:
    job = load_job(path)
    with naming(path):
        address = login_address(job, "" if job.request.login else _first_page(job, path))
    visit = LoginProcess(job, address)
    click.echo(tr("Log in with the browser window that opens, and then press “I am logged in” there."), err=True)
    try:
        if not visit.wait():
            raise SpiderError(tr("The browser was closed, and no login was kept."))
    finally:
        visit.close()
    if not job.request.login:
        text = with_values(read_text(path), {("request", "login"): address})
        with replacing(path) as file:
            file.write(text)
    click.echo(tr("You are logged in at {address}.", address=urls.site_of(address)), err=True)


def forget(path: Path) -> None:
    if not (address := load_job(path).request.login):
        raise JobError(("request", "login"), tr("this job has no login to forget."), str(path))
    forget_login(address)
    click.echo(tr("The login at {address} is forgotten.", address=urls.site_of(address)), err=True)


def _first_page(job: Job, path: Path) -> str:
    return request.url_of(next(read_input(job, path.parent).requests(), "")) if job.input.file else job.first_url
