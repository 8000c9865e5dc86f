"""A lesson's Practice sheet, and the hidden ones with its solutions, its sets of numbers and its verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from random import Random

from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Gap, Grid, Rule, Sheet, Stack, Text, phrase, theme
from excel_nn.sheet.functions import IF, IFERROR, INDEX, LEFT, SUMPRODUCT
from excel_nn.sheet.layout import Canvas
from excel_nn.teaching.exercise import Exercise, Numbers
from excel_nn.teaching.lesson import Inputs, Results
from excel_nn.teaching.page import MISMATCH, LessonBook, add_page
from excel_nn.teaching.paper import Paper
from excel_nn.teaching.verdicts import FOLLOWS, NO_NUMBER, RIGHT, WRONG, Verdicts
from excel_nn.xlsx.area import Area, column_number
from excel_nn.xlsx.ours import BLANKS

SETS = 6
# The cells that a pupil names by typing w1, x2 or z3.
_DECOYS = Area("", 1, column_number("W"), 4, column_number("Z"))


@cache
def _sets(exercise: Exercise) -> list[Numbers]:
    return list(islice(exercise.variants(Random(0)), SETS))


def expect_practice(exercise: Exercise | None, inputs: Inputs) -> Results:
    if exercise is None:
        return {}
    return {"practice_answers": list(exercise.answers(_sets(exercise)[int(inputs["practice_set"]) - 1]).values())}


class _Decoys(Block):
    """An empty cell counts as 0, which may be the answer by luck. These hold text, so that arithmetic fails."""

    def __init__(self, numbers: Mapping[str, Expr]) -> None:
        self._numbers = numbers

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        assert left + len(widths) <= _DECOYS.left, "the picture has too many columns"
        for cell in _DECOYS.cells():
            decoy = Cell(self._numbers.get(cell.address(), NO_NUMBER), theme.UNSEEN, guarded=False)
            canvas.put([decoy], cell.top, cell.left)
        return 0


def draw_practice(book: LessonBook, exercise: Exercise) -> None:
    sets, rule = _sets(exercise), Rule(1, SETS, whole=True)
    table = Cells.grid([numbers[name] for numbers in sets] for name in sets[0])
    chosen = book.input("practice_set", 1, rule, _("Set of numbers"))
    usable = Cell(IFERROR(IF(rule.holds(chosen), chosen, 1), 1))
    givens = Cells.column(INDEX(row, usable) for row in table.rows)
    paper = Paper(exercise, givens, is_solved=False)
    solution = Paper(exercise, paper.given.values(), is_solved=True)
    answers = book.name("practice_answers", Cells.column(map(Cell.echo, solution.blanks.values())))
    judged = Verdicts(exercise, paper, answers)
    book.name(BLANKS, judged.entries)
    verdicts = book.name("practice_verdicts", judged.verdicts)
    ticks = Cell(SUMPRODUCT(verdicts.equals(f"{RIGHT} " + _("right")) * 1))
    score = book.name("practice_score", Cell(ticks, replace(theme.ANSWER, words=False)))
    trouble = IF(book.status_code >= MISMATCH, phrase(_("Not about your answers: {status}"), status=book.status), "")
    status = Cell(trouble, theme.OVERFLOW)
    decoys = {address: Cell(formula) for address, formula in exercise.decoys(paper.at).items()}
    warning = replace(theme.NOTE, colour=theme.BAD.colour, bold=True)
    follows = _("{sign} marks a right formula whose value is off only because of an earlier answer.")
    add_page(
        book,
        _("Practice"),
        _("Practice") + ": " + exercise.title(),
        Text(_("Fill in the green cells with formulas that refer to the givens and to your earlier answers.")),
        Text(Cell(status, warning, guarded=False)),
        paper.block([_shown(book, verdict) for verdict in verdicts]),
        Gap(8),
        Text(Cell(judged.advice, warning)),
        Grid(
            [
                [_("Score, out of {count}").format(count=len(answers)), score, _aside(follows.format(sign=FOLLOWS))],
                [
                    _("Set of numbers"),
                    chosen,
                    _aside(_("Choose another set: formulas stay right, and typed numbers do not.")),
                ],
            ]
        ),
        _Decoys(decoys),
    ).fits_window = True
    marking = Stack(judged.block(), Grid([[ticks, usable, *decoys.values(), status]]))
    book.sheets += [
        Sheet(_("Solutions"), Beside(solution.block(), Grid(answers.rows)), hidden=True),
        Sheet(_("Verdicts"), Beside(Grid(givens.rows), Grid(table.rows), marking), hidden=True),
    ]


def _aside(text: str) -> Cell:
    return Cell("  " + text, theme.OVERFLOW)


def _shown(book: LessonBook, verdict: Cell) -> Cell:
    cell = Cell(verdict, replace(theme.LABEL, colour=theme.MUTED, fill=theme.WHITE, size=10, bold=True, width=120))
    for mark, look in ((RIGHT, theme.GOOD), (WRONG, theme.BAD), (FOLLOWS, theme.RESULT)):
        book.highlight(cell, partial(_starts_with, cell, mark), look)
    return cell


def _starts_with(cell: Cell, mark: str, _index: int) -> Expr:
    return LEFT(cell, 1).equals(mark)
