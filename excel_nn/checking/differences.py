"""Where the cells of a workbook's blueprint are now, and which of them have changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property, lru_cache

from excel_nn.checking.change import Change
from excel_nn.teaching.blueprint import Blueprint
from excel_nn.teaching.problems import Problem
from excel_nn.xlsx import Area, Package, Value
from excel_nn.xlsx.alignment import Alignment
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.dependencies import Dependencies
from excel_nn.xlsx.formula_text import STRING, Formula, Splitter, spelled_out


@lru_cache(maxsize=4096)
def _mark(shape: str) -> Hashable:
    return (re.sub(STRING, '""', shape),)


def _unmoved(area: Area) -> Area:
    return area


class Differences:
    """`moved` gives the place of cells now, and `by_lines` where a cell's row and column have gone."""

    def __init__(self, blueprint: Blueprint, package: Package) -> None:
        self.blueprint, self._package, self._contents = blueprint, package, Contents.of(package)
        self.texts: dict[Area, str] = blueprint.by_cell(blueprint.texts)
        self._numbers: dict[Area, float] = blueprint.by_cell(blueprint.numbers)
        self.constants: dict[Area, Value] = {**self.texts, **self._numbers}
        self.moved: Callable[[Area], Area] = _unmoved
        self.by_lines: Callable[[Area], Area] = _unmoved
        # The cells of each name inside which rows or columns have been inserted.
        self.scattered: dict[str, list[Area]] = {}
        # Deleted sheets and misplaced names. With either, the cells cannot be compared one by one.
        self.breaks: list[Problem] = []
        names_stand = blueprint.names.items() <= package.names.items()
        self.changes = list(self._changed_numbers())
        if not (names_stand and self._has_the_same_texts()):
            self.changes += self._changed_formulas()
        if self.changes or not names_stand:
            self._realign()

    def _has_the_same_texts(self) -> bool:
        now = self._contents.formulas
        return all(cell in now and now[cell].text == text for cell, text in self.blueprint.formulas())

    @cached_property
    def _formulas(self) -> dict[Area, Formula]:
        names = {("", name): area.absolute() for name, area in self.blueprint.names.items()}
        splitter = Splitter(self.blueprint.sheets, names)
        return {cell: splitter.formula(text, cell.sheet) for cell, text in self.blueprint.formulas()}

    def cells(self) -> list[Area]:
        """All that was filled or asked for, as built."""
        inputs = (cell for name in self.blueprint.inputs for cell in self.blueprint.names[name].cells())
        return [*self._formulas, *self.constants, *inputs]

    def _realign(self) -> None:
        moved, order = self._alignment(), Dependencies(self._formulas).order
        self._follow_pasted_formulas(moved, order, self._contents.formulas)
        self.moved, self.by_lines = moved, moved.by_lines
        ranks = {cell: rank for rank, cell in enumerate(order)}
        changes = [*self._changed_numbers(), *self._changed_formulas()]
        self.changes = sorted(changes, key=lambda change: ranks.get(change.as_built, -1))
        self.breaks = [Problem("", f"the sheet '{it}' has been deleted", "formula") for it in self._deleted_sheets()]
        claims = Counter(map(moved, self.cells()))
        for name, built in self.blueprint.names.items():
            now, first = self._package.names.get(name), next(built.cells())
            if now and now.size > built.size and now == moved(built):
                self.scattered[name] = list(map(moved, built.cells()))
            is_astray = now and name in self.blueprint.inputs and moved(first) != moved.by_lines(first)
            if is_astray and any(claims[moved(cell)] > 1 for cell in built.cells()):
                message = f"the name {name} should point here, but points at {now}, which holds something else"
                self.breaks.append(Problem(str(moved.by_lines(first)), message, "name"))

    def _deleted_sheets(self) -> list[str]:
        """Those with a changed cell and no heir. An added sheet is no heir if it has none of the texts or formulas."""
        formulas, values = self._contents.formulas, self._contents.values
        lost = {change.as_built.sheet for change in self.changes} - self._package.sheets.keys()
        for cell, text in self.texts.items():
            if cell.sheet in lost and values.get(self.moved(cell)) == text:
                lost.remove(cell.sheet)
        for cell, formula in self._formulas.items():
            if cell.sheet in lost and (now := formulas.get(self.moved(cell))) and now.shape == formula.shape:
                lost.remove(cell.sheet)
        return [sheet for sheet in self.blueprint.sheets if sheet in lost]

    def _follow_pasted_formulas(self, moved: Alignment, order: list[Area], now: Mapping[Area, Formula]) -> None:
        """Of many formulas of one shape, the one that was moved is known by what it reads."""

        def wanted(cell: Area) -> Hashable:
            return self._formulas[cell].shape, tuple(map(moved, self._formulas[cell].reads))

        def is_at(place: Area, cell: Area) -> bool:
            return place in now and (now[place].shape, now[place].reads) == wanted(cell)

        taken = {moved(cell) for cell in order if is_at(moved(cell), cell)}
        spare: dict[Hashable, list[Area]] = defaultdict(list)
        for place in sorted(now.keys() - taken, reverse=True):
            spare[now[place].shape, now[place].reads].append(place)
        for cell in order if spare else ():
            if not is_at(moved(cell), cell) and (places := spare.get(wanted(cell))):
                moved.settle(cell, places.pop())

    def _alignment(self) -> Alignment:
        contents, names = self._contents, self._package.names
        inputs = {cell for name in self.blueprint.inputs if name in names for cell in names[name].cells()}
        built: dict[Area, Hashable] = {**self.constants, **{at: _mark(it.shape) for at, it in self._formulas.items()}}
        now: dict[Area, Hashable] = {**contents.values, **{at: _mark(it.shape) for at, it in contents.formulas.items()}}
        now = {cell: mark for cell, mark in now.items() if cell not in inputs}
        return Alignment(built, now, (self.blueprint.names, names), (self.blueprint.sheets, contents.sheets))

    def _changed_formulas(self) -> Iterator[Change]:
        blueprint, moved = self.blueprint, self.moved
        covers = {cell: shape.cover for shape in blueprint.shapes for cell in blueprint.cells(shape.places)}
        for built, formula in self._formulas.items():
            cell, reads = moved(built), tuple(map(moved, formula.reads))
            now = self._contents.formulas.get(cell)
            if not now or now.shape != formula.shape or now.reads != reads:
                text = formula.text if reads == formula.reads else spelled_out(formula.shape, reads, cell.sheet)
                yield Change(cell, Formula(text, formula.shape, reads), now, covers[built], built)

    def _changed_numbers(self) -> Iterator[Change]:
        for built, number in self._numbers.items():
            now, value = self._contents.formulas.get(cell := self.moved(built)), self._contents.values.get(cell)
            if now or not (value == number or same(value, number)):
                yield Change(cell, number, now, "none", built)
