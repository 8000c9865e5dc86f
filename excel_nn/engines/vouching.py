"""Which of an engine's results can be believed."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from excel_nn.engines import trust
from excel_nn.engines.demands import Operands, is_answer
from excel_nn.engines.open_book import OpenBook
from excel_nn.engines.usage import Demands, usage
from excel_nn.xlsx import Area, Package, Value, why_unevaluated
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.dependencies import CellSet
from excel_nn.xlsx.formula_text import Formula, functions_in
from excel_nn.xlsx.isolation import is_volatile, reaches_outside
from excel_nn.xlsx.ours import SPEC

if TYPE_CHECKING:
    from excel_nn.engines.formulas.engine import Calculator

_TINY = 1e-6


def _alike(one: Value, other: Value) -> bool:
    """A text is printed as it is, so "110.00000000000001" will not do for "110"."""
    return one == other if isinstance(one, str) and isinstance(other, str) else same(one, other)


class Results:
    """`values` has every cell of `package` as `book`, which may be a copy of it, has them now.

    A result is believed if the engine is trusted with its formula; or if it is the stored one, and nothing that it
    reads has changed; or if `formulas` gives the same, and is trusted with it or reproduces the stored one.
    """

    def __init__(self, engine: str, book: OpenBook, package: Package) -> None:
        self._engine, self._package, self._contents = engine, package, Contents.of(package)
        formulas, stored = self._contents.formulas, self._contents.values
        self._edits = {
            cell: value
            for area, rows in book.typed.items()
            for cell, value in zip(area.cells(), (value for row in rows for value in row), strict=True)
        }
        self.values = stored | self._edits | book.values_at(formulas)
        if engine == trust.LIBREOFFICE:
            self._restore_truths()
        self._operands, self._as_stored = (
            Operands(each, package.has_unusual_settings) for each in (self.values, stored)
        )
        self.opaque = {cell for cell, each in formulas.items() if usage(each.shape).is_opaque}
        self._doubts: dict[Area, str] = {}

    def _restore_truths(self) -> None:
        """LibreOffice keeps TRUE as 1."""
        for cell, formula in self._contents.formulas.items():
            is_logical = type(self._contents.values.get(cell)) is bool or usage(formula.shape).gives_truth
            if is_logical and self.values[cell] in (0, 1):
                self.values[cell] = bool(self.values[cell])

    @cached_property
    def _changed(self) -> CellSet:
        stored = self._contents.values
        return CellSet(cell for cell, value in self.values.items() if not _alike(value, stored.get(cell)))

    def doubtful(self, areas: Iterable[Area]) -> dict[Area, str]:
        """The formulas in or behind these areas that cannot be believed, in dependency order, and why."""
        dependencies = self._contents.dependencies
        needed = dependencies.upstream(areas)
        cells = (
            [cell for cell in dependencies.order if cell in needed]
            if needed.isdisjoint(self.opaque)
            else dependencies.order
        )
        self._doubts |= {cell: self._doubt(cell) for cell in cells if cell not in self._doubts}
        return {cell: self._doubts[cell] for cell in cells if self._doubts[cell]}

    def untouched(self, cells: Iterable[Area]) -> set[Area]:
        """Those that have a stored value, and follow from no edit and from nothing volatile."""
        formulas, edits = self._contents.formulas, CellSet(self._edits)
        sources = [cell for cell, each in formulas.items() if is_volatile(each.shape) or edits.first_in(each.needs)]
        touched = self._contents.dependencies.downstream([*sources, *(self.opaque if self._edits else ())])
        return {cell for cell in cells if cell in self._contents.values and cell not in touched}

    def _demands(self, formula: Formula) -> Demands:
        """Our own formulas are tested in every engine with gaps and text among their values, and guard against them."""
        is_ours = SPEC in self._package.names and functions_in(formula.shape) <= trust.IN_LESSONS
        return usage(formula.shape).demands if is_ours and not formula.spill else self._operands.demands(formula)

    def _doubt(self, cell: Area) -> str:
        formula, value, stored = self._contents.formulas[cell], self.values[cell], self._contents.values
        is_knotted = cell in self._contents.dependencies.circular and not self._package.iterates
        doubts = self._demands(formula).unmet_by(self._engine) + ["a circular reference"] * is_knotted
        # Excel gives 0 for a difference that is only rounding.
        is_tiny = type(value) is float and 0 < abs(value) < _TINY and usage(formula.shape).gives_sum
        doubts += [trust.LONG] * (is_tiny and self._engine == trust.FORMUALIZER)
        if is_answer(value) and not doubts:
            return ""
        has_changed = self._changed.first_in([cell, *formula.needs]) or (cell in self.opaque and self._edits)
        if cell in stored and not has_changed:
            return ""
        if is_answer(value) and not is_knotted and not reaches_outside(formula.shape) and self._is_confirmed(cell):
            return ""
        return (
            f"no engine here is known to match Excel on {doubts[0]}"
            if doubts
            else why_unevaluated(value) or "no engine here can"
        )

    @cached_property
    def _calculators(self) -> "tuple[Calculator, Calculator]":
        from excel_nn.engines.formulas.engine import Calculator

        return Calculator(self.values.get), Calculator(self._contents.values.get)

    def _is_confirmed(self, cell: Area) -> bool:
        now, as_stored = self._calculators
        formula, stored = self._contents.formulas[cell], self._contents.values
        if self._engine == trust.FORMULAS or not _alike(now.evaluate(cell, formula), self.values[cell]):
            return False
        doubts = set(self._demands(formula).unmet_by(trust.FORMULAS))
        # The stored value shows nothing of a kind of argument that the formula did not have then.
        is_like_stored = cell in stored and doubts <= set(self._as_stored.doubts(trust.FORMULAS, formula))
        return not doubts or (is_like_stored and _alike(as_stored.evaluate(cell, formula), stored[cell]))
