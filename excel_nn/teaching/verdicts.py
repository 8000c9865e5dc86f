"""The formulas that judge a pupil's answers on the Practice sheet. They stand on a hidden sheet."""

from collections.abc import Iterator
from typing import NamedTuple

from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, phrase, theme
from excel_nn.sheet.formula import Call, Negation, Operation
from excel_nn.sheet.functions import ABS, AND, CHOOSE, COUNT, IF, IFERROR, ISTEXT, MIN, OR
from excel_nn.teaching.exercise import TOLERANCE, Exercise, Task
from excel_nn.teaching.mistakes import Mistake, wording
from excel_nn.teaching.paper import Paper
from excel_nn.teaching.symbols import circled

RIGHT, WRONG, FOLLOWS, WAITING = "✓", "✗", "↳", "…"
# Stands for any error, and is the text of a decoy.
NO_NUMBER = "#"


class _Case(NamedTuple):
    condition: Expr
    verdict: Operand
    advice: str = ""


def _cells_in(formula: Operand) -> Iterator[Cell]:
    if isinstance(formula, Cell | Cells):
        yield from formula
    elif isinstance(formula, Operation):
        yield from (*_cells_in(formula.left), *_cells_in(formula.right))
    elif isinstance(formula, Negation):
        yield from _cells_in(formula.operand)
    elif isinstance(formula, Call):
        yield from (cell for argument in formula.arguments for cell in _cells_in(argument))


def _is_near(entry: Cell, value: Expr) -> Expr:
    return IFERROR(ABS(entry - value) <= TOLERANCE, False)


def _first(cases: list[tuple[Expr, Operand]], otherwise: Operand) -> Operand:
    for condition, result in reversed(cases):
        otherwise = IF(condition, result, otherwise)
    return otherwise


def _named(condition: Expr, mistake: Mistake) -> _Case:
    return _Case(condition, f"{WRONG} {wording(mistake).name}", wording(mistake).advice)


class Verdicts:
    """`advice` is about the first task that has any.

    An entry is compared with the answer, and with what the right formula and its slips give on the earlier entries.
    """

    def __init__(self, exercise: Exercise, paper: Paper, answers: Cells) -> None:
        self.entries = Cells.column(IFERROR(IF(it.equals(""), "", it), NO_NUMBER) for it in paper.entered())
        self._entry = dict(zip(paper.blanks, self.entries, strict=True))
        self._badge = {name: circled(number) for number, name in enumerate(paper.blanks, 1)}
        self._is_right = {name: Cell() for name in paper.blanks}
        # The tasks on which each one rests, directly or not.
        self._behind: dict[str, list[str]] = {}
        self._rows: list[list[Cell]] = []
        self._slips: list[list[Cell]] = []
        for task, answer in zip(exercise.tasks(paper.given | self._entry), answers, strict=True):
            self._add_row(task, answer)
        self.verdicts, advice = (Cells.column(row[index] for row in self._rows) for index in (-2, -1))
        self.advice = Cell(_first([(each.differs(""), each) for each in advice], ""), theme.OVERFLOW)

    def block(self) -> Block:
        return Grid([*([*row, *slips] for row, slips in zip(self._rows, self._slips, strict=True)), [self.advice]])

    def _add_row(self, task: Task, answer: Cell) -> None:
        entry, is_right, read = self._entry[task.name], self._is_right[task.name], set(_cells_in(task.formula))
        earlier = [name for name, cell in self._entry.items() if cell in read]
        behind = {*earlier, *(name for each in earlier for name in self._behind[each])}
        self._behind[task.name] = [name for name in self._entry if name in behind]
        following = Cell(IFERROR(task.formula, NO_NUMBER))
        # Earlier answers that are rounded, and still right, may move this one by more than they did.
        is_close = [AND(_is_near(entry, following), self._are_right(earlier))] if earlier else []
        is_right.content = IF(entry.equals(""), 0, IF(OR(_is_near(entry, answer), *is_close), 1, 0))
        slips = [(mistake, Cell(IFERROR(formula, NO_NUMBER))) for mistake, formula in task.wrong_formulas()]
        self._slips.append([value for _mistake, value in slips])
        cases = [*self._cases(task, earlier, following), *(_named(_is_near(entry, it), name) for name, it in slips)]
        case = Cell(_first([(each.condition, number) for number, each in enumerate(cases, 1)], len(cases) + 1))
        verdict = CHOOSE(case, *(each.verdict for each in cases), f"{WRONG} " + _("not yet"))
        advice = CHOOSE(case, *(each.advice and f"{self._badge[task.name]} {each.advice}" for each in cases), "")
        self._rows.append([entry, following, is_right, case, Cell(verdict, theme.LABEL), Cell(advice, theme.OVERFLOW)])

    def _are_right(self, names: list[str]) -> Expr:
        return MIN(*(self._is_right[name] for name in names)).equals(1)

    def _first_not_right(self, names: list[str]) -> Operand:
        cases: list[tuple[Expr, Operand]] = [(self._is_right[it].equals(0), self._badge[it]) for it in names[:-1]]
        return _first(cases, self._badge[names[-1]])

    def _cases(self, task: Task, earlier: list[str], following: Cell) -> Iterator[_Case]:
        """The first that holds decides."""
        entry, waited, behind = self._entry[task.name], list(task.waits_for), self._behind[task.name]
        yield _Case(entry.equals(""), _("empty"))
        yield _Case(self._are_right([task.name, *waited]), f"{RIGHT} " + _("right"))
        yield _named(AND(ISTEXT(entry), entry.differs(NO_NUMBER)), "no_equals")
        if earlier:
            has_gap = COUNT(*(self._entry[name] for name in earlier)) < len(earlier)
            yield _Case(has_gap, phrase(f"{WAITING} " + _("first do {task}"), task=self._first_not_right(behind)))
        if waited:
            yield _Case(
                self._is_right[task.name].equals(1),
                phrase(f"{WAITING} " + _("waits for {task}"), task=self._first_not_right(waited)),
                _("This answer could be a lucky guess, so it gets its tick when the other task is right too."),
            )
        if earlier:
            is_alike = OR(_is_near(entry, following), entry.equals(following))
            has_slipped = MIN(*(self._is_right[name] for name in earlier)).equals(0)
            follows = phrase(f"{FOLLOWS} " + _("follows from {task}"), task=self._first_not_right(behind))
            yield _Case(AND(is_alike, has_slipped), follows)
        yield _Case(
            entry.equals(NO_NUMBER),
            f"{WRONG} " + _("not yet"),
            _("The formula gives no number. Check the names of functions, and click cells instead of typing symbols."),
        )
