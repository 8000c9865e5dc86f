"""A text file for each hand-in, in the student's language. It names no other student."""

import re
from functools import cache
from pathlib import Path

from excel_nn.classroom.file_names import FileNames
from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import WRONG_AT_A_TIE, Graded, HandIn, Mark, digest_of
from excel_nn.classroom.spelling import as_shown
from excel_nn.classroom.wording import advice, status_name, tasks_of
from excel_nn.locales import _, number, speaking
from excel_nn.teaching.exercise import Numbers, Task
from excel_nn.teaching.mistakes import wording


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
            text = _letter(key.exercise.title(), tasks_in(student.lang), key.exercise.answers(student.givens), each)
        letters[path.with_stem(spare_names.new(student.file)) if path in letters else path] = _signed(text)
    return letters


def _letter(title: str, tasks: dict[str, Task], answers: Numbers, hand_in: HandIn) -> str:
    total = _("Points: {points} of {count}").format(points=number(hand_in.points), count=len(tasks))
    waiting = f" ({status_name('review')}: {hand_in.to_review})" * bool(hand_in.to_review)
    lines = [hand_in.student, title, total + waiting]
    if any(flag.kind == "altered_givens" for flag in hand_in.flags):
        lines.append(_("You changed the givens. Your work was checked on the original ones."))
    # Such a file may be a classmate's work, which is not to be passed on.
    may_quote = not any(flag.kind == "waiting" for flag in hand_in.flags)
    for index, mark in enumerate(hand_in.marks, 1):
        task, points = tasks[mark.task], "?" if mark.points is None else number(mark.points)
        status = "review" if mark.points is None else mark.status
        verdict = _("marked by your teacher") if mark.by_teacher and mark.points is not None else status_name(status)
        entry = as_shown(mark.entry, mark.is_formula)
        remarks = [_("You wrote") + f": {entry}"] * bool(may_quote and entry and mark.status != "right")
        if may_quote and mark.status not in ("right", "typed"):
            remarks.append(_("Expected value") + f": {number(round(answers[mark.task], 3) + 0.0)}")
        remarks += [] if mark.by_teacher else _advice(mark, task)
        lines += ["", f"{index}. {task.label}: {verdict} ({points})", *(f"   {it}" for it in remarks if it)]
    return "\n".join(lines)


def _advice(mark: Mark, task: Task) -> list[str]:
    lines = [advice(mark.status), wording(mark.mistake).advice if mark.mistake else ""]
    if mark.reason == WRONG_AT_A_TIE:
        lines.append(_("It fails when the two numbers that it compares are equal."))
    if mark.status in ("wrong", "empty", "own_numbers"):
        lines.append(_("Hint") + f": {task.hint}")
    return lines


def _signed(text: str) -> str:
    """The last line tells a later run what was written here, and so whether the teacher has added anything."""
    return f"{text}\n\nexcel-nn {digest_of(text)}\n"


def signature(letter: str) -> str:
    """Empty, if we did not write it."""
    return "".join(re.findall(r"^excel-nn [0-9a-f]{8}\b", letter, re.MULTILINE)[-1:])


def is_untouched(letter: str) -> bool:
    return letter == _signed(letter.rpartition("\n\n")[0])
