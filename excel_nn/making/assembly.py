"""From a lesson to its whole workbook: its own sheets, the practice, the self-check and the record."""

from typing import NamedTuple

from excel_nn.lessons import drawing, practice_of
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.placing import lay_out
from excel_nn.teaching.lesson import Lesson, Results
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.practice import draw_practice, expect_practice
from excel_nn.teaching.record import draw_record
from excel_nn.teaching.self_check import draw_self_check


def draw_lesson(template: str, lesson: Lesson) -> LessonBook:
    book = LessonBook(is_tool=lesson.is_tool, shows_names=lesson.is_tool and lesson.lang == "en")
    drawing(template)(lesson, book)
    if exercise := practice_of(template, lesson):
        draw_practice(book, exercise)
    book.draw_tucked_away()
    return book


class Assembled(NamedTuple):
    """A book that is laid out, and NumPy's results for the inputs that it ships with."""

    book: LessonBook
    canvases: list[Canvas]
    expected: Results


def assemble(template: str, lesson: Lesson) -> Assembled:
    book = draw_lesson(template, lesson)
    inputs = {name: entry.values for name, entry in book.inputs.items()}
    expected = lesson.expect(inputs) | expect_practice(practice_of(template, lesson), inputs)
    draw_record(book, template, lesson.recorded(), draw_self_check(book, expected))
    book.sheets.sort(key=lambda sheet: (sheet.hidden, sheet.is_workings))
    return Assembled(book, lay_out(book), expected)
