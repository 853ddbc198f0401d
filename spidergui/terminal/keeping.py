"""`spidergui secret`: setting, checking and forgetting one. Its value is never printed."""

import os
import sys

import click
from w3lib.encoding import html_to_unicode

from spidergui.core import urls
from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.fetch import vault
from spidergui.core.job.sending import read_secret_name
from spidergui.terminal.output import say
from spidergui.terminal.previewing import typed_address


def act_on_secret(action: str, name: str, typed_origin: str) -> None:
    read_secret_name(name, ("NAME",))
    origin = urls.origin_of(typed_address(typed_origin, "--origin")) if typed_origin else ""
    try:
        {"set": _set, "check": _check, "forget": _forget}[action](name, origin)
    except vault.NoKeyringError as error:
        raise SpiderError(f"{error} A job can have the secret from {vault.variable_for(name)} instead.") from None


def _set(name: str, origin: str) -> None:
    if kept := vault.kept_secret(name):
        _check_origin(name, kept, origin, " Choose another name, or forget this one first.")
        origin = kept.origin
    if not origin:
        raise UsageError("A new secret needs the site that may have it, such as --origin https://api.shop.example.")
    if sys.stdin.isatty():
        value = click.prompt(f"The secret {name}", hide_input=True, err=True)
    else:
        _, value = html_to_unicode("text/plain; charset=utf-8", sys.stdin.buffer.read(4 * vault.LONGEST_SECRET + 8))
    vault.keep_secret(name, value.strip(), origin)
    say(f'The secret "{name}" is in the keyring, for {origin} alone.')
    if os.environ.get(variable := vault.variable_for(name)):
        say(f"{variable} is set too, and is used in its place.")


def _check(name: str, origin: str) -> None:
    kept, variable = vault.find_secret(name), vault.variable_for(name)
    _check_origin(name, kept, origin)
    source = variable if os.environ.get(variable, "").strip() else "the keyring"
    click.echo(f'The secret "{name}" is in {source}, for {kept.origin or "the origins that a job spells out"}.')


def _forget(name: str, origin: str) -> None:
    if kept := vault.kept_secret(name):
        _check_origin(name, kept, origin)
    if not vault.forget_secret(name):
        raise UsageError(f'There is no secret "{name}" in the keyring.')
    say(f'The secret "{name}" is forgotten.')


def _check_origin(name: str, kept: vault.StoredSecret, origin: str, advice: str = "") -> None:
    if origin and kept.origin not in ("", origin):
        raise UsageError(f'The secret "{name}" is for {kept.origin}, and not for {origin}.{advice}')
