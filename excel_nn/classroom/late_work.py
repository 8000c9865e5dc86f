"""Adding newly marked files to an earlier gradebook, and keeping the teacher's own points and notes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from excel_nn.basics.errors import InputError
from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import Flag, HandIn, Mark
from excel_nn.classroom.marks_table import Row
from excel_nn.classroom.record import Record


def with_edits(record: Record, table: list[Row], label: str) -> Record:
    """The record with what the teacher has typed since. A file whose row was deleted is forgotten."""
    found, unknown = _rows_by_label(record, [row for row in table if row.file])
    if unknown and len(found) < len(record.rows):
        raise InputError(
            f"{label}: whose row is '{unknown[0].student}', '{unknown[0].file}'? "
            "Put the name and the file back as they were, and grade again."
        )
    rows = [edited(record.rows[index], found[index]) for index in sorted(found)]
    paths = {row.path for row in rows}
    notes = {record.absent[row.student]: row.note for row in table if not row.file and row.student in record.absent}
    return replace(record, returned=[each for each in record.returned if each.path in paths], rows=rows, notes=notes)


def _rows_by_label(record: Record, table: list[Row]) -> tuple[dict[int, Row], list[Row]]:
    """By the student and the file; or, where the teacher retyped one of them, by the other."""
    found: dict[int, Row] = {}
    for part in (slice(0, 2), slice(1, 2), slice(0, 1)):
        free = [(label[part], index) for index, label in enumerate(record.labels) if index not in found]
        counts = Counter([*(label for label, _ in free), *((row.student, row.file)[part] for row in table)])
        indices, left = dict(free), []
        for row in table:
            label = (row.student, row.file)[part]
            if label in indices and counts[label] == 2:
                found[indices[label]] = row
            else:
                left.append(row)
        table = left
    return found, table


def edited(hand_in: HandIn, row: Row) -> HandIn:
    marks = [
        mark if points == mark.points else replace(mark, points=points, by_teacher=True)
        for mark, points in zip(hand_in.marks, row.points, strict=True)
    ]
    # The teacher has had the gradebook open, and so has been told.
    flags = [flag for flag in hand_in.flags if flag.kind != "points_not_kept"]
    return replace(hand_in, marks=marks, flags=flags, note=row.note)


def all_returned(key: Key, earlier: list[HandIn], fresh: list[HandIn]) -> list[HandIn]:
    """An earlier file stays, unless it was marked again, or it is gone and its student has sent another."""
    names = {student.code: student.name for student in key.students}
    fresh_by_code: dict[str, list[HandIn]] = {code: [] for code in names}
    for each in fresh:
        fresh_by_code[each.code].append(each)

    def is_replaced(old: HandIn) -> bool:
        # What came under a classmate's name never takes the place of the student's own.
        return any(
            _is_same_file(old, new) or (not old.path.exists() and (old.senders or not new.senders))
            for new in fresh_by_code[old.code]
        )

    def renamed(old: HandIn) -> HandIn:
        senders, lenders = ([code for code in codes if code in names] for codes in (old.senders, old.lenders))
        return replace(old, student=names[old.code], senders=senders, lenders=lenders)

    return [renamed(old) for old in earlier if old.code in names and not is_replaced(old)] + fresh


def _is_same_file(old: HandIn, new: HandIn) -> bool:
    return old.path.resolve() == new.path.resolve()


def _is_same_answer(old: Mark, new: Mark) -> bool:
    return old.digest == new.digest if old.digest else old.entry == new.entry


def _has_same_answers(old: HandIn, new: HandIn) -> bool:
    return all(map(_is_same_answer, old.marks, new.marks))


def with_teachers_work(rows: list[HandIn], earlier: Record) -> list[HandIn]:
    """Each of a student's rows takes over from the earlier one of the same file, or else from one that is left."""
    left: dict[str, list[HandIn]] = {row.code: [] for row in (*rows, *earlier.rows)}
    for old in earlier.rows:
        left[old.code].append(old)
    before: dict[int, HandIn] = {}
    tests: list[Callable[[HandIn, HandIn], bool]] = [_is_same_file, _has_same_answers, lambda old, new: True]
    for is_pair in tests:
        for index, row in enumerate(rows):
            if index not in before and (match := next((it for it in left[row.code] if is_pair(it, row)), None)):
                before[index] = match
                left[row.code].remove(match)
    notes, result = dict(earlier.notes), []
    for index, row in enumerate(rows):
        note = notes.pop(row.code, "")
        result.append(_taking_over(row, before[index]) if index in before else replace(row, note=note))
    return result


def _taking_over(new: HandIn, old: HandIn) -> HandIn:
    marks, dropped = [], []
    for number, (was, mark) in enumerate(zip(old.marks, new.marks, strict=True), 1):
        is_kept = was.by_teacher and _is_same_answer(was, mark)
        marks.append(replace(mark, points=was.points, by_teacher=True) if is_kept else mark)
        if was.by_teacher and not is_kept and was.points is not None:
            dropped.append(f"{number} ({was.points:g})")
    flags = [Flag("points_not_kept", ", ".join(dropped))] * bool(dropped)
    # The teacher may grade twice before looking.
    flags += [flag for flag in old.flags if flag.kind == "points_not_kept"]
    return replace(new, marks=marks, flags=new.flags + flags, note=old.note)
