"""Which cells a workbook's charts draw, and the copies of their values that the charts keep."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.limits import LAST_COLUMN
from excel_nn.xlsx.package import MAIN, Element, Package, unescape

CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"


class Plotted(NamedTuple):
    """One series. `name` is a text or a cell; x and y are None if they are not cells."""

    name: str | Area
    x: Area | None
    y: Area | None


class Plot(NamedTuple):
    title: str
    series: list[Plotted]


def chart_parts(package: Package) -> dict[str, Element]:
    return {part: package.xml(part) for part in package.parts if re.fullmatch(r"xl/charts/chart\w*\.xml", part)}


def _source(series: Element, *tags: str) -> Area | None:
    texts = (series.findtext(f"{CHART}{tag}/*/{CHART}f") for tag in tags)
    return Area.parse(next(filter(None, texts), ""))


def plots(package: Package) -> Iterator[Plot]:
    for root in chart_parts(package).values():
        title = "".join(run.text or "" for run in root.iterfind(f"{CHART}chart/{CHART}title//{{*}}t"))
        found = []
        for series in root.iter(f"{CHART}ser"):
            name = _source(series, "tx") or series.findtext(f"{CHART}tx//{CHART}v") or ""
            found.append(Plotted(name, _source(series, "xVal", "cat"), _source(series, "yVal", "val")))
        yield Plot(title, found)


def _hidden_lines(package: Package, sheet: str) -> tuple[set[int], set[int]]:
    """Rows and columns."""
    root, rows, columns, row = package.xml(package.sheets[sheet]), set[int](), set[int](), 0
    for line in root.iterfind(f"{MAIN}sheetData/{MAIN}row"):
        row = int(line.get("r") or row + 1)
        if line.get("hidden") in ("1", "true"):
            rows.add(row)
    for line in root.iterfind(f"{MAIN}cols/*"):
        if line.get("hidden") in ("1", "true"):
            columns.update(range(int(line.get("min", 1)), min(int(line.get("max", 0)), LAST_COLUMN) + 1))
    return rows, columns


def cached_points(package: Package) -> Iterator[tuple[Area, str]]:
    """Each cell of which a chart keeps a copy, and that copy."""
    hidden_lines = cache(partial(_hidden_lines, package))
    for root in chart_parts(package).values():
        for reference in root.iter(f"{CHART}numRef", f"{CHART}strRef"):
            if not (area := Area.parse(reference.findtext(f"{CHART}f") or "")):
                continue
            rows: Sequence[int] = range(area.top, area.bottom + 1)
            columns: Sequence[int] = range(area.left, area.right + 1)
            # A copy that is shorter than its range leaves out the hidden cells, and numbers the rest without gaps.
            if reference.find(f"*/{CHART}ptCount[@val='{area.size}']") is None and area.sheet in package.sheets:
                hidden_rows, hidden_columns = hidden_lines(area.sheet)
                rows = [row for row in rows if row not in hidden_rows]
                columns = [column for column in columns if column not in hidden_columns]
            for point in reference.iter(f"{CHART}pt"):
                if (index := point.get("idx", "")).isdecimal() and int(index) < len(rows) * len(columns):
                    row, column = divmod(int(index), len(columns))
                    yield Area.cell(area.sheet, rows[row], columns[column]), unescape(point.findtext(f"{CHART}v") or "")
