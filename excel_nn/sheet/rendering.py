"""From expressions to shapes of formula text: brackets, quoting and references."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from excel_nn.sheet.filling import Indices, Lane, Member, OverLines, Unlike, alike
from excel_nn.sheet.formula import Call, Cell, Cells, Negation, Operand, Operation, chain, unplaced
from excel_nn.sheet.places import DOWN, NEXT_SHEET, Places
from excel_nn.sheet.shapes import SLOT, Cover, Shape, texts_by_position
from excel_nn.xlsx.area import sheet_prefix
from excel_nn.xlsx.limits import LONGEST_LITERAL

_COMPARISON, _JOIN, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_BINDING = {"&": _JOIN, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
# formualizer goes no deeper than 256, so a longer sum gets brackets around each hundred terms.
_MOST_TERMS = 200

# A text, and how tightly it binds.
_Written = tuple[str, int]
Placed = tuple[int, Operand, Cover]


class Renderer:
    """For one sheet. `names` has the defined names to use, by the places of their first and last cell.

    `guard` is the text around a guarded formula, with {} for that. `stand_in` may replace a cell of another sheet.
    """

    def __init__(
        self,
        sheet: str,
        names: Mapping[tuple[int, int], str] = {},
        guard: str = "{}",
        stand_in: Callable[[Cell], Cell] = lambda cell: cell,
    ) -> None:
        self._sheet, self._names, self._guard, self._stand_in = sheet, names, guard, stand_in
        self._name_starts = np.array([first for first, _ in names], np.int64)
        # Of the formula being written: a place for each address, or if it is filled, one for each of its members.
        self._corners: list[Any] = []
        self._members: Any = None

    def shapes(self, formulas: Iterable[Placed]) -> list[Shape]:
        single: dict[tuple[Cover, str], list[list[int]]] = defaultdict(list)
        filled: dict[tuple[int, Cover], list[Any]] = {}
        for place, formula, cover in formulas:
            if type(formula) is Member:
                key = id(formula.formula), cover
                (filled.get(key) or filled.setdefault(key, [formula.formula])).extend((place, formula.number))
            else:
                self._corners = corners = [place]
                single[cover, self._write(formula)[0]].append(corners)
        tables = defaultdict(list, {key: [np.array(rows, np.int64)] for key, rows in single.items()})
        for (_, cover), (formula, *pairs) in filled.items():
            for text, table in self._filled(formula, np.array(pairs[::2]), np.array(pairs[1::2])):
                tables[cover, text].append(table)
        shapes = []
        for (cover, text), parts in tables.items():
            table = (merged := np.concatenate(parts))[merged[:, 0].argsort()]
            shapes.append(
                Shape(self._guard.replace("{}", text) if cover == "guard" else text, table[:, 0], table[:, 1:], cover)
            )
        return sorted(shapes, key=lambda shape: shape.places[0])

    def _filled(self, formula: Operand, places: Places, members: Indices) -> Iterator[tuple[str, Places]]:
        self._corners, self._members = [places], members
        try:
            text = self._write(formula)[0]
        except Unlike as unlike:
            for group in unlike.groups:
                yield from self._filled(formula, places[group], members[group])
        else:
            yield text, np.column_stack([np.broadcast_to(each, len(places)) for each in self._corners])

    def _write(self, node: Operand) -> _Written:
        """The commonest kinds of node come first."""
        if type(node) is Cell:
            if not node.place:
                raise unplaced(node)
            if node.name and self._names:
                return node.name, _ATOM
            if node.sheet != self._sheet:
                node = self._stand_in(node)
            self._corners.append(node.place)
            return (SLOT if node.sheet == self._sheet else sheet_prefix(node.sheet) + SLOT), _ATOM
        if type(node) is Operation:
            return self._operation(node)
        if type(node) is Call:
            return f"{node.function}({','.join([self._write(argument)[0] for argument in node.arguments])})", _ATOM
        if type(node) is Cells:
            if node.name and self._names:
                return node.name, _ATOM
            first, last = node.ends
            return self._reference(first.sheet, [first.place] if first is last else [first.place, last.place]), _ATOM
        if type(node) is Negation:
            # A spreadsheet reads -A1^2 as (-A1)^2.
            text, binding = self._write(node.operand)
            return (f"-{text}" if binding == _ATOM else f"-({text})"), _PRODUCT
        if isinstance(node, str | float | int | np.number):
            return self._constant(node)
        if type(node) is Lane:
            return self._lane(node), _ATOM
        if type(node) is OverLines:
            widths = {int(alike(lane.lines.widths[lane.numbers[self._members]])) for lane in node.lanes}
            return self._write(node.as_ranges if len(widths) == 1 and 0 not in widths else node.as_cells())
        if type(node) is Member:
            return self._member(node)
        raise TypeError(f"A formula cannot hold a {type(node).__name__}.")

    def _operation(self, node: Operation) -> _Written:
        # A loop, since a long sum leans far to the left.
        steps, left = [node], node.left
        while type(left) is Operation:
            steps.append(left)
            left = left.left
        if len(steps) > _MOST_TERMS and {step.sign for step in steps} == {"+"}:
            terms, size = [left, *(step.right for step in reversed(steps))], _MOST_TERMS // 2
            return self._write(chain("+", (chain("+", terms[at : at + size]) for at in range(0, len(terms), size))))
        first, first_binding = self._write(left)
        for step in reversed(steps):
            binding = _BINDING.get(step.sign, _COMPARISON)
            second, second_binding = self._write(step.right)
            if first_binding < binding or first_binding == binding in (_COMPARISON, _POWER):
                first = f"({first})"
            if second_binding <= binding or second[0] == "-":
                second = f"({second})"
            first, first_binding = first + step.sign + second, binding
        return first, first_binding

    def _constant(self, value: Any) -> _Written:
        if isinstance(value, str):
            if len(value) > LONGEST_LITERAL:
                return self._write(chain("&", [value[:LONGEST_LITERAL], value[LONGEST_LITERAL:]]))
            return '"' + value.replace('"', '""') + '"', _ATOM
        text = str(value).upper() if type(value) is bool else f"{value:.15G}"
        return text, _PRODUCT if text[0] == "-" else _ATOM

    def _reference(self, sheet: str, corners: list[Any]) -> str:
        self._corners += corners
        return ("" if sheet == self._sheet else sheet_prefix(sheet)) + ":".join([SLOT] * len(corners))

    def _lane(self, lane: Lane) -> str:
        numbers, places = lane.numbers[self._members], lane.lines.places
        if lane.position is None and places.shape[1] > 1 and not lane.lines.widths[numbers].all():
            raise ValueError("A tensor's lines are used as ranges, but are laid out apart or in another order.")
        ends = [places[numbers, position] for position in ((0, -1) if lane.position is None else (lane.position,))]
        first = lane.first_cell(self._members[0])
        if np.isin(ends[0], self._name_starts).any():
            spans = zip(ends[0].tolist(), ends[-1].tolist(), strict=True)
            if name := alike(np.array([self._names.get(span, "") for span in spans])):
                return str(name)
        alike(ends[0] // NEXT_SHEET)
        return self._reference(first.sheet, ends)

    def _member(self, member: Member) -> _Written:
        """As a part of another formula."""
        outer, self._members, start = self._members, np.array([member.number]), len(self._corners)
        written = self._write(member.formula)
        self._members, self._corners[start:] = outer, [np.ravel(each)[0] for each in self._corners[start:]]
        return written


def render(formulas: Mapping[tuple[int, int], Operand], renderer: Renderer) -> dict[tuple[int, int], str]:
    """The text of each formula, by its row and column."""
    return texts_by_position(
        renderer.shapes((row * DOWN + column, it, "none") for (row, column), it in formulas.items())
    )
