"""The language of what users read. See docs/translating.md."""

import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtCore import QTranslator

# Child processes inherit it, and so speak as their parent does.
VARIABLE = "SPIDERGUI_LANGUAGE"
ENGLISH, CHINESE = "en", "zh_CN"
CONTEXT = "SpiderGUI"


def language_for(locale: str) -> str:
    return CHINESE if locale.lower().startswith("zh") else ENGLISH


def current_language() -> str:
    return language_for(os.environ.get(VARIABLE, ""))


def tr(text: str, /, **fields: object) -> str:
    """Return a literal text in the user's language, with its {named} fields filled in. A brace is written twice."""
    text = _in_english(text) if current_language() == ENGLISH else _in_chinese(text)
    return text.format(**fields)


def tr_count(count: int, one: str, many: str, /, **fields: object) -> str:
    """Like `tr`, for a text with a {count}. Chinese has no plural, so only `many` is translated."""
    text = _in_english(one if count == 1 else many) if current_language() == ENGLISH else _in_chinese(many)
    return text.format(count=count, **fields)


def _in_english(text: str) -> str:
    """What follows ## tells apart texts that are the same in English only."""
    return text.partition("##")[0]


@cache
def _in_chinese(text: str) -> str:
    return _translator().translate(CONTEXT, text) or _in_english(text)


@cache
def _translator() -> "QTranslator":
    """It is never installed or changed, so it needs no application and any thread may read it."""
    from PySide6.QtCore import QTranslator

    from spidergui.core.base.files import RESOURCES

    translator = QTranslator()
    translator.load(str(RESOURCES / "translations" / f"spidergui_{CHINESE}.qm"))
    return translator


if current_language() != ENGLISH:
    from PySide6.QtCore import QThread

    # Qt takes the first thread that it meets for the main one, and that must not be a worker with a text to translate.
    QThread.currentThread()
