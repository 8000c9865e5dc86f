"""What NumPy expects beside each row of a form."""

from typing import Any

import numpy as np

from excel_nn.lessons.network.features import coded, is_outside
from excel_nn.lessons.network.forms import Form, is_empty
from excel_nn.lessons.network.model import Model, winners
from excel_nn.lessons.network.pipeline.model import Outcome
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
    is_misread = is_far | is_too_wide | gaps.all(axis=0) | form.is_shifted(rows)
    if isinstance(model, Model):
        found = _outcome(
            model, np.where(is_misread[:, np.newaxis], np.nan, coded(model.features, samples)), weights, percent
        )
    else:
        found = model.with_weights(weights).outcome(
            np.where(is_misread[:, np.newaxis], np.inf, model.read(samples)), percent
        )
    is_refused, answers = np.asarray(np.isnan(found.answers).any(axis=1)), list[tuple[Any, float]]()
    for row, refused, own, slack in zip(rows, is_refused, found.answers, found.answer_slack, strict=True):
        if refused:
            answers += [("" if all(map(is_empty, row)) else NOTICE, 0)] * len(own)
        else:
            answers += [(model.classes[int(own[0])], 0)] if model.classes else zip(own, slack, strict=True)
    has_remark = ~is_refused & (gaps.any(axis=0) | is_unusual | found.has_unknown)
    results: Results = {
        "predictions": Cellwise(answers),
        "remarks": Cellwise([(NOTICE if each else "", 0) for each in has_remark]),
    }
    if model.share_names:
        results["probabilities"] = Within(found.shares, found.share_slack)
    return {form.prefix + name: values for name, values in results.items()}


def _outcome(model: Model, inputs: Floats, weights: Floats, percent: float) -> Outcome:
    sums, rounding = model.architecture.sums(weights, inputs), _rounding(model, weights, inputs)
    answers, shares = winners(sums, model.watched, percent)[:, np.newaxis] if model.classes else sums, softmax(sums)
    return Outcome(
        np.where(np.isnan(inputs).any(axis=1, keepdims=True), np.nan, answers),
        TOLERANCE * np.maximum(1, np.abs(sums)) + rounding,
        shares,
        TOLERANCE + np.nan_to_num(rounding.max(axis=1, keepdims=True) * 4 * shares * (1 - shares)),
        has_unknown=False,
    )


def _rounding(model: Model, weights: Floats, inputs: Floats) -> Floats:
    """How far rounding can move the last sums: a small share of what they would be if nothing cancelled."""
    network = model.architecture
    unbounded = network.activation in ("relu", "identity")
    sizes = Architecture(network.sizes, "identity" if unbounded else "tanh").sums(np.abs(weights), np.abs(inputs))
    return 1e-14 * sizes
