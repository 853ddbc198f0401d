"""Prints messages and receipts, without the control characters by which scraped text could steer a terminal."""

import sys
from collections.abc import Iterable, Iterator

from spidergui.core.base.text import printable
from spidergui.core.base.translation import tr
from spidergui.core.fetch.browser.requirements import old_browser_warning
from spidergui.core.report.summary import Summary, SummaryLine, verdict_lines


def say(message: str) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr)


def warn_of_old_browser() -> None:
    if warning := old_browser_warning():
        say(warning)


def summary_text(summary: Summary) -> str:
    """Return a receipt as indented text."""
    verdict = summary.verdict
    lines = [verdict.title, *_indented(verdict_lines(verdict), "  ")]
    if kinds := dict.fromkeys(f'"{doubt.kind}"' for doubt in verdict.doubts if doubt.kind.may_be_dismissed):
        hint = tr("To accept a doubt, name it under [records]: dismiss = [{kinds}]", kinds=", ".join(kinds))
        lines.append(f"  {hint}")
    lines.append(summary.headline)
    for heading, section in summary.sections.items():
        lines += [heading, *_indented(section, "  ")]
    return printable("\n".join([*lines, summary.further_advice] if summary.further_advice else lines))


def _indented(lines: Iterable[SummaryLine], indent: str) -> Iterator[str]:
    for line in lines:
        yield indent + line.text
        yield from _indented(line.lines, indent + "  ")
