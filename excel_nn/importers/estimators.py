"""From a fitted scikit-learn model to the keys of the `network` template."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.basics.errors import InputError
from excel_nn.lessons.network.task import as_label
from excel_nn.reference import Floats
from excel_nn.teaching.class_scores import rare_class

_MODELS = ("MLPClassifier", "MLPRegressor", "LogisticRegression")
_SCALERS = ("StandardScaler", "MinMaxScaler")
_SUPPORTED = (
    "It takes an MLPClassifier, MLPRegressor or LogisticRegression, alone or after a StandardScaler or MinMaxScaler."
)


def _kind(step: object) -> str:
    """A subclass or a namesake may compute anything, so only scikit-learn's own classes go by a bare name."""
    kind = type(step)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else f"{kind.__module__}.{kind.__name__}"


def _steps(estimator: Any) -> tuple[Any, Any]:
    """The scaler, if there is one, and the model."""
    steps = [step for _, step in estimator.steps] if _kind(estimator) == "Pipeline" else [estimator]
    *scalers, model = [step for step in steps[:-1] if step is not None and step != "passthrough"] + steps[-1:]
    strangers = [step for step in scalers if _kind(step) not in _SCALERS] + [model] * (_kind(model) not in _MODELS)
    if strangers or len(scalers) > 1:
        what = _kind(strangers[0]) if strangers else " followed by ".join(map(_kind, scalers))
        raise InputError(f"from_sklearn cannot export {what}. {_SUPPORTED}")
    for step in (*scalers, model):
        if not hasattr(step, "n_features_in_"):
            raise InputError(f"from_sklearn: the {_kind(step)} has not been fitted.")
    return next(iter(scalers), None), model


def _scaling(scaler: Any, count: int) -> list[dict[str, Any]]:
    centres, spreads, bounds = np.zeros(count), np.ones(count), None
    if _kind(scaler) == "StandardScaler":
        centres, spreads = scaler.mean_ if scaler.with_mean else centres, scaler.scale_ if scaler.with_std else spreads
    elif scaler is not None:
        spreads = 1 / scaler.scale_.astype(np.float64)
        centres, bounds = -scaler.min_ * spreads, scaler.feature_range if scaler.clip else None
    return [
        {"centre": float(centre), "spread": float(spread), "bounds": bounds}
        for centre, spread in zip(centres, spreads, strict=True)
    ]


def _layers(model: Any) -> tuple[list[Floats], str]:
    if _kind(model) == "LogisticRegression":
        is_one_against_rest = getattr(model, "multi_class", "") == "ovr" or model.solver == "liblinear"
        if is_one_against_rest and len(model.classes_) > 2:
            raise InputError("from_sklearn cannot export a one-against-rest LogisticRegression. Fit it with lbfgs.")
        weights = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
        layer = np.column_stack([weights, np.broadcast_to(model.intercept_, len(weights))])
        is_doubled = len(layer) == 1 and getattr(model, "multi_class", "") == "multinomial"
        return [layer * (1 + is_doubled)], "identity"
    if model.out_activation_ == "exp":
        raise InputError("from_sklearn cannot export an MLPRegressor with the Poisson loss.")
    if model.n_outputs_ > 1 and model.out_activation_ != "softmax":
        raise InputError(f"from_sklearn cannot export an {_kind(model)} with several targets or labels per row.")
    layers = [
        np.column_stack([weights.T, biases]) for weights, biases in zip(model.coefs_, model.intercepts_, strict=True)
    ]
    return layers, {"logistic": "sigmoid"}.get(model.activation, model.activation)


def _label(value: Any) -> Any:
    return str(value).upper() if isinstance(value, bool) else as_label(value)


def _trials(x: Any, y: ArrayLike, first_step: Any, classes: list[Any]) -> dict[str, Any]:
    width = first_step.n_features_in_
    if hasattr(x, "columns") and hasattr(first_step, "feature_names_in_"):
        if absent := set(first_step.feature_names_in_) - set(x.columns):
            raise InputError(f"from_sklearn: test_x lacks the column '{min(absent)}'.")
        x = x[list(first_step.feature_names_in_)]
    x = x.toarray() if hasattr(x, "toarray") else x
    try:
        samples, targets = np.asarray_chkfinite(x, np.float64), np.asarray(y).ravel().tolist()
        targets = list(map(_label, targets)) if classes else np.asarray_chkfinite(targets, np.float64).tolist()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"from_sklearn: test_x and test_y must hold no gaps, and test_x only numbers ({error})."
        ) from error
    if samples.shape != (len(targets), width) or not targets:
        raise InputError(f"from_sklearn: test_x must have {width} columns, and a row for each of test_y.")
    if classes and (strangers := set(targets) - set(classes)):
        raise InputError(f"from_sklearn: test_y holds {strangers.pop()!r}, which is none of the model's classes.")
    guess = Counter(targets).most_common(1)[0][0] if classes else float(np.mean(targets))
    return {"samples": samples.tolist(), "targets": targets, "guess": guess}


def network_keys(
    estimator: Any,
    feature_names: Sequence[str] | None,
    target_name: str,
    test_x: ArrayLike | None,
    test_y: ArrayLike | None,
) -> dict[str, Any]:
    scaler, model = _steps(estimator)
    count = model.n_features_in_
    known = getattr(scaler or model, "feature_names_in_", [f"x{number}" for number in range(1, count + 1)])
    names = list(map(str, known if feature_names is None else feature_names))
    if len(names) != count:
        raise InputError(f"from_sklearn: the model has {count} features, but feature_names has {len(names)}.")
    if (test_x is None) != (test_y is None):
        raise InputError("from_sklearn: give both test_x and test_y, or neither.")
    layers, activation = _layers(model)
    classes = list(map(_label, model.classes_.tolist())) if hasattr(model, "classes_") else []
    if len(classes) == 1:
        raise InputError("from_sklearn: the model knows only one class.")
    if "" in (*names, *classes, target_name):
        raise InputError("from_sklearn: a feature, a class or the target has an empty name.")
    if classes and len(layers[-1]) == 1:
        # A sigmoid of one sum is a softmax of 0 and that sum.
        layers[-1] = np.vstack([np.zeros_like(layers[-1]), layers[-1]])
    description: dict[str, Any] = {
        "features": [{"name": name} | scale for name, scale in zip(names, _scaling(scaler, count), strict=True)],
        "target": target_name,
        "classes": classes,
        "activation": activation,
        "layers": [layer.astype(np.float64).tolist() for layer in layers],
    }
    trials = None if test_x is None or test_y is None else _trials(test_x, test_y, scaler or model, classes)
    if trials and len(classes) == 2:
        # Of two classes, a threshold of a half gives scikit-learn's own answers.
        description["watched"] = rare_class(np.array(list(map(classes.index, trials["targets"]))))
    return {"model": description, "held_out": trials}
