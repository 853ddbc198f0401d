"""A store's locks hold while other code in the process opens and closes its files."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from spidergui.core.store.database import open_to_read, reading, writing
from tests.support.network_drive import share

OTHER_PROGRAM = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
try:
    print([connection.execute(statement).fetchall() for statement in sys.argv[2:]][-1])
except sqlite3.Error as error:
    print(error.sqlite_errorname)
connection.close()
"""
NOTES = 2000


def fill(path):
    with writing(path) as store, store.database.atomic():
        store.sql("CREATE TABLE note (text)")
        store.many("INSERT INTO note VALUES (?)", [("old" * 50,)] * NOTES)
    return path


@pytest.fixture
def local(project):
    return fill(project.store)


@pytest.fixture(params=["local", "network"])
def anywhere(request, project, monkeypatch):
    if request.param == "network":
        share(monkeypatch, project.path.parent)
    return fill(project.store)


def open_and_close_every_file(path):
    for file in path.parent.iterdir():
        file.open("rb").close()


def elsewhere(path, *statements):
    words = [sys.executable, "-I", "-c", OTHER_PROGRAM, path, *statements]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


def old_notes(store):
    return store.value("SELECT count(*) FROM note WHERE text LIKE 'old%'")


def test_an_idle_connection_keeps_its_log_and_sees_later_changes(local):
    with closing(open_to_read(local)) as store:
        open_and_close_every_file(local)

        for left in (20, 10):
            elsewhere(local, f"DELETE FROM note WHERE rowid > {left}")
            assert local.with_suffix(".db-wal").exists()
            assert old_notes(store) == left


def test_a_new_connection_does_not_empty_the_shared_memory_in_use(local):
    with closing(open_to_read(local)):
        memory = local.with_suffix(".db-shm")
        with memory.open("ab") as file:
            file.write(b"still here")

        elsewhere(local, "SELECT count(*) FROM note")

        assert memory.read_bytes().endswith(b"still here")


@pytest.mark.parametrize("reads_from_log", [False, True])
def test_a_long_read_sees_one_moment_whatever_is_written_meanwhile(anywhere, reads_from_log):
    with closing(open_to_read(anywhere)) as store:
        if reads_from_log:
            elsewhere(anywhere, "UPDATE note SET text = 'older' || text")
        with store.snapshot():
            store.value("SELECT count(*) FROM run")
            open_and_close_every_file(anywhere)

            elsewhere(anywhere, *["UPDATE note SET text = 'new' || text", "PRAGMA wal_checkpoint(RESTART)"] * 2)

            assert old_notes(store) == NOTES
        assert elsewhere(anywhere, "DELETE FROM note", "PRAGMA wal_checkpoint(TRUNCATE)").startswith("[(0,")
        assert old_notes(store) == 0


def test_a_writer_keeps_other_writers_out_until_it_commits(anywhere):
    with writing(anywhere) as store:
        with store.database.atomic():
            store.sql("DELETE FROM note WHERE rowid > 1")
            open_and_close_every_file(anywhere)

            assert elsewhere(anywhere, "BEGIN IMMEDIATE") == "SQLITE_BUSY"
            assert elsewhere(anywhere, "SELECT count(*) FROM note") == f"[({NOTES},)]"
        assert elsewhere(anywhere, "INSERT INTO note VALUES ('')", "SELECT count(*) FROM note") == "[(2,)]"


def test_connections_that_come_and_go_leave_no_descriptor_and_no_log(local):
    def read(_):
        with reading(local) as store:
            return old_notes(store)

    def descriptors():
        return [file for file in psutil.Process().open_files() if file.path.startswith(str(local))]

    with closing(open_to_read(local)), ThreadPoolExecutor(4) as threads:
        assert set(threads.map(read, range(200))) == {NOTES}
        assert len(descriptors()) < 25

    assert descriptors() == []
    assert {file.suffix for file in local.parent.iterdir()} <= {".db", ".db-lock"}
