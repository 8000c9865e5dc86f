"""Which cells a workbook's charts draw, and the copies of their values that the charts keep."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.package import Element, Package, unescape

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


def cached_points(package: Package) -> Iterator[tuple[Area, str]]:
    """Each cell of which a chart keeps a copy, and that copy."""
    for root in chart_parts(package).values():
        for reference in root.iter(f"{CHART}numRef", f"{CHART}strRef"):
            area = Area.parse(reference.findtext(f"{CHART}f") or "")
            for point in reference.iter(f"{CHART}pt") if area else ():
                if area and (index := point.get("idx", "")).isdecimal() and int(index) < area.size:
                    row, column = divmod(int(index), area.width)
                    cell = Area.cell(area.sheet, area.top + row, area.left + column)
                    yield cell, unescape(point.findtext(f"{CHART}v") or "")
