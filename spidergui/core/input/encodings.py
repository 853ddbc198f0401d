"""The encodings that a text file is commonly saved in, by the names that a job gives them."""

from w3lib.encoding import resolve_encoding

from spidergui.core.language import tr

LANGUAGES = {
    "UTF-8": tr("Unicode"),
    "GBK": tr("Simplified Chinese"),
    "Big5": tr("Traditional Chinese"),
    "Shift_JIS": tr("Japanese"),
    "EUC-JP": tr("Japanese"),
    "EUC-KR": tr("Korean"),
    "windows-1252": tr("Western European"),
    "macintosh": tr("Western European"),
    "windows-1250": tr("Central European"),
    "ISO-8859-2": tr("Central European"),
    "windows-1251": tr("Cyrillic"),
    "windows-1253": tr("Greek"),
    "windows-1254": tr("Turkish"),
    "windows-1255": tr("Hebrew"),
    "windows-1256": tr("Arabic"),
    "windows-1257": tr("Baltic"),
    "windows-1258": tr("Vietnamese"),
    "windows-874": tr("Thai"),
    "UTF-16LE": tr("Unicode"),
    "UTF-16BE": tr("Unicode"),
}


def encoding_label(codec: str) -> str:
    """Return the web's name for one of Python's codecs."""
    return next((label for label in LANGUAGES if resolve_encoding(label) == codec), codec)


def encoding_in_words(label: str) -> str:
    return tr("{label} ({language})", label=label, language=LANGUAGES[label]) if label in LANGUAGES else label
