"""Everything that comes before the model: what routes columns, and what calculates with them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from excel_nn.importers.estimators.draft import Column, Draft, dense, kind_of, require_at_most, use
from excel_nn.importers.estimators.encoders import encoded, imputed, marked
from excel_nn.lessons.network.model import MAX_NODES
from excel_nn.lessons.network.pipeline.mixing import Multiply, Normalise, Weigh
from excel_nn.lessons.network.pipeline.preparing import FUNCTIONS, Apply, Scale
from excel_nn.reference import Floats

SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
_SELECTORS = (
    *("VarianceThreshold", "SelectKBest", "SelectPercentile", "SelectFpr", "SelectFdr", "SelectFwe", "RFE", "RFECV"),
    *("GenericUnivariateSelect", "SelectFromModel", "SequentialFeatureSelector"),
)


def is_absent(step: Any) -> bool:
    return step is None or isinstance(step, str)


def scaling(scaler: Any) -> tuple[Floats, Floats, tuple[float, float] | None]:
    """The centres, the divisors, and any bounds."""
    kind, count = kind_of(scaler), scaler.n_features_in_
    spreads = np.ones(count) if scaler.scale_ is None else dense(scaler.scale_)
    if kind == "MinMaxScaler":
        return -dense(scaler.min_) / spreads, 1 / spreads, scaler.feature_range if scaler.clip else None
    centres = scaler.mean_ if getattr(scaler, "with_mean", False) else getattr(scaler, "center_", None)
    return (
        np.zeros(count) if centres is None else dense(centres),
        spreads,
        (-1, 1) if getattr(scaler, "clip", False) else None,
    )


def _scaled(draft: Draft, scaler: Any, columns: list[Column]) -> list[Column]:
    centres, spreads, bounds = scaling(scaler)
    # A column that was empty has no figures, and the next steps must drop it.
    centres, spreads = np.nan_to_num(centres), np.nan_to_num(spreads, nan=1)

    def exactly(x: Floats, at: int) -> Floats:
        found = x * scaler.scale_[at] + scaler.min_[at] if hasattr(scaler, "min_") else (x - centres[at]) / spreads[at]
        return np.asarray(np.clip(found, *bounds) if bounds else found)

    names = [it.name for it in columns]
    outputs = draft.add(
        Scale, scaler, columns, names, centres=centres.tolist(), spreads=spreads.tolist(), bounds=bounds
    )
    for at, (before, after) in enumerate(zip(columns, outputs, strict=True)):
        after.source, after.exactly = before, partial(exactly, at=at)
        if before.raw:
            before.raw.spread = spreads[at]
            before.raw.centre = centres[at] + spreads[at] / 2 * (kind_of(scaler) in ("MinMaxScaler", "MaxAbsScaler"))
    return outputs


def _projected(draft: Draft, fitted: Any, columns: list[Column]) -> list[Column]:
    axes = dense(fitted.components_)
    if getattr(fitted, "whiten", False):
        lengths = np.sqrt(fitted.explained_variance_)
        axes = axes / np.maximum(lengths, np.finfo(lengths.dtype).eps)[:, np.newaxis]
    weights = np.column_stack([axes, -axes @ getattr(fitted, "mean_", np.zeros(len(columns)))])
    names = [f"PC {number}" for number in range(1, len(axes) + 1)]
    return draft.add(Weigh, fitted, columns, names, weights=weights.tolist(), is_layer=False)


def _multiplied(draft: Draft, fitted: Any, columns: list[Column]) -> list[Column]:
    require_at_most(MAX_NODES, fitted.n_output_features_, "polynomial features", "Lower the degree.")
    factors = [np.repeat(np.arange(len(columns)), powers)[::-1].tolist() for powers in fitted.powers_]
    names = [" · ".join(columns[at].name.replace("\n", " ") for at in reversed(each)) or "1" for each in factors]
    return draft.add(Multiply, fitted, columns, names, factors=factors)


def function_name(function: Any, arguments: Any) -> str | None:
    """Of one of NumPy's own, which a sheet can calculate."""
    return next((name for name in FUNCTIONS if function is getattr(np, name) and not arguments), None)


def _applied(draft: Draft, fitted: Any, columns: list[Column]) -> list[Column]:
    function = function_name(fitted.func, fitted.kw_args)
    return draft.add(Apply, fitted, columns, [it.name for it in columns], function=function)


def _normalised(draft: Draft, fitted: Any, columns: list[Column]) -> list[Column]:
    return draft.add(Normalise, fitted, columns, [it.name for it in columns], norm=fitted.norm)


def _selected(draft: Draft, fitted: Any, columns: list[Column]) -> list[Column]:
    return [columns[at] for at in fitted.get_support(indices=True)]


_STEPS: dict[str, Callable[[Draft, Any, list[Column]], list[Column]]] = {
    "SimpleImputer": imputed,
    "MissingIndicator": marked,
    **dict.fromkeys(["OneHotEncoder", "OrdinalEncoder", "TargetEncoder"], encoded),
    **dict.fromkeys(SCALERS, _scaled),
    "Normalizer": _normalised,
    **dict.fromkeys(["PCA", "IncrementalPCA", "TruncatedSVD"], _projected),
    "PolynomialFeatures": _multiplied,
    "FunctionTransformer": _applied,
    **dict.fromkeys(_SELECTORS, _selected),
}


def _branches(step: Any) -> Iterator[tuple[str, Any, list[int] | None]]:
    """The name and the transformer of each, and the columns that it takes, unless those are all."""
    if kind_of(step) == "FeatureUnion":
        every = [(name, each, None) for name, each in step.transformer_list]
    else:
        every = [(name, each, step._transformer_to_input_indices[name]) for name, each, _ in step.transformers_]
    return (it for it in every if not (isinstance(it[1], str) and it[1] == "drop") and it[2] != [])


def faults(step: Any) -> Iterator[tuple[str, bool]]:
    """What cannot be exported, each with whether it only lacks fitting."""
    kind = kind_of(step)
    if is_absent(step):
        return
    if kind in ("Pipeline", "FrozenEstimator"):
        for each in [step.estimator] if kind == "FrozenEstimator" else dict(step.steps).values():
            yield from faults(each)
    elif kind == "FeatureUnion" or (kind == "ColumnTransformer" and hasattr(step, "transformers_")):
        for _name, each, _taken in _branches(step):
            yield from faults(each)
    elif kind == "FunctionTransformer":
        if step.func is not None and not function_name(step.func, step.kw_args):
            yield f"FunctionTransformer({getattr(step.func, '__name__', 'func')})", False
    elif kind not in (*_STEPS, "ColumnTransformer"):
        yield kind, False
    elif kind != "Normalizer" and not hasattr(step, "n_features_in_"):
        yield kind, True


def transformed(draft: Draft, step: Any, columns: list[Column]) -> list[Column]:
    kind = kind_of(step)
    if is_absent(step) or (kind == "FunctionTransformer" and step.func is None):
        return columns
    if kind == "FrozenEstimator":
        return transformed(draft, step.estimator, columns)
    if kind == "Pipeline":
        for _name, each in step.steps:
            columns = transformed(draft, each, columns)
        return columns
    if kind in _STEPS:
        use(columns)
        return _STEPS[kind](draft, step, columns)
    outputs = []
    for name, each, taken in _branches(step):
        own = transformed(draft, each, columns if taken is None else [columns[at] for at in taken])
        if (weight := (step.transformer_weights or {}).get(name, 1)) != 1:
            use(own)
            rows = np.column_stack([weight * np.eye(len(own)), np.zeros(len(own))]).tolist()
            own = draft.add(Weigh, step, own, [it.name for it in own], weights=rows, is_layer=False)
        outputs += own
    return outputs
