"""A list of headlines that changes from run to run, and the files that its schedule writes."""

import csv

RULES = {"item": {"css": "li", "take": "each"}, "title": {"in": "item", "css": "b"}, "note": {"in": "item", "css": "i"}}


def headlines(*titles, note="<i>x</i>"):
    return "<ul>" + "".join(f"<li><b>{title}</b>{note}</li>" for title in titles) + "</ul>"


def write_job(project, site, path="/", *, sections=(), **schedule):
    sections = {"rules": RULES, "records": {"key": ["title"]}, "crawl": {"retries": 0}} | dict(sections)
    project.write(site.url(path), schedule=schedule, **sections)


def exported(folder):
    """Return the titles in each CSV file."""

    def titles(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [row["title"] for row in csv.DictReader(file)]

    return {path.relative_to(folder).as_posix(): titles(path) for path in folder.rglob("*.csv") if path.is_file()}
