"""A network as a scatter chart of nodes and edges, labelled with live values."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from excel_nn.locales import _
from excel_nn.sheet import Axis, Cell, Cells, Chart, Expr, Grid, Operand, Series, phrase, theme
from excel_nn.sheet.functions import IF, ROUND
from excel_nn.teaching.page import LessonBook

Point = tuple[float, float]

MOST_NODES_DRAWN = 12
_MOST_NODES_CAPTIONED = 3
_MOST_NODES_LABELLED = 5
_MOST_EDGES_LABELLED = 12
# Short of the middle, where edges cross.
_LABEL_ALONG_EDGE = 0.26
_TITLE_PIXELS, _CAPTION_PIXELS, _ARROW_PIXELS = 56, 10, 24


class Captions(NamedTuple):
    """For the nodes of one layer: a name and a bias above each, and its δ below."""

    names: Sequence[str]
    biases: Cells | None = None
    deltas: Cells | None = None


class NetworkDiagram:
    """`values` has the inputs and then each layer's outputs. Small networks show their numbers and captions."""

    def __init__(
        self,
        book: LessonBook,
        values: Sequence[Cells],
        weights: Sequence[Cells],
        rows: int,
        width: int,
        captions: Sequence[Captions] = (),
    ) -> None:
        self._guard = book.guard
        self._rows: list[list[Cell | None]] = []
        counts = [min(len(cells), MOST_NODES_DRAWN) for cells in values]
        largest = max(len(counts), *counts)
        size, digits = (42, 3) if largest <= 3 else (36, 2) if largest <= _MOST_NODES_LABELLED else (14, 0)
        margin = 0.2 * len(weights)
        # What a pixel is along each axis.
        self._across, self._up = (len(weights) + 2 * margin) / width, 1 / (rows * theme.ROW_PIXELS - _TITLE_PIXELS)
        flows_back = any(each.deltas is not None for each in captions)
        inset = _ARROW_PIXELS * self._up * flows_back
        heights = [[1 - inset - (1 - 2 * inset) * (n + 0.5) / count for n in range(count)] for count in counts]
        # Edges stop at the rim of a node, since they may be drawn over it.
        rim = 0.72 * size

        series = self._arrows(len(weights), inset / 2) if flows_back else []
        for depth, (left, right) in enumerate(pairwise(heights)):
            starts = [(depth + rim * self._across, y) for y in left]
            ends = [(depth + 1 - rim * self._across, y) for y in right]
            # Going out along each edge and back draws a whole layer as one line.
            x, y = self._path([corner for start in starts for end in [*ends, ends[0]] for corner in (start, end)])
            series.append(Series(_("Weights"), x, y, theme.MUTED, line=1.25 if digits else 0.25))
            if digits and sum(map(len, weights)) <= _MOST_EDGES_LABELLED:
                series += map(self._weight_label, product(starts, ends), weights[depth])
        for depth, (column, cells) in enumerate(zip(heights, values, strict=True)):
            places = [(depth, y) for y in column]
            series += self._nodes(places, cells, size, digits, is_input=depth == 0)
            if captions and largest <= _MOST_NODES_CAPTIONED:
                series += self._captions(places, captions[depth], (rim + _CAPTION_PIXELS) * self._up)

        title = _("Inputs → weights → outputs")
        if max(map(len, values)) > MOST_NODES_DRAWN:
            title = _("The first {count} nodes of each layer").format(count=MOST_NODES_DRAWN)
        axes = Axis("", -margin, len(weights) + margin), Axis("", 0, 1)
        self.chart = Chart(title, series, *axes, rows=rows, width=width)
        book.tuck_away(Grid([[Cell(name, theme.HEADER) for name in ("x", "y", _("Label"))], *self._rows]))

    def _label(self, text: Operand) -> Cell:
        """For an empty name, LibreOffice would show the point's height."""
        return Cell(
            IF(self._guard, text, "?") if isinstance(text, Expr) else text, theme.NUMBER.for_words(), guarded=False
        )

    def _path(self, corners: list[Point], label: Cell | None = None) -> list[Cells]:
        placed = Cells.grid(([round(x, 4), round(y, 4)] for x, y in corners), theme.NUMBER.digits(3))
        self._rows += [[*row, label] for row in placed.rows]
        return placed.columns

    def _text(self, place: Point, text: Operand, colour: str, fill: str = "") -> Series:
        label = self._label(text)
        x, y = self._path([place], label)
        return Series(label, x, y, labelled=True, label_colour=colour, label_fill=fill, label_size=11)

    def _weight_label(self, edge: tuple[Point, Point], weight: Cell) -> Series:
        (x1, y1), (x2, y2) = edge
        place = x1 + _LABEL_ALONG_EDGE * (x2 - x1), y1 + _LABEL_ALONG_EDGE * (y2 - y1)
        return self._text(place, ROUND(weight, 3), theme.INK, theme.INPUT.fill)

    def _nodes(self, places: Sequence[Point], values: Cells, size: int, digits: int, is_input: bool) -> list[Series]:
        fill, ink = (theme.GOLD, theme.INK) if is_input else (theme.NAVY, theme.WHITE)
        if not digits:
            x, y = self._path([*places])
            return [Series(_("Nodes"), x, y, fill, marker="circle", size=size)]
        series = []
        for place, value in zip(places, values, strict=True):
            label = self._label(ROUND(value, digits))
            x, y = self._path([place], label)
            series.append(Series(label, x, y, fill, marker="circle", size=size, labelled=True, label_colour=ink))
        return series

    def _captions(self, places: Sequence[Point], captions: Captions, offset: float) -> list[Series]:
        series = []
        for index, (x, y) in enumerate(places):
            above: Operand = captions.names[index]
            if captions.biases is not None:
                above = phrase(f"{above}   b = {{bias}}", bias=ROUND(captions.biases[index], 3))
            series.append(self._text((x, y + offset), above, theme.NAVY))
            if captions.deltas is not None:
                below = phrase("δ = {delta}", delta=ROUND(captions.deltas[index], 3))
                series.append(self._text((x, y - offset), below, theme.RUST))
        return series

    def _arrows(self, last: int, inset: float) -> list[Series]:
        """Each is broken in the middle for its words."""
        series, head, gap = [], 12 * self._across, 52 * self._across
        for words, y, way, colour in (
            (_("Forward"), 1 - inset, 1, theme.BLUE),
            (_("Backward"), inset, -1, theme.RUST),
        ):
            middle, tip = last / 2, last / 2 * (1 + way)
            barbs = [(tip - way * head, y + 6 * self._up), (tip, y), (tip - way * head, y - 6 * self._up)]
            for corners in ([(last - tip, y), (middle - way * gap, y)], [(middle + way * gap, y), (tip, y), *barbs]):
                across, up = self._path(corners)
                series.append(Series(words, across, up, colour, line=2.25))
            series.append(self._text((middle, y), words, colour))
        return series
