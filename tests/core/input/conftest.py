import pytest

from spidergui.core.input.requests import read_input
from spidergui.core.job.file import parse_job
from tests.support.project import job_text


@pytest.fixture
def read(tmp_path):
    """Read an input from its text or bytes, or from a file that is there already."""

    def read(content=None, url="{Website}", name="in.csv", sheet="", encoding="", **sections):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        source = {"file": name, "url": url, "sheet": sheet, "encoding": encoding}
        return read_input(parse_job(job_text([], input=source, **sections)), tmp_path)

    return read
