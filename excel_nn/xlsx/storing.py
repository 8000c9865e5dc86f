"""Writing values into a finished file: typed inputs, formula results and chart caches."""

from bisect import bisect_left
from collections.abc import Callable, Mapping

from lxml import etree

from excel_nn.xlsx.area import Area, CellError, Rows, Value
from excel_nn.xlsx.charts import CHART, chart_parts
from excel_nn.xlsx.package import MAIN, Element, Package, escape, position

_VALUE = f"{MAIN}v"
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}

Reader = Callable[[Area], Rows]


def reader_of(values: Mapping[Area, Value]) -> Reader:
    def read(area: Area) -> Rows:
        rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
        return [[values.get(Area.cell(area.sheet, row, column)) for column in columns] for row in rows]

    return read


def store(package: Package, read: Reader, typed: Mapping[Area, Rows] | None = None) -> Package:
    """Give a copy that holds the `typed` constants, and what `read` says for each formula and chart."""
    changed = {}
    for sheet, part in package.sheets.items():
        root = changed[part] = package.xml(part)
        for area, rows in (typed or {}).items():
            if area.sheet == sheet:
                for row, column in area.positions():
                    _store_constant(_cell(root, row, column), rows[row - area.top][column - area.left])
        _store_results(root, sheet, read)
    return store_charts(package.with_parts(changed), read)


def store_charts(package: Package, read: Reader) -> Package:
    charts = chart_parts(package)
    for root in charts.values():
        _store_chart(root, package, read)
    return package.with_parts(charts)


def _store_results(root: Element, sheet: str, read: Reader) -> None:
    cells: dict[tuple[int, int], Element] = {}
    for formula in list(root.iter(f"{MAIN}f")):
        if formula.get("t") == "array" and (spill := Area.parse(formula.get("ref", ""))):
            cells |= {at: _cell(root, *at) for at in spill.positions()}
        elif (cell := formula.getparent()) is not None:
            cells[position(cell)] = cell
    if cells:
        rows = read(Area(sheet, 1, 1, max(row for row, _ in cells), max(column for _, column in cells)))
        for (row, column), cell in cells.items():
            _store_value(cell, rows[row - 1][column - 1])


def kind_and_text(value: Value) -> tuple[str, str]:
    if type(value) is float:
        return "n", repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return "b", str(int(value))
    if isinstance(value, (float, int)):
        return kind_and_text(float(value))
    if isinstance(value, CellError):
        return "e", value.code
    return "str", value or ""


def _store_value(cell: Element, value: Value) -> None:
    kind, text = kind_and_text(value)
    holder = next(cell.iterchildren(_VALUE), None)
    if holder is None:
        holder = etree.SubElement(cell, _VALUE)
    cell.set("t", kind)
    holder.text = escape(text) if kind == "str" else text


def _store_constant(cell: Element, value: Value) -> None:
    del cell[:]
    cell.set("t", "inlineStr" if isinstance(value, str) else "n")
    if isinstance(value, str):
        etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t", _KEEP_SPACES).text = escape(value)
    elif value is not None:
        _store_value(cell, value)


def _cell(root: Element, row: int, column: int) -> Element:
    """Find a cell, adding it in its place if the file left it out for being empty."""
    line = _child(next(root.iter(f"{MAIN}sheetData")), "row", str(row), lambda it: int(it.get("r", 0)) - row)
    return _child(line, "c", Area.cell("", row, column).address(), lambda it: position(it)[1] - column)


def _child(parent: Element, tag: str, address: str, offset: Callable[[Element], int]) -> Element:
    index = bisect_left(parent, 0, key=offset)
    if index == len(parent) or offset(parent[index]):
        parent.insert(index, etree.Element(MAIN + tag, r=address))
    return parent[index]


def _store_chart(root: Element, package: Package, read: Reader) -> None:
    for kind in ("num", "str"):
        for reference in root.iter(f"{CHART}{kind}Ref"):
            area = Area.parse(reference.findtext(f"{CHART}f") or "")
            if not area or area.sheet not in package.sheets:
                continue
            etree.strip_elements(reference, f"{CHART}{kind}Cache")
            cache = etree.Element(f"{CHART}{kind}Cache")
            reference.insert(1, cache)
            etree.SubElement(cache, f"{CHART}ptCount", val=str(area.size))
            for index, value in enumerate(value for row in read(area) for value in row):
                found, text = kind_and_text(value)
                if found == "n" or kind == "str":
                    point = etree.SubElement(cache, f"{CHART}pt", idx=str(index))
                    etree.SubElement(point, f"{CHART}v").text = text
