"""`assign`: a hand-out with its own numbers for each student, and the key and the solutions beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError, VerificationError
from excel_nn.basics.files import PathLike, write_whole
from excel_nn.classroom.enrolling import enrol
from excel_nn.classroom.key import Key, Student
from excel_nn.classroom.worksheet import CODE, NAME, draw_worksheet
from excel_nn.engines import OpenBook, start
from excel_nn.lessons import WITH_EXERCISES, exercise_type
from excel_nn.locales import speaking
from excel_nn.making.specs import Source
from excel_nn.sheet.writing import write
from excel_nn.tables import origin_of
from excel_nn.tables.roster import read_roster
from excel_nn.teaching.exercise import Exercise
from excel_nn.xlsx import Package, Value
from excel_nn.xlsx.seal import holds_work, seal
from excel_nn.xlsx.storing import store


@dataclass(frozen=True)
class Handout:
    """`kept` says that the file had been edited, and so was left as it was."""

    student: str
    identifier: str
    lang: str
    path: Path
    solution: Path
    is_new: bool
    kept: bool


@dataclass(frozen=True)
class Assigned:
    """`left` names the students who are in the key, but no longer on the roster. `sheet` is the roster's."""

    template: str
    key: Path
    solutions: Path
    handouts: list[Handout]
    left: list[str]
    lines_skipped: list[int]
    sheet: str = ""


def assign(
    source: PathLike,
    roster: PathLike | Any,
    output: PathLike,
    *,
    key: PathLike | None = None,
    lang: str | None = None,
    column: str = "",
    sheet: str = "",
    encoding: str = "",
    force: bool = False,
) -> Assigned:
    """Write a hand-out for each student into the folder `output`. Students who are in the key keep their numbers."""
    template, exercise, spec_lang = _exercise(Source.read(source), lang)
    listed = read_roster(origin := origin_of(roster), column, sheet, encoding)
    folder, key_path, solutions = _places(Path(output), key)
    is_first_run = not key_path.exists()
    fresh = Key(template=template, options=exercise.model_dump(), lang=spec_lang, students=[])
    book = fresh if is_first_run else Key.read(key_path)
    if (book.template, book.exercise) != (template, exercise):
        raise InputError(
            f"{key_path}: this key is for another exercise. Choose another folder with -o, or another --key."
        )
    if is_first_run and not force and any(next(each.glob("*.xlsx"), None) for each in (folder, solutions)):
        raise InputError(
            f"{folder}: it has workbooks or solutions already, but there is no {key_path}. "
            "Name their key with --key, choose another folder, or start afresh with --force."
        )
    known = len(book.students)
    book.lang = spec_lang if lang else book.lang
    enrol(book, listed.pupils, origin, lang_is_given=bool(lang))
    # First, since a hand-out whose key is lost cannot be graded.
    book.write(key_path)
    handouts, print_paper = [], _printer(exercise)
    for index, student in enumerate(book.students):
        if student.on_roster:
            paths = folder / f"{student.file}.xlsx", solutions / f"{student.file}.xlsx"
            kept = [not force and holds_work(path) for path in paths]
            for path, is_solved, is_kept in zip(paths, (False, True), kept, strict=True):
                if not is_kept:
                    write_whole(path, seal(print_paper(student, is_solved)).zip())
            handouts.append(Handout(student.name, student.identifier, student.lang, *paths, index >= known, kept[0]))
    left = [book.called(student) for student in book.students if not student.on_roster]
    return Assigned(template, key_path, solutions, handouts, left, listed.lines_skipped, listed.sheet)


def _exercise(source: Source, lang: str | None) -> tuple[str, Exercise, str]:
    if source.template not in WITH_EXERCISES:
        raise InputError(f"{source.template} has no exercise. Choose from: {', '.join(WITH_EXERCISES)}.")
    lesson = source.settle({"lang": lang} if lang else {}).lesson
    return source.template, exercise_type(source.template).of(lesson), lesson.lang


def _places(output: Path, key: PathLike | None) -> tuple[Path, Path, Path]:
    folder = output.resolve() if output.name in ("", "..") else output
    if not folder.name or folder.suffix.lower() == ".xlsx" or folder.is_file():
        raise InputError(f"{output}: hand-outs need a folder of their own. Choose another with -o.")
    key_path, solutions = (
        Path(key or folder.with_name(f"{folder.name}-key.json")),
        folder.with_name(f"{folder.name}-solutions"),
    )
    for secret in (key_path, solutions):
        if secret.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{secret}: students would find it in the hand-out folder. Put it somewhere else.")
    return folder, key_path, solutions


def _printer(exercise: Exercise) -> Callable[[Student, bool], Package]:
    """Each language's sheet is drawn once, and then only filled in."""

    @cache
    def form(lang: str, is_solved: bool) -> Package:
        with speaking(lang):
            return write(draw_worksheet(exercise, is_solved)[0]).package

    def print_paper(student: Student, is_solved: bool) -> Package:
        package = form(student.lang, is_solved)
        entries: dict[str, Value] = {NAME: student.name, CODE: student.code, **student.givens}
        if not is_solved:
            return store(package, lambda area: [], {package.area(name): [[value]] for name, value in entries.items()})
        with start("formualizer") as engine:
            book = OpenBook(engine, package)
            for name, value in entries.items():
                book.set(name, value)
            for name, answer in exercise.answers(student.givens).items():
                (found,) = book.values(name)
                if not isinstance(found, float) or abs(found - answer) > 1e-9 * max(1, abs(answer)):
                    raise VerificationError(
                        f"The solution for {student.name} gives {name} = {found}, but NumPy {answer}."
                    )
            return book.snapshot()

    return print_paper
