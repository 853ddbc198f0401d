"""Stores that released versions made must open whole, resume and rebuild. Only the commands are used."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import tomlkit

from tests.support.project import Project
from tests.support.seed_shop import serve_shop, sheet

ARCHIVES = sorted((Path(__file__).parent / "fixtures").glob("format_*/*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def archive(request):
    return request.param


@pytest.fixture
def released(archive):
    """What the version that made the store read from it."""
    return json.loads(archive.with_suffix(".json").read_text(encoding="utf-8"))


@pytest.fixture
def old(archive, released, site, tmp_path, monkeypatch):
    shutil.unpack_archive(archive, tmp_path / "old")
    serve_shop(site, released["edition"])
    monkeypatch.setenv("http_proxy", site.origin)
    return Project(tmp_path / "old" / "job.toml", [])


def succeed(project, *words):
    result = project.call(*words)
    assert result.exit_code == 0, result.stderr


def exported(project, *options):
    target = project.path.with_name(f"rows{''.join(options)}.jsonl")
    target.unlink(missing_ok=True)
    succeed(project, "export", target, *options)
    return [json.loads(line) for line in target.read_text(encoding="utf-8").splitlines()]


def limited_to(found, known):
    """Leave out the figures that later versions have added."""
    if isinstance(found, dict) and isinstance(known, dict):
        return {key: limited_to(value, known[key]) for key, value in found.items() if key in known}
    if isinstance(found, list) and isinstance(known, list) and len(found) == len(known):
        return list(map(limited_to, found, known))
    return found


def products(rows):
    return {(row["name"], row["price"]) for row in rows if row["name"]}


def test_a_released_store_opens_whole(old, released, site):
    queues = {name: list(csv.DictReader(lines)) for name, lines in released["queues"].items()}

    assert limited_to(old.status(), released["status"]) == released["status"]
    assert limited_to({name: old.queue(name) for name in queues}, queues) == queues
    assert {option: exported(old, *option.split()) for option in released["exports"]} == released["exports"]
    assert site.hits == []


def test_a_released_store_resumes_to_the_rows_of_a_fresh_run(old, released, site, tmp_path):
    shutil.copytree(old.path.parent, tmp_path / "fresh", ignore=shutil.ignore_patterns("job.db*", "sheets"))
    fresh = Project(tmp_path / "fresh" / "job.toml", [])
    done, waiting = ({entry["url"] for entry in csv.DictReader(released["queues"][name])} for name in ("done", "run"))

    old.run("--resume")
    fetched = set(site.paths)
    for words in (["run"], *released["then"]):
        succeed(fresh, *words)

    assert waiting <= fetched
    assert bool(waiting) == bool(fetched)
    assert not done & fetched
    assert old.status()["state"] == "finished"
    rows = exported(old)
    assert rows == exported(fresh)
    files = [(old.path.parent / row["sheet"]).read_bytes() for row in rows if "sheet" in row]
    assert files == [sheet(number + 1) for number in range(len(files))]


def test_a_further_run_knows_the_records_of_a_released_store(old, released, site):
    old.run("--resume")
    known = exported(old, "--all-runs")
    serve_shop(site, released["edition"] + 1)

    old.run()

    latest, new = products(exported(old)), products(exported(old, "--new"))
    assert new == latest - products(known)
    assert "Beet" in dict(new)
    assert "Bean" in dict(latest - new)
    assert products(exported(old, "--all-runs")) >= latest | {one for one in products(known) if one[0] != "Beet"}


def test_a_released_store_is_rebuilt_with_a_new_rule(old, released, site):
    job = tomlkit.parse(old.path.read_text(encoding="utf-8")).unwrap()
    job["rules"]["shop"] = {"json": "shop"} if "json" in job.get("request", {}) else {"css": "title"}
    old.path.write_text(tomlkit.dumps(job), encoding="utf-8")

    succeed(old, "rebuild")

    rows = exported(old)
    assert limited_to(rows, released["exports"][""]) == released["exports"][""]
    assert {row["shop"] for row in rows if row["name"]} == {"Seeds"}
    assert site.hits == []
