"""The `spidergui` command. Each command imports what it needs, so that the light ones start quickly."""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from spidergui import __version__
from spidergui.cli import crawl, request, results, rules, watch
from spidergui.cli.options import INTERRUPTED, PATH
from spidergui.core.base.errors import SpiderError, unexpected
from spidergui.core.base.text import printable


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        is_job = args[0] not in self.commands and (Path(args[0]).suffix or Path(args[0]).is_file())
        return super().resolve_command(ctx, ["window", *args] if is_job else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except Exception as error:
            known = error if isinstance(error, SpiderError) else unexpected(error)
            click.echo(printable(str(known)), err=True)
            ctx.exit(known.exit_status)


@click.group(cls=_Commands, invoke_without_command=True, subcommand_metavar="[JOB | COMMAND ...]")
@click.version_option(__version__, prog_name="SpiderGUI")
@click.help_option("-h", "--help")
@click.pass_context
def commands(ctx: click.Context) -> None:
    """Turn a website into a table. Without a command, this opens the window.

    To see it work, with no network: spidergui demo
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(window)


@click.command(hidden=True)
@click.argument("job_path", required=False, type=PATH)
def window(job_path: Path | None) -> None:
    from spidergui.ui.application import open_window

    open_window(job_path)


commands.add_command(window)
for _module in (crawl, results, rules, request, watch):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            commands.add_command(_command)


def main() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # A windowed program has none, and a scheduler may give none.
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8", errors="replace"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # Scripts get UTF-8 and CSV's own line ends on every system.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    if isinstance(sys.stderr, io.TextIOWrapper):  # A log on Windows would get a code page, and lose its Chinese.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On Windows, click would expand *, ~ and %NAME% in arguments, which here are addresses and patterns.
    try:
        commands(prog_name="spidergui", windows_expand_args=False)
    finally:
        gc.freeze()  # Or Python would search all modules for garbage, several times, on its way out.
