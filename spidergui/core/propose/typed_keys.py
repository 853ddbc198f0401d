"""Moving the keys in typed addresses into the keyring, so that the job only names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from spidergui.core import urls
from spidergui.core.errors import UsageError
from spidergui.core.fetch import vault
from spidergui.core.job import secrecy, url_keys
from spidergui.core.job.entries import Key
from spidergui.core.job.file import parse_toml
from spidergui.core.job.sending import secret_in
from spidergui.core.job.url_keys import UrlKey
from spidergui.core.language import tr
from spidergui.core.propose import hiding
from spidergui.core.wording import listed


@dataclass(frozen=True)
class TypedAddresses:
    addresses: list[str]  # Without the keys that moved.
    changes: dict[Key, Any]  # The entries under `[request] query` that name those.
    secrets: hiding.Named

    def keep(self) -> tuple[str, str]:
        """Put the keys into the keyring. Return a note on that, and why the job cannot run yet, if it cannot."""
        lack, warning = self.secrets.keep_or_explain(), url_keys.left_in_warning(self.addresses)
        if lack or not self.changes:
            return warning, lack
        hosts = dict.fromkeys(urls.host_of(kept.origin) for kept in self.secrets.values.values())
        return f"{hiding.kept_note(listed(hosts), [key[-1] for key in self.changes])} {warning}".strip(), ""


def name_keys(addresses: Sequence[str], job_text: str) -> TypedAddresses:
    """Take the keys out of what are to be a job's addresses. This asks the keyring, but changes nothing in it.

    Raise UsageError for a key that would replace the one that another of the addresses is sent with.
    """
    plain, keys = url_keys.split_keys(addresses)
    query = parse_toml(job_text).get("request", {}).get("query", {})
    earlier = {"query": query if isinstance(query, dict) else {}}
    changes: dict[Key, Any] = {}
    values: dict[str, vault.StoredSecret] = {}
    for name, key in keys.items():
        if secret := secret_in(earlier["query"].get(name)):
            _check_not_in_use(name, key, hiding.kept_if_any(secret.name), addresses)
        hidden = hiding.Hidden("" if secrecy.is_stand_in(key.value) else key.value)
        named = hiding.named({"query": {name: hidden}}, earlier, [key.origin])
        changes["request", "query", name] = named.table["query"][name]
        values |= named.values
    return TypedAddresses(plain, changes, hiding.Named({}, values))


def _check_not_in_use(name: str, key: UrlKey, kept: vault.StoredSecret | None, addresses: Sequence[str]) -> None:
    if kept is None or kept == vault.StoredSecret(key.value, key.origin):
        return
    others = (one for one in addresses if name not in dict(url_keys.parameters_of(one)))
    if kept.origin in map(url_keys.only_origin_of, others):
        raise UsageError(
            tr(
                'The job sends another "{name}" with its other addresses at {host}. To replace it for all, renew it '
                "under Secret parameters. To give each address its own, remove it there.",
                name=name,
                host=urls.host_of(kept.origin),
            )
        )
