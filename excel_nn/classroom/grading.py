"""`grade`: from returned files to a gradebook and feedback."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any

from excel_nn.classroom.feedback import feedback_files, refuse_to_replace_feedback
from excel_nn.classroom.gradebook import gradebook
from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import Flag, Graded, HandIn, Mark
from excel_nn.classroom.supervisor import SECONDS_PER_FILE, Supervisor
from excel_nn.errors import InputError
from excel_nn.files import PathLike, several, workbook_path, write_whole
from excel_nn.locales import LANGUAGES, language_code, speaking
from excel_nn.xlsx.seal import refuse_to_replace_work, seal

_TOO_HEAVY = f"it needs over {SECONDS_PER_FILE} seconds or too much memory"
_CLUTTER = ("thumbs.db", "desktop.ini")


def grade(
    places: Iterable[PathLike] | PathLike,
    key: PathLike,
    output: PathLike = "gradebook.xlsx",
    *,
    lang: str | None = None,
    force: bool = False,
) -> Graded:
    """Grade files and the files under folders. One that cannot be read does not stop the others."""
    book = Key.read(Path(key))
    if not (spoken := language_code(lang) if lang else book.lang):
        raise InputError(f"lang: choose from {', '.join(LANGUAGES)}.")
    path = workbook_path(output, "gradebook.xlsx")
    folder = path.with_name(f"{path.stem}-feedback")
    if not force:
        refuse_to_replace_work(path)
    hand_ins, unreadable = _marked(book, _files(several(places), but=[Path(key), folder]), path)
    hand_ins = _in_roster_order(book, hand_ins)
    returned = {each.code for each in hand_ins}
    missing = [book.called(student) for student in book.students if student.on_roster and student.code not in returned]
    graded = Graded(path, folder, hand_ins, missing, unreadable, _hardest(hand_ins))
    letters = feedback_files(book, graded)
    if not force:
        refuse_to_replace_feedback(letters)
    with speaking(spoken):
        write_whole(path, seal(gradebook(book, graded)).zip())
    for letter, text in letters.items():
        write_whole(letter, text.encode())
    return graded


def _files(places: list[str], but: list[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for place in map(Path, places):
        if not place.exists():
            raise InputError(f"{place}: there is no such file or folder.")
        for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
            is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(place).parts)
            is_ours = any(path.resolve().is_relative_to(each.resolve()) for each in but) if path.is_file() else True
            if not (is_hidden or is_ours or path.name.lower() in _CLUTTER):
                found.setdefault(path.resolve(), path)
    return list(found.values())


def _marked(key: Key, files: list[Path], output: Path) -> tuple[list[HandIn], dict[str, str]]:
    hand_ins, unreadable = [], {}
    with closing(Supervisor(key)) as supervisor:
        for path in files:
            findings, is_complete = supervisor.findings(path)
            is_output = output.exists() and path.samefile(output)
            if findings and "code" in findings[0]:
                if is_output:
                    raise InputError(f"{output}: this is a student's work. Choose another name with -o.")
                hand_ins.append(_hand_in(key, path, findings, is_complete))
            elif not is_output:
                unreadable[str(path)] = findings[0]["error"] if findings else f"it is damaged, or {_TOO_HEAVY}."
    if not hand_ins:
        causes = (f"{path}: {reason} No other file could be graded either." for path, reason in unreadable.items())
        raise InputError(next(causes, "There is no file to grade."))
    return hand_ins, unreadable


def _hand_in(key: Key, path: Path, findings: list[dict[str, Any]], is_complete: bool) -> HandIn:
    student = next(student for student in key.students if student.code == findings[0]["code"])
    marks = [Mark(**finding["mark"]) for finding in findings[1:]]
    unmarked = list(key.exercise.answers(student.givens))[len(marks) :]
    marks += [Mark(task, "review", None, reason=_TOO_HEAVY) for task in unmarked]
    flags = [Flag(**flag) for flag in findings[0]["flags"]] + [Flag("too_heavy")] * (not is_complete)
    return HandIn(path, student.name, student.code, marks, flags)


def _in_roster_order(key: Key, hand_ins: list[HandIn]) -> list[HandIn]:
    """Two hand-ins of one variant come together, each flagged with the other's file."""
    by_code: dict[str, list[HandIn]] = {student.code: [] for student in key.students}
    for each in hand_ins:
        by_code[each.code].append(each)
    for group in by_code.values():
        for each in group if len(group) > 1 else ():
            each.flags.insert(0, Flag("same_variant", ", ".join(str(it.path) for it in group[:6] if it is not each)))
    return [each for group in by_code.values() for each in group]


def _hardest(hand_ins: list[HandIn]) -> dict[str, float | None]:
    means = {}
    for marks in zip(*(each.marks for each in hand_ins), strict=True):
        points = [mark.points for mark in marks if mark.points is not None]
        means[marks[0].task] = fmean(points) if points else None
    return dict(sorted(means.items(), key=lambda item: 1 if item[1] is None else item[1]))
