"""Tables that are already in memory: data frames, dicts of columns, arrays and lists of rows."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError

# How pandas, NumPy and Python write that there is no value.
_NO_VALUE = {"<NA>", "NaT", "None", "nan", "--"}


@dataclass(frozen=True, eq=False)
class Frame:
    """`has_header` is None where only the first row can tell."""

    rows: list[list[Any]]
    has_header: bool | None

    def __str__(self) -> str:
        return "the table"


Origin = Path | Frame


def origin_of(data: Any) -> Origin:
    if isinstance(data, str | os.PathLike):
        return Path(data)
    if isinstance(data, Frame):
        return data
    try:
        if (columns := _columns(data)) is not None:
            if len({len(values) for _, values in columns}) > 1:
                raise InputError("The table's columns are not all of one length.")
            rows = zip(*(values for _, values in columns), strict=True)
            return Frame([[str(name) for name, _ in columns], *map(_cells, rows)], has_header=True)
        listed = data.tolist() if hasattr(data, "tolist") else data
        return Frame([_cells([row] if isinstance(row, str | Real) else row) for row in listed], has_header=None)
    except TypeError as error:
        kinds = "a path, a data frame, a dict of columns, an array or a list of rows"
        raise InputError(f"A table must be {kinds}, not {type(data).__name__}.") from error


def _columns(data: Any) -> list[tuple[Any, list[Any]]] | None:
    if hasattr(data, "reset_index"):
        # An index that has a name, or holds dates, is a column too.
        is_column = any(data.index.names) or str(data.index.dtype).startswith(("datetime", "period"))
        is_column = is_column and set(data.index.names).isdisjoint(getattr(data, "columns", ()))
        data = data.reset_index() if is_column else data.to_frame() if data.ndim == 1 else data
    if hasattr(data, "items"):
        return [(name, list(it.values() if isinstance(it, Mapping) else it)) for name, it in data.items()]
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        names = dict.fromkeys(name for record in data for name in record)
        return [(name, [record.get(name) for record in data]) for name in names]
    names = getattr(data, "columns", None) or getattr(getattr(data, "dtype", None), "names", None) or {}
    return [(name, list(data[name])) for name in names] or None


def _cells(row: Iterable[Any]) -> list[Any]:
    return [value if isinstance(value, str) else _cell(value) for value in row]


def _cell(value: Any) -> Any:
    if (text := str(value)) in _NO_VALUE:
        return ""
    # By its text, so that a float32 of 0.1 stays 0.1. Infinity is left as text, to be refused by its row.
    return float(text) if isinstance(value, Real) and text[-1].isdigit() and "/" not in text else text
