"""From a lesson to a finished workbook in memory: draw, calculate, and compare with NumPy."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from excel_nn.basics.errors import InputError, VerificationError
from excel_nn.basics.memory import collector_paused
from excel_nn.engines import Engine, OpenBook, start
from excel_nn.lessons import practice_of
from excel_nn.locales import speaking
from excel_nn.making.assembly import assemble
from excel_nn.sheet.writing import Written
from excel_nn.teaching.comparison import Reference, compare, wrong_results
from excel_nn.teaching.lesson import Lesson, Trial
from excel_nn.teaching.page import BAD_INPUT, MATCHES
from excel_nn.teaching.problems import Problem
from excel_nn.teaching.record import add_blueprint
from excel_nn.xlsx import Package
from excel_nn.xlsx.seal import seal


class Made(NamedTuple):
    """`findings` holds the lesson's own figures."""

    package: Package
    formulas: int
    findings: dict[str, Any]
    reference: Reference


def _tried_afresh(package: Package, example: Trial) -> list[Problem]:
    """After an edit, formualizer takes several times the memory of its first calculation."""
    with start("formualizer") as engine:
        book = OpenBook(engine, package)
        for name, values in example[0].items():
            book.set(name, values)
        return list(wrong_results(example[1], book))


@collector_paused()
def make(template: str, lesson: Lesson, engine: Engine, edits: Mapping[str, Any] = {}) -> Made:
    """It must also be right after the `edits` of its inputs, which it does not keep."""
    with speaking(lesson.lang), ThreadPoolExecutor(2) as other_cores:
        drawn, canvases, expected = assemble(template, lesson)
        written = Written(drawn, canvases)
        book = OpenBook(engine, bare := written.for_an_engine())
        # The engine calculates while the rest of the file is made.
        calculation = other_cores.submit(book.values, "self_check_code")
        further = other_cores.map(partial(_tried_afresh, bare), lesson.further_examples())
        add_blueprint(drawn, canvases, expected)
        written.write_rows(canvases[-1])
        written.frame()
        status = calculation.result()
        # Taken first: comparing may change the inputs.
        finished, errors = written.calculated(book.read)
    reference = Reference(lesson, practice_of(template, lesson), drawn.inputs)
    has_only_these_results = status != [BAD_INPUT] and not drawn.iterates
    problems = [*(wrong_results(expected, book) if has_only_these_results else compare(reference, book)), *errors]
    problems += chain.from_iterable(further)
    if edits and not problems:
        for name, values in edits.items():
            book.set(name, values)
        problems = [*compare(reference, book)]
    if problems and isinstance(problems[0], Problem) and problems[0].kind == "input":
        raise InputError(f"{template}: {problems[0].message}")
    if problems or status != [MATCHES]:
        raise VerificationError(
            f"its formulas disagree with NumPy. {problems[0] if problems else 'its self-check fails'}."
        )
    return Made(seal(finished), written.formulas, lesson.findings(expected), reference)
