"""The frame of every sheet: title, status line, legend and prompts."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Book, Cell, Cells, Expr, Gap, Grid, Operand, Sheet, Stack, Text, theme
from excel_nn.sheet.formula import Reference
from excel_nn.sheet.functions import COUNT, IF, IFERROR, INT, SUMPRODUCT
from excel_nn.sheet.measuring import text_width
from excel_nn.sheet.rules import NumberOrNothing, Options
from excel_nn.sheet.theme import Look

MATCHES, INPUTS_CHANGED, MISMATCH, BAD_INPUT = range(4)
_WATCHED_ROWS_BELOW = 30
_ROOM = Look(width=56)


@dataclass
class LessonBook(Book):
    """`status` and `status_code` get their formulas last, when the self-check is drawn."""

    requirements: list[tuple[str, Expr, str]] = field(default_factory=list)
    # Results that depend on history. The self-check vouches for the others only until these move.
    memory: list[str] = field(default_factory=list)
    # The inputs and results as built, which the self-check compares with; and the cells that hold the spec.
    copies: dict[str, Cells] = field(default_factory=dict)
    record: set[Cell] = field(default_factory=set)
    # A tool guards every result by formula, since other cells may read them. A lesson keeps its formulas plain.
    is_tool: bool = False
    messages: list[Cell] = field(default_factory=list)
    tucked_away: list[Block] = field(default_factory=list)
    status: Cell = field(default_factory=lambda: Cell(look=theme.LABEL, guarded=False))
    status_code: Cell = field(default_factory=lambda: Cell(guarded=False))
    guard: Cell = field(default_factory=lambda: Cell(guarded=False))

    def require(self, label: str, condition: Expr, advice: str) -> None:
        """Ask more of the inputs than each one's own rule does."""
        self.requirements.append((label, condition, advice))

    def gappy_input(
        self, name: str, values: list[Any], rule: NumberOrNothing, label: str, look: Look = theme.INPUT
    ) -> Cells:
        """A table to paste into. In a long one, a wrong cell is found by its colour."""
        cells = self.input(name, values, rule, label, look)

        def is_wrong(index: int) -> Expr:
            cell = cells[index]
            is_outside = (cell < rule.low) + (cell > rule.high)
            is_unfit = is_outside + INT(cell).differs(cell) if rule.whole else is_outside
            return IFERROR(IF(COUNT(cell).equals(1), is_unfit > 0, cell.differs("")), True)

        self.highlight(cells, is_wrong, theme.BAD)
        return cells

    def end_of_table(self, label: str, width: int, rows: int) -> Cells:
        """Empty cells to place under a table, so that rows pasted past its end are not dropped in silence."""
        below = Cells([None] * width * _WATCHED_ROWS_BELOW, width, theme.OVERFLOW)
        below[0].content = _("The table ends here.")
        too_many = _("the table holds {rows} rows. Clear the numbers below it.").format(rows=rows)
        rest = Cells(list(below)[width:], width)
        self.require(label, (COUNT(below) + SUMPRODUCT(rest.differs("") * 1)).equals(0), too_many)
        return below

    def page(
        self,
        name: str,
        title: str,
        summary: str,
        *blocks: Block,
        freeze_above: Cell | None = None,
        is_long: bool = False,
    ) -> Sheet:
        status = Cell(self.status, theme.NOTE, guarded=False)
        self.highlight(status, lambda _index: self.status_code >= MISMATCH, theme.BAD)
        sheet = add_page(self, name, title, Text(summary), Text(status), Gap(6), *blocks, freeze_above=freeze_above)
        sheet.is_guarded, sheet.is_long = self.is_tool, is_long
        return sheet

    def workings(self, name: str, title: str, summary: str, *blocks: Block, freeze_above: Cell | None = None) -> Sheet:
        """A page that nobody need read. It comes last, and its formulas may be of any length."""
        sheet = self.page(name, title, summary, *blocks, freeze_above=freeze_above, is_long=True)
        sheet.is_workings = True
        return sheet

    def tuck_away(self, *blocks: Block) -> None:
        """Onto the Workings sheet. That is guarded, so that charts and messages go blank while an input is unusable.

        A plain formula may therefore only echo it, and no requirement may depend on it.
        """
        self.tucked_away += blocks

    def composed(self, formula: Operand, look: Look) -> Cell:
        """The echo of a message, or of another result whose formula is no part of the lesson."""
        self.messages.append(Cell(formula, replace(theme.OVERFLOW, format=look.format, width=96)))
        return Cell(self.messages[-1], look)

    def composed_block(self, title: str, cells: Cells, look: Look) -> Cells:
        """The same for a map, or a column."""
        self.tuck_away(Stack(Text(title, theme.NOTE), Grid(cells.rows)))
        return Cells(map(partial(Cell, look=look), cells), cells.width)

    def charted(self, title: str, cells: Iterable[Cell]) -> Cells:
        """A copy for a chart to read."""
        copy = Cells.column(map(Cell.echo, cells))
        self.tuck_away(Grid.table((title, copy)))
        return copy

    def number_of(self, name: str) -> Cell:
        """The number of the word that is picked in this choice. Plain formulas read an echo of it."""
        entry = self.inputs[name]
        assert isinstance(entry.rule, Options)
        picked = Cell(entry.rule.number_in(entry.cells), theme.INDEX, guarded=False)
        self.tuck_away(Grid.table((entry.label, picked)))
        return picked

    def require_of(self, name: str, condition: Expr, advice: str) -> None:
        """Plain formulas have no clamp, so an input that makes them overflow is unusable."""
        self.require(f"{self.inputs[name].label} ({name})", condition, advice)

    def require_finite(self, name: str, results: Reference, advice: str) -> None:
        """Not for cells that a pupil may retype: a slip there would be blamed on the input."""
        self.require_of(name, COUNT(results).equals(len(results)), advice)

    def draw_tucked_away(self) -> None:
        if blocks := [*self.tucked_away, *([Grid(Cells.column(self.messages).rows)] if self.messages else [])]:
            summary = _("What the charts draw and the messages say. There is nothing to read or change here.")
            self.workings(_("Workings"), _("Workings"), summary, Beside(*blocks)).is_guarded = True


def add_page(book: Book, name: str, title: str, *blocks: Block, freeze_above: Cell | None = None) -> Sheet:
    body = Stack(Text(title, theme.TITLE), *blocks, width=theme.SCREEN_PIXELS - 130)
    book.title = book.title or title
    book.sheets.append(Sheet(name, body, freeze_above))
    return book.sheets[-1]


def section(heading: str, *blocks: Block) -> Block:
    return Stack(Text(heading, theme.HEADING), *blocks, Gap())


def note(text: str) -> Block:
    return Text(text, theme.NOTE)


def legend_text() -> str:
    return _("Yellow cells are yours to change.")


def legend() -> Block:
    return Text(legend_text(), replace(theme.PROMPT, fill=theme.INPUT.fill))


def in_a_line(*fields: tuple[str, Iterable[Cell]]) -> Block:
    """Cells with a caption after each, in one row above a table whose columns they leave as they are."""
    row: list[Cell] = []
    for caption, cells in fields:
        room = (Cell(look=_ROOM) for _each in range(text_width(caption, theme.OVERFLOW) // _ROOM.width))
        row += [*cells, Cell(caption, replace(theme.OVERFLOW, words=False)), *room]
    return Grid([row])


def prompts(*experiments: str) -> Block:
    listed = (Text(f"{number}. {text}", theme.PROMPT) for number, text in enumerate(experiments, 1))
    return Stack(Text(_("Try this"), theme.HEADING), *listed)


def end_of_samples() -> Block:
    return Text(_("A row typed below this table is not used. To add samples, build the workbook again."), theme.PROMPT)


def counting(count: int) -> Cells:
    return Cells.column(range(1, count + 1), theme.INDEX)


def running_total(cells: Cells) -> Cells:
    totals = [Cell(cells[0], theme.INDEX)]
    for cell in list(cells)[1:]:
        totals.append(Cell(totals[-1] + cell, theme.INDEX))
    return Cells.column(totals)
