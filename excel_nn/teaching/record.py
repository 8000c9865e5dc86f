"""The hidden sheet on which a workbook describes itself. Cells survive any application's save."""

import json
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.sheet import Block, Book, Cells, Grid, Sheet, Stack, theme
from excel_nn.xlsx import Package

FORMAT_VERSION = 2
_WITH_PRACTICE_SINCE_2 = ("activation", "backprop", "layer", "perceptron", "rbf", "sigmoid-fit")

_NAME = "excel_nn_record"
_CHARACTERS_PER_CELL = 30_000


def draw_record(book: Book, template: str, spec: dict[str, Any], values_as_built: Block) -> None:
    text = json.dumps({"format": FORMAT_VERSION, "template": template, "spec": spec}, separators=(",", ":"))
    # No piece may end in a space that an application could trim.
    text = text.replace(" ", r"\u0020")
    starts = range(0, len(text), _CHARACTERS_PER_CELL)
    pieces = Cells.column((text[start : start + _CHARACTERS_PER_CELL] for start in starts), theme.OVERFLOW)
    book.sheets.append(Sheet("excel-nn", Stack(Grid(book.name(_NAME, pieces).rows), values_as_built), hidden=True))


def read_record(package: Package) -> tuple[str, dict[str, Any]]:
    """The template's name and the spec."""
    if _NAME not in package.names and ("self_check_code" in package.names or "excel-nn" in package.sheets):
        raise InputError(f"{package.label}: its hidden sheet 'excel-nn', or the name on it, has been deleted.")
    if _NAME not in package.names:
        raise InputError(f"{package.label}: excel-nn did not build this workbook, so it has no model to compare with.")
    try:
        record = json.loads("".join(str(row[0]) for row in package.stored(package.names[_NAME])))
        if record["format"] > FORMAT_VERSION:
            raise InputError(f"{package.label}: a newer excel-nn built this workbook. Upgrade excel-nn.")
        lacks_practice = record["format"] < 2 and record["template"] in _WITH_PRACTICE_SINCE_2
        return str(record["template"]), dict(record["spec"]) | ({"practice": False} if lacks_practice else {})
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{package.label}: its hidden sheet 'excel-nn' has been altered. Build it again.") from error
