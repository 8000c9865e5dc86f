"""The chart of what the neuron has learned."""

from collections.abc import Sequence

from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Operand, Series, Stack, theme
from excel_nn.sheet.charts import round_axis
from excel_nn.sheet.functions import ABS, IF
from excel_nn.teaching.page import counting
from excel_nn.teaching.perceptron.neuron import Controls
from excel_nn.teaching.scatter import class_scatter


def decision_line(
    controls: Controls,
    slopes: Sequence[Expr],
    level: Expr,
    axes: Sequence[Axis],
    classes: dict[int, str],
    rows: int,
    width: int,
) -> tuple[Block, Block]:
    """Two features as a plane, cut by the line slopes · x = level. Give the chart and its points."""
    (left, right), (bottom, top) = ((axis.low or 0, axis.high or 0) for axis in axes)
    outside = 2 * left - right, 2 * bottom - top
    a, b, c = Cell(slopes[0]), Cell(slopes[1]), Cell(level)
    # The line is drawn between the pair of edges that it crosses more squarely; the chart clips the rest.
    is_flat = ABS(b) * (top - bottom) > ABS(a) * (right - left)

    def end(x: float, y: float) -> list[Operand]:
        return [IF(is_flat, x, IF(a.equals(0), outside[0], (c - b * y) / a)), IF(is_flat, (c - a * x) / b, y)]

    ends = Cells.grid([end(left, bottom), end(right, top)])
    x, y = controls.samples.columns
    scatter = class_scatter(x, y, controls.targets, classes, outside)
    line = Series.through(_("Sum = threshold"), ends, theme.INK, line=2)
    chart = Chart(_("Decision line"), [*scatter.series, line], *axes, rows=rows, width=width, legend=True)
    equation = Grid.table(("a", a), ("b", b), ("c = a·x + b·y", c))
    return Stack(chart, *scatter.caveats()), Stack(
        equation, Gap(), Grid.table((["x", "y"], ends)), Gap(), scatter.workings
    )


def plane(samples: list[list[float]], features: list[str]) -> list[Axis]:
    return [
        round_axis(name, min(values), max(values))
        for name, values in zip(features, zip(*samples, strict=True), strict=True)
    ]


def sums_against_threshold(
    controls: Controls, sums: Cells, classes: dict[int, str], rows: int, width: int
) -> tuple[Block, Block]:
    """For any other number of features: each sample's sum, above or below the threshold."""
    numbers = counting(len(sums))
    scatter = class_scatter(numbers, sums, controls.targets, classes, (-len(sums), controls.threshold))
    ends = Cells.grid([x, controls.threshold.echo()] for x in (0, len(sums) + 1))
    line = Series.through(_("Sum = threshold"), ends, theme.INK, line=2)
    axes = Axis(_("Sample"), 0, len(sums) + 1), Axis(_("Sum"))
    chart = Chart(_("Each sample's sum"), [*scatter.series, line], *axes, rows=rows, width=width, legend=True)
    points = Beside(Grid.table((_("Sample"), numbers)), scatter.workings, Grid.table((["x", "y"], ends)))
    return Stack(chart, *scatter.caveats()), points


def wanted_names() -> dict[int, str]:
    return {target: f"{_('Wanted')} {target}" for target in (0, 1)}
