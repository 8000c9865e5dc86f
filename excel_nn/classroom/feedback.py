"""A text file for each hand-in, in the student's language. It names no other student and gives no answer away."""

import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from excel_nn.classroom.file_names import FileNames
from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import Graded, HandIn
from excel_nn.classroom.wording import advice, status_name, tasks_of
from excel_nn.errors import InputError
from excel_nn.files import read_bytes
from excel_nn.lessons.exercises.exercise import Task
from excel_nn.locales import _, number, speaking


def feedback_files(key: Key, graded: Graded) -> dict[Path, str]:
    students = {student.code: student for student in key.students}
    spare_names, tasks_in = (
        FileNames(student.file for student in key.students),
        cache(lambda lang: tasks_of(key.exercise)),
    )
    letters: dict[Path, str] = {}
    for each in graded.hand_ins:
        student = students[each.code]
        path = graded.feedback / f"{student.file}.txt"
        with speaking(student.lang):
            text = _letter(key.exercise.title(), tasks_in(student.lang), each)
        letters[path.with_stem(spare_names.new(student.file)) if path in letters else path] = _signed(text)
    return letters


def _letter(title: str, tasks: dict[str, Task], hand_in: HandIn) -> str:
    total = _("Points: {points} of {count}").format(points=number(hand_in.points), count=len(tasks))
    waiting = f" ({status_name('review')}: {hand_in.to_review})" * bool(hand_in.to_review)
    lines = [hand_in.student, title, total + waiting]
    if any(flag.kind == "altered_givens" for flag in hand_in.flags):
        lines.append(_("You changed the givens. Your work was checked on the original ones."))
    for index, mark in enumerate(hand_in.marks, 1):
        task, points = tasks[mark.task], "?" if mark.points is None else number(mark.points)
        remarks = [_("You wrote") + f": {mark.entry}"] * bool(mark.entry and mark.status != "right")
        remarks += [advice(mark.status)] + [_("Hint") + f": {task.hint}"] * (
            mark.status in ("wrong", "empty", "own_numbers")
        )
        lines += [
            "",
            f"{index}. {task.label}: {status_name(mark.status)} ({points})",
            *(f"   {it}" for it in remarks if it),
        ]
    return "\n".join(lines)


def _signed(text: str) -> str:
    """The last line tells a later run that the teacher has added nothing."""
    return f"{text}\n\nexcel-nn {zlib.crc32(text.encode()):08x}\n"


def refuse_to_replace_feedback(paths: Iterable[Path]) -> None:
    for path in filter(Path.exists, paths):
        text = read_bytes(path).decode(errors="replace")
        if text != _signed(text.rpartition("\n\n")[0]):
            raise InputError(f"{path}: it has been edited. Choose another name with -o, or replace it with --force.")
