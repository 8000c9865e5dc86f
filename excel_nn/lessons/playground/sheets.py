"""The playground's sheets."""

from dataclasses import replace

import numpy as np

from excel_nn.lessons.playground.points import Points
from excel_nn.lessons.playground.spec import EARLY_STEPS, MAP_EDGE, ROWS, TILES, Playground
from excel_nn.locales import _, number
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Gap, Grid, Rule, Series, Stack, Text, theme
from excel_nn.sheet.functions import IF, INT, MATCH
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.multilayer.descent import Descent
from excel_nn.teaching.multilayer.passes import OUTPUT, Forward, cross_entropy, predicted_class
from excel_nn.teaching.multilayer.spec import RATE, activation_field, choice_field
from excel_nn.teaching.page import LessonBook, chart_page, counting, legend, note, prompts, section
from excel_nn.teaching.scatter import class_scatter
from excel_nn.tensor import Tensor, join, per_cell, sigmoid, tensor, vector

_TICK_EVERY = 4
# From sure of class 1, in orange, to sure of class 0, in blue: the least output for each tint.
_TINTS = ((0.9, "F5C15C"), (0.5, "FCE9C0"), (0.1, "D6EAF6"), (-1, "8CC4E6"))


class PlaygroundSheets:
    def __init__(self, spec: Playground, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.points = points = Points(spec, book)
        self.start, self.net = spec.start_and_net(book)
        rate = book.input("learning_rate", spec.learning_rate, RATE, _("Learning rate"))
        self.shown_step = book.input("shown_step", spec.shown_step, Rule(0, spec.steps, whole=True), _("Step shown"))
        draws = tensor(spec.draws()[:, np.newaxis]).kept(theme.INDEX.digits(3))
        rows = per_cell(lambda draw: MATCH(INT(draw * points.training_count) + 1, points.training_numbers, 0), draws)
        picking = join([draws, rows.kept(theme.INDEX)])
        self.descent = descent = Descent(self.net, self.start, rate, [*points.x.columns, points.t], picking)
        book.name("standardised_points", points.x)
        book.name("early_weights", descent.weights[: EARLY_STEPS + 1].grid())
        book.name("point_classes", points.t)
        book.name("step_rows", descent.picks.column())
        x, shown = tensor(points.x), descent.after(self.shown_step)
        self.shown = book.name("shown_weights", shown.row())
        self.passes = Forward(self.net, shown, x, compact=True)
        answers = vector(points.used).equals(1).where(predicted_class(self.passes.total), "")
        self.predictions = book.name("predictions", answers.kept(theme.RESULT).column())
        is_right, look = self.predictions.equals(points.t), theme.ANSWER.percent()
        book.name("training_accuracy", Cell(points.training_mean(is_right), look))
        book.name("test_accuracy", Cell(points.test_mean(is_right), look))

        self.steps = Cells.column(spec.checkpoints(), theme.INDEX)
        self.checks = Forward(self.net, descent.weights[spec.checkpoints()], x, compact=True)
        self.each_loss = cross_entropy(self.checks.total, vector(points.t)).kept(OUTPUT).T.grid().columns
        self.losses = book.name("losses", Cells.column(map(points.training_mean, self.each_loss), OUTPUT))
        self.test_losses = book.name("test_losses", Cells.column(map(points.test_mean, self.each_loss), OUTPUT))

        edge = np.linspace(-MAP_EDGE, MAP_EDGE, TILES).round(6).tolist()
        self.places = Cells.grid(([across, up] for up in edge[::-1] for across in edge), theme.INDEX.digits(1))
        self.tile_passes = Forward(self.net, shown, tensor(self.places), compact=True)
        look = replace(theme.TILE, format='[>0.5]"1";"0"')
        self.tiles = book.name("decision_map", sigmoid(self.tile_passes.total).reshape(TILES, TILES).kept(look).grid())

    def _forward_columns(self, cells: Tensor, heading: str = "") -> Column:
        return [f"{heading}{name}" for name in self.net.forward_names(compact=True)], cells.row()

    def _map(self) -> Block:
        tiles = self.tiles
        for least, tint in _TINTS:
            self.book.highlight(tiles, lambda index, least=least: tiles[index] > least, theme.Look(fill=tint))  # type: ignore[misc]
        ticks = [
            None if n % _TICK_EVERY else f" {number(round(MAP_EDGE * (2 * n / (TILES - 1) - 1), 1))}"
            for n in range(TILES)
        ]
        side = replace(theme.OVERFLOW, align="right", width=34)
        rows = [[tick and Cell(tick, side), *row] for tick, row in zip(ticks[::-1], tiles.rows, strict=True)]
        rows.append([None, *(tick and Cell(tick, theme.OVERFLOW) for tick in ticks[:-1])])
        key = _("The class that the network gives at each place, on the same axes as the points. Deeper colour: surer.")
        return Stack(Text(_("Decision map"), theme.HEADING), Grid(rows), note(key), Gap(), legend())

    def draw(self) -> None:
        book, points = self.book, self.points
        sets = ["XOR", _("circle"), _("moons"), _("own points")]
        x1, x2 = points.x.columns
        marks = Cells.column(
            (IF(used.equals(1), t, -1) for used, t in zip(points.used, points.t, strict=True)), theme.INDEX
        )
        scatter = class_scatter(x1, x2, marks, {n: f"{_('Class')} {n}" for n in (0, 1)}, (9, 9))
        square = [Axis(f"{name}, {_('standardised')}", -MAP_EDGE, MAP_EDGE, MAP_EDGE / 2) for name in ("x1", "x2")]
        curves = [
            Series(_("Training"), self.steps, self.losses, theme.INK, line=2.5),
            Series(_("Test"), self.steps, self.test_losses, theme.GREEN, line=1.5, marker="circle", size=5),
        ]
        controls = Grid.fields(
            choice_field(book, "data_set", sets),
            activation_field(book),
            book.field("learning_rate"),
            book.field("shown_step"),
        )
        accuracy = Grid.fields(
            (_("Training"), book.names["training_accuracy"]), (_("Test"), book.names["test_accuracy"])
        )
        book.page(
            _("Playground"),
            _("Playground: watch a network learn"),
            _(
                "A {sizes} network trains here, in the sheet, for {steps} steps. "
                "Change a yellow cell, and it trains again."
            ).format(sizes="–".join(map(str, self.net.sizes)), steps=self.spec.steps),
            Beside(
                Stack(
                    section(
                        _("Inputs"),
                        controls,
                        note(
                            _(
                                "Data sets: 1 XOR, 2 circle, 3 moons, 4 your own. Activations: "
                                "1 sigmoid, 2 tanh, 3 ReLU."
                            )
                        ),
                    ),
                    Text(_("Accuracy at the step shown"), theme.HEADING),
                    accuracy,
                    Text(self.descent.warning(book, self.losses)),
                    prompts(
                        _("Show steps 0, 50, 200 and {steps}. How does the border bend?").format(steps=self.spec.steps),
                        _("Try ReLU. Why is the border made of straight pieces?"),
                        _("Set the rate to 0.01, then to 10."),
                    ),
                    width=330,
                ),
                Stack(
                    Chart(_("The points"), scatter.series, *square, rows=14, width=440, legend=True),
                    Chart(
                        _("Mean loss"),
                        curves,
                        Axis(_("Steps"), 0, self.spec.steps),
                        Axis(_("Loss"), 0),
                        rows=11,
                        width=440,
                        legend=True,
                    ),
                ),
                self._map(),
            ),
        )
        points.draw_own()
        self.descent.draw(book, self.start, [_("Random\ndraw"), _("Row")], self.shown_step)
        book.page(
            _("Points"),
            _("The chosen points, and the answers at the step shown"),
            _("Only the training points set the scale. The three built-in sets were made up."),
            Beside(
                Grid.table(
                    *points.columns(),
                    self._forward_columns(self.passes.cells),
                    (_("Answer"), self.predictions),
                    (_("Marker"), marks),
                ),
                points.side_tables(sets),
            ),
            freeze_above=points.used[0],
        )
        self._draw_losses()
        book.page(
            _("Map data"),
            _("The network at every tile of the map"),
            _("The weights after the step shown, and then a row for each tile."),
            Grid([headers(self.net.weight_names), self.shown]),
            Gap(),
            Grid.table((["x1", "x2"], self.places), self._forward_columns(self.tile_passes.cells)),
        )
        curve = Grid.table((_("Steps"), self.steps), (_("Training"), self.losses), (_("Test"), self.test_losses))
        chart_page(book, Beside(curve, scatter.workings))

    def _draw_losses(self) -> None:
        columns: list[Column] = [(_("Row"), rows := counting(ROWS))]
        for index, (step, losses) in enumerate(zip(self.spec.checkpoints(), self.each_loss, strict=True)):
            heading = _("Step {number}").format(number=step) + "\n"
            columns += [self._forward_columns(self.checks.cells[index], heading), (heading + _("Loss"), losses)]
        self.book.page(
            _("Loss"),
            _("The loss of every point, at a few moments of training"),
            _("Every sample goes through the network again, with the weights of that moment."),
            Grid.table(*columns),
            freeze_above=rows[0],
        )


def draw(spec: Playground, book: LessonBook) -> None:
    PlaygroundSheets(spec, book).draw()
