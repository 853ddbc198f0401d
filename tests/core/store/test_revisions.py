from spidergui.core.job.file import parse_job
from spidergui.core.schedule.last_run import read_last_run
from spidergui.core.store import runs
from spidergui.core.store.database import writing
from spidergui.core.store.runs import StopReason
from tests.support.project import TITLE, job_text

JOB = parse_job(job_text(rules=TITLE, schedule={"every_minutes": 60, "export": "new.csv"}))


def test_an_export_is_pending_again_after_work_on_its_run_and_not_after_a_log_line(tmp_path):
    with writing(tmp_path / "job.db") as store:
        runs.update_run(store, runs.create_run(store, JOB), read_start_page=True, stop_reason=StopReason.COMPLETED)
        [run] = runs.pending_exports(store)
        runs.annotate_run(store, run, exported_revision=run.revision)
        runs.add_event(store, run, "Only a remark.")
        assert runs.pending_exports(store) == []

        runs.update_run(store, run, seconds=5)

        assert runs.pending_exports(store) == [run]


def test_a_run_that_ended_with_its_watcher_says_so_until_it_is_worked_on(tmp_path):
    path = tmp_path / "job.db"
    with writing(path) as store:
        run = runs.create_run(store, JOB)
        runs.update_run(store, run, stop_reason=StopReason.STOPPED, ended_with_watcher=True)
        runs.add_event(store, run, "任何语言的日志。")
    before = read_last_run(path)

    with writing(path) as store:
        runs.update_run(store, run, stop_reason=StopReason.STOPPED)

    assert (before.ended_with_watcher, read_last_run(path, before).ended_with_watcher) == (True, False)
