"""A network as a scatter chart of nodes and edges, labelled with live values."""

from collections.abc import Sequence
from itertools import pairwise, product

from excel_nn.locales import _
from excel_nn.sheet import Axis, Block, Cell, Cells, Chart, Grid, Series, theme
from excel_nn.sheet.functions import ROUND

Point = tuple[float, float]

MOST_NODES_DRAWN = 12
_MOST_NODES_LABELLED = 5
_MOST_EDGES_LABELLED = 12
# Short of the middle, where edges cross.
_LABEL_ALONG_EDGE = 0.28


class NetworkDiagram:
    """`values` has the inputs and then each layer's outputs. Small networks show their numbers."""

    def __init__(self, values: Sequence[Cells], weights: Sequence[Cells], rows: int, width: int) -> None:
        self._rows: list[list[Cell | None]] = []
        counts = [min(len(cells), MOST_NODES_DRAWN) for cells in values]
        largest = max(len(counts), *counts)
        size, digits = (56, 4) if largest <= 3 else (38, 2) if largest <= _MOST_NODES_LABELLED else (14, 0)
        margin = 0.14 * len(weights)
        # Edges stop at the rim of a node, since they may be drawn over it.
        radius = 0.72 * size / width * (len(weights) + 2 * margin)
        heights = [[1 - (index + 0.5) / count for index in range(count)] for count in counts]

        series = []
        for depth, (left, right) in enumerate(pairwise(heights)):
            starts, ends = [(depth + radius, y) for y in left], [(depth + 1 - radius, y) for y in right]
            # Going out along each edge and back draws a whole layer as one line.
            x, y = self._path([corner for start in starts for end in [*ends, ends[0]] for corner in (start, end)])
            series.append(Series(_("Weights"), x, y, theme.MUTED, line=1.25 if digits else 0.25))
            if digits and sum(map(len, weights)) <= _MOST_EDGES_LABELLED:
                series += map(self._weight_label, product(starts, ends), weights[depth])
        for depth, (column, cells) in enumerate(zip(heights, values, strict=True)):
            series += self._nodes([(depth, y) for y in column], cells, size, digits, is_input=depth == 0)

        title = _("Inputs → weights → outputs")
        if max(map(len, values)) > MOST_NODES_DRAWN:
            title = _("The first {count} nodes of each layer").format(count=MOST_NODES_DRAWN)
        axes = Axis("", -margin, len(weights) + margin), Axis("", 0, 1)
        self.chart = Chart(title, series, *axes, rows=rows, width=width)
        self.points: Block = Grid([[Cell(name, theme.HEADER) for name in ("x", "y", _("Label"))], *self._rows])

    def _path(self, corners: list[Point], label: Cell | None = None) -> list[Cells]:
        placed = Cells.grid(corners, theme.NUMBER.digits(3))
        self._rows += [[*row, label] for row in placed.rows]
        return placed.columns

    def _weight_label(self, edge: tuple[Point, Point], weight: Cell) -> Series:
        (x1, y1), (x2, y2) = edge
        label = Cell(ROUND(weight, 3))
        x, y = self._path([(x1 + _LABEL_ALONG_EDGE * (x2 - x1), y1 + _LABEL_ALONG_EDGE * (y2 - y1))], label)
        return Series(label, x, y, labelled=True, label_fill=theme.INPUT.fill)

    def _nodes(self, places: list[Point], values: Cells, size: int, digits: int, is_input: bool) -> list[Series]:
        fill, ink = (theme.GOLD, theme.INK) if is_input else (theme.NAVY, theme.WHITE)
        if not digits:
            x, y = self._path(places)
            return [Series(_("Nodes"), x, y, fill, marker="circle", size=size)]
        series = []
        for place, value in zip(places, values, strict=True):
            label = Cell(ROUND(value, digits))
            x, y = self._path([place], label)
            series.append(Series(label, x, y, fill, marker="circle", size=size, labelled=True, label_colour=ink))
        return series
