"""One visit to the login browser, for the window and the terminal alike. Nothing here loads Qt."""

from spidergui.core import urls
from spidergui.core.child import Child
from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.fetch.logins import Login, add_login
from spidergui.core.job.model import NO_START, Job
from spidergui.core.language import tr
from spidergui.ui.login.messages import BeginLogin, Cancelled, LoginUnavailable

PROCESS = "spidergui.ui.login.process"
_OTHER_WAY = tr(
    "Log in with your own browser instead, copy a request as cURL there, and choose Job ▸ Paste as cURL or run "
    "`spidergui curl`."
)


def login_address(job: Job, first_page: str) -> str:
    """A page behind the login leads to the form, and back to the job's own site, whoever checks the password."""
    if job.request.login:
        return job.request.login
    if first_page in ("", NO_START):
        raise UsageError(tr("Give the address of a page first, so that SpiderGUI knows where to log in."))
    return first_page


class LoginProcess:
    def __init__(self, job: Job, address: str, theme: str = "system") -> None:
        self._address = address
        own = {urls.site_of(origin) for origin in job.origins} - {urls.site_of(NO_START)}
        self._child = Child(PROCESS)
        self._child.send(BeginLogin(address, tuple(sorted(own or {urls.site_of(address)})), job.request.proxy, theme))

    def wait(self) -> bool:
        """Wait for the browser to close, and keep the login. Return whether there is one."""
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
