"""The network's answer at every point of a grid, as a picture made of cells."""

import math
from dataclasses import replace

import numpy as np

from excel_nn.lessons.rbf.neurons import Neurons
from excel_nn.lessons.rbf.spec import ACROSS, DOWN
from excel_nn.lessons.rbf.voting import class_sum, leaders, winner_or_tie
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, Stack, Text, phrase, theme
from excel_nn.sheet.functions import AND, EXP, IF, MAX, MIN, ROUND, SUM
from excel_nn.sheet.layout import headers
from excel_nn.teaching.page import note

_FIGURE = theme.NUMBER.digits(3)
_TICK_EVERY = 4
_TIE, _STAR = "=", "★"


class DecisionMap:
    def __init__(self, neurons: Neurons, class_count: int) -> None:
        self.neurons, columns = neurons, neurons.samples.columns
        self.tile = Cells.row(
            IF(MAX(column) > MIN(column), MAX(column) - MIN(column), 1) / (tiles - 3)
            for column, tiles in zip(columns, (ACROSS, DOWN), strict=True)
        )
        self.corner = Cells.row(map(MIN, columns))
        self.classes = Cells.row(Cell(number, theme.HEADER) for number in neurons.classes)
        self.numbers = Cells.row(range(1, class_count + 1), theme.HEADER)
        self.divisor = Cell(2 * neurons.sigma_in_use() ** 2)
        self.points: list[Cells] = []
        self.rows: list[list[Cell]] = []
        winners = [self._add_tile(i - 1, j - 1) for j in reversed(range(DOWN)) for i in range(ACROSS)]
        self.winners = neurons.book.name("decision_map", Cells.column(winners))

    def _add_tile(self, across: int, up: int) -> Cell:
        neurons, place = self.neurons, Cells.row([across, up], theme.INDEX)
        axes = zip(self.corner, self.tile, place, neurons.scaler.looks, strict=True)
        point = Cells.row(Cell(least + tile * n, look) for least, tile, n, look in axes)
        length, scaled = neurons.scaler.scale(point, may_be_zero=True)
        # The distances do not depend on σ, so a new σ leaves half of the sheet as it is.
        distances = Cells.row(neurons.squared_distances(point, scaled), _FIGURE)
        nearest = Cell(MIN(distances), _FIGURE)
        relative = Cells.row((EXP((nearest - each) / self.divisor) for each in distances), _FIGURE)
        sums = (class_sum(self.classes, number, relative) / SUM(relative) for number in self.numbers)
        shares = Cells.row(sums, theme.RESULT.percent())
        winner = Cell(winner_or_tie(shares, leaders(shares)), theme.NUMBER.digits(0))
        self.rows.append([*place, *point, winner, *shares, *length, *scaled, nearest, *distances, *relative])
        self.points.append(point)
        return winner

    def picture(self) -> Block:
        book, features = self.neurons.book, self.neurons.features
        spans = np.ptp(self.neurons.spec.samples, axis=0)

        def holds_unknown(point: Cells) -> Expr:
            axes = zip(self.neurons.unknown, point, self.tile, strict=True)
            return AND(*(ROUND((value - centre) / tile, 0).equals(0) for value, centre, tile in axes))

        def tick(point: Cells, axis: int, look: theme.Look) -> Cell:
            digits = 1 - math.floor(math.log10(spans[axis] or 1))
            # As text, a label may run on over the narrow tiles beside it.
            return book.composed(phrase(" {value}", value=ROUND(point[axis], digits)), look)

        marks = (
            IF(holds_unknown(point), _STAR, IF(winner.equals(0), _TIE, winner))
            for point, winner in zip(self.points, self.winners, strict=True)
        )
        tiles = book.composed_block(_("Decision map"), Cells(marks, ACROSS, theme.TILE), theme.TILE)

        def paint(value: Operand, look: theme.Look) -> None:
            book.highlight(tiles, lambda index: tiles[index].equals(value), look)

        paint(_STAR, theme.STANDOUT)
        for number, tint in enumerate(theme.CLASS_TINTS[: len(self.numbers)], 1):
            paint(number, theme.Look(fill=tint))
        side = replace(theme.OVERFLOW, align="right", width=44)
        rows: list[list[Cell | None]] = [
            [None if j % _TICK_EVERY else tick(self.points[j * ACROSS], 1, side), *row]
            for j, row in enumerate(tiles.rows)
        ]
        rows.append(
            [None, *(None if i % _TICK_EVERY else tick(self.points[i], 0, theme.OVERFLOW) for i in range(ACROSS - 1))]
        )
        key = _("Across: {x}. Up: {y}. A number is the class that wins there; ★ is the unknown sample.")
        return Stack(Text(_("Decision map"), theme.HEADING), Grid(rows), note(key.format(x=features[0], y=features[1])))

    def draw_workings(self) -> None:
        count, scaler, features = len(self.classes), self.neurons.scaler, self.neurons.features
        scaling = ["|x|"] * (scaler.scaling == "unit") + scaler.titles(features)
        before, after = ["i", "j", *features, _("Winner")], [*scaling, _("Least d²")]
        upper = [
            *before,
            *[_("Share of\nclass")] * len(self.numbers),
            *after,
            *(f"d²\n{number}" for number in range(1, count + 1)),
            *(_("φ ÷ largest φ") + f"\n{number}" for number in range(1, count + 1)),
        ]
        lower = [*[None] * len(before), *self.numbers, *[None] * (len(after) + count - 1), _("Class"), *self.classes]
        self.neurons.book.workings(
            _("Map data"),
            _("The network at every tile of the map"),
            _("Each row takes the vote for one tile. Winner 0 is a tie."),
            Grid(
                [
                    [_("Least"), None, *self.corner],
                    [_("Tile"), None, *self.tile, "2σ²", self.divisor],
                    headers(upper),
                    lower,
                    *self.rows,
                ]
            ),
            freeze_above=self.winners[0],
        )
