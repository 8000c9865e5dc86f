"""A formula's shape as a tree, from formualizer's parser."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import formualizer

from excel_nn.xlsx.area import Value


class Node(NamedTuple):
    """`name` is that of a function without its _xlfn., an operator's sign, or a reference as it stands in the shape."""

    kind: Literal["function", "operator", "reference", "literal", "array", "omitted"]
    name: str = ""
    children: tuple["Node", ...] = ()
    value: Value = None


def plain_name(function: str) -> str:
    return function.removeprefix("_XLFN.").removeprefix("_XLWS.")


def _node(parsed: dict[str, Any]) -> Node:
    kind = parsed["node_type"]
    if kind in ("Function", "Call"):
        return Node("function", plain_name(parsed.get("name", "LAMBDA")), tuple(map(_node, parsed["args"])))
    if kind == "UnaryOp":
        return Node("operator", parsed["operator"], (_node(parsed["operand"]),))
    if kind == "BinaryOp":
        # A long sum becomes one node, so that nothing recurses once for each term.
        sign, operands = parsed["operator"], []
        while parsed["node_type"] == "BinaryOp" and (
            parsed["operator"] == sign or {parsed["operator"], sign} == {*"+-"}
        ):
            operands.append(_node(parsed["right"]))
            parsed = parsed["left"]
        return Node("operator", sign, (_node(parsed), *reversed(operands)))
    if kind == "Array":
        return Node("array", children=tuple(_node(item) for row in parsed["rows"] for item in row))
    if kind == "Reference":
        return Node("reference", parsed["reference"])
    if kind == "Literal":
        return Node("literal", value=float(value) if type(value := parsed["value"]) is int else value)
    return Node("omitted")


@lru_cache(maxsize=4096)
def tree(shape: str) -> Node | None:
    """None if it cannot be parsed."""
    try:
        return _node(formualizer.parse("=" + shape).to_dict())
    except (formualizer.ParserError, formualizer.TokenizerError, RecursionError):
        return None


def is_balanced(shape: str) -> bool:
    try:
        formualizer.tokenize("=" + shape)
    except (formualizer.ParserError, formualizer.TokenizerError):
        return False
    return True
