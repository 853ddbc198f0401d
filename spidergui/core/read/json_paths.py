"""Running a JMESPath, and following it again to learn where its values stand."""

from typing import Any, NamedTuple

from jmespath.visitor import TreeInterpreter

from spidergui.core.read.json_text import JsonText, Span

Node = Any  # Of the tree that jmespath parses a path into.


class _Interpreter(TreeInterpreter):
    """Evaluates a JMESPath, and gives null where jmespath would raise.

    One record with a null or a text where the others have a number must not cost a filter all its rows.
    """

    def visit_comparator(self, node: Node, value: Any) -> Any:
        try:
            return super().visit_comparator(node, value)
        except TypeError:
            return None

    def visit_function_expression(self, node: Node, value: Any) -> Any:
        try:
            return super().visit_function_expression(node, value)
        except (ValueError, TypeError, ArithmeticError):
            return None


evaluate = _Interpreter().visit


class Placed(NamedTuple):
    """A value with its place in the JSON text."""

    value: Any
    span: Span | None = None
    parts: "list[Placed] | None" = None  # Of an array that the path has put together.


def placed(node: Node, at: Placed, source: JsonText) -> Placed:
    """Return what `evaluate` does, with places. A value that is worked out, such as a sum, has none."""
    kind, children = node["type"], node["children"]
    if kind == "field":
        if not isinstance(at.value, dict):
            return Placed(None)
        return Placed(at.value.get(node["value"]), source.spans_in(at.value).get(node["value"]))
    if kind in ("subexpression", "index_expression", "pipe"):
        for child in children:
            at = placed(child, at, source)
        return at
    if kind in ("current", "identity"):
        return at
    if kind == "index" and isinstance(at.value, list) and -len(at.value) <= node["value"] < len(at.value):
        index = node["value"] % len(at.value)
        return at.parts[index] if at.parts else Placed(at.value[index], source.spans_in(at.value).get(index))
    if kind in ("or_expression", "and_expression"):
        left = placed(children[0], at, source)
        return placed(children[1], at, source) if _is_false(left.value) == (kind == "or_expression") else left
    if kind == "function_expression" and node["value"] == "not_null":
        options = (placed(child, at, source) for child in children)
        return next((option for option in options if option.value is not None), Placed(None))
    if (parts := _put_together(node, at, source)) is not None:
        return Placed([part.value for part in parts], None, parts)
    return Placed(value := evaluate(node, at.value), source.span_of(value))


def entries_of(at: Placed, source: JsonText) -> list[Placed]:
    """Return the entries of an array or object, each with its place."""
    if at.parts is not None:
        return at.parts
    spans = source.spans_in(at.value)
    pairs = at.value.items() if isinstance(at.value, dict) else enumerate(at.value)
    return [Placed(entry, spans.get(key) or source.span_of(entry)) for key, entry in pairs]


def _put_together(node: Node, at: Placed, source: JsonText) -> list[Placed] | None:
    """Return the entries of an array that the path builds, or None if this node builds none."""
    kind, children = node["type"], node["children"]
    if kind == "slice" and isinstance(at.value, list):
        return entries_of(at, source)[slice(*children)]
    if kind == "multi_select_list" and at.value is not None:
        return [placed(child, at, source) for child in children]
    if kind not in ("flatten", "projection", "filter_projection", "value_projection"):
        return None
    base = placed(children[0], at, source)
    if not isinstance(base.value, dict if kind == "value_projection" else list):
        return None
    entries = entries_of(base, source)
    if kind == "flatten":
        return [
            inner
            for entry in entries
            for inner in (entries_of(entry, source) if type(entry.value) is list else [entry])
        ]
    if kind == "filter_projection":
        entries = [entry for entry in entries if not _is_false(evaluate(children[2], entry.value))]
    return [found for entry in entries if (found := placed(children[1], entry, source)).value is not None]


def _is_false(value: Any) -> bool:
    """Tell whether JMESPath takes a value for false. Zero is true."""
    return value is None or value is False or value in ("", [], {})
