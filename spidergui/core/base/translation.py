"""Translates what users read, with gettext. See docs/dev/translating.md."""

import gettext
import os
from functools import cache

from spidergui import RESOURCES

# Child processes inherit it, and so use their parent's language.
VARIABLE = "SPIDERGUI_LANGUAGE"
ENGLISH, CHINESE = "en", "zh_CN"
DOMAIN = "spidergui"
# What follows it in a text is gettext's msgctxt, which tells apart texts that are the same in English only.
CONTEXT_MARK = "##"


def language_for(locale: str) -> str:
    """Return the supported language for a locale name such as zh_TW."""
    return CHINESE if locale.lower().startswith("zh") else ENGLISH


def current_language() -> str:
    return language_for(os.environ.get(VARIABLE, ""))


def tr(text: str, /, **fields: object) -> str:
    """Return a literal text in the user's language, with its {named} fields filled in. A brace is written twice."""
    catalog = _catalog(current_language())
    text, context = split_context(text)
    text = catalog.pgettext(context, text) if context else catalog.gettext(text)
    return text.format(**fields)


def tr_count(count: int, one: str, many: str, /, **fields: object) -> str:
    """Like `tr`, for a text whose form depends on its {count}. A context follows `many`."""
    catalog = _catalog(current_language())
    one, _ = split_context(one)
    many, context = split_context(many)
    text = catalog.npgettext(context, one, many, count) if context else catalog.ngettext(one, many, count)
    return text.format(count=count, **fields)


def split_context(text: str) -> tuple[str, str | None]:
    """Return a text's msgid and msgctxt."""
    message, _, context = text.partition(CONTEXT_MARK)
    return message, context or None


@cache
def _catalog(language: str) -> gettext.NullTranslations:
    if language == ENGLISH:
        return gettext.NullTranslations()
    return gettext.translation(DOMAIN, RESOURCES / "translations", [language], fallback=True)
