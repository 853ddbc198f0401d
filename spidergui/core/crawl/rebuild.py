"""A rebuild: the crawl again, under today's rules, with the store in place of the network and in one transaction."""

from spidergui.core.crawl.messages import StartCrawl
from spidergui.core.crawl.saving import clear_arrivals
from spidergui.core.crawl.stint import CrawlSession
from spidergui.core.errors import SpiderError
from spidergui.core.language import tr, tr_count
from spidergui.core.store import leftovers, runs
from spidergui.core.store.carrying import shelve_unreached
from spidergui.core.store.pages import count_stored
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import Run, State
from spidergui.core.store.settling import settle


class RebuildSession(CrawlSession):
    is_rebuild = True

    def _open_run(self, order: StartCrawl) -> Run:
        run = runs.run_with_table(self._store)
        if run is None:
            raise SpiderError(tr("There is nothing to rebuild: no run of this job has read a start page yet."))
        self._seconds_crawled = run.seconds
        table, earlier = self._read_input(), runs.job_of(run)
        runs.update_run(self._store, run, job=self.job.text, fills=None)
        if run.settled and leftovers.leads_the_same_way(self._store, run.id, earlier, self.job):
            leftovers.take_rows_only(self._store, run.id)
        else:
            leftovers.take_apart(self._store, run.id, earlier, self.job)
            runs.update_run(self._store, run, read_start_page=False)
            self._add_starts(run, table)
        run.seconds = 0
        return run

    def _begin(self, order: StartCrawl) -> None:
        self.engine.ranking.keep_up()

    def commit(self) -> None:
        """Nothing is committed before the end."""

    def stop_reason(self) -> StopReason | None:
        self._count_time()
        return self.engine.stop_reason()

    def finish(self, reason: StopReason) -> StopReason:
        if reason == StopReason.STOPPED:
            self._store.sql("ROLLBACK")
            return reason
        if not self.run.read_start_page:
            raise SpiderError(tr("None of the job's start pages is stored, so nothing was changed. Start a new run."))
        visits, most = self.engine.visits, self.job.limits.pages
        for visit in visits.in_state(State.RETRY):
            self.engine.intake.requeue(visit)
        if not self.job.needs_no_standings:  # Pages that are gone have had no say yet.
            self.engine.ranking.start_over()
        counts = visits.counts
        waiting = counts[State.WAITING]
        self.log(
            tr_count(
                count_stored(self._store, self.run.id),
                "Rebuilt the rows from {count:,} stored page.",
                "Rebuilt the rows from {count:,} stored pages.",
            )
        )
        if carried := shelve_unreached(self._store, self.run.id):
            self.log(
                tr_count(
                    carried,
                    "{count:,} row had no stored page, and only a new run can bring them up to date.",
                    "{count:,} rows had no stored page, and only a new run can bring them up to date.",
                )
            )
        if waiting:
            self.log(
                tr_count(
                    waiting,
                    "The rules lead to {count:,} page never fetched, now in the run queue.",
                    "The rules lead to {count:,} pages never fetched, now in the run queue.",
                )
            )
        if not waiting:
            outcome = StopReason.COMPLETED
        elif most is not None and counts[State.DONE] + counts[State.ERROR] >= most:
            outcome = StopReason.PAGE_LIMIT
        elif self._seconds_crawled >= (self.job.limits.minutes or float("inf")) * 60:
            outcome = StopReason.TIME_LIMIT
        else:
            outcome = StopReason.STOPPED
        leftovers.forget_used(self._store, self.run.id)
        settle(self._store, self.run)
        runs.update_run(self._store, self.run, stop_reason=outcome)
        self._store.commit()
        clear_arrivals(self._store.path, only_halves=True)
        return StopReason.COMPLETED
