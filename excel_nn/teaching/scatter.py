"""Samples as a scatter chart, with one series for each class that follows the class column."""

from collections.abc import Sequence
from dataclasses import dataclass

from excel_nn.locales import _
from excel_nn.sheet import Block, Cells, Grid, Operand, Series, theme
from excel_nn.sheet.functions import IF, IFERROR, INDEX, MATCH
from excel_nn.teaching.page import note

_MOST_CELLS = 12_000


@dataclass
class Scatter:
    series: list[Series]
    workings: Block
    stride: int

    def caveats(self) -> list[Block]:
        text = _("The chart shows one sample in {stride}; the network uses them all.")
        return [note(text.format(stride=self.stride))] if self.stride > 1 else []


def class_scatter(x: Cells, y: Cells, classes: Cells, names: dict[int, str], nowhere: Sequence[Operand]) -> Scatter:
    """`nowhere` is a point out of sight, for a class that has no sample.

    A chart cannot skip a formula cell, so the rows of other classes repeat this class's first point.
    """
    stride = -(-2 * len(names) * len(classes) // _MOST_CELLS)
    shown = range(0, len(classes), stride)
    size = 16 if len(shown) <= 8 else 10 if len(shown) <= 60 else 6
    series, columns = [], []
    for index, (number, name) in enumerate(names.items()):
        both = []
        for values, hidden in zip((x, y), nowhere, strict=True):
            first = values[0].echo(IFERROR(INDEX(values, MATCH(number, classes, 0)), hidden))
            points = (IF(classes[row].equals(number), values[row], first) for row in shown)
            both.append(Cells.column([first, *points], first.look))
        colour = theme.CLASS_COLOURS[index % len(theme.CLASS_COLOURS)]
        marker = theme.CLASS_MARKERS[index % len(theme.CLASS_MARKERS)]
        series.append(Series(name, both[0], both[1], colour, marker=marker, size=size))
        columns += [(f"{name}: x", both[0]), (f"{name}: y", both[1])]
    return Scatter(series, Grid.table(*columns), stride)
