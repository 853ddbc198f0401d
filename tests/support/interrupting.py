"""A run that is cut off at a known page."""

from tests.support.project import wait_for
from tests.support.site import stall


def kill_at(site, project, path, rows):
    """Start a new run, and kill it once it has stored so many rows and waits for this page."""
    site.serve(path, stall)
    site.hits.clear()
    process = project.start("--restart")
    wait_for(lambda: path in site.paths and project.status()["rows"] == rows)
    process.kill()
    process.wait()
    wait_for(lambda: project.status()["state"] == "interrupted")
