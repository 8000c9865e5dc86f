"""Decision trees: a row walks down a table of nodes, one cell for each level."""

import math
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from excel_nn.lessons.network.pipeline.step import Figures, Quantity, Step, Stored, Work
from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.sheet import Cells, Expr, Operand, theme
from excel_nn.sheet.formula import SMALLEST, stored_number
from excel_nn.sheet.functions import IF, IFERROR, INDEX
from excel_nn.tensor import Tensor, blank, join, per_cell, whole_lines

# The columns of the table, counted from 1 as INDEX does. The leaves' values come last.
INPUT, THRESHOLD, REST, LEFT, RIGHT, FOR_A_GAP, VALUE = range(1, 8)
_DIGITS = 8


def in_two_parts(boundary: float) -> tuple[float, float]:
    """A threshold and a rest, such that x - threshold <= rest for just those numbers x that are at most the boundary.

    One cell cannot do it: it keeps 15 digits, and applications take numbers that close for equal. The threshold is a
    little short of the boundary, so near it the subtraction is exact, and leaves a difference that nobody rounds away.
    """
    if abs(boundary) < SMALLEST**0.5:
        return 0.0, 0.0
    unit = 10.0 ** (math.floor(math.log10(abs(boundary))) + 1 - _DIGITS)
    threshold = stored_number(math.floor(boundary / unit - 0.01) * unit)
    return threshold, stored_number(boundary - threshold + (math.nextafter(boundary, math.inf) - boundary) / 2)


class Trees(Step):
    """A result is its start, plus the sum of its trees' leaves over the divisor.

    `nodes` has the trees one under another, and each counts its own from 1. A leaf leads to itself. Where a leaf has
    one value and there are several results, the trees serve those in turn.
    """

    kind: Literal["trees"] = "trees"
    nodes: list[list[int | float]]
    counts: list[int]
    depths: list[int]
    starts: list[Stored]
    divisor: int = 1

    @cached_property
    def _table(self) -> Floats:
        return np.array(self.nodes, np.float64)

    @property
    def _values(self) -> int:
        return len(self.nodes[0]) - VALUE + 1

    def _served(self, result: int) -> tuple[range, int]:
        """The trees of a result, and its column of the table."""
        if self._values == len(self.names):
            return range(len(self.counts)), VALUE + result
        return range(result, len(self.counts), len(self.names)), VALUE

    def numpy(self, x: Floats) -> Floats:
        column, firsts = dict(enumerate(self._table.T.copy(), 1)), np.cumsum([0, *self.counts[:-1]])
        inputs = column[INPUT].astype(int) - 1
        below = self._table[:, LEFT - 1 : FOR_A_GAP].astype(int) - 1 + np.repeat(firsts, self.counts)[:, np.newaxis]
        at = np.tile(firsts, (len(x), 1))
        for _level in range(max(self.depths)):
            value = np.take_along_axis(x, inputs[at], axis=1)
            at = below[at, np.where(np.isnan(value), 2, value - column[THRESHOLD][at] > column[REST][at])]
        sums = [column[own][at[:, trees]].sum(axis=1) for trees, own in map(self._served, range(len(self.names)))]
        return np.asarray(self.starts + np.column_stack(sums) / self.divisor)

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        rows, may_be_gap = whole_lines(work.block(given))[:, None], any(it.may_be_gap for it in given)
        cells, width, tables, leaves = list(figures), figures.width, [], []
        for tree, (first, end) in enumerate(pairwise(accumulate(self.counts, initial=0))):
            tables.append(Cells(cells[first * width : end * width], width))
            leaves.append(self._walk(tree, tables[-1], rows, may_be_gap, work))

        def value(tree: int, column: int, name: str) -> Tensor:
            found = per_cell(lambda leaf: INDEX(tables[tree], leaf, column), leaves[tree])
            return work.keep(found, [_("Tree {number}").format(number=tree + 1) + f"\n{name.splitlines()[-1]}"])

        totals = []
        for result, (name, start) in enumerate(zip(self.names, self.starts, strict=True)):
            trees, column = self._served(result)
            values = join([value(tree, column, name) for tree in trees])
            totals.append(start + values.sum(-1, keepdims=True) / self.divisor)
        return work.results(join(totals), self.names)

    def _walk(self, tree: int, table: Cells, rows: Tensor, may_be_gap: bool, work: Work) -> Tensor:
        def next_node(row: Expr, node: Operand = 1) -> Operand:
            is_left = INDEX(row, INDEX(table, node, INPUT)) - INDEX(table, node, THRESHOLD) <= INDEX(table, node, REST)
            found = INDEX(table, node, IF(is_left, LEFT, RIGHT))
            # A gap is text, from which nothing can be subtracted.
            return IFERROR(found, INDEX(table, node, FOR_A_GAP)) if may_be_gap else found

        path, name = blank(len(rows), self.depths[tree], look=theme.INDEX), _("Tree {number}").format(number=tree + 1)
        path[:, :1].fill(work.goes_on.where(per_cell(next_node, rows), ""))
        path[:, 1:].fill(work.goes_on.where(per_cell(next_node, rows, path[:, :-1]), ""))
        return work.add(path, [f"{name}\n↓ {level}" for level in range(1, self.depths[tree] + 1)])[:, -1:]

    def caption(self) -> str:
        return _(
            "Trees: {count}. A row goes left if its input − threshold ≤ rest, and else right, until it is at a leaf."
        ).format(count=len(self.counts))

    def figures(self, input_names: list[str]) -> Figures:
        labels = [f"{tree}.{node}" for tree, count in enumerate(self.counts, 1) for node in range(1, count + 1)]
        headings = [_("Input"), _("Threshold"), _("Rest"), _("To the left"), _("To the right"), _("For a gap")]
        values = self.names if self._values == len(self.names) else [_("Value")]
        return Figures(labels, [*headings, *values], self.nodes)

    @property
    def cells_per_row(self) -> int:
        return sum(self.depths) + len(self.counts) * self._values + len(self.names)
