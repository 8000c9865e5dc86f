"""Comparing a calculated workbook with its NumPy model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.engines import OpenBook
from excel_nn.lessons import Lesson
from excel_nn.lessons.common.lesson import NOTICE, Cellwise, Notice, Results
from excel_nn.sheet import Book
from excel_nn.sheet.book import Input
from excel_nn.xlsx import Area, Value

_ERROR_CELLS_LISTED = 5


@dataclass(frozen=True)
class Problem:
    cell: str
    message: str

    def __str__(self) -> str:
        return f"{self.cell}: {self.message}" if self.cell else self.message


def _agrees(actual: Value, expected: Value | Notice, tolerance: float) -> bool:
    if expected is NOTICE:
        return isinstance(actual, str) and actual != ""
    if isinstance(actual, float) and isinstance(expected, float):
        return abs(actual - expected) <= tolerance
    # Through xlwings, empty text cannot be told from an empty cell.
    return actual == expected or (actual, expected) == (None, "")


def compare(lesson: Lesson, drawn: Book, book: OpenBook) -> list[Problem]:
    """Hold the workbook to NumPy's results for the inputs that it has now. `drawn` tells their rules and shapes."""
    if problems := list(_unusable_inputs(drawn, book)):
        return problems
    if (complaint := book.values("input_problem")[0]) and isinstance(complaint, str):
        return [Problem("", f"the workbook refuses its inputs: {complaint}")]
    inputs = {name: _values_now(book, name, entry) for name, entry in drawn.inputs.items()}
    for edits, expected in lesson.trials(inputs):
        for name, value in edits.items():
            book.set(name, value)
        if problems := list(_wrong_results(expected, book)):
            break
    errors = (Problem(str(cell), f"shows the error {error}") for cell, error in book.errors())
    return problems + list(islice(errors, _ERROR_CELLS_LISTED))


def _values_now(book: OpenBook, name: str, entry: Input) -> NDArray[Any]:
    values = [None if value == "" else value for value in book.values(name)]
    return np.array(values, entry.values.dtype).reshape(entry.values.shape)


def _address(book: OpenBook, name: str, index: int) -> str:
    area = book.package.area(name)
    row, column = divmod(index, area.width)
    return str(Area.cell(area.sheet, area.top + row, area.left + column))


def _misshapen(book: OpenBook, name: str, count: int) -> Problem | None:
    if name not in book.package.names:
        return Problem("", f"the defined name {name} is missing, or its cells have been deleted")
    area = book.package.area(name)
    if area.height * area.width != count:
        return Problem(str(area), f"{name} has {area.height * area.width} cells, but was built with {count}")
    return None


def _unusable_inputs(drawn: Book, book: OpenBook) -> Iterator[Problem]:
    for name, entry in drawn.inputs.items():
        if problem := _misshapen(book, name, len(entry.cells)):
            yield problem
            continue
        for index, value in enumerate(book.values(name)):
            if not entry.rule.admits(value):
                message = f"{name} must be {entry.rule.describe()}, but is {_shown(value)}"
                yield Problem(_address(book, name, index), message)
                break


def _wrong_results(expected: Results, book: OpenBook) -> Iterator[Problem]:
    for name, values in expected.items():
        wanted = Cellwise.of(values).pairs
        if problem := _misshapen(book, name, len(wanted)):
            yield problem
            continue
        for index, (actual, (value, tolerance)) in enumerate(zip(book.values(name), wanted, strict=True)):
            if not _agrees(actual, value, tolerance):
                message = f"{name} is {_shown(actual)}, but NumPy gives {_shown(value)}"
                yield Problem(_address(book, name, index), message)
                break


def _shown(value: object) -> str:
    if value is None or value == "":
        return "empty"
    return f"{value:.12g}" if isinstance(value, float) else f"'{value}'" if isinstance(value, str) else str(value)
