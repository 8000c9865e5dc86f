"""The formulas that take a raw row to an answer: read, code, pass through the layers, decide."""

import numpy as np

from excel_nn.lessons.network.features import WEIGHT
from excel_nn.lessons.network.model import AnyModel, Model
from excel_nn.lessons.network.reading import ANY_SIZE, FAR, FIGURE, FILLED, MISSING, UNUSABLE, WORDS, Reading
from excel_nn.lessons.network.subject import USUAL_THRESHOLD
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Grid, Operand, Rule, theme
from excel_nn.sheet.functions import AND, COUNT, COUNTIF, IF, IFERROR, MATCH, MAX, ROUND
from excel_nn.sheet.layout import headers
from excel_nn.tables.numbers import GAP_WORDS
from excel_nn.teaching.layers import Dense, through
from excel_nn.teaching.page import LessonBook, counting, section
from excel_nn.tensor import CLAMPED_ACTIVATIONS, Tensor, join, looked_up, per_cell, softmax, tensor, whole_lines

WARNING = "(!) "
_THRESHOLD = Rule(0.01, 0.99)
_BEYOND_ANY_SUM = 1e300


class Reader:
    """The cells that every row shares: how each column is read, and the classes."""

    def __init__(self, book: LessonBook, model: AnyModel) -> None:
        self.book, self.model = book, model
        self.gap_words = Cells.column(filter(None, GAP_WORDS), WORDS)
        self.readings = [Reading(feature, self.gap_words) for feature in model.features]
        self.classes = Cells.column(model.classes, WORDS)
        if model.watched is not None:
            look = theme.INPUT.percent(0)
            threshold = book.input("threshold", USUAL_THRESHOLD / 100, _THRESHOLD, _("Threshold"), look)
            self.percent = Cell(ROUND(100 * threshold, 0), theme.INDEX)
            book.tuck_away(Grid.table((_("Threshold") + ", %", self.percent)))

    def layer_input(self, depth: int, layer: list[list[float]]) -> Cells:
        look = theme.INPUT.for_sizes([1, *np.ravel(layer)])
        return self.book.input(f"weights_{depth}", layer, WEIGHT, _("Weights"), look)

    def word_tables(self, *before: Block) -> Block:
        tables = [*before, *(table for it in self.readings for table in it.tables())]
        if self.model.classes:
            tables.append(Grid.table(("№", counting(len(self.classes))), (self.model.target, self.classes)))
        return Beside(*tables, Grid.table((_("Counts as a gap"), self.gap_words)))

    def predictions(self, raw: Tensor, misplaced: Tensor | None = None) -> "ReadRows":
        raise NotImplementedError


class Predictor(Reader):
    """With a network's weights."""

    model: Model

    def __init__(self, book: LessonBook, model: Model) -> None:
        super().__init__(book, model)
        self.needs_coding = any(feature.categories or feature.fill is not None for feature in model.features)
        self.weights = [self.layer_input(depth, layer) for depth, layer in enumerate(model.layers, 1)]
        self.layers = [Dense.from_nodes(tensor(layer)) for layer in self.weights]
        self.input_names = [name for reading in self.readings for name in reading.input_names()]
        hidden = [
            [f"{_('Layer {number}').format(number=depth)}\n{n}" for n in range(1, len(layer) + 1)]
            for depth, layer in enumerate(model.layers[:-1], 1)
        ]
        self.node_names = [*hidden, [f"Σ\n{label}" for label in model.classes] or [model.target]]

    def predictions(self, raw: Tensor, misplaced: Tensor | None = None) -> "Predictions":
        return Predictions(self, raw, misplaced)

    def scaling_tables(self) -> Block:
        numeric = [it for it in self.readings if not it.feature.categories]
        tables: list[Block] = []
        if numeric:
            first, titles = numeric[0], [_("Column"), _("Centre"), _("Divisor"), _("Least"), _("Greatest")]
            titles = titles[: 1 + len(first.scale)]
            rows = [[*it.scale] for it in numeric]
            if first.feature.fill is not None:
                titles += [_("For a gap"), _("Usual\nfrom"), _("Usual\nto"), _("Answered\nfrom"), _("Answered\nto")]
                rows = [[*it.scale, it.fill, *it.usual, *it.far] for it in numeric]
            figures = self.book.round_display(Cells.grid(rows), 5)
            named = ([it.feature.name, *row] for it, row in zip(numeric, figures.rows, strict=True))
            tables.append(Grid([headers(titles), *named]))
        return self.word_tables(*tables)

    def weight_tables(self) -> list[Block]:
        tables = []
        for depth, (weights, names, sources) in enumerate(
            zip(self.weights, self.node_names, [self.input_names, *self.node_names], strict=False), 1
        ):
            rows = ([name.replace("\n", ": "), *row] for name, row in zip(names, weights.rows, strict=True))
            grid = Grid([[None, *headers([*sources, _("Bias")])], *rows])
            tables.append(section(_("Layer {number}").format(number=depth), grid))
        return tables


class ReadRows:
    """The workings of rows of raw values. Past the reading, a row's are empty unless it can be answered.

    New rows have `misplaced`, which is 0 for each that stands right. They must also be within the training rows' reach.
    """

    answers: Tensor
    probabilities: Tensor
    winners: Tensor

    def __init__(self, predictor: Reader, raw: Tensor, misplaced: Tensor | None) -> None:
        self.predictor, model = predictor, predictor.model
        columns = [it.of(raw[:, at, None], misplaced is not None) for at, it in enumerate(predictor.readings)]
        self.columns = columns
        self.cells = self.read = join(columns)
        self.titles = [
            it.name + ("\n" + _("category") if it.categories else "" if it.is_raw else "\n" + _("scaled"))
            for it in model.features
        ]
        self.usable = per_cell(self._is_usable, whole_lines(self.read), *([] if misplaced is None else [misplaced]))
        self.usable = self._add(self.usable[:, None].kept(theme.INDEX), [_("Usable")])
        self.answered = self.usable.equals(1)
        # The name of a column, and 1 for each row that is answered though its category there is unknown.
        self.unknown: list[tuple[str, Tensor]] = []

    def _is_usable(self, read: Expr, *misplaced: Expr) -> Expr:
        is_whole = (COUNT(read) + COUNTIF(read, FILLED)).equals(len(self.predictor.readings))
        return IF(AND(COUNT(read) > 0, is_whole, *(each.equals(0) for each in misplaced)), 1, 0)

    def _add(self, kept: Tensor, titles: list[str]) -> Tensor:
        self.cells, self.titles = join([self.cells, kept]), self.titles + titles
        return kept

    def if_usable(self, formulas: Tensor | float, otherwise: Tensor | float | str = "") -> Tensor:
        return self.usable.equals(1).where(formulas, otherwise)

    def first_unusable(self) -> Tensor:
        def search(read: Expr) -> Operand:
            found: Operand = 0
            for sign in (FILLED, FAR, UNUSABLE, MISSING):
                found = IFERROR(MATCH(sign, read, 0), found)
            return found

        return self.if_usable(0, per_cell(search, whole_lines(self.read)[:, None])).kept(theme.INDEX)


class Predictions(ReadRows):
    """Through a network's layers."""

    def __init__(self, predictor: Predictor, raw: Tensor, misplaced: Tensor | None) -> None:
        super().__init__(predictor, raw, misplaced)
        model, inputs = predictor.model, self.read
        if predictor.needs_coding:
            parts = [it.inputs(read) for it, read in zip(predictor.readings, self.columns, strict=True)]
            inputs = self._keep(join(parts), predictor.input_names)
        activation, names = CLAMPED_ACTIVATIONS[model.activation], iter(predictor.node_names)
        hidden = through(
            predictor.layers[:-1], inputs, lambda it: self._keep(activation(it), next(names)), lambda it: it
        )
        self.signals = [inputs, *(outputs for _sums, outputs in hidden)]
        self.sums = self._keep(
            predictor.layers[-1](self.signals[-1]), next(names), FIGURE if model.classes else ANY_SIZE
        )
        self.answers = self.sums
        if model.classes:
            steps = iter([[_("Largest")], [f"EXP\n{label}" for label in model.classes]])
            shares = softmax(self.sums, lambda step: self._keep(step, next(steps)))
            self.probabilities = self.if_usable(shares)
            votes = whole_lines(self.sums if model.watched is None else self._votes(shares, model.watched))[:, None]
            winners = per_cell(lambda line: MATCH(MAX(line), line, 0), votes)
            self.winners = self._keep(winners, [_("Winner")], theme.INDEX)
            self.answers = looked_up(predictor.classes, self.winners)

    def _votes(self, shares: Tensor, watched: int) -> Tensor:
        """The watched class wins if its probability reaches the threshold, and otherwise stands aside."""
        reaches = shares[:, watched, None] >= tensor(self.predictor.percent) / 100
        parts = self.sums[:, :watched], reaches.where(_BEYOND_ANY_SUM, -_BEYOND_ANY_SUM), self.sums[:, watched + 1 :]
        titles = [_("Vote") + f"\n{label}" for label in self.predictor.model.classes]
        return self._keep(join([part for part in parts if part.size]), titles, ANY_SIZE)

    def _keep(self, formulas: Tensor, titles: list[str], look: theme.Look = FIGURE) -> Tensor:
        return self._add(self.if_usable(formulas).kept(look), titles)
