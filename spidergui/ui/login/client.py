"""Starting the login browser's process, for the window and for `spidergui login`. Nothing here loads Qt."""

from dataclasses import dataclass
from pathlib import Path

import click

from spidergui.core.base import urls
from spidergui.core.base.errors import JobError, SpiderError, UsageError
from spidergui.core.base.files import replacing
from spidergui.core.base.processes import Child
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.input.requests import read_input
from spidergui.core.job.editing import with_values
from spidergui.core.job.file import load_job, naming, read_text
from spidergui.core.job.model import Job
from spidergui.core.secrets.logins import Login, add_login, forget_login

PROCESS = "spidergui.ui.login.process"
_OTHER_WAY = tr(
    "Log in with your own browser instead, copy a request as cURL there, and choose Job ▸ Paste as cURL or run "
    "`spidergui curl`."
)


@dataclass(frozen=True)
class BeginLogin:
    """The message that tells the browser's process what to open."""

    address: str
    sites: tuple[str, ...]  # Only their cookies leave the process.
    proxy: str
    theme: str


@dataclass(frozen=True)
class LoginUnavailable:
    """The answer when the browser cannot start."""

    reason: str


class Cancelled:
    """The answer when the user closes the browser without logging in."""


def login_address(job: Job, first_page: str) -> str:
    """Return the address at which to log in: the job's login address, or else its first page.

    A page behind the login leads to the form, and back to the job's own site, whoever checks the password.
    """
    if job.request.login:
        return job.request.login
    if first_page in ("", NO_START):
        raise UsageError(tr("Give the address of a page first, so that SpiderGUI knows where to log in."))
    return first_page


class LoginProcess:
    """A login browser, running in a child process."""

    def __init__(self, job: Job, address: str, theme: str = "system") -> None:
        self._address = address
        own = {urls.site_of(origin) for origin in job.origins} - {urls.site_of(NO_START)}
        sites = sorted(own) or [urls.site_of(address)]
        self._child = Child(PROCESS)
        self._child.send(BeginLogin(address, tuple(sites), job.request.proxy, theme))

    def wait(self) -> bool:
        """Wait for the browser to close, and save the login. Return whether there is one."""
        while (answer := self._child.receive(0.2)) is None:
            pass
        self.close()
        match answer:
            case Login():
                add_login(self._address, answer)
                return True
            case Cancelled():
                return False
            case LoginUnavailable(reason):
                raise SpiderError(
                    tr(
                        "The browser for logging in cannot start. {reason}\n\n{other_way}",
                        reason=reason,
                        other_way=_OTHER_WAY,
                    )
                )
        raise SpiderError(tr("The browser for logging in has ended unexpectedly.\n\n{other_way}", other_way=_OTHER_WAY))

    def close(self) -> None:
        self._child.kill()


def log_in(path: Path) -> None:
    """Carry out `spidergui login`, adding the login's address to the job's file if it has none."""
    job = load_job(path)
    with naming(path):
        address = login_address(job, "" if job.request.login else _first_page(job, path))
    browser = LoginProcess(job, address)
    click.echo(tr("Log in with the browser window that opens, and then press “I am logged in” there."), err=True)
    try:
        if not browser.wait():
            raise SpiderError(tr("The browser was closed, and no login was saved."))
    finally:
        browser.close()
    if not job.request.login:
        text = with_values(read_text(path), {("request", "login"): address})
        with replacing(path) as file:
            file.write(text)
    click.echo(tr("You are logged in at {address}.", address=urls.site_of(address)), err=True)


def forget(path: Path) -> None:
    """Carry out `spidergui login --forget`."""
    if not (address := load_job(path).request.login):
        raise JobError(("request", "login"), tr("this job has no login to forget."), str(path))
    forget_login(address)
    click.echo(tr("The login at {address} is forgotten.", address=urls.site_of(address)), err=True)


def _first_page(job: Job, path: Path) -> str:
    return next(read_input(job, path.parent).requests()).url if job.input.file else job.first_url
