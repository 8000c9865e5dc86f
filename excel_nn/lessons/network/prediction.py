"""The formulas that take a raw row to an answer: read, code, pass through the layers, decide."""

from collections.abc import Iterable

import numpy as np

from excel_nn.lessons.common.neurons import ACTIVATIONS, Node
from excel_nn.lessons.common.page import LessonBook, counting, section
from excel_nn.lessons.network.model import RAW_NUMBER, WEIGHT, Feature, Model, category_key
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Grid, Operand, theme
from excel_nn.sheet.functions import (
    ABS,
    COUNT,
    EXP,
    IF,
    IFERROR,
    INDEX,
    ISLOGICAL,
    LOWER,
    MATCH,
    MAX,
    MIN,
    OR,
    SUM,
    SUMPRODUCT,
    TRIM,
)
from excel_nn.sheet.layout import headers

_FIGURE = theme.NUMBER.digits(3)
_WORDS = theme.NUMBER.for_words()
_ANY_SIZE = theme.NUMBER.any_size(96)
MISSING, _UNUSABLE = "—", "×"


class Reading:
    """How one column is read: a number is scaled, and a text becomes the number of its category."""

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self.categories = Cells.column(feature.categories, _WORDS)
        self.keys = Cells.column(map(category_key, feature.categories), _WORDS)
        self.numbers = counting(len(feature.categories))
        self.scale = Cells.row([feature.centre, feature.spread, *(feature.bounds or ())], _ANY_SIZE)

    def of(self, raw: Cell) -> Cell:
        """A number, or a sign of why there is none."""
        otherwise = IF(TRIM(raw).equals(""), MISSING, _UNUSABLE)
        if self.feature.categories:
            # MATCH would take * and ? in the text for wildcards.
            number = SUMPRODUCT(self.keys.equals(LOWER(TRIM(raw))) * self.numbers)
            return Cell(IFERROR(IF(number > 0, number, otherwise), _UNUSABLE), theme.INDEX)
        centre, spread, *bounds = self.scale
        scaled = (raw - centre) / spread
        scaled = MAX(bounds[0], MIN(scaled, bounds[1])) if bounds else scaled
        # TRUE and FALSE count as 1 and 0, as they did in training.
        is_number = OR(COUNT(raw).equals(1), ISLOGICAL(raw))
        within = IF(ABS(raw * 1) <= RAW_NUMBER.high, scaled, _UNUSABLE)
        return Cell(IFERROR(IF(is_number, within, otherwise), _UNUSABLE), _FIGURE)

    def input_names(self) -> list[str]:
        return [f"{self.feature.name}\n= {category}" for category in self.feature.categories] or [self.feature.name]


class Predictor:
    """The cells that every row shares: how each column is read, the weights, and the classes."""

    def __init__(self, book: LessonBook, model: Model) -> None:
        self.book, self.model = book, model
        self.readings = list(map(Reading, model.features))
        self.has_text = any(feature.categories for feature in model.features)
        self.weights = [
            book.input(f"weights_{depth}", layer, WEIGHT, _("Weights"), theme.INPUT.for_sizes([1, *np.ravel(layer)]))
            for depth, layer in enumerate(model.layers, 1)
        ]
        self.nodes = [list(map(Node.with_bias_last, layer.rows)) for layer in self.weights]
        self.classes = Cells.column(model.classes, _WORDS)
        self.input_names = [name for reading in self.readings for name in reading.input_names()]
        hidden = [
            [f"{_('Layer {number}').format(number=depth)}\n{n}" for n in range(1, len(layer) + 1)]
            for depth, layer in enumerate(model.layers[:-1], 1)
        ]
        self.node_names = [*hidden, [f"Σ\n{label}" for label in model.classes] or [model.target]]

    def titles(self) -> list[str]:
        read = [each.name + "\n" + (_("category") if each.categories else _("scaled")) for each in self.model.features]
        decision = (
            [_("Largest"), *(f"EXP\n{label}" for label in self.model.classes), _("Winner")]
            if self.model.classes
            else []
        )
        nodes = (name for names in self.node_names for name in names)
        return [*read, _("Usable"), *self.input_names * self.has_text, *nodes, *decision]

    def scaling_tables(self) -> Block:
        numeric = [each for each in self.readings if not each.feature.categories]
        titles = [_("Column"), _("Centre"), _("Divisor"), _("Least"), _("Greatest")]
        tables: list[Block] = []
        if numeric:
            rows = ([each.feature.name, *self.book.round_display(each.scale, 5)] for each in numeric)
            tables.append(Grid([headers(titles[: 1 + max(len(each.scale) for each in numeric)]), *rows]))
        for each in self.readings:
            if each.feature.categories:
                tables.append(
                    Grid.table(("№", each.numbers), (each.feature.name, each.categories), (_("Compared as"), each.keys))
                )
        if self.model.classes:
            tables.append(Grid.table(("№", counting(len(self.classes))), (self.model.target, self.classes)))
        return Beside(*tables)

    def weight_tables(self) -> list[Block]:
        tables = []
        for depth, (weights, names, sources) in enumerate(
            zip(self.weights, self.node_names, [self.input_names, *self.node_names], strict=False), 1
        ):
            rows = ([name.replace("\n", ": "), *row] for name, row in zip(names, weights.rows, strict=True))
            grid = Grid([[None, *headers([*sources, _("Bias")])], *rows])
            tables.append(section(_("Layer {number}").format(number=depth), grid))
        return tables


class Prediction:
    """One row's workings. Past the reading they are empty unless every value could be read."""

    def __init__(self, predictor: Predictor, raw: Cells) -> None:
        self.predictor, model = predictor, predictor.model
        pairs = list(zip(predictor.readings, raw, strict=True))
        self.read = Cells.row(reading.of(cell) for reading, cell in pairs)
        self.usable = Cell(IF(COUNT(self.read).equals(len(pairs)), 1, 0), theme.INDEX)
        self.cells, inputs = [*self.read, self.usable], self.read
        if predictor.has_text:
            inputs = self._row(
                each
                for reading, value in zip(predictor.readings, self.read, strict=True)
                for each in [IF(value.equals(number), 1, 0) for number in reading.numbers] or [value]
            )
        self.signals = [inputs]
        for nodes in predictor.nodes[:-1]:
            self.signals.append(
                self._row([ACTIVATIONS[model.activation].of(node.sum(self.signals[-1])) for node in nodes])
            )
        self.sums = self._row(
            [node.sum(self.signals[-1]) for node in predictor.nodes[-1]], _FIGURE if model.classes else _ANY_SIZE
        )
        if model.classes:
            (largest,) = self._row([MAX(self.sums)])
            self.powers = self._row(EXP(total - largest) for total in self.sums)
            (self.winner,) = self._row([MATCH(largest, self.sums, 0)], theme.INDEX)

    def _row(self, formulas: Iterable[Expr], look: theme.Look = _FIGURE) -> Cells:
        row = Cells.row(map(self.if_usable, formulas), look)
        self.cells.extend(row)
        return row

    def if_usable(self, formula: Operand, otherwise: Operand = "") -> Expr:
        return IF(self.usable.equals(1), formula, otherwise)

    def answer(self) -> Expr:
        return INDEX(self.predictor.classes, self.winner) if self.predictor.model.classes else self.sums[0]

    def probabilities(self) -> list[Expr]:
        return [self.if_usable(power / SUM(self.powers)) for power in self.powers]

    def first_unusable(self) -> Cell:
        return Cell(
            self.if_usable(0, IFERROR(MATCH(MISSING, self.read, 0), MATCH(_UNUSABLE, self.read, 0))), theme.INDEX
        )
