"""What a gradebook remembers, on a hidden sheet, so that late work can be added to it. Cells survive any save."""

import base64
import json
import os
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from excel_nn.basics.errors import InputError
from excel_nn.classroom.marks import HandIn
from excel_nn.sheet import Book, Cells, Grid, Sheet, theme
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents

_FORMAT = 1
_NAME = "gradebook_record"
_CHARACTERS_PER_CELL = 30_000


@dataclass(frozen=True)
class Record:
    """`returned` has each file as the program marked it, and `rows` the table as it was written.

    `labels` has the name and the file that each row shows. `absent` has the code behind each name with no file,
    and `notes` what the teacher wrote beside that name.
    """

    returned: list[HandIn] = field(default_factory=list)
    rows: list[HandIn] = field(default_factory=list)
    labels: list[tuple[str, str]] = field(default_factory=list)
    absent: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    unreadable: list[tuple[Path, str]] = field(default_factory=list)


def draw_record(book: Book, record: Record, folder: Path) -> None:
    """Paths are kept from the gradebook's `folder`, so that it can be moved along with the hand-ins."""

    def plain(item: object) -> object:
        return _seen_from(folder, item) if isinstance(item, Path) else vars(item)

    document = json.dumps({"format": _FORMAT, "record": record}, default=plain)
    text = base64.b32encode(zlib.compress(document.encode())).decode()
    pieces = (text[start : start + _CHARACTERS_PER_CELL] for start in range(0, len(text), _CHARACTERS_PER_CELL))
    cells = book.name(_NAME, Cells.column((f"r{piece}" for piece in pieces), theme.OVERFLOW))
    book.sheets.append(Sheet("excel-nn record", Grid(cells.rows), hidden=True))


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # It is on another drive.
        return str(path.resolve())


def read_record(package: Package, folder: Path) -> Record | None:
    """Nothing, if the workbook has none, or has lost it."""
    if _NAME not in package.names:
        return None
    values = Contents.of(package).values
    try:
        text = "".join(str(values.get(cell))[1:] for cell in package.names[_NAME].cells())
        document = json.loads(zlib.decompress(base64.b32decode(text)))
        if document["format"] > _FORMAT:
            raise InputError(f"{package.label}: a newer excel-nn wrote this gradebook. Upgrade excel-nn.")
        record = TypeAdapter(Record).validate_python(document["record"])
    except (ValueError, zlib.error):
        return None

    def found(path: Path) -> Path:
        return Path(_seen_from(Path(), folder.resolve() / path))

    return replace(
        record,
        returned=[replace(each, path=found(each.path)) for each in record.returned],
        rows=[replace(each, path=found(each.path)) for each in record.rows],
        unreadable=[(found(path), reason) for path, reason in record.unreadable],
    )
