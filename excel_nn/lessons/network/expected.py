"""What NumPy expects beside each row of a form."""

from typing import Any

import numpy as np

from excel_nn.lessons.network.features import coded, is_outside
from excel_nn.lessons.network.forms import Form, is_empty
from excel_nn.lessons.network.model import Model, winners
from excel_nn.reference import Floats
from excel_nn.reference.activations import softmax
from excel_nn.reference.multilayer import Architecture
from excel_nn.teaching.lesson import NOTICE, TOLERANCE, Cellwise, Inputs, Results, Within


def expected_of(form: Form, inputs: Inputs, weights: Floats, percent: float) -> Results:
    model, margins = form.model, inputs[f"{form.prefix}margin"].tolist()
    rows = [[*row, *margin] for row, margin in zip(inputs[form.rows].tolist(), margins, strict=True)]
    samples = [[row[place] for place in form.places] for row in rows]
    read = [(it, it.read(column)) for it, column in zip(model.features, zip(*samples, strict=True), strict=True)]
    gaps = np.array([np.isnan(values) for _, values in read])
    is_far = np.any([is_outside(values, feature.far) for feature, values in read], axis=0)
    is_unusual = np.any([is_outside(values, feature.usual) for feature, values in read], axis=0)
    is_too_wide = np.array([not all(map(is_empty, margin)) for margin in margins])
    given = coded(model.features, samples)
    given[is_far | is_too_wide | gaps.all(axis=0) | form.is_shifted(rows)] = np.nan
    sums = model.architecture.sums(weights, given)
    rounding, is_refused = _rounding(model, weights, given), np.isnan(given).any(axis=1)
    if model.classes:
        answers: list[tuple[Any, float]] = [(model.classes[at], 0) for at in winners(sums, model.watched, percent)]
    else:
        answers = list(zip(sums[:, 0], (TOLERANCE * np.maximum(1, np.abs(sums)) + rounding)[:, 0], strict=True))
    for index in np.flatnonzero(is_refused):
        answers[index] = "" if all(map(is_empty, rows[index])) else NOTICE, 0
    has_remark = ~is_refused & (gaps.any(axis=0) | is_unusual)
    results: Results = {
        "predictions": Cellwise(answers),
        "remarks": Cellwise([(NOTICE if each else "", 0) for each in has_remark]),
    }
    if model.classes:
        shares = softmax(sums)
        slack = np.nan_to_num(rounding.max(axis=1, keepdims=True) * 4 * shares * (1 - shares))
        results["probabilities"] = Within(shares, TOLERANCE + slack)
    return {form.prefix + name: values for name, values in results.items()}


def _rounding(model: Model, weights: Floats, inputs: Floats) -> Floats:
    """How far rounding can move the last sums: a small share of what they would be if nothing cancelled."""
    network = model.architecture
    unbounded = network.activation in ("relu", "identity")
    sizes = Architecture(network.sizes, "identity" if unbounded else "tanh").sums(np.abs(weights), np.abs(inputs))
    return 1e-14 * sizes
