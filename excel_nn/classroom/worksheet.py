"""The sheet that a student gets, and the same sheet solved."""

from excel_nn.locales import _
from excel_nn.sheet import Book, Cell, Gap, Text, theme
from excel_nn.teaching.exercise import Exercise
from excel_nn.teaching.page import add_page, note
from excel_nn.teaching.paper import Paper

NAME, CODE = "student_name", "variant_code"


def _title(exercise: Exercise, is_solved: bool) -> str:
    return (_("Solution") if is_solved else _("Exercise")) + ": " + exercise.title()


def _terms() -> str:
    return _(
        "Your formulas will be tried on other numbers too. "
        "Use any free cell for workings, and leave the givens as they are."
    )


def hallmarks(exercise: Exercise) -> set[str]:
    """The texts that this sheet has, and that a lesson's Practice and Solutions lack."""
    return {_title(exercise, is_solved=False), _title(exercise, is_solved=True), _terms()}


def draw_worksheet(exercise: Exercise, is_solved: bool) -> tuple[Book, Paper]:
    """With room for a name, a code and numbers, but none of them. Every given and every task has a defined name."""
    book, paper = Book(shows_names=False), Paper(exercise, [1.0] * len(exercise.givens()), is_solved)
    for name, cell in paper.at.items():
        book.name(name, cell)
    add_page(
        book,
        _("Exercise"),
        _title(exercise, is_solved),
        Text(book.name(NAME, Cell("—", theme.HEADING))),
        Text(_("Fill in the green cells with formulas that refer to the givens and to your earlier answers.")),
        note(_terms()),
        Gap(8),
        paper.block(),
        Text(book.name(CODE, Cell("—", theme.OVERFLOW))),
    )
    return book, paper
