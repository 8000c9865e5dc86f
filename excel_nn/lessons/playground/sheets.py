"""The playground's sheets."""

import numpy as np

from excel_nn.lessons.playground.maps import Maps
from excel_nn.lessons.playground.points import Points
from excel_nn.lessons.playground.spec import EARLY_STEPS, ROWS, Playground
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Grid, Rule, Series, Stack, Text, theme
from excel_nn.sheet.functions import INT, MATCH, SUMPRODUCT
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.multilayer.descent import Descent
from excel_nn.teaching.multilayer.passes import OUTPUT, Forward, predicted_class, sturdy_loss
from excel_nn.teaching.multilayer.spec import RATE
from excel_nn.teaching.page import LessonBook, counting, legend, note, prompts, section
from excel_nn.tensor import Tensor, join, per_cell, tensor, vector

_MAPS_IN_FRONT, _MAPS_IN_A_ROW = 4, 5


class PlaygroundSheets:
    def __init__(self, spec: Playground, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.points = points = Points(spec, book)
        self.start, picker = spec.start_and_picker(book)
        self.net = picker.sturdy
        rate = book.input("learning_rate", spec.learning_rate, RATE, _("Learning rate"))
        self.shown_step = book.input("shown_step", spec.shown_step, Rule(0, spec.steps, whole=True), _("Step shown"))
        draws = tensor(spec.draws()[:, np.newaxis]).kept(theme.INDEX.digits(3))
        rows = per_cell(lambda draw: MATCH(INT(draw * points.training_count) + 1, points.training_numbers, 0), draws)
        picking = join([draws, rows.kept(theme.INDEX)])
        self.descent = descent = Descent(picker, self.start, rate, [*points.x.columns, points.t], picking)
        book.name("standardised_points", points.x)
        book.name("early_weights", descent.weights[: EARLY_STEPS + 1].grid())
        book.name("point_classes", points.t)
        book.name("step_rows", descent.picks.column())
        x, shown = tensor(points.x), descent.before(self.shown_step + 1)
        book.name("shown_weights", shown.row())
        self.maps = Maps(book, self.net, shown)
        self.passes = Forward(self.net, shown, x, compact=True)
        answers = vector(points.used).equals(1).where(predicted_class(self.passes.total), "")
        self.predictions = book.name("predictions", answers.kept(theme.RESULT).column())
        is_right = self.predictions.equals(points.t)
        self.right = [Cell(SUMPRODUCT(kind * is_right)) for kind in (points.is_training, points.is_test)]

        self.steps = Cells.column(spec.checkpoints(), theme.INDEX)
        self.checks = Forward(self.net, descent.weights[spec.checkpoints()], x, compact=True)
        self.each_loss = sturdy_loss(self.checks.total, vector(points.t)).kept(OUTPUT).T.grid().columns
        self.losses = book.name("losses", Cells.column(map(points.training_mean, self.each_loss), OUTPUT))
        self.test_losses = book.name("test_losses", Cells.column(map(points.test_mean, self.each_loss), OUTPUT))
        book.tuck_away(
            Grid.table((_("Steps"), self.steps), (_("Training"), self.losses), (_("Test"), self.test_losses))
        )

    def _forward_columns(self, cells: Tensor, heading: str = "") -> Column:
        return [f"{heading}{name}" for name in self.net.forward_names(compact=True)], cells.row()

    def _accuracy(self) -> Block:
        rows = []
        names, labels = ("training_accuracy", "test_accuracy"), (_("Training points"), _("Test points"))
        counts = self.points.training_count, self.points.test_count
        for name, label, *found in zip(names, labels, self.right, counts, strict=True):
            right, count = map(Cell, found)
            rows.append((label, [right, count, self.book.name(name, Cell(right / count, theme.ANSWER.percent()))]))
        return Grid.fields((None, headers([_("Right"), _("Out of"), _("Accuracy")])), *rows)

    def _loss_chart(self) -> Block:
        curves = [
            Series(_("Training"), self.steps, self.losses, theme.INK, line=2.5),
            Series(_("Test"), self.steps, self.test_losses, theme.GREEN, line=1.5, marker="circle", size=5),
        ]
        axes = Axis(_("Steps"), 0, self.spec.steps), Axis(_("Loss"), 0)
        return Chart(_("Mean loss"), curves, *axes, rows=10, width=400, legend=True)

    def draw(self) -> None:
        book, points, steps = self.book, self.points, self.spec.steps
        nodes, controls = self.maps.hidden_nodes(), ["data_set", "activation", "learning_rate", "shown_step"]
        in_front, others = nodes[:_MAPS_IN_FRONT], nodes[_MAPS_IN_FRONT:]
        key = _("The same square. Darker: the node's output is higher. A plain square is a node that never changes.")
        book.page(
            _("Playground"),
            _("Playground: watch a network learn"),
            _(
                "A {sizes} network learns to tell circles from squares, in {steps} steps. "
                "Each hidden node draws one line, and the output joins them into a border."
            ).format(sizes="–".join(map(str, self.net.sizes)), steps=steps),
            Beside(
                Stack(
                    section(_("1. Choose the task and the network"), Grid.fields(*map(book.field, controls))),
                    Text(_("2. How well it does at the step shown"), theme.HEADING),
                    self._accuracy(),
                    Text(self.descent.warning(book, self.losses, theme.NOTE)),
                    self._loss_chart(),
                    legend(),
                ),
                Stack(
                    self.maps.chart(points, rows=19, width=470),
                    prompts(
                        _("Show steps 0, 50, 200 and {steps}. How does the border bend?").format(steps=steps),
                        _("Try ReLU. Why is the border made of straight pieces?"),
                        _("Set the rate to 0.01, then to 10."),
                    ),
                ),
                Stack(
                    Text(_("3. What each hidden node has learned"), theme.HEADING),
                    _side_by_side(in_front, 2),
                    note(key),
                    width=410,
                ),
            ),
        )
        if others:
            book.page(_("Hidden nodes"), _("The other hidden nodes"), key, _side_by_side(others, _MAPS_IN_A_ROW))
        points.draw_own()
        self.descent.draw(book, self.start, [_("Random\ndraw"), _("Row")], self.shown_step)
        book.workings(
            _("Points"),
            _("The chosen points, and the answers at the step shown"),
            _("Only the training points set the scale. The three built-in sets were made up."),
            Beside(
                Grid.table(
                    *points.columns(), self._forward_columns(self.passes.cells), (_("Answer"), self.predictions)
                ),
                points.side_tables(*((_("Right"), each) for each in self.right)),
            ),
            freeze_above=points.used[0],
        )
        self._draw_losses()
        self.maps.draw_workings()

    def _draw_losses(self) -> None:
        columns: list[Column] = [(_("Row"), rows := counting(ROWS))]
        for index, (step, losses) in enumerate(zip(self.spec.checkpoints(), self.each_loss, strict=True)):
            heading = _("Step {number}").format(number=step) + "\n"
            columns += [self._forward_columns(self.checks.cells[index], heading), (heading + _("Loss"), losses)]
        self.book.workings(
            _("Loss"),
            _("The loss of every point, at a few moments of training"),
            _("Every sample goes through the network again, with the weights of that moment."),
            Grid.table(*columns),
            freeze_above=rows[0],
        )


def _side_by_side(blocks: list[Block], count: int) -> Block:
    return Beside(*(Stack(*blocks[start::count]) for start in range(min(count, len(blocks)))), gutter=14)


def draw(spec: Playground, book: LessonBook) -> None:
    PlaygroundSheets(spec, book).draw()
