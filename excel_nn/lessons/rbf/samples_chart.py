"""The samples and the unknown one as a chart, with what the network compares drawn in."""

import math

import numpy as np

from excel_nn.catalog import template_defaults
from excel_nn.lessons.rbf.neurons import Neurons
from excel_nn.locales import _
from excel_nn.reference.rbf import telling_features
from excel_nn.sheet import Axis, Block, Cell, Cells, Chart, Grid, Operand, Series, SquareChart, Stack, theme
from excel_nn.sheet.charts import round_axis, zoomed_axis
from excel_nn.sheet.functions import CHOOSE, INDEX, MATCH, MAX, MIN
from excel_nn.teaching.scatter import class_scatter

_MOST_CLASSES_IN_LEGEND = 12
_CROWD = 60
_POINTS_ON_A_CIRCLE = 25


def samples_chart(neurons: Neurons, winner: Cell, rows: int, width: int) -> Block:
    spec, book, values = neurons.spec, neurons.book, np.array(neurons.spec.samples)
    shown = telling_features(values, spec.class_numbers)
    axes = [zoomed_axis(neurons.features[n], values[:, n].min(), values[:, n].max()) for n in shown]
    columns, unknown = [neurons.samples.columns[n] for n in shown], [neurons.unknown[n] for n in shown]
    if len(shown) == 1:
        axes.append(Axis(_("Class"), 0, len(spec.labels) + 1, 1))
        columns, unknown = [*columns, neurons.classes], [*unknown, winner]
    (x, y), (here_x, here_y) = columns, book.charted(_("Unknown"), unknown)
    names = {n: label if isinstance(label, str) else f"{_('Class')} {label}" for n, label in enumerate(spec.labels, 1)}
    # A class left with no sample is lost in the unknown sample's larger marker.
    scatter = class_scatter(x, y, neurons.classes, names, (here_x, here_y))
    book.tuck_away(scatter.workings)
    series = [*scatter.series, Series(_("Unknown"), here_x, here_y, theme.INK, marker="diamond", size=15)]
    kind, notes = Chart, scatter.caveats()
    if neurons.comparison is not None and len(neurons.features) == 2:
        kind, axes = SquareChart, _equal_axes(neurons.features, np.vstack([values, spec.unknown_sample]))
        series += _comparison(neurons, neurons.comparison, here_x, here_y)
    elif len(values) > _CROWD:
        # A cross reaches out of the crowd, which may be drawn over the marker.
        corners = (MIN(x), here_y), (MAX(x), here_y), (here_x, here_y), (here_x, MIN(y)), (here_x, MAX(y))
        cross = Cells.grid(map(Cell, corner) for corner in corners)
        series.append(Series.through("", cross, theme.MUTED, line=0.75))
        book.tuck_away(Grid.table((["x", "y"], cross)))
    title = _("Samples") if len(neurons.features) <= 2 else _("Samples, by the two most telling features")
    if spec.samples == template_defaults("rbf")["samples"]:
        title = _("Made-up samples")
    return Stack(
        kind(title, series, *axes, rows=rows, width=width, legend=len(names) <= _MOST_CLASSES_IN_LEGEND), *notes
    )


def _equal_axes(features: list[str], points: np.ndarray) -> list[Axis]:
    """With the origin in view, from which directions are seen."""
    least = min(0, points.min())
    both = round_axis("", least, max(0, points.max()))
    return [Axis(name, both.low if least else 0, both.high, both.step) for name in features]


def _comparison(neurons: Neurons, comparison: Cell, here_x: Cell, here_y: Cell) -> list[Series]:
    """The unknown sample's direction or a circle around it, and the line from the loudest sample to compare with."""
    loudest = Cell(MATCH(neurons.largest, neurons.exponents, 0))
    far_x, far_y = (Cell(INDEX(column, loudest)) for column in neurons.samples.columns)
    radius = Cell(((far_x - here_x) ** 2 + (far_y - here_y) ** 2) ** 0.5)
    stretch = Cell(1.5 * MAX(neurons.lengths) / neurons.lengths[0])

    def point(share: float) -> list[Operand]:
        around = (round(turn(2 * math.pi * share), 4) for turn in (math.cos, math.sin))
        pairs = zip((here_x, here_y), around, strict=True)
        return [CHOOSE(comparison, here * stretch * share, here + radius * offset) for here, offset in pairs]

    guide = Cells.grid(map(point, np.linspace(0, 1, _POINTS_ON_A_CIRCLE).round(4).tolist()))
    pointer = Cells.grid([[CHOOSE(comparison, 0, here) for here in (here_x, here_y)], [far_x, far_y]])
    neurons.book.tuck_away(
        Grid.table((_("Loudest"), loudest), ("d", radius), (_("Length"), stretch)),
        Grid.table((["x", "y"], guide)),
        Grid.table((["x", "y"], pointer)),
    )
    return [
        Series.through("", guide, theme.INK, line=1),
        Series.through(_("To the loudest"), pointer, theme.RUST, line=2),
    ]
