"""The teacher's workbook. Points are plain numbers to overrule; totals and means are formulas that follow them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import POINTS, Graded, Mark
from excel_nn.classroom.wording import flag_text, status_name, tasks_of
from excel_nn.engines import OpenBook, start
from excel_nn.errors import printable
from excel_nn.lessons.common.page import add_page, note
from excel_nn.locales import _
from excel_nn.sheet import Book, Cell, Cells, Gap, Grid, Text, theme
from excel_nn.sheet.functions import AVERAGE, COUNT, IF, SUM
from excel_nn.sheet.layout import Item, headers
from excel_nn.sheet.writing import write
from excel_nn.xlsx import Package

_POINTS = replace(theme.NUMBER, width=40)
_REMARK = replace(theme.OVERFLOW, colour=theme.INK, size=11)


def _words(texts: Iterable[str], look: theme.Look = theme.LABEL) -> Cells:
    return Cells.column((printable(text) or None for text in texts), look)


def gradebook(key: Key, graded: Graded) -> Package:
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
    _draw_points(book, key, graded, book.name("points", points), means)
    _draw_tasks(book, graded, labels, dict(zip(tasks, means, strict=True)))
    _draw_answers(book, graded, labels)
    _draw_absences(book, graded)
    written = write(book)
    with start("formualizer") as engine:
        return written.calculated(OpenBook(engine, written.package).read)[0]


def _draw_points(book: Book, key: Key, graded: Graded, points: Cells, means: Cells) -> None:
    count, identifiers = points.width, {student.code: student.identifier for student in key.students}
    names = book.name("students", _words(each.student for each in graded.hand_ins))
    totals = book.name("totals", Cells.column(map(SUM, points.rows), theme.RESULT))
    titles = [
        _("Student"),
        *map(str, range(1, count + 1)),
        _("Total"),
        _("Share"),
        _("To review"),
        _("File"),
    ]
    rows: list[list[Item]] = [[*headers(titles)]]
    for each, name, row, total in zip(graded.hand_ins, names, points.rows, totals, strict=True):
        share, waiting = Cell(total / count, replace(theme.NUMBER, format="0%")), Cell(count - COUNT(row), _POINTS)
        file = f"{each.path.name} ({identifiers[each.code]})".removesuffix(" ()")
        flagged = Cell("!", replace(theme.BAD, width=28)) if each.flags else None
        rows.append([name, *row, total, share, waiting, *_words([file]), flagged])
    rows.append([_("Mean"), *means, Cell(AVERAGE(totals), theme.RESULT.digits(1))])
    rows += ([printable(name), Cell(_("not handed in"), _REMARK)] for name in graded.missing)
    flags = [
        f"{it.student}, {it.path.name}: {' '.join(map(flag_text, it.flags))}" for it in graded.hand_ins if it.flags
    ]
    summary = _("Handed in: {returned}. Missing: {missing}. Files that could not be read: {unreadable}.").format(
        returned=len(graded.hand_ins), missing=len(graded.missing), unreadable=len(graded.unreadable)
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
        return answer[1].status != "review"

    found = ((each.student, mark) for each in graded.hand_ins for mark in each.marks)
    listed = sorted((each for each in found if each[1].status not in ("right", "carried", "empty")), key=urgency)
    table = Grid.table(
        (_("Student"), _words(name for name, _mark in listed)),
        (_("Task"), _words(labels[mark.task] for _name, mark in listed)),
        (_("Verdict"), _words(status_name(mark.status) for _name, mark in listed)),
        (
            _("What was written"),
            _words((f"{it.entry}    {it.reason}".strip() for _name, it in listed), replace(_REMARK, width=600)),
        ),
    )
    add_page(book, _("Answers"), _("Answers that were not simply right"), Gap(8), table)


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
