"""Which formula needs which. Nothing here recurses, and no range is expanded more than once."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.formula_text import Formula

_SHORT_ROW = 16


class CellSet:
    """Cells that can be searched by range, in time that does not grow with the range's height."""

    def __init__(self, cells: Iterable[Area] = ()) -> None:
        self._cells = set(cells)
        self._rows: dict[str, dict[int, list[int]]] = {}
        for sheet, row, column, _, _ in self._cells:
            self._rows.setdefault(sheet, {}).setdefault(column, []).append(row)
        for rows in (rows for columns in self._rows.values() for rows in columns.values()):
            rows.sort()

    def __contains__(self, cell: object) -> bool:
        return cell in self._cells

    def add(self, cell: Area) -> None:
        if cell not in self._cells:
            self._cells.add(cell)
            insort(self._rows.setdefault(cell.sheet, {}).setdefault(cell.left, []), cell.top)

    def remove(self, cell: Area) -> None:
        self._cells.remove(cell)
        rows = self._rows[cell.sheet][cell.left]
        del rows[bisect_left(rows, cell.top)]

    def within(self, area: Area) -> Iterator[Area]:
        """Cells may be removed while this runs."""
        sheet, top, left, bottom, right = area
        if top == bottom and left == right:
            if area in self._cells:
                yield area
            return
        columns = self._rows.get(sheet, {})
        for column in range(left, right + 1) if right - left < len(columns) else sorted(columns):
            rows, row = columns.get(column, ()) if left <= column <= right else (), top
            while (index := bisect_left(rows, row)) < len(rows) and (row := rows[index]) <= bottom:
                yield Area(sheet, row, column, row, column)
                row += 1

    def in_any(self, areas: Iterable[Area]) -> Iterator[Area]:
        for area in areas:
            if area in self._cells:
                yield area
            elif area[1] != area[3] or area[2] != area[4]:
                yield from self.within(area)

    def has_any(self, areas: Iterable[Area]) -> bool:
        cells = self._cells
        for area in areas:
            sheet, top, left, bottom, right = area
            if top == bottom and right - left < _SHORT_ROW:
                for column in range(left, right + 1):
                    if (sheet, top, column, top, column) in cells:
                        return True
            elif next(self.within(area), None):
                return True
        return False

    def first_in(self, areas: Iterable[Area]) -> Area | None:
        return next(self.in_any(areas), None)


class Dependencies:
    """`order` has each formula after those that it reads. `circular` has at least one whole circle of each knot."""

    def __init__(self, formulas: Mapping[Area, Formula]) -> None:
        self._formulas = formulas
        self.order: list[Area] = []
        self.circular: set[Area] = set()
        self._pending = CellSet(formulas)
        for cell in formulas:
            if cell not in self._pending:
                continue
            # In the order of the file, most formulas come after all that they read.
            if self._pending.has_any(formulas[cell].needs):
                self._walk(cell)
            else:
                self._pending.remove(cell)
                self.order.append(cell)

    def _needs(self, cell: Area) -> Iterator[Area]:
        return self._pending.in_any(self._formulas[cell].needs)

    def _walk(self, start: Area) -> None:
        path, depths = [(start, self._needs(start))], {start: 0}
        # For each cell on the path, the shallowest one that it is known to lead back to.
        returns = [1]
        while path:
            cell, needs = path[-1]
            needed = next(needs, None)
            if needed is None:
                path.pop()
                del depths[cell]
                self._pending.remove(cell)
                self.order.append(cell)
                if (back := returns.pop()) <= len(path):
                    self.circular.add(cell)
                if path:
                    returns[-1] = min(returns[-1], back)
            elif needed in depths:
                returns[-1] = min(returns[-1], depths[needed])
            else:
                depths[needed] = len(path)
                path.append((needed, self._needs(needed)))
                returns.append(len(path))

    def upstream(self, areas: Iterable[Area]) -> set[Area]:
        """The formulas in these areas, and every formula that they follow from."""
        unseen, pending, found = CellSet(self._formulas), list(areas), set()
        while pending:
            for cell in unseen.within(pending.pop()):
                unseen.remove(cell)
                found.add(cell)
                pending += self._formulas[cell].needs
        return found

    def downstream(self, sources: Iterable[Area]) -> set[Area]:
        """The sources, and every formula that follows from one of them."""
        found = set(sources)
        marked = CellSet(found)
        for cell in self.order if found else ():
            if marked.has_any(self._formulas[cell].needs):
                marked.add(cell)
                found.add(cell)
        return found
