"""What a job's headers mean for a run: where they are sent, and whether a change of them changes the pages."""

from spidergui.core.base.text import listed
from spidergui.core.base.translation import tr
from spidergui.core.job.model import Job
from spidergui.core.job.request_fields import Secret
from spidergui.core.secrets import detection

_OF_THE_CLIENT = ("user-agent", "referer", "origin")  # These get changed to get past a refusal.
_LONGER_THAN_A_SETTING = 16


def goes_to_every_site(name: str) -> bool:
    """Tell whether a header is also sent to other sites than the job's own."""
    return name.lower() == "user-agent" or name.lower().split("-")[0] == "accept"


def withheld_warning(job: Job) -> str:
    """Return a warning if some of the job's headers are sent to no site at all."""
    names = [name for name, _ in job.request.headers if not goes_to_every_site(name)]
    if job.origins or not names:
        return ""
    return tr(
        "These headers are not sent: {names}. They go only to a site that the job spells out, and here the spreadsheet "
        "gives the site. To send them, begin the address of each row with the site, as in https://shop.example/p/{{Id}}.",
        names=listed(names),
    )


def content_headers(job: Job) -> dict[str, str]:
    """Return the headers that may choose a page's language, currency or the like. Credentials are left out."""
    found = {}
    for name, value in job.request.headers:
        if isinstance(value, Secret) or name.lower() in _OF_THE_CLIENT:
            continue
        if name.lower() == "cookie":
            found["cookie"] = _settings_among(value)
        elif not detection.is_secret_header(name, value):
            found[name.lower()] = value
    return {name: value for name, value in found.items() if value}


def changed_warning(earlier: Job, job: Job) -> str:
    """Return a warning if a run goes on as another client, or with a login added or removed."""
    names = changed_names(_identity(earlier), _identity(job))
    if not names:
        return ""
    return tr(
        "Changed since the earlier pages were fetched: {names}. If the site shows other content for that, start a new "
        "run.",
        names=listed(names),
    )


def changed_names(before: dict[str, str], now: dict[str, str]) -> list[str]:
    """Return the names of the headers that were added, removed or changed."""
    return sorted(name for name in before | now if before.get(name) != now.get(name))


def _identity(job: Job) -> dict[str, str]:
    """Return who a job says it is: the values of the client's headers, and only the names of the others."""
    headers = {
        name.title(): str(value) if name.lower() in _OF_THE_CLIENT else "" for name, value in job.request.headers
    }
    return headers | ({"login": ""} if job.request.login else {})


def _settings_among(cookies: str) -> str:
    """Return the cookies that hold a choice, such as a currency, and not a session."""
    pairs = sorted(cookie.strip().partition("=") for cookie in cookies.split(";"))
    return "; ".join(f"{name}={value}" for name, _, value in pairs if name and not _is_credential(name, value))


def _is_credential(name: str, value: str) -> bool:
    return detection.is_secret_header(name, value) or detection.looks_random(value, _LONGER_THAN_A_SETTING)
