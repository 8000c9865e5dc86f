"""From a lesson to its whole workbook: its own sheets, the self-check and the record."""

from excel_nn.lessons.common.lesson import Lesson, Results
from excel_nn.lessons.common.page import LessonBook
from excel_nn.lessons.common.record import draw_record
from excel_nn.lessons.common.self_check import draw_self_check


def assemble(template: str, lesson: Lesson) -> tuple[LessonBook, Results]:
    """The book, and NumPy's results for the inputs that it ships with."""
    book = LessonBook()

    lesson.draw(book)
    expected = lesson.expect({name: entry.values for name, entry in book.inputs.items()})
    draw_record(book, template, lesson.recorded(), draw_self_check(book, expected))
    return book, expected
