"""`grade`: from returned files to a gradebook and feedback."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from excel_nn.basics.errors import InputError, printable
from excel_nn.basics.files import PathLike, several
from excel_nn.classroom.collecting import files_in, marked
from excel_nn.classroom.disputes import rows_of
from excel_nn.classroom.feedback import feedback_files
from excel_nn.classroom.filing import Filing, choose_output, folders_of, possible_outputs
from excel_nn.classroom.gradebook import gradebook, row_labels
from excel_nn.classroom.key import Key
from excel_nn.classroom.late_work import all_returned, with_teachers_work
from excel_nn.classroom.marks import Graded, HandIn
from excel_nn.classroom.record import Record
from excel_nn.classroom.senders import Names
from excel_nn.locales import LANGUAGES, language_code, speaking
from excel_nn.xlsx.seal import seal


def grade(
    places: Iterable[PathLike] | PathLike,
    key: PathLike,
    output: PathLike | None = None,
    *,
    lang: str | None = None,
    force: bool = False,
) -> Graded:
    """Grade files and the files under folders. One that cannot be read does not stop the others.

    If the output is this key's gradebook already, they are added to it, and the teacher's own points are kept.
    """
    book = Key.read(Path(key))
    if not (spoken := language_code(lang) if lang else book.lang):
        raise InputError(f"lang: choose from {', '.join(LANGUAGES)}.")
    paths, names = possible_outputs(output, Path(key)), Names(book.students)
    files = files_in(several(places), but=[Path(key), *(folder for path in paths for folder in folders_of(path))])
    fresh, unreadable = _without_outputs(*marked(book, names, files), paths)
    chosen = choose_output(paths, book, fresh, force)
    earlier = chosen.record or Record()
    returned = all_returned(book, earlier.returned, fresh)
    rows = with_teachers_work(rows_of(book, names, returned), earlier)
    seen = {path.resolve() for path in files}
    unreadable |= {path: why for path, why in earlier.unreadable if path.exists() and path.resolve() not in seen}
    present = {row.code for row in rows}
    absent = {book.called(it): it.code for it in book.students if it.on_roster and it.code not in present}
    reasons = {str(path): why for path, why in unreadable.items()}
    graded = Graded(chosen.path, folders_of(chosen.path)[0], rows, list(absent), reasons, _hardest(rows))
    filing = Filing(chosen, feedback_files(book, graded), _teachers(earlier.rows) > _teachers(rows), force)
    graded = replace(graded, set_aside=filing.set_aside)
    shown = {printable(name): code for name, code in absent.items()}
    record = Record(returned, rows, row_labels(book, rows), shown, earlier.notes, list(unreadable.items()))
    with speaking(spoken):
        filing.write(seal(gradebook(book, graded, record)).zip())
    return graded


def _without_outputs(
    hand_ins: list[HandIn], unreadable: dict[Path, str], outputs: list[Path]
) -> tuple[list[HandIn], dict[Path, str]]:
    """The gradebook may lie among the hand-ins, but must not be one."""
    for output in filter(Path.exists, outputs):
        if any(each.path.samefile(output) for each in hand_ins):
            raise InputError(f"{output}: this is a student's work. Choose another name with -o.")
        unreadable = {path: why for path, why in unreadable.items() if not path.samefile(output)}
    if not hand_ins:
        causes = (f"{path}: {reason} No other file could be graded either." for path, reason in unreadable.items())
        raise InputError(next(causes, "There is no file to grade."))
    return hand_ins, unreadable


def _teachers(rows: list[HandIn]) -> int:
    """How many points and notes are the teacher's own."""
    return sum(bool(row.note) + sum(mark.by_teacher for mark in row.marks) for row in rows)


def _hardest(hand_ins: list[HandIn]) -> dict[str, float | None]:
    means = {}
    for marks in zip(*(each.marks for each in hand_ins), strict=True):
        points = [mark.points for mark in marks if mark.points is not None]
        means[marks[0].task] = fmean(points) if points else None
    return dict(sorted(means.items(), key=lambda item: 1 if item[1] is None else item[1]))
