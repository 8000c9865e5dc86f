"""An exercise laid out as its lesson's picture: each blank has its number before it, and its equation above."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from random import Random

from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, theme
from excel_nn.sheet.functions import COLUMNS, INDEX, MATCH
from excel_nn.sheet.layout import Item
from excel_nn.sheet.measuring import text_width
from excel_nn.teaching.exercise import Exercise, Task
from excel_nn.teaching.symbols import circled

_GIVEN = replace(theme.NUMBER, fill=theme.PROMPT.fill, bold=True)
_BADGE = theme.Look(size=13, width=26, align="right")
_HINT = replace(theme.OVERFLOW, size=11, bold=True)
_BLANK = replace(theme.BLANK, width=84)


def head(text: str) -> Cell:
    return Cell(text, theme.HEADER)


def sign(text: str) -> Cell:
    return Cell(text, theme.SIGN)


def back(arrow: str) -> Cell:
    """A sign on the error's way back."""
    return Cell(arrow, replace(theme.SIGN, colour=theme.RUST, bold=True))


def _colour(task: Task) -> str:
    return theme.RUST if task.is_backward else theme.NAVY


class Paper:
    """`numbers` are the givens. `at` has their cells and the blanks, which stay empty unless it `is_solved`."""

    def __init__(self, exercise: Exercise, numbers: Iterable[Operand], is_solved: bool) -> None:
        self.given = {each.name: Cell(it, _GIVEN) for each, it in zip(exercise.givens(), numbers, strict=True)}
        self.blanks = {name: Cell() for name in exercise.answers(exercise.draw_numbers(Random(0)))}
        self.at = self.given | self.blanks
        self.tasks = exercise.tasks(self.at)
        self._badges: dict[Cell, Cell] = {}
        self._task_in = {self.blanks[task.name]: task for task in self.tasks}
        for number, (blank, task) in enumerate(self._task_in.items(), 1):
            blank.content = task.formula if is_solved else None
            blank.look = replace(_BLANK, colour=_colour(task), format="General" if task.waits_for else _BLANK.format)
            self._badges[blank] = Cell(circled(number), replace(_BADGE, colour=_colour(task)))
        self._columns = [list(column) for column in zip_longest(*exercise.picture(self.at))]
        # For each blank, the numbers and the blanks from its hint down to itself.
        self._runs: dict[Cell, list[list[Cell]]] = {}
        for column in self._columns:
            self._add_hints(column)

    def _add_hints(self, column: list[Item]) -> None:
        for index, blank in enumerate(column):
            if isinstance(blank, Cell) and (task := self._task_in.get(blank)):
                if (above := column[index - 1]) is None:
                    above = column[index - 1] = Cell(task.hint, replace(_HINT, colour=_colour(task)))
                    self._badges[above] = Cell(look=_BADGE)
                    self._runs[above] = [[self._badges[above], above]]
                assert isinstance(above, Cell)
                self._runs[blank] = [*self._runs[above], [self._badges[blank], blank]]

    def entered(self) -> list[Expr]:
        """Each blank, as the last cell of a range. A plain reference would follow a cell that is cut and pasted."""
        tables = (Cells.grid(self._runs[blank]) for blank in self.blanks.values())
        return [INDEX(it, MATCH(circled(n), it.columns[0], 0), COLUMNS(it)) for n, it in enumerate(tables, 1)]

    def block(self, verdicts: Sequence[Cell] = ()) -> Block:
        """A column that has blanks becomes three. The last holds the verdicts, and makes room for the hints."""
        beside = dict(zip(self.blanks.values(), verdicts, strict=False))
        columns: list[Sequence[Item]] = []
        for column in self._columns:
            cells = [item if isinstance(item, Cell) else Cell() for item in column]
            if hints := [self._task_in[cell].hint for cell in cells if cell in self._task_in]:
                room = max(text_width(hint, _HINT) for hint in hints) - _BLANK.width
                # Text runs on over an empty cell, whatever its look.
                last = [beside.get(cell, Cell(look=theme.Look(width=max(room, 20)))) for cell in cells]
                columns += [[self._badges.get(cell) for cell in cells], column, last]
            else:
                columns.append(column)
        return Grid(zip(*columns, strict=True))
