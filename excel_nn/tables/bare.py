"""A quick way through a long file that an instrument or a program wrote: a header, and then only numbers and commas."""

import csv
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import decoded, read_bytes
from excel_nn.tables.frames import Frame, Origin
from excel_nn.tables.limits import Limits
from excel_nn.tables.sources import Source
from excel_nn.tables.table import Column, Hints, Table, read_table
from excel_nn.tables.timeline import holds_dates

_LONG, _JUDGED_LINES = 200_000, 200
_IN_A_NUMBER = b"0123456789+-.eE"


def read_long_table(origin: Origin, limits: Limits, hints: Hints) -> Table:
    """Gives what `read_table` does. That judges the first lines, and takes over if the rest are anything but bare."""
    if isinstance(origin, Path) and hints.decimal != "comma" and len(content := read_bytes(origin)) > _LONG:
        with suppress(ValueError, csv.Error, InputError):
            return _bare(origin, content.replace(b"\r\n", b"\n").rstrip(b"\n"), limits, hints)
    return read_table(origin, limits, hints)


def _bare(path: Path, content: bytes, limits: Limits, hints: Hints) -> Table:
    header, _, body = content.partition(b"\n")
    rows, width = body.count(b"\n") + 1, body.partition(b"\n")[0].count(b",") + 1
    if b"." not in body or body.translate(None, _IN_A_NUMBER) != b"\n".join([b"," * (width - 1)] * rows):
        raise ValueError("not only numbers")
    limits.refuse_more(path, rows, rows * width)
    first = [decoded(header, path, hints.encoding), *map(bytes.decode, body.split(b"\n", _JUDGED_LINES)[:-1])]
    head = read_table(Frame(list(csv.reader(first)), has_header=None), limits, hints)
    is_plain = len(head.columns) == width > 1 and head.lines == list(range(2, len(first) + 1))
    if not is_plain or not all(it.has_header and not holds_dates(it) for it in head.columns):
        raise ValueError("not one header over plain numbers")
    numbers = list(map(float, body.replace(b"\n", b",").split(b",")))
    if not abs(sum(numbers)) < float("inf"):
        raise ValueError("too large")
    columns = [_without_gaps(it.name, numbers[index::width]) for index, it in enumerate(head.columns)]
    return replace(head, path=path, source=Source([], ","), columns=columns, lines=list(range(2, rows + 2)))


def _without_gaps(name: str, numbers: list[float]) -> Column:
    column = Column(name, list(numbers))
    column.gaps, column.present, column.plain = [False] * len(numbers), column.entries, numbers
    return column
