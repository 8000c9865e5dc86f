"""A lesson's practice sheet, and the hidden one with its sets of numbers and its solutions."""

from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random

from excel_nn.locales import _
from excel_nn.sheet import Beside, Cell, Cells, Expr, Grid, Rule, Sheet, theme
from excel_nn.sheet.functions import ABS, IF, IFERROR, INDEX, SUMPRODUCT
from excel_nn.teaching.exercise import TOLERANCE, Exercise, Numbers
from excel_nn.teaching.lesson import Inputs, Results
from excel_nn.teaching.page import LessonBook, note
from excel_nn.teaching.paper import Paper

SETS = 6


@cache
def _sets(exercise: Exercise) -> list[Numbers]:
    return list(islice(exercise.variants(Random(0)), SETS))


def expect_practice(exercise: Exercise | None, inputs: Inputs) -> Results:
    if exercise is None:
        return {}
    return {"practice_answers": list(exercise.answers(_sets(exercise)[int(inputs["practice_set"]) - 1]).values())}


def draw_practice(book: LessonBook, exercise: Exercise) -> None:
    sets = _sets(exercise)
    table = Cells.grid([numbers[name] for numbers in sets] for name in sets[0])
    chosen = book.input("practice_set", 1, Rule(1, SETS, whole=True), _("Set of numbers"))
    paper = Paper(exercise, (INDEX(row, chosen) for row in table.rows))
    solution = Paper(exercise, paper.given.values())
    paper.clear()
    book.name("practice_blanks", paper.blanks)
    answers = book.name("practice_answers", solution.blanks)
    right, not_yet = "✓ " + _("right"), "✗ " + _("not yet")

    def verdict(blank: Expr, answer: Cell) -> Expr:
        judged = IF(ABS(blank - answer) <= TOLERANCE, right, not_yet)
        return IF(IFERROR(blank.equals(""), False), _("empty"), IFERROR(judged, not_yet))

    look = replace(theme.INDEX.for_words(), width=100)
    verdicts = book.name("practice_verdicts", Cells.column(map(verdict, paper.entered(), answers), look))
    book.highlight(verdicts, lambda index: verdicts[index].equals(right), theme.GOOD)
    book.highlight(verdicts, lambda index: verdicts[index].equals(not_yet), theme.BAD)
    score = book.name("practice_score", Cell(SUMPRODUCT(verdicts.equals(right) * 1), theme.ANSWER))
    total = _("Score, out of {count}").format(count=len(answers))
    book.page(
        _("Practice"),
        _("Practice") + ": " + exercise.title(),
        _("Fill in the green cells with formulas that refer to the givens and to your earlier answers."),
        paper.block(
            [(_("Verdict"), verdicts)],
            Grid([[None, total, score], [None, _("Set of numbers"), chosen]]),
            note(_("Choose another set: formulas stay right, and typed numbers do not.")),
        ),
    ).is_guarded = False
    book.sheets.append(Sheet(_("Solutions"), Beside(solution.block(), Grid(table.rows)), hidden=True))
