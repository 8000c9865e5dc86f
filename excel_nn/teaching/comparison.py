"""Comparing a calculated workbook with its NumPy model."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.engines import OpenBook
from excel_nn.sheet.rules import Given
from excel_nn.teaching.exercise import Exercise
from excel_nn.teaching.lesson import NOTICE, Cellwise, Lesson, Notice, Results
from excel_nn.teaching.practice import expect_practice
from excel_nn.teaching.problems import Problem, shown
from excel_nn.xlsx import Value, why_unevaluated


def _agrees(actual: Value, expected: Value | Notice, tolerance: float) -> bool:
    if expected is NOTICE:
        return isinstance(actual, str) and actual != ""
    if isinstance(actual, float) and isinstance(expected, float):
        return abs(actual - expected) <= tolerance
    # Through xlwings, empty text cannot be told from an empty cell.
    return actual == expected or (actual, expected) == (None, "")


@dataclass
class Reference:
    """What a workbook is held to. Its lesson may have gained inputs and results since it was built.

    `inputs` and `results` are those that it has; None stands for all results. `newer_input` gives any other's value.
    """

    lesson: Lesson
    exercise: Exercise | None
    inputs: Mapping[str, Given]
    results: Container[str] | None = None
    newer_input: Callable[[str], NDArray[Any]] | None = None


class _Inputs(dict[str, NDArray[Any]]):
    def __init__(self, reference: Reference, book: OpenBook) -> None:
        self._newer = reference.newer_input
        for name, entry in reference.inputs.items():
            values = [None if value == "" else entry.rule.number_for(value) for value in book.values(name)]
            self[name] = np.array(values, entry.values.dtype).reshape(entry.values.shape)

    def __missing__(self, name: str) -> NDArray[Any]:
        if not self._newer:
            raise KeyError(name)
        return self._newer(name)


def compare(
    reference: Reference, book: OpenBook, watch: Callable[[Results], None] = lambda expected: None
) -> list[Problem]:
    """Hold the workbook's named results to NumPy's, for the inputs that it has now.

    `watch` is called in each state that is compared.
    """
    if problems := list(_unusable_inputs(reference.inputs, book)):
        return problems
    if problem := _misshapen(book, "input_problem", 1) or _misshapen(book, "inputs_ok", 1):
        return [problem]
    if (complaint := book.values("input_problem")[0]) and isinstance(complaint, str):
        return [Problem("", f"the workbook refuses its inputs: {complaint}", "input")]
    inputs, known = _Inputs(reference, book), reference.results
    for edits, expected in reference.lesson.trials(inputs):
        for name, value in edits.items():
            book.set(name, value)
        watch(expected)
        every = expected | expect_practice(reference.exercise, inputs)
        if problems := list(
            wrong_results({name: every[name] for name in every if known is None or name in known}, book)
        ):
            break
    return problems


def _address(book: OpenBook, name: str, index: int) -> str:
    return str(list(book.scattered.get(name) or book.package.area(name).cells())[index])


def _misshapen(book: OpenBook, name: str, count: int) -> Problem | None:
    if name not in book.package.names:
        return Problem("", f"the defined name {name} is missing, or its cells have been deleted", "name")
    area = book.package.area(name)
    if book.size(name) != count:
        return Problem(str(area), f"{name} has {area.size} cells, but was built with {count}", "name")
    return None


def _unusable_inputs(inputs: Mapping[str, Given], book: OpenBook) -> Iterator[Problem]:
    for name, entry in inputs.items():
        if problem := _misshapen(book, name, entry.values.size):
            yield problem
            continue
        for index, value in enumerate(book.values(name)):
            if not entry.rule.admits(value):
                message = f"{name} must be {entry.rule.describe()}, but is {shown(value)}"
                yield Problem(_address(book, name, index), message, "input", actual=value)
                break


def wrong_results(expected: Results, book: OpenBook) -> Iterator[Problem]:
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
