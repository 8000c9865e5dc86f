"""What a formula's shape asks of an engine, whatever the cells that it reads may hold."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from excel_nn.engines import trust
from excel_nn.xlsx import CellError, Value
from excel_nn.xlsx.formula_text import PLACEHOLDER
from excel_nn.xlsx.syntax import Node, tree

_ONE_VALUE = "nfwmdbtcvkq+=<"
_OPERANDS = {"=": "=", "<>": "=", "<": "<", "<=": "<", ">": "<", ">=": "<", "&": "t"}
# What the result of a function or an operator may be.
_RESULTS = {"n": {trust.LONG}, "t": {trust.TEXT, trust.NUMERIC_TEXT, trust.FOREIGN_TEXT}, "b": {trust.LOGICAL}}
# The argument that must be 0 or FALSE.
_EXACTNESS = {"MATCH": 2, "HLOOKUP": 3, "VLOOKUP": 3}
_LARGEST_ORDINARY, _FIRST_ORDINARY_YEAR, _LAST_DAY = 1e9, 1904, 2_958_465
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NUMERIC = re.compile(rf"(?=.*\d)([\W\de]|{_MONTH})*([ap]m)?|true|false", re.IGNORECASE)
_COMPARISON = re.compile(r"[<>]=?(-?\d+(\.\d+)?)?")


def oddities(value: Value) -> set[str]:
    if type(value) is float:
        tests: dict[str, object] = {
            trust.LONG: float(f"{value:.15g}") != value,
            trust.FRACTION: value % 1,
            trust.HUGE: abs(value) >= _LARGEST_ORDINARY,
            trust.REMOTE: not _FIRST_ORDINARY_YEAR <= value <= _LAST_DAY,
        }
    elif isinstance(value, str):
        is_comparison = _COMPARISON.fullmatch(value)
        tests = {
            trust.TEXT: True,
            trust.NUMERIC_TEXT: _NUMERIC.fullmatch(value) and not is_comparison,
            trust.FOREIGN_TEXT: not value.isascii(),
            trust.PATTERN: re.search("^[<>=]|[*?~]", value) and not is_comparison,
            trust.EMPTY: not value,
        }
    else:
        tests = {
            trust.ERROR: isinstance(value, CellError),
            trust.EMPTY: value is None,
            trust.LOGICAL: type(value) is bool,
        }
    return {oddity for oddity, is_met in tests.items() if is_met}


class Demands(dict[str, frozenset[str]]):
    """Each demand in words, with the engines that meet it."""

    def ask(self, what: str, engines: frozenset[str] | None = None) -> None:
        self[what] = self.get(what, trust.ALL) & (trust.USAGES[what] if engines is None else engines)

    def give(self, role: str, odd: Iterable[str]) -> None:
        for oddity in sorted(odd):
            for roles, engines in trust.ARGUMENTS[oddity].items():
                if role in roles:
                    self.ask(oddity, engines)

    def unmet_by(self, engine: str) -> list[str]:
        return [what for what, engines in self.items() if engine not in engines]


@dataclass
class Usage:
    """`roles` has a letter of `trust` for areas that are read, and `paired` those that should be of one shape.

    A shape that `is_opaque` may read cells that it does not name.
    """

    demands: Demands = field(default_factory=Demands)
    roles: list[tuple[int, str]] = field(default_factory=list)
    paired: list[list[int]] = field(default_factory=list)
    is_opaque: bool = False
    gives_truth: bool = False
    gives_sum: bool = False

    def visit(self, node: Node, role: str, in_array: bool) -> bool:
        """Say whether the node is more than one value."""
        if node.kind == "function":
            return self._function(node, role, in_array)
        if node.kind == "operator":
            return self._operator(node, role, in_array)
        if node.kind == "reference":
            return self._reference(node, role, in_array)
        if node.kind == "literal":
            self._result(role, oddities(node.value), is_many=False)
        else:
            self.demands.ask(trust.UNUSUAL_SYNTAX)
        return False

    def _result(self, role: str, odd: Iterable[str], is_many: bool) -> None:
        self.gives_truth |= role == "p" and odd == _RESULTS["b"]
        self.demands.give("!" if role in "rzi" and not is_many else role, odd)

    def _reference(self, node: Node, role: str, in_array: bool) -> bool:
        if not (place := PLACEHOLDER.fullmatch(node.name)):
            self.demands.ask(trust.UNKNOWN_REFERENCE)
            # The names that LET and LAMBDA bind stand for no cell.
            self.is_opaque |= not node.name.startswith("_xlpm.")
            return False
        self.roles.append((int(place[2]), role))
        if place[1] == "range" and role in _ONE_VALUE and not in_array:
            self.demands.ask(trust.IMPLICIT_ARRAY)
        return place[1] == "range"

    def _operator(self, node: Node, role: str, in_array: bool) -> bool:
        if node.name in ":, #@":
            self.demands.ask(trust.CALCULATED_REFERENCE if node.name == ":" else trust.UNUSUAL_SYNTAX)
            self.is_opaque = True
        first, inner = node.children[0], _OPERANDS.get(node.name, "+")
        if node.name == "-" and len(node.children) == 1 and isinstance(first.value, float):
            return self.visit(first._replace(value=-first.value), role, in_array)
        is_many = any([self.visit(child, inner, in_array) for child in node.children])  # noqa: C419
        self.gives_sum |= role == "p" and node.name in "+-"
        if role == "q" and (comparison := _OPERANDS.get(str(first.value))) in ("=", "<"):
            # A sign joined to a value makes a criterion that compares with it.
            self.visit(first, role, in_array)
            for child, letter in product(node.children[1:], (role, comparison)):
                self.visit(child, letter, in_array)
        else:
            self._result(role, _RESULTS[{"+": "n", "t": "t"}.get(inner, "b")], is_many)
        return is_many

    def _function(self, node: Node, role: str, in_array: bool) -> bool:
        name, arguments = node.name, node.children
        known = trust.FUNCTIONS.get(name, trust.Function(trust.NONE, "?", "?"))
        self.demands.ask(name, known.engines)
        self.is_opaque |= name in ("INDIRECT", "OFFSET")
        if name in _EXACTNESS and not any(map(_is_zero, arguments[_EXACTNESS[name] :])):
            self.demands.ask(trust.INEXACT_LOOKUP)
        if name == "INDEX" and any(map(_is_zero, arguments[1:])):
            self.demands.ask(trust.WHOLE_LINE)
        letters = known.takes.ljust(len(arguments), known.takes[-1])
        is_spread = is_many = False
        for argument, letter in zip(arguments, letters, strict=False):
            many = self.visit(argument, role if letter == "p" else letter, in_array or letter in "ax")
            is_spread |= many and letter in _ONE_VALUE
            is_many |= many and letter == "p"
            if letter in "il" and known.gives == "p":
                # Which cell is taken is not known, so only what would matter in any of them is counted.
                self.roles += [(index, role) for index in _places([argument]) if role in "=<tc"]
        if is_spread and in_array:
            self.demands.ask(trust.IMPLICIT_ARRAY if known.gives == "p" else trust.FUNCTION_OF_ARRAY)
        paired = _places([each for each, letter in zip(arguments, letters, strict=False) if letter in "axgs"])
        if len(paired) > 1 and name != "MMULT":
            self.paired.append(paired)
        self._result(role, _RESULTS.get(known.gives, ()), is_spread)
        return is_spread or is_many or name == "MMULT"


def _is_zero(node: Node) -> bool:
    return node.kind == "literal" and node.value == 0


def _places(nodes: Sequence[Node]) -> list[int]:
    return [int(place[2]) for node in nodes if node.kind == "reference" and (place := PLACEHOLDER.fullmatch(node.name))]


@lru_cache(maxsize=4096)
def usage(shape: str, is_array: bool = False) -> Usage:
    found = Usage()
    if not (root := tree(shape)):
        found.demands.ask(trust.UNUSUAL_SYNTAX)
        found.is_opaque = True
    elif found.visit(root, "p", is_array) and not is_array:
        found.demands.ask(trust.IMPLICIT_ARRAY)
    if is_array:
        found.demands.ask(trust.ARRAY_FORMULA)
    return found
