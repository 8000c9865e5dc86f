"""Comparing a calculated workbook with its NumPy model."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.engines import OpenBook
from excel_nn.sheet.book import Input
from excel_nn.teaching.lesson import NOTICE, Cellwise, Lesson, Notice, Results
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.problems import Problem, shown
from excel_nn.xlsx import Value, why_unevaluated


def _agrees(actual: Value, expected: Value | Notice, tolerance: float) -> bool:
    if expected is NOTICE:
        return isinstance(actual, str) and actual != ""
    if isinstance(actual, float) and isinstance(expected, float):
        return abs(actual - expected) <= tolerance
    # Through xlwings, empty text cannot be told from an empty cell.
    return actual == expected or (actual, expected) == (None, "")


def compare(
    lesson: Lesson, drawn: LessonBook, book: OpenBook, watch: Callable[[Results], None] = lambda expected: None
) -> list[Problem]:
    """Hold the workbook's named results to NumPy's, for the inputs that it has now.

    `drawn` tells the inputs' rules and shapes. `watch` is called in each state that is compared.
    """
    if problems := list(_unusable_inputs(drawn, book)):
        return problems
    if problem := _misshapen(book, "input_problem", 1) or _misshapen(book, "inputs_ok", 1):
        return [problem]
    if (complaint := book.values("input_problem")[0]) and isinstance(complaint, str):
        return [Problem("", f"the workbook refuses its inputs: {complaint}", "input")]
    inputs = {name: _values_now(book, name, entry) for name, entry in drawn.inputs.items()}
    for edits, expected in lesson.trials(inputs):
        for name, value in edits.items():
            book.set(name, value)
        watch(expected)
        if problems := list(_wrong_results(expected | drawn.also_expects(inputs), book)):
            break
    return problems


def _values_now(book: OpenBook, name: str, entry: Input) -> NDArray[Any]:
    values = [None if value == "" else value for value in book.values(name)]
    return np.array(values, entry.values.dtype).reshape(entry.values.shape)


def _address(book: OpenBook, name: str, index: int) -> str:
    return str(list(book.scattered.get(name) or book.package.area(name).cells())[index])


def _misshapen(book: OpenBook, name: str, count: int) -> Problem | None:
    if name not in book.package.names:
        return Problem("", f"the defined name {name} is missing, or its cells have been deleted", "name")
    area = book.package.area(name)
    if book.size(name) != count:
        return Problem(str(area), f"{name} has {area.size} cells, but was built with {count}", "name")
    return None


def _unusable_inputs(drawn: LessonBook, book: OpenBook) -> Iterator[Problem]:
    for name, entry in drawn.inputs.items():
        if problem := _misshapen(book, name, len(entry.cells)):
            yield problem
            continue
        for index, value in enumerate(book.values(name)):
            if not entry.rule.admits(value):
                message = f"{name} must be {entry.rule.describe()}, but is {shown(value)}"
                yield Problem(_address(book, name, index), message, "input", actual=value)
                break


def _wrong_results(expected: Results, book: OpenBook) -> Iterator[Problem]:
    for name, values in expected.items():
        wanted = Cellwise.of(values).pairs
        if problem := _misshapen(book, name, len(wanted)):
            yield problem
            continue
        for index, (actual, (value, tolerance)) in enumerate(zip(book.values(name), wanted, strict=True)):
            if reason := why_unevaluated(actual):
                yield Problem(_address(book, name, index), f"could not evaluate {name}: {reason}", "unevaluated")
                break
            if not _agrees(actual, value, tolerance):
                message = f"{name} is {shown(actual)}, but NumPy gives {shown(value)}"
                yield Problem(
                    _address(book, name, index),
                    message,
                    "result",
                    "",
                    shown(value) if value is NOTICE else value,
                    actual,
                )
                break
