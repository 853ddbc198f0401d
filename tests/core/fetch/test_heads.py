import pytest

from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.fetch.transport import RequestHandle
from spidergui.core.job.file import parse_job
from tests.support.project import job_text
from tests.support.site import raw

OK = b"HTTP/1.1 200 OK\r\n"


def fetch(site, *paths):
    fetcher = Fetcher(parse_job(job_text(site.url("/"))))
    return [fetcher.fetch(Request(site.url(path)), RequestHandle(), may_be_private=True) for path in paths]


@pytest.mark.parametrize(
    "reply",
    [
        OK + b"content-type: text/plain; a=b\r\nContent-Length: 4\r\n\r\nbody, and more",
        b"HTTP/1.0 200\nContent-Type:text/plain; a=b\n\nbody",
        OK + b"Content-Type: text/plain;\r\n\t a=b\r\nContent-Length: junk\r\n\r\nbody",
        OK + b"no colon\r\nContent-Type : text/plain; a=b\r\nContent-Length: -1\r\n\r\nbody",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + b"Content-Type: text/plain; a=b\r\n\r\nbody",
        OK
        + b"Content-Type: text/plain; a=b\r\nContent-Length: 1\r\n"
        + b"Transfer-Encoding: Chunked\r\n\r\n4\r\nbody\r\n0\r\n\r\n",
    ],
)
def test_heads_are_read_as_servers_really_write_them(site, reply):
    site.serve("/", raw(reply))

    [page] = fetch(site, "/")

    assert (page.body, " ".join(page.content_type.split())) == (b"body", "text/plain; a=b")


@pytest.mark.parametrize("reply", [OK + b"A: b\r\n" * 500, OK + b"A: " + b"b" * 70_000, b"HTTP/7.0 200 OK\r\n\r\n"])
def test_a_head_without_end_or_of_another_protocol_is_refused(site, reply):
    site.serve("/", raw(reply))

    with pytest.raises(PageError, match="not HTTP"):
        fetch(site, "/")


def test_a_connection_is_used_again_and_keeps_every_cookie(site):
    head = OK + b"Set-Cookie: a=1\r\nSet-Cookie: b=2\r\nContent-Length: 1\r\n\r\nx"
    site.serve_all({"/": lambda handler: handler.wfile.write(head), "/next": "next"})

    fetch(site, "/", "/next", "/next")

    assert (len(site.connections), site.hits[-1].headers["Cookie"]) == (1, "a=1; b=2")
