"""Scripted students, who fill in a hand-out as people do: by the look of its cells."""

from pathlib import Path

import openpyxl

GREEN = "FFDDF3EA"


def blanks(sheet) -> list:
    """In the order of the numbers that stand before them."""
    green = (cell for row in sheet.iter_rows() for cell in row if cell.fill.fgColor.rgb == GREEN)
    return sorted(green, key=lambda cell: cell.offset(0, -1).value)


def solved(handout) -> list[str]:
    return [cell.value for cell in blanks(openpyxl.load_workbook(handout.solution).active)]


def fill_in(handout, entries: list, path: Path, **named) -> Path:
    """In an entry, {name} stands for the address of that given or task. `named` overwrites named cells."""
    book = openpyxl.load_workbook(handout.path)
    addresses = {name: each.value.rpartition("!")[2].replace("$", "") for name, each in book.defined_names.items()}
    for cell, entry in zip(blanks(book.active), entries, strict=True):
        cell.value = entry.format(**addresses) if isinstance(entry, str) else entry
    for name, value in named.items():
        book.active[addresses.get(name, name)] = value.format(**addresses) if isinstance(value, str) else value
    path.parent.mkdir(exist_ok=True)
    book.save(path)
    return path
