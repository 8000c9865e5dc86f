"""Lists to read off a curve: unknowns, whose y was measured, and new values of x."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from excel_nn.basics.errors import InputError
from excel_nn.tables.curve_columns import NAMED_LIKE_Y
from excel_nn.tables.dates import date_readings
from excel_nn.tables.frames import Origin
from excel_nn.tables.limits import Limits
from excel_nn.tables.numbers import lacks_number, mostly_numbers, readings
from excel_nn.tables.paired import Paired, group_names
from excel_nn.tables.selection import unfit
from excel_nn.tables.sources import Source, entry_text, read_lists
from excel_nn.tables.table import Column, Hints, Table, read_table
from excel_nn.tables.timeline import holds_dates

_DILUTION = re.compile(r"dilut|factor|развед|разбав|кратност|сұйылт|^(df|dil\.?)$", re.IGNORECASE)
_NAME = re.compile(r"sample|name|patient|well|^id$|образец|проба|сынама|үлгі|№", re.IGNORECASE)
_FOLD = re.compile(r"^1 ?(?::|/|in) ?|^[x×х] ?| ?(?:[x×х]|-?fold)$", re.IGNORECASE)
LARGEST_DILUTION = 1e12


@dataclass(frozen=True)
class Unknown:
    """`y` is None where the reading is missing, and `group` empty unless the curves have groups."""

    name: str
    y: float | None
    dilution: float
    group: str


def read_list_table(origin: Origin, limits: Limits, hints: Hints) -> Table:
    """Unlike a table of data, a list may have one column, or a row or two."""
    source = next(iter(read_lists(origin, limits, hints.sheet, hints.encoding)), Source([]))
    rows = [row for _, row in source.lines]
    # Under a lone heading, 0,5 is one number. With no heading, so it is if some row is nothing else.
    if source.separator == "," and (len(rows[0]) == 1 or any(len(row) == 2 and row[0] == "0" for row in rows)):
        joined = [",".join(map(str, row)) for row in rows]
        rows = [[text] for text in joined] if all(readings(it) or lacks_number(it) for it in joined[1:]) else rows
    filled = [[entry for entry in row if entry != ""] for row in rows]
    if not rows or max(map(len, filled)) > 1:
        return read_table(origin, limits, replace(hints, sheet=source.sheet))
    entries, lines = [row[0] for row in filled], [number for number, _ in source.lines]
    is_headed = getattr(origin, "has_header", None) or not (readings(entries[0]) or date_readings(entries[0]))
    start = int(bool(is_headed) and len(entries) > 1)
    column = Column(entry_text(entries[0]) if start else "column 1", entries[start:], bool(start))
    return Table(origin, source, [column], lines[start:], [], hints)


def _called(table: Table, names: Sequence[str]) -> list[Column]:
    wanted = [name.casefold() for name in names]
    return [column for name in wanted for column in table.columns if column.name.casefold() == name]


def _readings(table: Table, others: list[Column], standards: Paired) -> list[Column]:
    if named := _called(table, standards.y_names) or _called(table, ["y"]):
        return named
    numbers = [it for it in others if mostly_numbers(it.entries) and not _NAME.search(it.name)]
    numbers = [it for it in numbers if len(numbers) == 1 or unfit(it, False) != "an identifier"]
    if like_y := [it for it in numbers if NAMED_LIKE_Y.search(it.name)]:
        return like_y
    if len(numbers) != 1:
        raise InputError(
            f"{table.path}: which column holds the readings? Head it '{standards.y_names[0]}', "
            "and head a column of dilution factors 'dilution'."
        )
    return numbers


def _dilutions(table: Table, column: Column) -> list[float]:
    """10, 1:10, 1/10 and 10x are all tenfold, and an empty cell is undiluted."""
    folds = [_FOLD.sub("", it) if isinstance(it, str) else it for it in column.entries]
    plain = Column(column.name, [1.0 if lacks_number(it) or str(it).casefold() == "neat" else it for it in folds])
    factors = table.numbers(plain, range(len(folds)))
    for row, factor in enumerate(factors):
        if not 1 <= factor <= LARGEST_DILUTION:
            raise table.fault(column, row, "is no dilution factor. Write 10 for a sample that was diluted tenfold.")
    return factors


def unknowns_of(table: Table, standards: Paired) -> list[Unknown]:
    """Each reading is one unknown, also where a row has several."""
    by = _called(table, standards.by)
    if standards.groups and len(by) < len(standards.by):
        raise InputError(f"{table.path}: add a column '{standards.by[-1]}', to say which curve each unknown is on.")
    dilution = next((it for it in table.columns if _DILUTION.search(it.name) and it not in by), None)
    others = [it for it in table.columns if it not in (dilution, *by)]
    ys = _readings(table, others, standards)
    labels = [it for it in others if it not in ys and (_NAME.search(it.name) or not mostly_numbers(it.entries))]
    rows = range(len(table.lines))
    names = [entry_text(labels[0].entries[row]) if labels else str(row + 1) for row in rows]
    factors = _dilutions(table, dilution) if dilution else [1.0] * len(rows)
    known = {name.casefold(): name for name in standards.groups}
    groups = group_names(by, rows) if by else [""] * len(rows)
    for row, group in enumerate(groups):
        if by and group.casefold() not in known:
            raise table.fault(by[0], row, "is not among the groups of the data.")
    values = []
    for column in ys:
        filled = [row for row in rows if not column.gaps[row]]
        values.append(dict(zip(filled, table.numbers(column, filled), strict=True)))
    return [
        Unknown(names[row], each.get(row), factors[row], known.get(groups[row].casefold(), ""))
        for row in rows
        for each in values
    ]


def new_x_of(table: Table, standards: Paired) -> list[float]:
    """From the column that is named as x is, or else the only one."""
    columns = _called(table, standards.selection.features) or table.columns
    if len(columns) > 1:
        raise InputError(f"{table.path}: which column holds the new x? Head it '{standards.selection.features[0]}'.")
    (column,) = columns
    rows = [row for row, gap in enumerate(column.gaps) if not gap]
    is_timeline = standards.x_kind != "number"
    if is_timeline and not holds_dates(column):
        raise InputError(f"{table.path}: x holds dates or times, so write the new x as those too.")
    return table.dates(column, rows) if is_timeline else table.numbers(column, rows)
