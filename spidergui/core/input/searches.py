"""From the address of one search to that of a search for each row."""

import re

from spidergui.core.job import templates

_USUAL_PARAMETERS = "q|query|search|searchterm|search_query|keywords?|key|kw|k|wd|word|term|text|s"


def with_field(address: str, field: str) -> str:
    """Put a field where the keyword stands, or where the last field stood. Where that is unclear, change nothing."""
    if len(templates.fields_in(address)) == 1:
        return templates.filled(address, lambda _: field)
    value = (
        re.search(rf"[?&](?:{_USUAL_PARAMETERS})=([^&#]*)", address, re.IGNORECASE)
        or re.fullmatch(r"[^?#]*\?[^&=]+=([^&#]*)", address)
        or re.search(r"=()$", address)
    )
    return address[: value.start(1)] + field + address[value.end(1) :] if value and "{" not in address else address
