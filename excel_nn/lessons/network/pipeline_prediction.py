"""The formulas that take a raw row through a pipeline's steps."""

from dataclasses import replace
from itertools import count

from excel_nn.lessons.network.pipeline.mixing import TIE, Weigh
from excel_nn.lessons.network.pipeline.model import Pipeline
from excel_nn.lessons.network.pipeline.step import Figures, Quantity, Work
from excel_nn.lessons.network.prediction import WARNING, Reader, ReadRows
from excel_nn.lessons.network.reading import WORDS
from excel_nn.locales import _
from excel_nn.sheet import Cell, Cells, Grid, theme
from excel_nn.sheet.functions import MATCH
from excel_nn.teaching.page import LessonBook
from excel_nn.tensor import Tensor, join, looked_up, per_cell, tensor, whole_lines

_WHOLE, _PLAIN = theme.NUMBER.digits(0), theme.NUMBER.digits(4)
_SCIENTIFIC = replace(theme.NUMBER, format="0.000E+00", width=90)


def _constant(value: float | str | None) -> Cell:
    if value and not isinstance(value, str) and not 1e-3 <= abs(value) < 1e9:
        return Cell(value, _SCIENTIFIC)
    return Cell(value, _PLAIN if isinstance(value, float) and value % 1 else _WHOLE)


class PipelineReader(Reader):
    """With each step's constants: its cells, and what labels them."""

    model: Pipeline

    def __init__(self, book: LessonBook, model: Pipeline) -> None:
        super().__init__(book, model)
        names, depths = [feature.name for feature in model.features], count(1)
        self.constants: list[tuple[Cells, Figures | None]] = []
        for step in model.steps:
            figures = step.figures([names[at] for at in step.inputs])
            if isinstance(step, Weigh) and step.is_layer:
                cells = self.layer_input(next(depths), step.weights)
            else:
                cells = Cells.grid(map(_constant, row) for row in figures.rows) if figures else Cells.row([])
            self.constants.append((cells, figures))
            names += step.names

    def predictions(self, raw: Tensor, misplaced: Tensor | None = None) -> "PipelineRows":
        return PipelineRows(self, raw, misplaced)


class PipelineRows(ReadRows):
    def __init__(self, reader: PipelineReader, raw: Tensor, misplaced: Tensor | None) -> None:
        super().__init__(reader, raw, misplaced)
        model, work = reader.model, Work(self.usable)
        columns = [
            Quantity(self.read[:, at, None], it.name, it.takes_gaps, at - len(model.features) - 1)
            for at, it in enumerate(model.features)
        ]
        for step, (cells, _figures) in zip(model.steps, reader.constants, strict=True):
            columns += step.formulas([columns[at] for at in step.inputs], cells, work)
        self.answers = work.block([columns[at] for at in model.results])
        if model.shares:
            shares = work.cells([columns[at] for at in model.shares])
            self.probabilities = work.goes_on.where(shares, "")
            if model.watched is not None:
                reaches = shares[:, model.watched, None] >= tensor(reader.percent) / 100
                self.answers = reaches if model.watched == model.chosen else 1 - reaches
        if model.classes:
            self.winners = work.keep(self._winners(model, self.answers, work), [_("Winner")], theme.INDEX)
            self.answers = looked_up(reader.classes, self.winners)
        if work.stop is not None:
            complaints = Cells.column((WARNING + each for each in work.complaints), WORDS)
            reader.book.tuck_away(Grid.table((_("Stopped"), complaints)))
            self.answers = (work.stop > 0).where(looked_up(complaints, work.stop), self.answers)
        self.answered = work.goes_on
        self.unknown = [(name, work.goes_on.where(flags, 0)) for name, flags in work.unknown]
        self._add(join(work.parts), work.titles)

    @staticmethod
    def _winners(model: Pipeline, votes: Tensor, work: Work) -> Tensor:
        """Of equal votes the first wins."""
        if votes.shape[1] == 1:
            return votes.where(model.chosen + 1, 2 - model.chosen)
        titles = [_("Vote") + f"\n{label}" for label in model.classes]
        leads = work.keep(votes - votes.max(-1, keepdims=True) >= -TIE, titles, theme.INDEX)
        return per_cell(lambda line: MATCH(1, line, 0), whole_lines(leads)[:, None])
