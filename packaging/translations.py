"""Brings the Chinese catalog up to date with the source, compiles it, and prints the texts that lack a translation.

    python packaging/translations.py [FILE ...]

Each FILE holds translations to fill in: JSON of the shape that is printed, or another version of the .po file.
"""

import json
import sys
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from spidergui.core.base.translation import CHINESE, CONTEXT_MARK, DOMAIN, split_context

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "spidergui"
PO = ROOT / "resources" / "translations" / CHINESE / "LC_MESSAGES" / f"{DOMAIN}.po"
# The positions of each function's texts, counted from 1.
KEYWORDS = {"tr": (1,), "tr_count": (2, 3)}


def message_for(texts: str | tuple[str, ...]) -> Message:
    """Return the untranslated message for the text of a `tr` call, or the two of a `tr_count` call."""
    if isinstance(texts, str):
        text, context = split_context(texts)
        return Message(text, context=context)
    (one, _), (many, context) = map(split_context, texts)
    return Message((one, many), context=context)


def key_of(message: Message) -> str:
    """Return a message's key in JSON. Chinese has one form for every count, and it translates the plural."""
    text = message.id[1] if message.pluralizable else message.id
    return text + CONTEXT_MARK + message.context if message.context else text


def extract(package: Path) -> Catalog:
    template = Catalog()
    for _, _, texts, _, _ in extract_from_dir(package, keywords=KEYWORDS):
        message = message_for(texts)
        template[message.id] = message
    return template


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def messages_in(catalog: Catalog) -> list[Message]:
    """Return the messages without the header."""
    return [message for message in catalog if message.id]


def read_translations(path: Path) -> dict[str, str]:
    """Return the finished translations in a JSON or .po file."""
    if path.suffix == ".json":
        found = json.loads(path.read_text(encoding="utf-8"))
    else:
        finished = (message for message in messages_in(read_catalog(path)) if not message.fuzzy)
        found = {key_of(one): one.string[0] if one.pluralizable else one.string for one in finished}
    return {text: translation for text, translation in found.items() if translation}


def update(po: Path, package: Path, *additions: Path) -> list[str]:
    """Write the .po file and the .mo file beside it, and return the texts that have no translation."""
    known = {text: chinese for path in (po, *additions) for text, chinese in read_translations(path).items()}
    catalog = read_catalog(po)
    catalog.update(extract(package), no_fuzzy_matching=True, update_creation_date=False)
    for message in messages_in(catalog):
        if chinese := known.get(key_of(message)):
            message.string = (chinese,) if message.pluralizable else chinese
            message.flags.discard("fuzzy")
        else:
            # This keeps it out of the .mo file, where Babel would give an untranslated count its singular.
            message.flags.add("fuzzy")
    with po.open("wb") as file:
        write_po(file, catalog, width=0, sort_output=True, ignore_obsolete=True)
    with po.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalog)
    return sorted(key_of(message) for message in messages_in(catalog) if message.fuzzy)


if __name__ == "__main__":
    if missing := update(PO, PACKAGE, *map(Path, sys.argv[1:])):
        print(json.dumps(dict.fromkeys(missing, ""), indent=2))
        sys.exit(f"Texts without a translation: {len(missing)}")
