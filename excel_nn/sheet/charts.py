"""Native, live charts. Curves, maps of points and diagrams are all scatter charts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from excel_nn.sheet.formula import Cell, Cells, Reference, stored_number
from excel_nn.sheet.layout import Block, Canvas
from excel_nn.sheet.theme import BLUE, INK
from excel_nn.xlsx import Area


@dataclass(frozen=True)
class Axis:
    """Bounds left as None follow the data. An axis with no title is not drawn."""

    title: str = ""
    low: float | None = None
    high: float | None = None
    step: float | None = None
    logarithmic: bool = False
    format: str = "General"


@dataclass(frozen=True)
class Series:
    """Points, a line through them, or both. A `labelled` series writes its name on its points.
    One with no name stays out of the legend.

    Excel draws later series on top and LibreOffice earlier ones, so nothing may rely on the order.
    """

    name: str | Cell
    x: Reference
    y: Reference
    colour: str = BLUE
    line: float = 0  # Width in points.
    marker: str = "none"
    size: int = 9
    labelled: bool = False
    label_colour: str = INK
    label_fill: str = ""
    label_size: int = 12

    @classmethod
    def through(cls, name: str, points: Cells, colour: str, line: float) -> "Series":
        """A line through rows of x and y. It breaks at an empty row."""
        x, y = points.columns
        return cls(name, x, y, colour, line)


class Chart(Block):
    """A chart that fills its panel's width and has rows of its own, so it covers no cell."""

    # In pixels, once it is placed.
    width = 0

    def __init__(
        self, title: str, series: Sequence[Series], x: Axis, y: Axis, *, rows: int, width: int, legend: bool = False
    ) -> None:
        self.title, self.series, self.x, self.y = title, series, x, y
        self.rows, self.least_width, self.legend = rows, width, legend

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        self.width = sum(widths)
        canvas.charts.append((self, Area(canvas.name, top, left, top + self.rows - 1, left + len(widths) - 1)))
        return self.rows


class SquareChart(Chart):
    """A map, on which equal axes give true shapes and angles."""


class BarChart(Chart):
    """A bar for each cell of a series' y, over the category in its x."""


def round_axis(title: str, least: float, most: float) -> Axis:
    """Fixed, round bounds that leave a margin around the data."""
    span = most - least or abs(most) or 1
    power = 10.0 ** math.floor(math.log10(span / 3))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 4)
    low, high = math.ceil(least / step - 1.2), math.floor(most / step + 1.2)
    return Axis(title, stored_number(low * step), stored_number(high * step), stored_number(step))


def zoomed_axis(title: str, least: float, most: float) -> Axis:
    """Follows the data, but does not reach down to a zero that is far from them."""
    return Axis(title, round_axis(title, least, most).low if least > most - least else None)
