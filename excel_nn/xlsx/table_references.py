"""Which cells a reference such as Sales[Price] or Sales[[#This Row],[Price]] stands for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.package import MAIN, Package, unescape

# Within the brackets, an apostrophe makes the next character part of a column's name.
_COLUMN = r"(?:'.|[^\[\]'])*"
BRACKETS = rf"\[(?:'.|[^\[\]']|\[{_COLUMN}\])*\]"


class SheetTable(NamedTuple):
    area: Area
    headers: int
    totals: int
    columns: list[str]

    def part(self, brackets: str, row: int) -> Area | None:
        """`row` is that of the formula."""
        items = re.findall(rf"\[({_COLUMN})\]", brackets)
        first, last = self.area.top + self.headers, self.area.bottom - self.totals
        bands = {
            "#all": (self.area.top, self.area.bottom),
            "#data": (first, last),
            "#headers": (self.area.top, first - 1),
            "#totals": (last + 1, self.area.bottom),
            "#this row": (max(row, first), min(row, last)),
        }
        rows = [bands[item.casefold()] for item in items if item.casefold() in bands] or [(first, last)]
        names = [re.sub("'(.)", r"\1", item).casefold() for item in items if item and item.casefold() not in bands]
        top, bottom = min(top for top, _ in rows), max(bottom for _, bottom in rows)
        if top > bottom or not set(names) <= set(self.columns):
            return None
        columns = [self.area.left + self.columns.index(name) for name in names] or [self.area.left, self.area.right]
        return Area(self.area.sheet, top, min(columns), bottom, max(columns))


def sheet_tables(package: Package) -> Iterator[tuple[str, SheetTable]]:
    for sheet, part in package.sheets.items():
        for linked in package.linked("table", part).values():
            root = package.xml(linked)
            if area := Area.parse(root.get("ref", ""), sheet):
                columns = [unescape(each.get("name", "")).casefold() for each in root.iter(f"{MAIN}tableColumn")]
                counts = int(root.get("headerRowCount", 1)), int(root.get("totalsRowCount", 0))
                yield root.get("displayName", "").casefold(), SheetTable(area, *counts, columns)
