"""The hidden sheet on which a workbook describes itself. Cells survive any application's save."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from excel_nn.basics.errors import InputError
from excel_nn.sheet import Block, Cells, Grid, Sheet, Stack, theme
from excel_nn.sheet.layout import Canvas
from excel_nn.teaching.blueprint import Blueprint
from excel_nn.teaching.packing import packed, unpacked
from excel_nn.teaching.page import LessonBook
from excel_nn.xlsx import Package
from excel_nn.xlsx.ours import BLUEPRINT, SHEET, SPEC, is_ours

FORMAT_VERSION = 4
_FIRST_WITH_BLUEPRINT = 3
_WITH_PRACTICE_SINCE_2 = ("activation", "backprop", "layer", "perceptron", "rbf", "sigmoid-fit")

_CHARACTERS_PER_CELL = 30_000


class Record(NamedTuple):
    """Formats 1 and 2 have no blueprint."""

    template: str
    keys: dict[str, Any]
    format: int
    blueprint: Blueprint | None


def _pieces(text: str) -> Cells:
    starts = range(0, len(text), _CHARACTERS_PER_CELL)
    return Cells.column((text[start : start + _CHARACTERS_PER_CELL] for start in starts), theme.OVERFLOW)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def draw_record(book: LessonBook, template: str, spec: dict[str, Any], values_as_built: Block) -> None:
    text = json.dumps({"format": FORMAT_VERSION, "template": template, "spec": spec}, separators=(",", ":"))
    # No piece may end in a space that an application could trim.
    pieces = book.name(SPEC, _pieces(text.replace(" ", r"\u0020")))
    book.record = set(pieces)
    book.sheets.append(Sheet(SHEET, Stack(Grid(pieces.rows), values_as_built), hidden=True))


def add_blueprint(book: LessonBook, canvases: list[Canvas], results: Iterable[str]) -> None:
    """It can be made only once all else is laid out, so it stands in the margin."""
    spec = "".join(str(cell.content) for cell in book.names[SPEC])
    pieces = book.name(BLUEPRINT, _pieces(packed(Blueprint.of(book, canvases, results), _digest(spec))))
    for row, cell in enumerate(pieces, 1):
        canvases[-1].put([cell], row, 1)


def _text(package: Package, name: str) -> str:
    if name not in package.names:
        raise InputError(f"{package.label}: its hidden sheet '{SHEET}', or a name on it, has been deleted.")
    return "".join(str(row[0] or "") for row in package.stored(package.names[name]))


def read_record(package: Package) -> Record:
    if not is_ours(package):
        raise InputError(f"{package.label}: excel-nn did not build this workbook, so it has no model to compare with.")
    try:
        record, blueprint = json.loads(text := _text(package, SPEC)), None
        if (version := record["format"]) > FORMAT_VERSION:
            raise InputError(f"{package.label}: a newer excel-nn built this workbook. Upgrade excel-nn.")
        if version >= _FIRST_WITH_BLUEPRINT or BLUEPRINT in package.names:
            blueprint, digest = unpacked(_text(package, BLUEPRINT))
            if digest != _digest(text):
                raise ValueError("another spec")
        lacks_practice = version < 2 and record["template"] in _WITH_PRACTICE_SINCE_2
        keys = dict(record["spec"]) | ({"practice": False} if lacks_practice else {})
        return Record(str(record["template"]), keys, version, blueprint)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{package.label}: its hidden sheet '{SHEET}' has been altered. Build it again.") from error
