"""The chart of what the neuron has learned."""

from collections.abc import Sequence

from excel_nn.locales import _
from excel_nn.sheet import Axis, Block, Cell, Cells, Chart, Expr, Grid, Series, Stack, theme
from excel_nn.sheet.charts import round_axis
from excel_nn.teaching.borders import out_of_sight, straight_border
from excel_nn.teaching.page import LessonBook, counting
from excel_nn.teaching.perceptron.neuron import Controls
from excel_nn.teaching.scatter import class_scatter


def decision_line(
    book: LessonBook,
    controls: Controls,
    slopes: Sequence[Expr],
    level: Expr,
    axes: Sequence[Axis],
    classes: dict[int, str],
    rows: int,
    width: int,
) -> Block:
    """Two features as a plane, cut by the line slopes · x = level."""
    a, b, c = Cell(slopes[0]), Cell(slopes[1]), Cell(level)
    ends = straight_border(a, b, c, axes)
    x, y = controls.samples.columns
    scatter = class_scatter(x, y, controls.targets, classes, out_of_sight(axes))
    line = Series.through(_("Sum = threshold"), ends, theme.INK, line=2)
    chart = Chart(_("Decision line"), [*scatter.series, line], *axes, rows=rows, width=width, legend=True)
    book.tuck_away(
        Grid.table(("a", a), ("b", b), ("c = a·x + b·y", c)), Grid.table((["x", "y"], ends)), scatter.workings
    )
    return Stack(chart, *scatter.caveats())


def plane(samples: list[list[float]], features: list[str]) -> list[Axis]:
    return [
        round_axis(name, min(values), max(values))
        for name, values in zip(features, zip(*samples, strict=True), strict=True)
    ]


def sums_against_threshold(
    book: LessonBook, controls: Controls, sums: Cells, classes: dict[int, str], rows: int, width: int
) -> Block:
    """For any other number of features: each sample's sum, above or below the threshold."""
    numbers = counting(len(sums))
    scatter = class_scatter(numbers, sums, controls.targets, classes, (-len(sums), controls.threshold))
    ends = Cells.grid([x, controls.threshold.echo()] for x in (0, len(sums) + 1))
    line = Series.through(_("Sum = threshold"), ends, theme.INK, line=2)
    axes = Axis(_("Sample"), 0, len(sums) + 1), Axis(_("Sum"))
    chart = Chart(_("Each sample's sum"), [*scatter.series, line], *axes, rows=rows, width=width, legend=True)
    book.tuck_away(Grid.table((_("Sample"), numbers)), scatter.workings, Grid.table((["x", "y"], ends)))
    return Stack(chart, *scatter.caveats())


def wanted_names() -> dict[int, str]:
    return {target: f"{_('Wanted')} {target}" for target in (0, 1)}
