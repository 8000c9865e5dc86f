"""From a lesson to its whole workbook: its own sheets, the practice, the self-check and the record."""

from excel_nn.lessons.common.lesson import Lesson, Practised, Results
from excel_nn.lessons.common.page import LessonBook
from excel_nn.lessons.common.record import draw_record
from excel_nn.lessons.common.self_check import draw_self_check
from excel_nn.lessons.exercises import exercise_type
from excel_nn.lessons.exercises.practice import draw_practice


def draw_lesson(template: str, lesson: Lesson) -> LessonBook:
    book = LessonBook()
    lesson.draw(book)
    if isinstance(lesson, Practised) and lesson.practice:
        draw_practice(book, exercise_type(template).of(lesson))
    return book


def assemble(template: str, lesson: Lesson) -> tuple[LessonBook, Results]:
    """The book, and NumPy's results for the inputs that it ships with."""
    book = draw_lesson(template, lesson)
    inputs = {name: entry.values for name, entry in book.inputs.items()}
    expected = lesson.expect(inputs) | book.also_expects(inputs)
    draw_record(book, template, lesson.recorded(), draw_self_check(book, expected))
    return book, expected
