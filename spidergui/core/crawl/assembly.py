"""From a page's readings to rows: list rows wait for their detail pages, and pagers are followed to their end."""

from collections.abc import Callable
from dataclasses import replace

from spidergui.core.crawl.intake import DETAIL, DISCOVERED, INSIDE, NEXT, START, Intake, Route
from spidergui.core.crawl.tasks import PageRead
from spidergui.core.job.model import TOP, Job
from spidergui.core.read.document import Link
from spidergui.core.read.reading import Reading, Row
from spidergui.core.store import pagers
from spidergui.core.store.pagers import Pager
from spidergui.core.store.rows import Draft, Rows, Wait
from spidergui.core.store.schema import DETAILS_FIRST, PLACE, LinkKind, PagerStop, State
from spidergui.core.store.summary import pager_sentence
from spidergui.core.store.visits import Visit, Visits

_EMPTY_PAGES_THAT_END_A_PAGER = 3


class Assembly:
    def __init__(self, job: Job, run_id: int, visits: Visits, intake: Intake, log: Callable[[str], None]) -> None:
        self._job = job
        self._run_id = run_id
        self._visits = visits
        self._intake = intake
        self._log = log
        self._slots = {kind: slot for slot, kind in enumerate(job.page_rules)}
        self._inside = 0
        self.rows = Rows(visits.store, run_id, job)

    def kinds_wanted(self, visit: Visit) -> tuple[str, ...]:
        """Return the kinds of page as which this one has yet to be read."""
        return (*([TOP] if self._intake.wants_listing(visit) else []), *self.rows.awaited_rules(visit.id))

    def redirect(self, visit: Visit, target: Visit) -> None:
        self.rows.redirect(visit.id, target.id)
        pagers.redirect(self._visits.store, visit.id, target.id)
        self._intake.forward(visit, target)
        self._intake.rereads[target.id] = None

    def apply(self, visit: Visit, read: PageRead) -> dict[str, int]:
        """Store a page's rows and links. Return the visit of each discovered link."""
        self._inside = INSIDE if read.packed.private else 0
        is_repeat = False
        for reading in read.result.readings:
            if reading.rule != TOP:
                self._complete_rows(visit, reading)
            elif self._intake.wants_listing(visit):
                is_repeat = not self._begin_rows(visit, reading)
        discovered = [] if is_repeat else read.result.discovered
        route = Route(DISCOVERED | self._inside, visit.depth + 1, self._intake.priority_at(visit.depth + 1), visit.id)
        ids = self._intake.admit_discovered(discovered, route)
        self._visits.save_links(visit, LinkKind.DISCOVERED, TOP, ids)
        weightless = [target.id for url in sorted(read.weightless) if (target := self._visits.find(url))]
        self._visits.save_links(visit, LinkKind.WEIGHTLESS, TOP, weightless)
        return {link.url: target for link, target in zip(discovered, ids, strict=True)}

    def _begin_rows(self, visit: Visit, reading: Reading) -> bool:
        """Add the rows of the top-level rules. Return False for a page that only repeats another."""
        self._visits.mark_listed(visit, reading.fingerprint)
        if TOP in self._job.paged:
            is_start = visit.roles & START
            place = None if is_start else pagers.place_in_pager(self._visits.store, visit.id, TOP)
            first, number = place or (visit.id, 1)
            if (place or is_start or reading.next) and not self._turn_page(visit, reading, first, number):
                return False
        slots = len(self._slots)
        self._add_rows(Draft(visit.id, bytes(PLACE.size * slots), {}, [], [0] * slots, {}), visit, reading, 1)
        return True

    def _complete_rows(self, visit: Visit, reading: Reading) -> None:
        rule = reading.rule
        is_fresh: dict[tuple[int, int], bool] = {}
        for parent in self.rows.take_waiting(visit.id, rule):
            wait = parent.waits.pop(rule)
            first, number = wait.pager or visit.id, wait.number
            rows, following = reading.rows, None
            if rule in self._job.paged and (number > 1 or reading.next):
                if (first, number) not in is_fresh:
                    is_fresh[first, number] = self._turn_page(visit, reading, first, number)
                rows = rows if is_fresh[first, number] else []
                following = self._pager(first, rule).visit_at(number + 1)
            has_rows = wait.has_rows or bool(rows)
            if following:
                self._await(self._visits.get(following))
                self.rows.add(
                    replace(parent, waits=parent.waits | {rule: Wait(following, first, number + 1, has_rows)})
                )
            elif not has_rows:
                rows = [reading.blank]
            self._add_rows(parent, visit, replace(reading, rows=rows), number)

    def _add_rows(self, parent: Draft, visit: Visit, reading: Reading, number: int) -> None:
        slot = self._slots[reading.rule]
        before, after = parent.place[: slot * PLACE.size], parent.place[(slot + 1) * PLACE.size :]
        pages = [*parent.pages[:slot], visit.id, *parent.pages[slot + 1 :]]
        details: dict[tuple[str, str], int] = {}
        for index, row in enumerate(reading.rows):
            waits = parent.waits | self._waits_of(row, visit, details)
            place = before + PLACE.pack(number, index) + after
            self.rows.add(
                Draft(parent.page_place, place, parent.cells | row.cells, parent.unread + row.unread, pages, waits)
            )
        self._visits.save_links(visit, LinkKind.DETAIL, reading.rule, list(details.values()))

    def _waits_of(self, row: Row, visit: Visit, details: dict[tuple[str, str], int]) -> dict[str, Wait]:
        for rule, link in row.details.items():
            if (rule, link.url) not in details:
                details[rule, link.url] = self._await(self._follow(link, visit, rule, visit.depth + 1)).id
        return {rule: Wait(details[rule, link.url]) for rule, link in row.details.items()}

    def _turn_page(self, visit: Visit, reading: Reading, first: int, number: int) -> bool:
        """Record a page of a pager, and queue what follows it. Return False if it only repeats another."""
        pager = self._pager(first, reading.rule)
        if number == 1:
            pager.append(visit.id)
        repeats = pager.repeated_by(number, reading.fingerprint) if reading.fingerprint else None
        earlier = _EMPTY_PAGES_THAT_END_A_PAGER - 1
        if repeats:
            stop = PagerStop.REPEAT
        elif reading.fingerprint is None and pager.empty_pages(number - earlier, number - 1) == earlier:
            stop = PagerStop.EMPTY
        else:
            stop = PagerStop.LOOP if reading.next else PagerStop.NO_LINK
        pager.record(number, reading.fingerprint, len(reading.rows), stop, repeats)
        if stop in (PagerStop.LOOP, PagerStop.NO_LINK):
            targets = [self._follow(link, visit, reading.rule, visit.depth) for link in reading.next]
            self._visits.save_links(visit, LinkKind.NEXT, reading.rule, [target.id for target in targets])
            for target in targets:
                if (added := pager.append(target.id)) and reading.rule == TOP and target.listed:
                    self._judge_in_hindsight(pager, added, target)
        else:
            self._log(f"{pager_sentence(number, stop, repeats)} ({visit.url})")
        return not repeats

    def _judge_in_hindsight(self, pager: Pager, number: int, page: Visit) -> None:
        """A page that was discovered, and read before its pager came to it, must fare as if it had waited."""
        fingerprint = None if page.roles & START else self._visits.fingerprint(page)
        if fingerprint and (repeats := pager.repeated_by(number, fingerprint)):
            pager.record(number, fingerprint, self.rows.remove_page(page.id), PagerStop.REPEAT, repeats)

    def _follow(self, link: Link, visit: Visit, kind: str, depth: int) -> Visit:
        # Each level of detail goes before the one that leads to it, so that rows are completed early.
        role, priority = (
            (NEXT, self._intake.priority_at(depth)) if kind == TOP else (DETAIL, DETAILS_FIRST - self._slots[kind])
        )
        target = self._intake.admit(link, Route(role | self._inside, depth, priority, visit.id))
        return self._visits.past_redirects(target)

    def _await(self, target: Visit) -> Visit:
        if target.state == State.DONE:
            self._intake.rereads[target.id] = None
        return target

    def _pager(self, first: int, rule: str) -> Pager:
        return Pager(self._visits.store, self._run_id, first, rule)
