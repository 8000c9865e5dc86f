"""From a lesson to a finished workbook in memory: draw, calculate, and compare with NumPy."""

from typing import Any, NamedTuple

from excel_nn.basics.errors import VerificationError
from excel_nn.basics.memory import collector_paused
from excel_nn.engines import Engine, OpenBook
from excel_nn.lessons import practice_of
from excel_nn.locales import speaking
from excel_nn.making.assembly import assemble
from excel_nn.sheet.writing import write
from excel_nn.teaching.comparison import Reference, compare
from excel_nn.teaching.lesson import Lesson
from excel_nn.teaching.page import MATCHES
from excel_nn.xlsx import Package
from excel_nn.xlsx.seal import seal


class Made(NamedTuple):
    """`findings` holds the lesson's own figures."""

    package: Package
    formulas: int
    findings: dict[str, Any]
    reference: Reference


@collector_paused()
def make(template: str, lesson: Lesson, engine: Engine) -> Made:
    with speaking(lesson.lang):
        drawn, canvases, expected = assemble(template, lesson)
        written = write(drawn, canvases)
    book, reference = OpenBook(engine, written.package), Reference(lesson, practice_of(template, lesson), drawn.inputs)
    # Taken first: comparing may step a circular workbook on.
    (finished, errors), status = written.calculated(book.read), book.values("self_check_code")
    problems = [*compare(reference, book), *errors]
    if problems or status != [MATCHES]:
        raise VerificationError(
            f"its formulas disagree with NumPy. {problems[0] if problems else 'its self-check fails'}."
        )
    return Made(seal(finished), written.formulas, lesson.findings(expected), reference)
