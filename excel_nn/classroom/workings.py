"""The cells behind each of a student's answers, and what they give on any numbers."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from excel_nn.classroom.copies import Copies
from excel_nn.classroom.layouts import Places
from excel_nn.engines.formulas.engine import CIRCULAR, Calculator
from excel_nn.tables.sources import entry_text, tidy
from excel_nn.teaching.exercise import Numbers
from excel_nn.xlsx import Area, CellError, Value
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.dependencies import CellSet, Dependencies
from excel_nn.xlsx.formula_text import Formula, spelled_out


class Cone:
    """The formulas behind one cell, down to the `ends`: the givens, and the earlier answers that are supplied."""

    def __init__(
        self, cell: Area, formulas: dict[Area, Formula], ends: dict[Area, str], constants: Mapping[Area, Value]
    ) -> None:
        self._cell, self.formulas, self.ends, self._constants = cell, formulas, ends, constants
        self.shapes = {formula.shape for formula in formulas.values()}
        self.reads = [area for formula in formulas.values() for area in formula.needs if area not in ends]

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self.formulas)

    def value(self, givens: Numbers, answers: Numbers) -> Value:
        if self._dependencies.circular:
            return CellError("#NAME?", CIRCULAR)
        numbers = givens | answers
        known: dict[Area, Value] = {cell: numbers[name] for cell, name in self.ends.items()}
        calculator = Calculator(lambda cell: known[cell] if cell in known else self._constants.get(cell))
        for cell in self._dependencies.order:
            known[cell] = calculator.evaluate(cell, self.formulas[cell])
        # TRUE and "1" look like answers, and calculate as numbers do.
        value = known[self._cell]
        return float(value) if isinstance(value, bool) or value in ("-1", "0", "1", "2") else value


class Workings:
    """`places` are those of the copy that is marked. `closed` names the sheets on which no answer may rest."""

    def __init__(self, contents: Contents, copies: Copies, places: Places, givens: Iterable[str]) -> None:
        self.formulas, self.values, self.places = contents.formulas, contents.values, places
        givens = list(givens)
        self.sheet, self._copies = places[givens[0]].sheet, set(copies.own)
        self.closed = (contents.hidden | set(copies.borrowed)) - {self.sheet}
        # Work on a copy of the sheet may still read the givens of the original.
        self._givens = {each[name]: name for each in (*copies.own.values(), places) for name in givens}
        self._formula_cells = CellSet(contents.formulas)

    def cone(self, start: Area, supplied: Iterable[str] = ()) -> Cone:
        formulas, ends = self.formulas, self._givens | {self.places[name]: name for name in supplied}
        for name in supplied:
            # An answer that only points at a working cell is that cell.
            earlier = formulas.get(self.places[name])
            target = earlier.reads[0] if earlier and earlier.shape == "_cell0" else None
            if target and target in self._filled and target not in self.places.values():
                ends.setdefault(target, name)
        found, pending, seen = {start: formulas[start]}, [start], {start, *ends}
        while pending:
            for cell in (cell for area in found[pending.pop()].needs for cell in self._formula_cells.within(area)):
                if cell not in seen:
                    seen.add(cell)
                    found[cell] = formulas[cell]
                    pending.append(cell)
        return Cone(start, found, ends, self.values)

    def closed_sheet_in(self, cone: Cone) -> str:
        """The hidden or borrowed sheet from which it takes anything but givens, if there is one."""
        cells = (cell for area in cone.reads if area.sheet in self.closed for cell in self._filled.within(area))
        return next((cell.sheet for cell in cells if cell not in self._givens), "")

    def reads_nothing(self, cone: Cone) -> bool:
        """Whether one of its references is to empty cells only, as x1 typed for a symbol is."""
        ends = CellSet(cone.ends)
        return not all(any(self._filled.within(area)) or any(ends.within(area)) for area in cone.reads)

    def free_cells(self) -> Iterator[Area]:
        """The filled cells that are neither givens nor answers, on this sheet and on plain visible ones."""
        taken, passed_over = set(self.places.values()), self.closed | (self._copies - {self.sheet})
        return (cell for cell in self.values | self.formulas if cell.sheet not in passed_over and cell not in taken)

    def entry(self, cell: Area) -> str:
        if formula := self.formulas.get(cell):
            return tidy("=" + formula.text)
        value = self.values.get(cell)
        return tidy(entry_text(value if isinstance(value, float) else str(value or "")))

    def spelling(self, cell: Area, supplied: list[str]) -> str:
        """All that was written for an answer, its workings included, however an application saves it."""
        if cell not in self.formulas:
            return self.entry(cell)
        cone = self.cone(cell, supplied)
        formulas = [spelled_out(it.shape, it.reads, at.sheet) for at, it in cone.formulas.items()]
        read = (each for area in cone.reads for each in self._filled.within(area))
        return " ".join(formulas + [self.entry(it) for it in read if it not in cone.ends and it not in self.formulas])

    @cached_property
    def _filled(self) -> CellSet:
        return CellSet([*self.values, *self.formulas])
