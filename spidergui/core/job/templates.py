"""Texts with fields such as {Name}: an input's address, and the names of the files that a job writes."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise
from pathlib import PureWindowsPath

from spidergui.core.base import urls
from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.job import start_urls, validation
from spidergui.core.job.validation import Key

FIELD = re.compile(r"\{([^{}]+)\}")
FILE_FIELDS = ("filename", "ext")
EXPORT_FIELDS = ("date", "time")
EXPORT_ENDINGS = (".csv", ".xlsx", ".jsonl")
DEFAULT_SAVE_AS = "files/{filename}"


def fields_in(template: str) -> list[str]:
    return FIELD.findall(template)


def fill_fields(template: str, value_of: Callable[[str], str]) -> str:
    """Replace each field by the value for its name."""
    return FIELD.sub(lambda field: value_of(field[1]), template)


def address_parts(template: str) -> tuple[str, list[str], str]:
    """Split an input's address into the site or the field that it begins with, its path's segments and its query."""
    masked = FIELD.sub(lambda field: "x" * len(field[0]), template)  # A column may be called "Name/URL?".
    head = FIELD.match(template) or start_urls.AUTHORITY.match(masked)
    path_at = head.end() if head else 0
    query_at = path_at + len(re.split("[?#]", masked[path_at:])[0])
    slashes = [index for index in range(path_at, query_at) if masked[index] in "/\\"]
    segments = [template[slash + 1 : end] for slash, end in pairwise([path_at - 1, *slashes, query_at])]
    return template[:path_at], segments, template[query_at:]


def check_input_address(template: str, key: Key) -> str:
    """Return an input's address template, or raise JobError if it cannot give valid URLs."""
    shape = fill_fields(template, lambda _: "\0")
    if _has_stray_braces(shape):
        raise JobError(key, tr("a field is a column's name between plain braces, such as {{Website}}."))
    if "\0" in shape.partition("#")[2] and not urls.route_of(shape):
        raise JobError(key, tr("what follows # is never sent to the site, so a field cannot be used there."))
    if not fields_in(template) and not re.search(r"[./:]", template):
        raise JobError(key, tr("a column's name goes between braces: {{{template}}}.", template=template))
    if start_urls.has_range(shape):
        raise JobError(key, tr("a range does not work here. For further pages, add a rule that follows the next page."))
    try:
        urls.from_typed(fill_fields(template, lambda _: "1.example"))
    except ValueError as error:
        shown = validation.quoted(re.sub(r"[^/]*@", "…@", template))
        raise JobError(key, tr("{name} {error}.", name=shown, error=error)) from None
    return template


def _has_stray_braces(shape: str) -> bool:
    """Tell whether an address without its fields still has braces, other than balanced ones in its query."""
    return "{" in shape.partition("?")[0] or "{}" in shape or "｛" in shape or shape.count("{") != shape.count("}")


def has_field_in_route(template: str) -> bool:
    """Tell whether a field is in the address's #/route."""
    return "\0" in urls.route_of(fill_fields(template, lambda _: "\0"))


def literal_origin(template: str) -> str:
    """Return the origin of an input's address, or "" if it depends on the spreadsheet's cells."""
    authority = address_parts(template)[0]
    return urls.origin_of(urls.from_typed(authority)) if authority and "{" not in authority else ""


def check_path(template: str, key: Key, known: Collection[str] | None) -> str:
    """Check the name of a file that the job is to write. With `known`, its fields are checked too."""
    path = PureWindowsPath(template)  # It knows the slashes and drives of every system.
    if path.anchor or template.startswith("~") or any(not part.strip(". ") for part in path.parts):
        raise JobError(key, tr("the file must stay inside the job's folder, so give a path from there, without “..”."))
    if not path.parts or template.endswith(("/", "\\")):
        raise JobError(key, tr("this must end in the name of a file."))
    if re.search(r'[{}<>:"|?*\x00-\x1f]', fill_fields(template, lambda _: "")):
        raise JobError(key, tr('a name cannot hold < > : " | ? * or a brace of its own.'))
    for field in fields_in(template):
        if known is not None and field not in known:
            raise JobError(
                key, tr("there is no field {{{field}}}. {hint}", field=field, hint=validation.nearest(field, known))
            )
    return "/".join(path.parts)


def check_export_name(template: str, key: Key) -> str:
    """Check the name of a scheduled export's file, and return it with forward slashes."""
    if not template.lower().endswith(EXPORT_ENDINGS):
        raise JobError(
            key, tr("the file's ending picks the format, and must be one of {names}.", names=", ".join(EXPORT_ENDINGS))
        )
    return check_path(template, key, EXPORT_FIELDS)
