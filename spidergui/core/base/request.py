"""A request as one text: its URL and, where a fragment would stand, whatever else decides its answer.

No URL has a space in its fragment, so no page can make one of these. As texts they are queued, compared
and stored just as URLs are.
"""

import json
import re
from typing import Any

BREAKS_A_HEADER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
POST, FILE = "#POST ", "# FILE"


def posted(url: str, body: Any) -> str:
    return url + POST + json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def download(url: str) -> str:
    return url + FILE


def url_of(request: str) -> str:
    return request.partition(POST)[0].removesuffix(FILE)


def is_post(request: str) -> bool:
    return POST in request


def is_download(request: str) -> bool:
    return request.endswith(FILE)


def body_of(request: str) -> Any:
    """Return the fields of a POST, with any secret still as its name."""
    return json.loads(request.partition(POST)[2])


def moved(request: str, url: str) -> str:
    """Return the same request to another URL."""
    return url + request.removeprefix(url_of(request))
