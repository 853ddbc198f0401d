"""The commands that set up a request and its secrets."""

from pathlib import Path
from typing import BinaryIO

import click

from spidergui.cli.options import PATH, job_argument


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--renew", "job_path", metavar="JOB", type=PATH, help="Only renew the cookies and tokens of this job.")
def curl(file: BinaryIO, job_path: Path | None) -> None:
    """Print a job for a cURL command in FILE or on standard input. Its secrets go into the keyring.

    Example: spidergui curl < copied.txt > shop.toml
    """
    from spidergui.cli import secrets

    if job_path:
        secrets.renew_job(file, job_path)
    else:
        secrets.print_pasted_job(file)


@click.command()
@click.argument("action", type=click.Choice(["set", "check", "forget"]))
@click.argument("name")
@click.argument("stray", nargs=-1, metavar="")
@click.option("--origin", metavar="URL", default="", help="The site that may have it. Needed for a new secret.")
def secret(action: str, name: str, stray: tuple[str, ...], origin: str) -> None:
    """Set, check or forget a secret in the keyring. Its value is asked for, or read from standard input.

    Example: spidergui secret set shop --origin https://api.shop.example
    """
    from spidergui.cli import secrets

    if stray:  # click's own complaint would print them.
        raise click.UsageError("A secret is never an argument, which others can see. Give a site as --origin URL.")
    secrets.act_on_secret(action, name, origin)


@click.command()
@job_argument
@click.option("--forget", is_flag=True, help="Remove the job's login from this computer.")
def login(job_path: Path, forget: bool) -> None:
    """Open a browser window in which to log in to the job's site, and keep its cookies for the job.

    Example: spidergui login members.toml
    """
    from spidergui.ui.login import client

    if forget:
        client.forget(job_path)
    else:
        client.log_in(job_path)
