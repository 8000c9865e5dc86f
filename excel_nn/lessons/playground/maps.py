"""The network at every place of a grid: its border among the points, and a small map for each hidden node."""

from dataclasses import replace

import numpy as np

from excel_nn.lessons.playground.points import Points
from excel_nn.lessons.playground.spec import MAP_EDGE, TILES
from excel_nn.locales import _
from excel_nn.sheet import Axis, Block, Cells, Gap, Grid, HeatMap, Series, SquareChart, Stack, Text, theme
from excel_nn.sheet.functions import IF
from excel_nn.sheet.layout import headers
from excel_nn.teaching.borders import straight_border, traced_border, with_breaks
from excel_nn.teaching.multilayer.passes import INPUT_NAMES, Forward, Net
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.scatter import class_scatter
from excel_nn.tensor import Tensor, clamped_sigmoid, tensor

_AWAY = 9
_PIXEL = replace(theme.TILE, format=";;;", border="")


class Maps:
    def __init__(self, book: LessonBook, net: Net, weights: Tensor) -> None:
        self.book, self.net, self.weights = book, net, weights
        edge = np.linspace(-MAP_EDGE, MAP_EDGE, TILES).round(6).tolist()
        self.places = Cells.grid(([across, up] for up in edge[::-1] for across in edge), theme.INDEX.digits(1))
        self.passes = Forward(net, weights, tensor(self.places), compact=True)
        self.sums = self.passes.total.reshape(TILES, TILES)
        self.outputs = book.name("decision_map", clamped_sigmoid(self.sums).kept(theme.NUMBER.digits(2)).grid())

    def chart(self, points: Points, rows: int, width: int) -> Block:
        book, places = self.book, tensor(self.places).reshape(TILES, TILES, 2)
        x, y = places[..., 0], places[..., 1]
        axes = [Axis(f"{name}, {_('standardised')}", -MAP_EDGE, MAP_EDGE, MAP_EDGE / 2) for name in INPUT_NAMES]
        marks = Cells.column(IF(used.equals(1), t, -1) for used, t in zip(points.used, points.t, strict=True))
        x1, x2 = points.x.columns
        scatter = class_scatter(x1, x2, marks, {n: f"{_('Class')} {n}" for n in (0, 1)}, (_AWAY, _AWAY))
        border, workings = traced_border(self.sums, x, y, _AWAY)
        sides = [(self.sums > 0).where(*heights).kept().column() for heights in ((_AWAY, y), (y, _AWAY))]
        first = self.passes.layers[0]
        assert first.bias is not None
        nodes = zip(*first.weights.grid().rows, first.bias.row(), strict=True)
        lines = with_breaks(straight_border(a, b, -bias, axes) for a, b, bias in nodes)
        book.tuck_away(
            Grid.table((_("Class"), marks)),
            scatter.workings,
            Grid.table(*zip("01", sides, strict=True)),
            Grid(lines.rows),
            *workings,
        )
        series = [
            *(replace(each, size=7) for each in scatter.series),
            Series.through(_("Border"), border, theme.INK, line=2.5),
            Series.through(_("A hidden node's Σ = 0"), lines, theme.ACTIVITY.high, line=0.75),
            *(
                Series("", self.places.columns[0], side, tint, marker="circle", size=4)
                for side, tint in zip(sides, theme.CLASS_TINTS, strict=False)
            ),
        ]
        return SquareChart(_("The points and the border"), series, *axes, rows=rows, width=width, legend=True)

    def hidden_nodes(self) -> list[Block]:
        """Every second place is enough for these."""
        outputs = (layer[:, node] for _sums, layer in self.passes.hidden for node in range(layer.shape[1]))
        blocks: list[Block] = []
        for name, each in zip(self.net.hidden_names, outputs, strict=True):
            sparse = each.reshape(TILES, TILES)[::2, ::2].kept(theme.NUMBER.digits(2)).grid()
            pixels = self.book.composed_block(name, sparse, _PIXEL)
            blocks.append(Stack(Text(name, theme.HEADING), HeatMap(pixels, theme.ACTIVITY)))
        return blocks

    def draw_workings(self) -> None:
        columns = (INPUT_NAMES, self.places), (self.net.forward_names(compact=True), self.passes.cells.row())
        self.book.workings(
            _("Map data"),
            _("The network at every tile of the map"),
            _("The weights after the step shown, the output y at each place, and then a row for each tile."),
            Grid([headers(self.net.weight_names), self.weights.row()]),
            Gap(),
            Grid(self.outputs.rows),
            Gap(),
            Grid.table(*columns),
        )
