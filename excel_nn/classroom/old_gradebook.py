"""A record for a gradebook that has none, as those of 0.3.0, worked out from its sheets and the files marked now.

Its Answers sheet lists all that was neither right nor empty, and its table of tasks counts the empty answers.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from excel_nn.classroom.key import Key, Student
from excel_nn.classroom.late_work import edited
from excel_nn.classroom.marks import POINTS, WRONG_AT_A_TIE, Flag, HandIn, Mark, Status
from excel_nn.classroom.marks_table import MarksTable, Row, lines_under, text_in
from excel_nn.classroom.record import Record
from excel_nn.classroom.wording import status_name
from excel_nn.locales import _, speaking
from excel_nn.xlsx.contents import Contents


def recovered_record(key: Key, contents: Contents, table: MarksTable, fresh: list[HandIn]) -> Record | None:
    """Nothing, if the gradebook seems to be for another key. It has no codes to tell that by."""
    with speaking(table.lang):
        if _("Gradebook") + ": " + key.exercise.title() not in contents.values.values():
            return None
        listed, empties = _listed_answers(contents), _empty_counts(contents)
    every_row = table.rows()
    owned = _owners(key, [row for row in every_row if row.file], fresh)
    if 2 * len(owned) <= sum(bool(row.file) for row in every_row):
        return None
    tasks = [mark.task for mark in fresh[0].marks]
    counts = Counter(row.student for row, _student, _now in owned)
    columns = []
    for index, task in enumerate(tasks):
        cells = [(row, now.marks[index] if now else None) for row, _student, now in owned]
        known = [_listed_mark(task, listed[row.student, index], now, counts[row.student] == 1) for row, now in cells]
        unlisted = [(row.points[index], now) for (row, now), mark in zip(cells, known, strict=True) if mark is None]
        guessed = iter(_unlisted_marks(task, unlisted, empties.get(index)))
        columns.append([mark or next(guessed) for mark in known])
    returned = [
        HandIn(now.path if now else Path(_file_name(row, student)), student.name, student.code, list(marks))
        for (row, student, now), marks in zip(owned, zip(*columns, strict=True), strict=True)
    ]
    # A few students send their work again. Where most of the class has other answers, it is another week.
    pairs = [(old, now) for old, (*_rest, now) in zip(returned, owned, strict=True) if now]
    changed = sum(any(map(_has_changed, old.marks, now.marks)) for old, now in pairs)
    if changed > 1 and 2 * changed > len(owned):
        return None
    rows = [edited(old, row) for old, (row, *_rest) in zip(returned, owned, strict=True)]
    absent = {key.called(student): student.code for student in key.students}
    notes = {absent[row.student]: row.note for row in every_row if not row.file and row.student in absent}
    return Record([replace(each, flags=[Flag("not_regraded")]) for each in returned], rows, notes=notes)


def _was_unlisted(now: Mark) -> bool:
    """Ties were not tried then."""
    return now.status in ("right", "carried", "empty") or now.reason == WRONG_AT_A_TIE


def _has_changed(old: Mark, now: Mark) -> bool:
    return not old.digest if old.entry else not _was_unlisted(now) and now.status != "review"


def _file_name(row: Row, student: Student) -> str:
    return row.file.removesuffix(f" ({student.identifier})")


def _owners(key: Key, rows: list[Row], fresh: list[HandIn]) -> list[tuple[Row, Student, HandIn | None]]:
    """Each row with its student, and with its file as it was marked now."""
    owned: list[tuple[Row, Student, HandIn | None]] = []
    free, counts = list(fresh), Counter(row.student for row in rows)
    for row in rows:
        namesakes = [student for student in key.students if student.name == row.student]
        students = {it.code: it for it in [it for it in namesakes if _file_name(row, it) != row.file] or namesakes}
        theirs = [each for each in free if each.code in students]
        same_name = [each for each in theirs if each.path.name == _file_name(row, students[each.code])]
        if now := next(iter(same_name or theirs * (counts[row.student] == 1)), None):
            free.remove(now)
            owned.append((row, students[now.code], now))
        elif students:
            owned.append((row, max(students.values(), key=lambda it: it.file == Path(row.file).stem), None))
    return owned


def _table(contents: Contents, *headings: str) -> list[tuple[int, dict[str, str]]]:
    """Each row that is about a task, with that task's index."""
    lines = lines_under(contents, {_("Task"), *headings})
    rows = [{heading: text_in(contents, cell) for heading, cell in line} for line in lines]
    numbered = ((row.get(_("Task"), "").partition(". ")[0], row) for row in rows)
    return [(int(number) - 1, row) for number, row in numbered if number.isdecimal()]


def _listed_answers(contents: Contents) -> dict[tuple[str, int], list[tuple[Status, str]]]:
    statuses, listed = {status_name(status): status for status in POINTS}, defaultdict(list)
    for index, row in _table(contents, _("Student"), _("Verdict")):
        # Four spaces part the entry from the reason.
        entry = row.get(_("What was written"), "").partition("    ")[0]
        listed[row.get(_("Student"), ""), index].append((statuses.get(row.get(_("Verdict"), ""), "review"), entry))
    return listed


def _empty_counts(contents: Contents) -> dict[int, str]:
    return {index: row.get(status_name("empty"), "") for index, row in _table(contents, status_name("empty"))}


def _listed_mark(task: str, listed: list[tuple[Status, str]], now: Mark | None, is_alone: bool) -> Mark | None:
    """The list goes by name, so among a name's several rows only the entry can tell whose an answer is."""
    for status, entry in listed:
        if now and entry == now.entry:
            return Mark(task, status, POINTS[status], entry, now.is_formula, digest=now.digest)
    if listed and is_alone:
        status, entry = listed[0]
        return Mark(task, status, POINTS[status], entry, entry.startswith("="))
    return None


def _unlisted_marks(task: str, cells: list[tuple[float | None, Mark | None]], empties: str | None) -> list[Mark]:
    """Each was right or empty: as the files are now, or else as the points say, whichever fits the count."""
    by_points = [points == 0 for points, _now in cells]
    by_files = [
        now.status == "empty" if now and _was_unlisted(now) else is_zero
        for (_points, now), is_zero in zip(cells, by_points, strict=True)
    ]
    fitting = next((guess for guess in (by_files, by_points) if str(sum(guess)) == empties), None)
    marks = []
    for (_points, now), was_empty, is_empty in zip(cells, fitting or by_files, by_files, strict=True):
        status: Status = "empty" if was_empty else "right"
        # With no digest, points that differ are taken for the teacher's, on an answer that may have changed.
        is_same = now and fitting and was_empty == is_empty and _was_unlisted(now)
        marks.append(Mark(task, status, POINTS[status], digest=now.digest if now and is_same else ""))
    return marks
