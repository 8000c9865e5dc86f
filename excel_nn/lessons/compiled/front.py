"""The first sheet of a compiled model: its inputs and its answers."""

from dataclasses import replace

import numpy as np

from excel_nn.lessons.compiled.panels import Panels, shape_text
from excel_nn.lessons.compiled.plan import WIDEST, Port
from excel_nn.lessons.compiled.spec import ANSWER, Compiled
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Gap, Grid, Rule, Stack, Text, theme
from excel_nn.sheet.functions import COUNT, IF, INDEX, MATCH, MAX
from excel_nn.sheet.layout import headers
from excel_nn.sheet.measuring import text_width
from excel_nn.sheet.rules import NumberOrNothing
from excel_nn.teaching.page import LessonBook
from excel_nn.tensor import Tensor, join, per_cell, tensor, whole_lines

_PIXEL = replace(theme.INPUT, size=9, bold=False, width=36, rounds_to_fit=True)
_MOST_IN_FULL_SIZE, _MOST_SIDE_BY_SIDE = 8, 3
_OUTPUT = theme.RESULT.any_size(84)


def _rows(port: Port) -> Tensor:
    return port.cells.reshape(-1, port.cells.shape[-1] if port.cells.shape else 1)


def _one_under_another(blocks: list[Block]) -> Block:
    return Stack(*(each for block in blocks for each in (block, Gap())))


class Front:
    """In a table, the layers take an example in the place of each row that is not filled, and its answer is empty."""

    def __init__(self, spec: Compiled, book: LessonBook) -> None:
        self.spec, self.book, plan = spec, book, spec.plan
        self.typed = [self._input(port) for port in plan.inputs]
        raw = [_rows(port) for port in plan.outputs]
        self.messages: Cells | None = None
        if spec.is_table:
            shown = self._row_by_row(raw)
        else:
            shown = [each.kept(_OUTPUT) for each in raw]
            for each in raw:
                advice = _("the model gives no number for these values: one of its formulas has an error.")
                book.require_finite(plan.inputs[0].name, each.grid(), advice)
        self.outputs = [
            book.round_display(book.name(port.name, each.grid()), 5)
            for port, each in zip(plan.outputs, shown, strict=True)
        ]
        self.labels = headers(spec.labels)
        self.answers = self._answers(shown[0]) if spec.labels else None

    def _input(self, port: Port) -> Cells:
        rows, rule = _rows(port), port.rule
        assert rule is not None
        values = np.reshape(np.array(self.spec.examples[0][0][port.name], object), rows.shape).tolist()
        look = (
            replace(theme.INPUT, rounds_to_fit=True)
            if rows.shape[1] <= _MOST_IN_FULL_SIZE or self.spec.is_table
            else _PIXEL
        )
        if self.spec.is_table:
            return self.book.gappy_input(port.name, values, NumberOrNothing(rule.low, rule.high), _("Input"), look)
        return self._adopted(port.name, rows.grid(), values, rule, look)

    def _adopted(self, name: str, cells: Cells, values: list[list[float]], rule: Rule, look: theme.Look) -> Cells:
        """The plan's own cells become the input."""
        for cell, value in zip(cells, np.ravel(values).tolist(), strict=True):
            cell.content, cell.look = value, look
        return self.book.input_in(name, cells, np.array(values, np.float64), rule, _("Input"))

    def _row_by_row(self, raw: list[Tensor]) -> list[Tensor]:
        typed = [tensor(each) for each in self.typed]
        width, outputs = (sum(each.shape[1] for each in tensors) for tensors in (typed, raw))
        filled, found = (per_cell(COUNT, *map(whole_lines, each)).kept(theme.INDEX) for each in (typed, raw))
        self._counts = Panels(join([filled[:, None], found[:, None]]))
        is_full = filled.equals(width)[:, None]
        for port, cells in zip(self.spec.plan.inputs, typed, strict=True):
            example = np.array(self.spec.examples[0][0][port.name][: cells.shape[1]])
            port.cells.fill(is_full.where(cells, example))
        failed = found.equals(outputs).where("", _("The model gives no number for this row."))
        lacking = filled.equals(0).where("", _("This row lacks a number."))
        messages = is_full[:, 0].where(failed, lacking).kept(replace(theme.LABEL, colour=theme.RUST))
        self.messages = self.book.name("row_messages", messages.column())
        return [(filled + found).equals(width + outputs)[:, None].where(each, "").kept(_OUTPUT) for each in raw]

    def _answers(self, scores: Tensor) -> Cells:
        def largest(row: Cells) -> Expr:
            return IF(COUNT(row).equals(0), "", INDEX(self.labels, MATCH(MAX(row), row, 0)))

        return self.book.name(ANSWER, Cells.column(map(largest, scores.grid().rows), theme.ANSWER))

    def usable_rows(self) -> list[Block]:
        """For the end of the Layers sheet."""
        if not self.spec.is_table:
            return []
        inputs = Text(_("The inputs, with an example in the place of each row that is not filled"), theme.HEADING)
        counts = Text(_("How many inputs and outputs each row has"), theme.HEADING)
        return [inputs, _one_under_another([Panels(it.cells) for it in self.spec.plan.inputs]), counts, self._counts]

    def _port(self, kind: str, port: Port, cells: Cells, titles: Cells | None = None, *below: Cells) -> Block:
        """A table's rows stand level, under one line of heading and one of titles."""
        heading = Cell(
            f"{kind}: {port.label[-30:]}, {shape_text(port.cells.shape)}", replace(theme.HEADING, wrap=False)
        )
        top = headers(range(1, cells.width + 1)) if titles is None else titles
        for cell in top:
            cell.look = replace(theme.HEADER, width=30)
        width = text_width(str(heading.content), heading.look)
        return Stack(Text(heading), Grid([top, *cells.rows, *below]), width=width)

    def draw(self) -> None:
        spec, book, plan = self.spec, self.book, self.spec.plan
        inputs = []
        for port, cells in zip(plan.inputs, self.typed, strict=True):
            end = book.end_of_table(_("Input"), cells.width, len(cells.rows)).rows if spec.is_table else []
            inputs.append(self._port(_("Input"), port, cells, None, *end))
        outputs = [
            self._port(_("Output"), port, cells, self.labels if spec.labels and not index else None)
            for index, (port, cells) in enumerate(zip(plan.outputs, self.outputs, strict=True))
        ]
        if self.answers is not None:
            outputs.insert(0, Stack(Gap(), Grid.table((_("Answer"), self.answers))))
        summary = _("Type or paste numbers into the yellow cells, row by row, and read the model's answer.")
        if self.messages is not None:
            summary = _("Type or paste a sample into each yellow row, and read the model's answer beside it.")
            outputs.append(Stack(Gap(), Gap(), Grid(self.messages.rows)))
        if sum(len(block.widths) + 1 for block in (*inputs, *outputs)) > WIDEST:
            sides: list[Block] = [_one_under_another([*outputs, *inputs])]
        elif spec.is_table or len(inputs) + len(plan.outputs) <= _MOST_SIDE_BY_SIDE:
            sides = [Beside(*inputs), Beside(*outputs)]
        else:
            sides = [_one_under_another(inputs), _one_under_another(outputs)]
        # Both sides are to begin on the screen.
        if sum(sum(side.widths) for side in sides) > theme.SCREEN_PIXELS:
            sides.sort(key=lambda side: sum(side.widths))
        book.page(_("Model"), spec.title, summary, Beside(*sides))
