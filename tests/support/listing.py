"""A job whose rows are whatever a test says they are."""

import json

from tests.support.site import page


def crawl_rows(site, project, rows, **sections):
    """JSON values are taken as they are, with their types and control characters."""
    names = dict.fromkeys(name for row in rows for name in row)
    site.serve("/", page(json.dumps(rows), content_type="application/json"))
    rules = {name: {"in": "item", "json": json.dumps(name)} for name in names}
    project.write(site.url("/"), rules={"item": {"json": "@", "take": "each"}, **rules}, **sections)
    project.run("--restart")
