"""The doubts that a run's lists raise, and what their totals say where they raise none."""

from collections.abc import Iterator, Sequence

from spidergui.core.base.actions import actions_from_text, actions_in_words
from spidergui.core.base.signs import Lead
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.records import DoubtKind
from spidergui.core.report.lists import Account, ListPage, Outcome
from spidergui.core.report.verdict import Doubt, DoubtedPage, Remedy
from spidergui.core.store.queries import VisitSelection

MOST_PAGES_SHOWN = 200
_BUTTONS = (Lead.BUTTON, Lead.IDLE)


def list_doubts(job: Job, accounts: Sequence[Account], rows_kept: int) -> Iterator[Doubt]:
    yield from _total_doubts(job, accounts, rows_kept)
    for leads in ((Lead.LINK,), _BUTTONS, (Lead.MORE,), (Lead.REPLY,), (Lead.FRAME,), (Lead.SCRIPTS,), (Lead.LIST,)):
        if untaken := [entry for account in accounts for entry in account.untaken if entry[1].lead in leads]:
            yield _lead_doubt(job, leads[0], untaken)
    if featured := [account.pages[0] for account in accounts if _has_items_outside(account)]:
        sentence = tr_count(
            featured[0].outside,
            "The first page has fewer rows than the others, and {count:,} item that stands apart from its list.",
            "The first page has fewer rows than the others, and {count:,} items that stand apart from its list.",
        )
        yield _doubt(job, DoubtKind.CONTENT, sentence, Remedy.CHECK_RULES, featured)


def grounds_of(job: Job, accounts: Sequence[Account], rows_kept: int) -> str:
    """Return what the totals say of a run that has no doubt."""
    lists = [account for account in accounts if account.pages[0].rule == TOP]
    stating = [account for account in lists if account.totals]
    exact = [account for account in lists if account.outcome is Outcome.EXACT]
    if not stating:
        if job.completeness.total:
            return tr("The rule for the total found no number.")
        return tr("No total was found to compare the rows with.")
    if len(lists) == 1:
        return _comparison(lists[0], rows_kept)
    return tr(
        "{exact:,} of {lists:,} lists have exactly the rows that they state, {total:,} in all.",
        exact=len(exact),
        lists=len(lists),
        total=sum(account.found for account in exact),
    )


def _comparison(account: Account, rows_kept: int) -> str:
    if account.found == rows_kept:
        return tr_count(
            account.found,
            "The site says {total:,}, and {count:,} was kept.",
            "The site says {total:,}, and {count:,} were kept.",
            total=account.total,
        )
    return tr_count(
        account.found,
        "The site says {total:,}, and {count:,} was found.",
        "The site says {total:,}, and {count:,} were found.",
        total=account.total,
    )


def _total_doubts(job: Job, accounts: Sequence[Account], rows_kept: int) -> Iterator[Doubt]:
    for outcome in (Outcome.SHORT, Outcome.DUPLICATES, Outcome.SHRANK, Outcome.OPEN):
        lists = [
            one for one in accounts if one.outcome is outcome and (outcome is not Outcome.OPEN or one.stated_pages)
        ]
        if not lists:
            continue
        first = lists[0]
        sentence, remedy = _shortfall(job, first, rows_kept if len(accounts) == 1 else -1)
        if len(lists) > 1:
            sentence = tr_count(
                len(lists) - 1,
                "{sentence} The same goes for {count:,} other list.",
                "{sentence} The same goes for {count:,} other lists.",
                sentence=sentence,
            )
        yield _doubt(job, DoubtKind.TOTAL, sentence, remedy, [account.pages[0] for account in lists])


def _shortfall(job: Job, account: Account, rows_kept: int) -> tuple[str, Remedy | None]:
    if account.outcome is Outcome.SHRANK:
        sentence = tr(
            "The site's total fell from {most:,} to {least:,} during the run, so rows may have slipped between pages.",
            most=max(account.totals),
            least=min(account.totals),
        )
        return sentence, Remedy.RUN_AGAIN
    if account.outcome is Outcome.DUPLICATES:
        sentence = tr(
            "The site says {total:,}, and only {found:,} different rows were found: some came on two pages.",
            total=account.total,
            found=account.found,
        )
        return sentence, Remedy.RUN_AGAIN
    if account.stated_pages:
        sentence = tr_count(
            len(account.pages),
            "The site says {pages:,} pages, and {count:,} was read.",
            "The site says {pages:,} pages, and {count:,} were read.",
            pages=account.stated_pages,
        )
    else:
        sentence = _comparison(account, rows_kept)
    if account.untaken:  # That doubt has the remedy.
        return sentence, None
    if account.pages[0].passed_over and not account.stated_pages:
        # A filter by class looks just like a selector that misses rows.
        sentence = tr_count(
            account.pages[0].passed_over,
            "{sentence} The list's rule skips {count:,} item on the first page. If that is meant, dismiss this doubt.",
            "{sentence} The list's rule skips {count:,} items on the first page. If that is meant, dismiss this doubt.",
            sentence=sentence,
        )
        return sentence, Remedy.CHECK_RULES
    has_pager = account.pages[0].rule in job.paged or len(account.pages) > 1 or job.request.scroll
    return sentence, Remedy.CHECK_RULES if has_pager else Remedy.ADD_PAGER


def _lead_doubt(job: Job, lead: Lead, untaken: list[tuple[int, ListPage]]) -> Doubt:
    number = untaken[0][0]
    kind, remedy = DoubtKind.NEXT, Remedy.ADD_PAGER
    match lead:
        case Lead.LINK:
            sentence = tr("A Next link on page {page:,} was not followed.", page=number)
        case Lead.BUTTON | Lead.IDLE:
            sentence = tr("A Next button on page {page:,} was not followed.", page=number)
            if untaken[0][1].rule in job.paged and not job.request.browser:
                remedy = Remedy.USE_BROWSER
        case Lead.MORE:
            sentence = tr("A Load more button on page {page:,} was not pressed.", page=number)
        case Lead.REPLY:
            sentence = tr("Reply {page:,} says that there is more, and no more was asked for.", page=number)
        case Lead.FRAME:
            sentence = tr("The page's content is in a frame, which was not read.")
            kind, remedy = DoubtKind.CONTENT, Remedy.CHECK_RULES if job.request.browser else Remedy.USE_BROWSER
        case Lead.SCRIPTS:
            sentence = tr("The page has hardly any text without its scripts, which were not run.")
            kind, remedy = DoubtKind.CONTENT, Remedy.USE_BROWSER
        case Lead.LIST:
            sentence = tr("The page is a list, and the rules take it as one article.")
            kind, remedy = DoubtKind.CONTENT, Remedy.CHECK_RULES
    if len(untaken) > 1:
        sentence = tr_count(
            len(untaken) - 1,
            "{sentence} The same goes for {count:,} other page.",
            "{sentence} The same goes for {count:,} other pages.",
            sentence=sentence,
        )
    return _doubt(job, kind, sentence, remedy, [page for _, page in untaken])


def _has_items_outside(account: Account) -> bool:
    """Tell whether what stands apart on the first page is just what it lacks beside the full pages after it."""
    first, *full = account.pages[:-1] or account.pages
    if account.outcome is Outcome.EXACT or not first.outside:
        return False
    return {page.rows for page in full} == {first.rows + first.outside} and not any(page.outside for page in full)


def _doubt(job: Job, kind: DoubtKind, sentence: str, remedy: Remedy | None, pages: list[ListPage]) -> Doubt:
    first = pages[0]
    selection = VisitSelection("done", ids=tuple(page.visit for page in pages[:MOST_PAGES_SHOWN]))
    return Doubt(
        kind, sentence, remedy, selection, doubted_page(job, first.visit, first.url, first.actions, first.rule)
    )


def doubted_page(job: Job, visit: int, url: str, actions: str, rule: str = TOP) -> DoubtedPage:
    address = " ▸ ".join(filter(None, [url, actions_in_words(actions_from_text(actions))]))
    return DoubtedPage(visit, job.redactor.text(address), rule)
