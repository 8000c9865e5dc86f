"""Checking a workbook: recalculate every formula, and compare the results with NumPy's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from excel_nn.catalog import list_templates
from excel_nn.comparison import Problem, compare
from excel_nn.engines import OpenBook, start
from excel_nn.errors import InputError
from excel_nn.files import PathLike, several
from excel_nn.lessons import Lesson, lesson_type
from excel_nn.lessons.common.page import LessonBook
from excel_nn.lessons.common.record import read_record
from excel_nn.specs import validated
from excel_nn.xlsx import Package


@dataclass(frozen=True)
class Checked:
    """`problems` has a list for each engine that ran. `error` says why none could."""

    path: Path
    template: str
    problems: dict[str, list[Problem]]
    error: str = ""

    @property
    def passed(self) -> bool:
        return not self.error and not any(self.problems.values())


def described(package: Package) -> tuple[str, Lesson, LessonBook]:
    """The template and the spec that a workbook carries, and the inputs and names that they give."""
    template, keys = read_record(package)
    if template not in list_templates():
        raise InputError(f"{package.label}: this excel-nn has no template '{template}'. Upgrade excel-nn.")
    lesson = validated(lesson_type(template), keys, f"{package.label}, hidden sheet 'excel-nn'")
    drawn = LessonBook()
    lesson.draw(drawn)
    return template, lesson, drawn


def check(book: PathLike, engines: Sequence[str] = ()) -> Checked:
    """Check one workbook, on the inputs that it has now. Stored values are never trusted.

    The default engine is `formulas`, or formualizer for a circular workbook.
    """
    package = Package.open(Path(book))
    template, lesson, drawn = described(package)
    if drawn.iterates and not package.iterates:
        raise InputError(f"{package.label}: it was saved with iterative calculation off. Switch that on and save.")
    problems = {}
    for name in several(engines) or ["formualizer" if drawn.iterates else "formulas"]:
        with start(name) as engine:
            problems[name] = compare(lesson, drawn, OpenBook(engine, package))
    return Checked(Path(book), template, problems)


def check_all(places: Iterable[PathLike] | PathLike, engines: Sequence[str] = ()) -> list[Checked]:
    """Check workbooks and the workbooks under folders. One that cannot be read does not stop the others."""
    reports = []
    for place in map(Path, several(places)):
        # Excel keeps a lock file called ~$NAME beside an open workbook.
        books = sorted(place.rglob("[!~]*.[xX][lL][sS][xX]")) if place.is_dir() else [place]
        if not books:
            reports.append(Checked(place, "", {}, f"{place}: there is no .xlsx workbook in this folder."))
        for book in books:
            try:
                reports.append(check(book, engines))
            except InputError as error:
                reports.append(Checked(book, "", {}, str(error)))
    return reports
