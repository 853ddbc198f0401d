"""Parses an export's destination. No message repeats a URL as it was typed, since it may hold a password."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

from spidergui.core.base.errors import UsageError
from spidergui.core.base.translation import tr

PASSWORD_VARIABLE = "SPIDERGUI_DATABASE_PASSWORD"
_ENGINES = {
    "sqlite": "sqlite",
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
}
_OPTIONS = {
    "postgresql": ("sslmode", "sslrootcert", "sslcert", "sslkey", "channel_binding", "options"),
    "mysql": ("ssl_ca", "ssl_cert", "ssl_key"),
}
_LOOKS_LIKE_URL = re.compile(rf"\s*(?:[\w+:.-]{{2,}}://|(?:{'|'.join(_ENGINES)})[\w+]*:)", re.IGNORECASE)
_SCHEME = re.compile(r"(\w+)(?:\+\w+)?://(.*)", re.DOTALL)  # SQLAlchemy's URLs name a driver after a plus.
# People paste passwords with @, / and # as they are, which urlsplit would take for part of the host or the path.
_SERVER = re.compile(
    r"(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?(?P<host>[\w.%-]*|\[[0-9a-fA-F:.]+\])(?::(?P<port>[0-9]{1,5}))?"
    r"/(?P<name>[^/?@#]+)(?:\?(?P<query>.*))?"
)
_FORMS = tr("Write sqlite:///FILE, postgresql://USER@HOST:PORT/DATABASE or mysql://USER@HOST:PORT/DATABASE.")


@dataclass(frozen=True)
class DatabaseTarget:
    """A table in a database, and how to connect to it."""

    engine: str
    name: str  # Of the database, or SQLite's file.
    table: str
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: tuple[tuple[str, str], ...] = ()

    @property
    def url(self) -> str:
        """The database's URL, without the password."""
        if self.engine == "sqlite":
            return f"sqlite:///{self.name}"
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        port = f":{self.port}" if self.port else ""
        query = f"?{urlencode(self.options)}" if self.options else ""
        name = re.sub(r"[%/?@#]", lambda match: quote(match[0], safe=""), self.name)
        return f"{self.engine}://{user}{host}{port}/{name}{query}"

    @property
    def file(self) -> Path:
        """The file of a SQLite database."""
        return Path(self.name).expanduser().resolve()

    def __str__(self) -> str:
        return tr('the table "{table}" of {url}', table=self.table, url=self.url)


Target = Path | DatabaseTarget


def parse_target(text: str, table: str | None, job_name: str) -> Target:
    """Return the file or database that a command's argument names. The table's default name is the job's."""
    if _LOOKS_LIKE_URL.match(text):
        return database_target(text, job_name if table is None else table)
    if table is not None:
        raise UsageError(tr("--table is for a database, and not for a file. {forms}", forms=_FORMS))
    return Path(text)


def database_target(url: str, table: str) -> DatabaseTarget:
    """Parse a database's URL, or raise UsageError."""
    parts = _SCHEME.fullmatch(url.strip())
    if parts is None or parts[1].lower() not in _ENGINES:
        raise UsageError(tr("This is not the URL of a SQLite, PostgreSQL or MySQL database. {forms}", forms=_FORMS))
    engine = _ENGINES[parts[1].lower()]
    if engine == "sqlite":
        if not parts[2].startswith("/") or parts[2][1:] in ("", ":memory:"):
            raise UsageError(tr("A SQLite URL has three slashes and then a file, as in sqlite:///rows.db."))
        return DatabaseTarget(engine, parts[2][1:], table)
    server = _SERVER.fullmatch(parts[2])
    if server is None or int(server["port"] or 0) > 65535:
        raise UsageError(
            tr("The database's URL has no host, port and database that can be read. {forms}", forms=_FORMS)
        )
    options = dict(parse_qsl((server["query"] or "").replace("+", "%2B"), keep_blank_values=True))
    password = options.pop("password", "") or unquote(server["password"] or "") or os.environ.get(PASSWORD_VARIABLE, "")
    if options.keys() - _OPTIONS[engine]:
        raise UsageError(
            tr("After its ?, the database's URL may have only: {names}.", names=", ".join(_OPTIONS[engine]))
        )
    host = unquote(server["host"].strip("[]"))
    user = unquote(server["user"] or "")
    port = int(server["port"]) if server["port"] else None
    return DatabaseTarget(engine, unquote(server["name"]), table, host, port, user, password, tuple(options.items()))
