"""The formulas that take a raw row to an answer: read, code, pass through the layers, decide."""

import numpy as np

from excel_nn.lessons.network.model import RAW_NUMBER, WEIGHT, Feature, Model, category_key
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cells, Expr, Grid, theme
from excel_nn.sheet.functions import (
    ABS,
    COUNT,
    IF,
    IFERROR,
    ISLOGICAL,
    LOWER,
    MATCH,
    MAX,
    MIN,
    OR,
    SUMPRODUCT,
    TRIM,
)
from excel_nn.sheet.layout import headers
from excel_nn.teaching.layers import Dense, through
from excel_nn.teaching.page import LessonBook, counting, section
from excel_nn.teaching.scaling import standardised
from excel_nn.tensor import CLAMPED_ACTIVATIONS, Tensor, join, looked_up, per_cell, softmax, tensor, vector, whole_lines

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

    def of(self, raw: Tensor) -> Tensor:
        """A number, or a sign of why there is none."""
        return per_cell(self._formula, raw).kept(theme.INDEX if self.feature.categories else _FIGURE)

    def _formula(self, raw: Expr) -> Expr:
        otherwise = IF(TRIM(raw).equals(""), MISSING, _UNUSABLE)
        if self.feature.categories:
            # MATCH would take * and ? in the text for wildcards.
            number = SUMPRODUCT(self.keys.equals(LOWER(TRIM(raw))) * self.numbers)
            return IFERROR(IF(number > 0, number, otherwise), _UNUSABLE)
        centre, spread, *bounds = self.scale
        scaled = standardised(raw, centre, spread)
        scaled = MAX(bounds[0], MIN(scaled, bounds[1])) if bounds else scaled
        # TRUE and FALSE count as 1 and 0, as they did in training.
        is_number = OR(COUNT(raw).equals(1), ISLOGICAL(raw))
        within = IF(ABS(raw * 1) <= RAW_NUMBER.high, scaled, _UNUSABLE)
        return IFERROR(IF(is_number, within, otherwise), _UNUSABLE)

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
        self.layers = [Dense.from_nodes(tensor(layer)) for layer in self.weights]
        self.classes = Cells.column(model.classes, _WORDS)
        self.input_names = [name for reading in self.readings for name in reading.input_names()]
        hidden = [
            [f"{_('Layer {number}').format(number=depth)}\n{n}" for n in range(1, len(layer) + 1)]
            for depth, layer in enumerate(model.layers[:-1], 1)
        ]
        self.node_names = [*hidden, [f"Σ\n{label}" for label in model.classes] or [model.target]]

    def titles(self) -> list[str]:
        read = [it.name + "\n" + (_("category") if it.categories else _("scaled")) for it in self.model.features]
        decision = (
            [_("Largest"), *(f"EXP\n{label}" for label in self.model.classes), _("Winner")]
            if self.model.classes
            else []
        )
        nodes = (name for names in self.node_names for name in names)
        return [*read, _("Usable"), *self.input_names * self.has_text, *nodes, *decision]

    def scaling_tables(self) -> Block:
        numeric = [it for it in self.readings if not it.feature.categories]
        titles = [_("Column"), _("Centre"), _("Divisor"), _("Least"), _("Greatest")]
        tables: list[Block] = []
        if numeric:
            rows = ([it.feature.name, *self.book.round_display(it.scale, 5)] for it in numeric)
            tables.append(Grid([headers(titles[: 1 + max(len(it.scale) for it in numeric)]), *rows]))
        for it in self.readings:
            if it.feature.categories:
                tables.append(
                    Grid.table(("№", it.numbers), (it.feature.name, it.categories), (_("Compared as"), it.keys))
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


class Predictions:
    """The workings of rows of raw values. Past the reading, a row's are empty unless every value could be read."""

    def __init__(self, predictor: Predictor, raw: Cells) -> None:
        self.predictor, model = predictor, predictor.model
        columns = [reading.of(tensor(raw)[:, index, None]) for index, reading in enumerate(predictor.readings)]
        inputs = self.read = join(columns)
        self.usable = (per_cell(COUNT, whole_lines(self.read)).equals(len(columns))).kept(theme.INDEX)[:, None]
        self.cells = join([self.read, self.usable])
        if predictor.has_text:
            pairs = zip(predictor.readings, columns, strict=True)
            inputs = self._keep(
                join([read.equals(vector(it.numbers)) if len(it.numbers) else read for it, read in pairs])
            )
        activation = CLAMPED_ACTIVATIONS[model.activation]
        hidden = through(predictor.layers[:-1], inputs, lambda sums: self._keep(activation(sums)), lambda sums: sums)
        self.signals = [inputs, *(outputs for _sums, outputs in hidden)]
        self.sums = self._keep(predictor.layers[-1](self.signals[-1]), _FIGURE if model.classes else _ANY_SIZE)
        self.answers = self.sums
        if model.classes:
            self.probabilities = self.if_usable(softmax(self.sums, self._keep))
            largest = self.cells[:, -len(model.classes) - 1, None]
            self.winners = self._keep(per_cell(MATCH, largest, whole_lines(self.sums)[:, None], 0), theme.INDEX)
            self.answers = looked_up(predictor.classes, self.winners)

    def _keep(self, formulas: Tensor, look: theme.Look = _FIGURE) -> Tensor:
        kept = self.if_usable(formulas).kept(look)
        self.cells = join([self.cells, kept])
        return kept

    def if_usable(self, formulas: Tensor | float, otherwise: Tensor | float | str = "") -> Tensor:
        return self.usable.equals(1).where(formulas, otherwise)

    def first_unusable(self) -> Tensor:
        def search(read: Expr) -> Expr:
            return IFERROR(MATCH(MISSING, read, 0), MATCH(_UNUSABLE, read, 0))

        return self.if_usable(0, per_cell(search, whole_lines(self.read)[:, None])).kept(theme.INDEX)
