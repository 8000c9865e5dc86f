"""An exercise laid out on a sheet: the givens on the left, and a row for each task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Grid, Operand, Stack, theme
from excel_nn.sheet.functions import COLUMNS, INDEX, MATCH
from excel_nn.sheet.layout import Column
from excel_nn.sheet.measuring import text_width
from excel_nn.teaching.exercise import Exercise
from excel_nn.teaching.page import counting, section

_GIVEN = replace(theme.NUMBER, fill=theme.PROMPT.fill, bold=True)
_INDENT_PIXELS = 14
_LABEL = replace(theme.LABEL, fill=theme.WHITE, border=theme.FAINT)
_HINT = replace(_LABEL, colour=theme.MUTED, width=520)


def _padded(labels: Iterable[str]) -> Cells:
    listed = list(labels)
    return Cells.column(
        listed, replace(_LABEL, width=max(text_width(each, _LABEL) for each in listed) + _INDENT_PIXELS)
    )


class Paper:
    """`blanks` hold the right formulas until they are cleared."""

    def __init__(self, exercise: Exercise, numbers: Iterable[Operand]) -> None:
        self._givens = exercise.givens()
        self.given = {each.name: Cell(value, _GIVEN) for each, value in zip(self._givens, numbers, strict=True)}
        self.tasks = exercise.tasks(self.given)
        self.blanks = Cells.column(task.cell for task in self.tasks)
        for cell in self.blanks:
            cell.look, cell.guarded = theme.BLANK, True
        self._numbers, self._labels = counting(len(self.tasks)), _padded(task.label for task in self.tasks)

    def entered(self) -> list[Expr]:
        """Each blank, looked up in the table. A plain reference would follow a cell that is cut and pasted."""
        table = Cells.grid(zip(self._numbers, self._labels, self.blanks, strict=True))
        return [INDEX(table, MATCH(number, self._numbers, 0), COLUMNS(table)) for number in self._numbers]

    def clear(self) -> None:
        for cell in self.blanks:
            cell.content = None

    def block(self, beside_blanks: Sequence[Column] = (), *below: Block) -> Block:
        labels = _padded(each.label for each in self._givens)
        tasks = Grid.table(
            (_("No."), self._numbers),
            (_("Find"), self._labels),
            (_("Formula"), self.blanks),
            *beside_blanks,
            (_("Hint"), Cells.column((task.hint for task in self.tasks), _HINT)),
        )
        return Beside(
            section(_("Given"), Grid.table((_("What"), labels), (_("Value"), self.given.values()))),
            Stack(section(_("Tasks"), tasks), *below),
        )
