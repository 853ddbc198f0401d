"""Lists the texts that users could read and that do not go through `tr`.

    python packaging/prose.py spidergui/ui spidergui/core/base/urls.py

A `# no-tr` comment exempts the texts on its line. On the first line of a statement or class, it exempts all of that.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MARK = "# no-tr"
Text = ast.Constant | ast.JoinedStr

# Calls that show even a single lowercase word, if it is their first argument.
_SHOWING = set(
    """setText setToolTip setWindowTitle setPlaceholderText setAccessibleName setTitle setSuffix setPrefix setStatusTip
    setSpecialValueText showMessage addAction addMenu addItem addRow addButton QLabel QPushButton QCheckBox
    QRadioButton QGroupBox QAction QMenu label one_line button tooltip tell say""".split()
)
# Calls whose arguments are for programs.
_TECHNICAL = set(
    """compile execute execute_sql executemany SQL TypeVar ParamSpec NewType cast getattr hasattr css css_first
    css_matches strftime strptime startswith endswith removeprefix removesuffix setStyleSheet runJavaScript
    QKeySequence fullmatch AssertionError NotImplementedError""".split()
)
_CODE = re.compile(
    r"""^[\s(]*(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|PRAGMA|WITH|BEGIN|SHOW|SET|AND|OR|ON)\s
    | \b(WHERE|FROM|VALUES|JOIN|NULL|ORDER\ BY|CASE\ WHEN|IN\ \()
    | ^\S*\(\?[:=!<iPx] | \\[bdsw] | ^\S*\w\[[\w-]+[\]=*^~] | ^\w+://\S*$
    | ^(Ctrl|Alt|Shift)\+\S+$ | ^[A-Z][a-z]+(-[A-Z][a-z]+)+$ | ^SpiderGUI$ | ^\s*<[!a-z].*>\s*$""",
    re.VERBOSE | re.DOTALL,
)
_WORD = r"[A-Za-z][a-z’']+"
_PHRASE = re.compile(
    rf"""(?<![\w.\#/=-]){_WORD}[,:;.]?\ (a\ |[“"(])?[A-Za-z]{{2}}  # two words
    | ^\W*[A-Z][a-z]+[….:?!]?\s*($|\ )  # a caption
    | ^(a|\d+)?\ [a-z]{{3,}}$  # a fragment
    | \{{\}}[,:]?\ \(?[a-z]{{2,}}(?![\w=(-]) | (^|\ )[a-z]{{2,}}:?\ [“"]?\{{\}}  # a word beside a field""",
    re.VERBOSE,
)


def called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "id", None) or getattr(function, "attr", "")


def python_files(*paths: Path) -> list[Path]:
    return sorted(file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path]))


def wording_of(node: Text) -> str:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)


def unwrapped(source: str) -> list[Text]:
    marked = {number for number, line in enumerate(source.split("\n"), 1) if MARK in line}
    return list(_prose_in(ast.parse(source), marked, is_shown=False))


def _prose_in(node: ast.AST, marked: set[int], *, is_shown: bool) -> Iterator[Text]:
    if isinstance(node, ast.stmt) and node.lineno in marked:
        return
    is_text = isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))
    if is_text and marked.isdisjoint(range(node.lineno, node.end_lineno + 1)) and _is_prose(wording_of(node), is_shown):
        yield node
    shown = node.args[:1] if called(node) in _SHOWING else []
    if is_shown and isinstance(node, ast.IfExp | ast.BoolOp):
        shown = [node.body, node.orelse] if isinstance(node, ast.IfExp) else node.values
    for child in _readable_parts(node):
        yield from _prose_in(child, marked, is_shown=child in shown)


def _readable_parts(node: ast.AST) -> list[ast.AST]:
    name = called(node)
    if name in ("tr", "tr_count"):
        return list(node.keywords)
    if isinstance(node, ast.JoinedStr):
        return [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_word_list = name == "split" and isinstance(getattr(node.func, "value", None), ast.Constant)
    if is_docstring or is_word_list or name in _TECHNICAL or isinstance(node, ast.Assert):
        return []
    types = getattr(node, "annotation", None), getattr(node, "returns", None)
    return [child for child in ast.iter_child_nodes(node) if child not in types]


def _is_prose(text: str, is_shown: bool) -> bool:
    text = re.sub(r"&(?=\w)", "", text)
    return not _CODE.search(text) and bool(re.search(r"[A-Za-z]{2}", text) if is_shown else _PHRASE.search(text))


def report(*paths: Path) -> list[str]:
    return [
        f"{file}:{node.lineno}: {wording_of(node)!r:.100}"
        for file in python_files(*paths)
        for node in unwrapped(file.read_text(encoding="utf-8"))
    ]


if __name__ == "__main__":
    sys.exit("\n".join(report(*map(Path, sys.argv[1:]))) or 0)
