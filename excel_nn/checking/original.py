"""A workbook of ours as it was built, drawn again from the spec that it carries; and what has changed since."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from excel_nn.lessons.assembly import assemble
from excel_nn.lessons.specs import recorded_lesson
from excel_nn.locales import speaking
from excel_nn.sheet import Expr
from excel_nn.sheet.formula import stored_number
from excel_nn.sheet.placing import lay_out
from excel_nn.sheet.shapes import texts_by_position
from excel_nn.teaching.problems import Problem
from excel_nn.xlsx import Area, Package, Value
from excel_nn.xlsx.alignment import Alignment
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.dependencies import Dependencies
from excel_nn.xlsx.formula_text import STRING, Formula, Splitter, spelled_out

# Control values come from NumPy, whose last digits differ between machines.
_CONTROL_SLACK = 10
_NUMBER = re.compile(rf"({STRING})|(?<![\w.])\d[\d.]*(?:e[-+]\d+)?")
_FIGURES = re.compile(r"\d|(?<!\w)[-+]")


def _keeps_its_meaning(old: str, new: str) -> bool:
    """A reworded text may spell its figures out, but not change them."""
    return '""' not in (old, new) and _FIGURES.findall(new) in (_FIGURES.findall(old), [])


@lru_cache(maxsize=4096)
def _mark(shape: str) -> Hashable:
    return (re.sub(STRING, '""', shape),)


@dataclass(frozen=True)
class Change:
    """`cell` and what `was` reads are addresses of today. `now` is None if the cell holds no formula."""

    cell: Area
    was: Formula | float
    now: Formula | None
    is_guarded: bool
    as_built: Area

    @property
    def reads(self) -> list[Area]:
        """What the formula read as built, and what it reads now."""
        return [area for each in (self.was, self.now) if isinstance(each, Formula) for area in each.reads]

    @property
    def is_renumbered(self) -> bool:
        """Whether only a number in the formula is new."""
        if isinstance(self.was, float) or not self.now or self.now.reads != self.was.reads:
            return False
        before, after = (_NUMBER.sub(r"\1", each.shape) for each in (self.was, self.now))
        return before == after

    @cached_property
    def is_reworded(self) -> bool:
        """Whether only the words of its texts are new, as when a teacher improves a caption."""
        if isinstance(self.was, float) or not self.now or self.now.reads != self.was.reads:
            return False
        before, after = (re.split(f"({STRING})", each.shape) for each in (self.was, self.now))
        return before[::2] == after[::2] and all(
            old == new or (new not in before and _keeps_its_meaning(old, new))
            for old, new in zip(before[1::2], after[1::2], strict=True)
        )


class Original:
    def __init__(self, package: Package) -> None:
        self.template, self.lesson = recorded_lesson(package)
        with speaking(self.lesson.lang):
            self.drawn, _ = assemble(self.template, self.lesson)
        canvases = lay_out(self.drawn)
        self._sheets = [canvas.name for canvas in canvases]
        self._names = {name: cells.area for name, cells in self.drawn.names.items()}
        splitter = Splitter(self._sheets, {("", name): area.absolute() for name, area in self._names.items()})
        inputs = {cell.area for entry in self.drawn.inputs.values() for cell in entry.cells}
        self._formulas: dict[Area, Formula] = {}
        self._constants: dict[Area, Value] = {}
        self._unguarded: set[Area] = set()
        for canvas in canvases:
            texts = texts_by_position(canvas.shapes)
            for cell in canvas.cells:
                area, content = cell.area, cell.content
                if isinstance(content, Expr):
                    self._formulas[area] = splitter.formula(texts[area.top, area.left], canvas.name)
                    if not cell.guarded:
                        self._unguarded.add(area)
                elif content is not None and area not in inputs:
                    self._constants[area] = content if isinstance(content, str) else stored_number(content)
        self.changes = list(self._changes(Contents.of(package), lambda area: area))
        # The cells of each name inside which rows or columns have been inserted.
        self.scattered: dict[str, list[Area]] = {}
        self.misplaced_names: list[Problem] = []
        if self.changes or not self._names.items() <= package.names.items():
            self._realign(package)

    def _realign(self, package: Package) -> None:
        moved, order = self._alignment(package), Dependencies(self._formulas).order
        self._follow_pasted_formulas(moved, order, Contents.of(package).formulas)
        ranks = {cell: rank for rank, cell in enumerate(order)}
        self.changes = sorted(self._changes(Contents.of(package), moved), key=lambda it: ranks.get(it.as_built, -1))
        inputs = [cell for name in self.drawn.inputs for cell in self._names[name].cells()]
        claims = Counter(map(moved, [*self._formulas, *self._constants, *inputs]))
        for name, built in self._names.items():
            now, first = package.names.get(name), next(built.cells())
            if now and now.size > built.size and now == moved(built):
                self.scattered[name] = list(map(moved, built.cells()))
            is_astray = now and name in self.drawn.inputs and moved(first) != moved.by_lines(first)
            if is_astray and any(claims[moved(cell)] > 1 for cell in built.cells()):
                message = f"the name {name} should point here, but points at {now}, which holds something else"
                self.misplaced_names.append(Problem(str(moved.by_lines(first)), message, "name"))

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

    def _alignment(self, package: Package) -> Alignment:
        contents = Contents.of(package)
        inputs = {cell for name in self.drawn.inputs if name in package.names for cell in package.names[name].cells()}
        built: dict[Area, Hashable] = {
            **self._constants,
            **{at: _mark(each.shape) for at, each in self._formulas.items()},
        }
        now: dict[Area, Hashable] = {
            **contents.values,
            **{at: _mark(each.shape) for at, each in contents.formulas.items()},
        }
        now = {cell: mark for cell, mark in now.items() if cell not in inputs}
        return Alignment(built, now, (self._names, package.names), (self._sheets, list(package.sheets)))

    def _changes(self, contents: Contents, moved: Callable[[Area], Area]) -> Iterator[Change]:
        for built, formula in self._formulas.items():
            cell, reads = moved(built), tuple(map(moved, formula.reads))
            now = contents.formulas.get(cell)
            if not now or now.shape != formula.shape or now.reads != reads:
                text = formula.text if reads == formula.reads else spelled_out(formula.shape, reads, cell.sheet)
                yield Change(cell, Formula(text, formula.shape, reads), now, built not in self._unguarded, built)
        slack = {cell.area: _CONTROL_SLACK * tolerance for cell, tolerance in self.drawn.control_values}
        for built, number in self._constants.items():
            if isinstance(number, float):
                now, value = contents.formulas.get(cell := moved(built)), contents.values.get(cell)
                is_near = isinstance(value, float) and abs(value - number) <= slack.get(built, 0)
                if now or not (is_near or same(value, number)):
                    yield Change(cell, number, now, False, built)
