"""Rows that a rebuild cannot make again, because a page of theirs is no longer stored."""

import json
import re

from spidergui.core.errors import SpiderError
from spidergui.core.job.model import TOP, Job
from spidergui.core.language import tr
from spidergui.core.store.database import Store
from spidergui.core.store.schema import IS_EXPORTED, RowState, State
from spidergui.core.store.selections import NOT_REACHED

CARRIED_STATES = (RowState.CARRIED, RowState.SHELVED)


def carry_rows(store: Store, run_id: int, old: Job, new: Job) -> None:
    """Keep all rows of a top page if any needs a page that is gone, so that no page gives rows twice."""
    store.sql(
        """UPDATE leftover SET is_frozen = 1 WHERE visit IN (
            SELECT top_page FROM table_row, json_each(pages) WHERE run = ? AND value != 0
            AND (state IN (?, ?) OR NOT EXISTS (SELECT 1 FROM page WHERE visit = value))
            AND NOT EXISTS (SELECT 1 FROM wait WHERE row_id = table_row.id AND rule = ?))""",
        *(run_id, *CARRIED_STATES, TOP),  # An input's row that still waits for its page has lost nothing.
    )
    if old.input.file or new.input.file:
        if store.value("SELECT 1 FROM leftover JOIN visit ON id = visit WHERE run = ? AND is_frozen", run_id):
            raise SpiderError(tr("The rows of an input cannot be rebuilt once their pages are freed. Start a new run."))
        return
    found = store.sql(
        f"""SELECT id, cells, coalesce(lacks, (
            SELECT group_concat(iif(state IN ('error', 'skipped'), reason, ?), '; ')
            FROM wait JOIN visit ON visit.id = wait.visit WHERE row_id = table_row.id))
        FROM table_row WHERE run = ? AND (state = ? OR {IS_EXPORTED})
        AND top_page IN (SELECT visit FROM leftover WHERE is_frozen)""",
        *(NOT_REACHED, run_id, RowState.SHELVED),
    ).fetchall()
    sources = _old_columns(old, new)

    def under_new_columns(cells: str) -> str:
        by_name = dict(zip(old.columns, json.loads(cells), strict=True))
        return json.dumps([by_name.get(source, "") for source in sources], ensure_ascii=False)

    store.many(
        "UPDATE table_row SET state = ?, cells = ?, lacks = ?, key = NULL, unread = NULL WHERE id = ?",
        ((RowState.CARRIED, under_new_columns(cells), lacks, row_id) for row_id, cells, lacks in found),
    )


def shelve_unreached(store: Store, run_id: int) -> int:
    """Set aside the carried rows of pages that nothing leads to now. Return how many stay in the table."""
    store.sql(
        """UPDATE table_row SET state = ? WHERE run = ? AND state = ?
        AND (SELECT state FROM visit WHERE id = top_page) != ?""",
        *(RowState.SHELVED, run_id, RowState.CARRIED, State.DONE),
    )
    count: int = store.value("SELECT count(*) FROM table_row WHERE run = ? AND state = ?", run_id, RowState.CARRIED)
    return count


def _old_columns(old: Job, new: Job) -> list[str]:
    """Return for each new column the old one of the same name, or else one that was only renamed."""
    gone = {_definition(old, column): column for column in old.columns if column not in new.columns}
    return [column if column in old.columns else gone.get(_definition(new, column), "") for column in new.columns]


def _definition(job: Job, column: str) -> str:
    """Return all that decides a column's values, without the names: its rule, and every rule that it is inside."""
    name = job.rule_of(column)
    parts: list[object] = [job.rules[name].columns[column]]
    while name:
        entry = {"take": "first", "html": False, **job.data["rules"][name], "in": ""}
        if "regex" in entry:
            entry["regex"] = re.sub(r"\(\?P?<\w+>", "(", str(entry["regex"]))
        parts.append(sorted(entry.items()))
        name = job.rules[name].parent
    return repr(parts)
