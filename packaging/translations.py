"""Brings the translation files up to date with the source, and prints the texts that still lack a translation.

    python packaging/translations.py [FILE ...]

Each FILE holds translations to fill in: JSON of the shape that is printed, or another version of the .ts file.
"""

import ast
import json
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from prose import called, python_files

from spidergui.core.base.translation import CHINESE, CONTEXT

ROOT = Path(__file__).parent.parent
TS = ROOT / "resources" / "translations" / f"spidergui_{CHINESE}.ts"
QM = TS.with_suffix(".qm")


def fields_of(text: str) -> set[str]:
    return set(re.findall(r"\{\{|\}\}|\{[^{}]*\}", text))


def texts_in(source: str, file: str = "") -> Iterator[str]:
    """Yield the texts to translate. A call that could not be translated, or could not be filled in, is refused."""
    for call in ast.walk(ast.parse(source)):
        if called(call) not in ("tr", "tr_count"):
            continue
        is_counted = called(call) == "tr_count"
        texts = [node.value if isinstance(node, ast.Constant) else None for node in call.args[is_counted:]]
        if len(texts) != 1 + is_counted or not all(isinstance(text, str) for text in texts):
            raise ValueError(f"{file}:{call.lineno}: {called(call)} must be given literal text.")
        given = {keyword.arg for keyword in call.keywords} | ({"count"} if is_counted else set())
        used = {re.match(r"\{(\w*)", one)[1] for text in texts for one in fields_of(text) - {"{{", "}}"}}
        if used != given:
            raise ValueError(f"{file}:{call.lineno}: the text has the fields {used}, but is given {given}.")
        yield texts[-1]


def source_texts() -> list[str]:
    files = python_files(ROOT / "spidergui")
    return sorted({text for file in files for text in texts_in(file.read_text(encoding="utf-8"), str(file))})


def read_translations(path: Path) -> dict[str, str]:
    if path.suffix == ".json":
        found = json.loads(path.read_text(encoding="utf-8"))
    else:
        found = {one.findtext("source"): one.findtext("translation") for one in ElementTree.parse(path).iter("message")}
    return {text: translation for text, translation in found.items() if translation}


def as_ts(translations: dict[str, str]) -> bytes:
    root = ElementTree.Element("TS", version="2.1", language=CHINESE, sourcelanguage="en")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = CONTEXT
    for text, translation in translations.items():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = text
        ElementTree.SubElement(message, "translation", {} if translation else {"type": "unfinished"}).text = translation
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def update(*additions: Path) -> list[str]:
    """Write both files, and return the texts that have no translation."""
    known = {text: chinese for path in (TS, *additions) for text, chinese in read_translations(path).items()}
    translations = {text: known.get(text, "") for text in source_texts()}
    TS.write_bytes(as_ts(translations))
    subprocess.run([Path(sysconfig.get_path("scripts"), "pyside6-lrelease"), "-silent", TS, "-qm", QM], check=True)
    return [text for text, translation in translations.items() if not translation]


if __name__ == "__main__":
    if missing := update(*map(Path, sys.argv[1:])):
        print(json.dumps(dict.fromkeys(missing, ""), indent=2))
        sys.exit(f"Texts without a translation: {len(missing)}")
