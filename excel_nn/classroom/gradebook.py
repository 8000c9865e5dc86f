"""The teacher's workbook. Points are plain numbers to overrule; totals and means are formulas that follow them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from excel_nn.basics.errors import printable
from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import POINTS, Graded, HandIn, Mark
from excel_nn.classroom.record import Record, draw_record
from excel_nn.classroom.wording import flag_text, status_name, tasks_of
from excel_nn.engines import OpenBook, start
from excel_nn.locales import _
from excel_nn.sheet import Book, Cell, Cells, Gap, Grid, Text, theme
from excel_nn.sheet.functions import AVERAGE, COUNT, IF, SUM
from excel_nn.sheet.layout import Item, headers
from excel_nn.sheet.writing import write
from excel_nn.tables.sources import tidy
from excel_nn.teaching.mistakes import wording
from excel_nn.teaching.page import add_page, note
from excel_nn.xlsx import Package

_POINTS = replace(theme.NUMBER, width=40)
_REMARK = replace(theme.OVERFLOW, colour=theme.INK, size=11)
_NOTE = replace(theme.LABEL, width=140)


def _words(texts: Iterable[str], look: theme.Look = theme.LABEL) -> Cells:
    return Cells.column((printable(text) or None for text in texts), look)


def row_labels(key: Key, rows: list[HandIn]) -> list[tuple[str, str]]:
    """Each row's student and file. No two are alike, so a row is known again wherever it is sorted to."""
    identifiers = {student.code: student.identifier for student in key.students}

    def label(row: HandIn, file: object) -> tuple[str, str]:
        return tidy(printable(row.student)), tidy(printable(f"{file} ({identifiers[row.code]})".removesuffix(" ()")))

    counts = Counter(label(row, row.path.name) for row in rows)
    return [label(row, row.path.name if counts[label(row, row.path.name)] == 1 else row.path) for row in rows]


def gradebook(key: Key, graded: Graded, record: Record) -> Package:
    book, tasks = Book(), tasks_of(key.exercise)
    labels = {name: f"{index}. {task.label}" for index, (name, task) in enumerate(tasks.items(), 1)}
    points = Cells.grid(
        (["?" if it.points is None else it.points for it in each.marks] for each in graded.hand_ins), _POINTS
    )
    book.highlight(points, lambda index: points[index].equals("?"), theme.STANDOUT)
    book.highlight(points, lambda index: points[index].equals(1), theme.GOOD)
    book.highlight(points, lambda index: points[index].equals(0), theme.BAD)
    means = Cells.row(
        (IF(COUNT(each) > 0, AVERAGE(each), "") for each in points.columns), replace(_POINTS, format="0.00", bold=True)
    )
    _draw_points(book, key, graded, record, book.name("points", points), means)
    _draw_tasks(book, graded, labels, dict(zip(tasks, means, strict=True)))
    _draw_answers(book, graded, labels)
    _draw_absences(book, graded)
    draw_record(book, record, graded.gradebook.parent)
    written = write(book)
    with start("formualizer") as engine:
        return written.calculated(OpenBook(engine, written.package).read)[0]


def _draw_points(book: Book, key: Key, graded: Graded, record: Record, points: Cells, means: Cells) -> None:
    count, files = points.width, [file for _student, file in record.labels]
    names = book.name("students", _words(each.student for each in graded.hand_ins))
    totals = book.name("totals", Cells.column(map(SUM, points.rows), theme.RESULT))
    titles = [
        _("Student"),
        *map(str, range(1, count + 1)),
        _("Total"),
        _("Share"),
        _("To review"),
        _("File"),
        "!",
        _("Your notes"),
    ]
    rows: list[list[Item]] = [[*headers(titles)]]
    for each, name, row, total, file in zip(graded.hand_ins, names, points.rows, totals, files, strict=True):
        share, waiting = Cell(total / count, replace(theme.NUMBER, format="0%")), Cell(count - COUNT(row), _POINTS)
        flagged = Cell("!", replace(theme.BAD, width=28)) if each.flags else Cell(look=replace(theme.LABEL, width=28))
        rows.append([name, *row, total, share, waiting, *_words([file]), flagged, *_words([each.note], _NOTE)])
    rows.append([_("Mean"), *means, Cell(AVERAGE(totals), theme.RESULT.digits(1))])
    for absent, code in record.absent.items():
        remark = _words([record.notes.get(code, "")], _NOTE)
        rows.append([absent, Cell(_("not handed in"), _REMARK), *[None] * (len(titles) - 3), *remark])
    flags = [
        f"{it.student}, {it.path.name}: {' '.join(map(flag_text, it.flags))}" for it in graded.hand_ins if it.flags
    ]
    summary = _("Handed in: {returned}. Missing: {missing}. Files that could not be read: {unreadable}.").format(
        returned=len(record.returned), missing=len(graded.missing), unreadable=len(graded.unreadable)
    )
    aside = _("The earlier files, with all that you added to them, are in {folder}.").format(
        folder=printable(str(Path(*graded.set_aside.parts[-2:]))) if graded.set_aside else ""
    )
    add_page(
        book,
        _("Marks"),
        _("Gradebook") + ": " + key.exercise.title(),
        Text(summary),
        note(
            _(
                "A right formula earns 1, and a right typed number 0.5. Replace each ? with your own points; "
                "totals follow."
            )
        ),
        *[note(aside)] * bool(graded.set_aside),
        Gap(8),
        Grid(rows),
        Gap(),
        *[Text(_("Flags"), theme.HEADING)] * bool(flags),
        *(Text(printable(text), replace(theme.NOTE, colour=theme.BAD.colour)) for text in flags),
        freeze_above=names[0],
    )


def _draw_tasks(book: Book, graded: Graded, labels: dict[str, str], means: dict[str, Cell]) -> None:
    counts = Counter((mark.task, mark.status) for each in graded.hand_ins for mark in each.marks)
    order = list(graded.hardest)
    table = Grid.table(
        (_("Task"), _words(map(labels.__getitem__, order))),
        (_("Mean points"), Cells.column(Cell(means[task], theme.RESULT.digits(2)) for task in order)),
        *((status_name(status), Cells.column(counts[task, status] for task in order)) for status in POINTS),
    )
    add_page(book, _("Hardest tasks"), _("Tasks, the hardest first"), Gap(8), table)


def _draw_answers(book: Book, graded: Graded, labels: dict[str, str]) -> None:
    def urgency(answer: tuple[str, Mark]) -> bool:
        return answer[1].points is not None

    def is_listed(mark: Mark) -> bool:
        return mark.by_teacher or mark.status not in ("right", "carried", "empty")

    found = ((each.student, mark) for each in graded.hand_ins for mark in each.marks)
    listed = sorted((each for each in found if is_listed(each[1])), key=urgency)
    table = Grid.table(
        (_("Student"), _words(name for name, _mark in listed)),
        (_("Task"), _words(labels[mark.task] for _name, mark in listed)),
        (_("Verdict"), _words(_verdict(mark) for _name, mark in listed)),
        (
            _("What was written"),
            _words((f"{it.entry}    {_explanation(it)}".strip() for _name, it in listed), replace(_REMARK, width=600)),
        ),
    )
    add_page(book, _("Answers"), _("Answers that were not simply right"), Gap(8), table)


def _explanation(mark: Mark) -> str:
    return mark.reason or (wording(mark.mistake).name if mark.mistake else "")


def _verdict(mark: Mark) -> str:
    return _("your points") if mark.by_teacher and mark.points is not None else status_name(mark.status)


def _draw_absences(book: Book, graded: Graded) -> None:
    unread = [f"{path}: {reason}" for path, reason in graded.unreadable.items()]
    add_page(
        book,
        _("Missing"),
        _("Missing students and unreadable files"),
        Text(_("Not handed in"), theme.HEADING),
        Grid(_words(graded.missing or ["—"]).rows),
        Gap(),
        Text(_("Could not be read"), theme.HEADING),
        Grid(_words(unread or ["—"], _REMARK).rows),
        Gap(),
    )
