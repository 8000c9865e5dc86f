"""Where each cell of a workbook as built is now, after rows and columns were inserted or sheets renamed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping

from excel_nn.xlsx.area import Area

# What a cell is known by: its constant, or the shape of its formula.
Marks = Mapping[Area, Hashable]
Names = Mapping[str, Area]


class Alignment:
    """Cells with the same mark or name are paired. Each row and column then goes where most of its pairs went."""

    def __init__(self, built: Marks, now: Marks, names: tuple[Names, Names], sheets: tuple[list[str], list[str]]):
        self._built, self._now = built, now
        named = {
            before: after
            for name, area in names[0].items()
            if (other := names[1].get(name)) and (other.height, other.width) == (area.height, area.width)
            for before, after in zip(area.cells(), other.cells(), strict=True)
        }
        self._sheets = self._paired_sheets(*sheets)
        self._pairs = dict(self._by_marks()) | named
        self._rows = self._offsets(lambda cell: cell.top)
        self._columns = self._offsets(lambda cell: cell.left)
        self._known: dict[Area, Area] = {}

    def _by_marks(self) -> Iterator[tuple[Area, Area]]:
        before: dict[Hashable, list[Area]] = defaultdict(list)
        after: dict[Hashable, list[Area]] = defaultdict(list)
        for cell in sorted(self._built):
            before[self._sheets[cell.sheet], self._built[cell]].append(cell)
        for cell in sorted(self._now):
            after[cell.sheet, self._now[cell]].append(cell)
        for mark, cells in before.items():
            if len(cells) == len(after[mark]):
                yield from zip(cells, after[mark], strict=True)

    def _offsets(self, line_of: Callable[[Area], int]) -> dict[str, list[int]]:
        votes: dict[str, dict[int, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        for before, after in self._pairs.items():
            if self._sheets[before.sheet] == after.sheet:
                votes[before.sheet][line_of(before)][line_of(after) - line_of(before)] += 1
        offsets: dict[str, list[int]] = {sheet: [0] for sheet in self._sheets}
        for sheet, lines in votes.items():
            found = offsets[sheet]
            for line in range(1, max(lines) + 1):
                # A line with no majority moves with the one before it.
                lines[line][found[-1]] += 0
                found.append(max(lines[line].items(), key=lambda vote: (vote[1], vote[0] == found[-1]))[0])
        return offsets

    def _paired_sheets(self, built: list[str], now: list[str]) -> dict[str, str]:
        """A sheet is known by its title, or else by what is on it."""

        def marks_on(sheet: str, marks: Marks) -> set[Hashable]:
            return {mark for cell, mark in marks.items() if cell.sheet == sheet}

        paired = {sheet: sheet for sheet in built}
        spare = {sheet: marks_on(sheet, self._now) for sheet in now if sheet not in built}
        for sheet in (sheet for sheet in built if sheet not in now and spare):
            own = marks_on(sheet, self._built)
            paired[sheet] = max(spare, key=lambda other: len(spare[other] & own) / len(spare[other] | own))
            del spare[paired[sheet]]
        return paired

    def by_lines(self, cell: Area) -> Area:
        """Where its row and its column have gone."""
        rows, columns = self._rows[cell.sheet], self._columns[cell.sheet]
        down, across = rows[min(cell.top, len(rows) - 1)], columns[min(cell.left, len(columns) - 1)]
        return Area.cell(self._sheets[cell.sheet], cell.top + down, cell.left + across)

    def settle(self, cell: Area, place: Area) -> None:
        self._known[cell] = place

    def __call__(self, area: Area) -> Area:
        if area.size > 1:
            first = self(Area.cell(area.sheet, area.top, area.left))
            last = self(Area.cell(area.sheet, area.bottom, area.right))
            return Area(first.sheet, first.top, first.left, max(first.top, last.top), max(first.left, last.left))
        if (known := self._known.get(area)) is None:
            known = self.by_lines(area)
            if area not in self._built or self._now.get(known) != self._built[area]:
                # Cut and pasted, a cell goes its own way.
                known = self._pairs.get(area, known)
            self._known[area] = known
        return known
