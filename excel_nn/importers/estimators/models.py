"""The last step of a pipeline, and what may be wrapped round it: searches, thresholds and transformed targets."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from excel_nn.importers.estimators import transformers
from excel_nn.importers.estimators.draft import Column, Draft, dense, kind_of, require_at_most, use
from excel_nn.importers.estimators.transformers import SCALERS, function_name, is_absent, scaling, transformed
from excel_nn.importers.estimators.trees import averaged, boosted
from excel_nn.lessons.network.model import MAX_NODES, MAX_WEIGHTS
from excel_nn.lessons.network.pipeline.mixing import Reach, Share, Weigh
from excel_nn.lessons.network.pipeline.preparing import Apply, Scale
from excel_nn.reference import Floats


def _both(*stems: str) -> tuple[str, ...]:
    return tuple(stem + kind for stem in stems for kind in ("Classifier", "Regressor"))


_LINEAR = (
    *(stem + cv for stem in ("Ridge", "Lasso", "ElasticNet", "Lars", "LassoLars") for cv in ("", "CV")),
    *(
        stem + cv
        for stem in ("MultiTaskLasso", "MultiTaskElasticNet", "OrthogonalMatchingPursuit")
        for cv in ("", "CV")
    ),
    *("LinearRegression", "LassoLarsIC", "BayesianRidge", "ARDRegression", "HuberRegressor", "QuantileRegressor"),
    *("TheilSenRegressor", "PoissonRegressor", "GammaRegressor", "TweedieRegressor", "LinearSVR", "LinearSVC"),
    *("LogisticRegression", "LogisticRegressionCV", "RidgeClassifier", "RidgeClassifierCV", "Perceptron"),
    *("LinearDiscriminantAnalysis", *_both("SGD", "PassiveAggressive")),
)
_AVERAGED = _both("DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees")
_BOOSTED = _both("GradientBoosting", "HistGradientBoosting")
_SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV")
_THRESHOLDS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
# The attribute in which each keeps the estimator that predicts.
_WRAPPERS = {
    **dict.fromkeys(_SEARCHES, "best_estimator_"),
    **dict.fromkeys(_THRESHOLDS, "estimator_"),
    "TransformedTargetRegressor": "regressor_",
    "FrozenEstimator": "estimator",
}


@dataclass(frozen=True)
class Ending:
    """The columns of the targets, or of the classes' votes; of their probabilities; and of their sums."""

    results: list[Column]
    shares: list[Column] = field(default_factory=list)
    sums: list[Column] = field(default_factory=list)
    chosen: int = 1


def inner(estimator: Any) -> Any:
    """What a pipeline or a wrapper leaves the prediction to, or None."""
    kind = kind_of(estimator)
    if kind == "Pipeline":
        return estimator.steps[-1][1]
    # A fixed threshold may be put on a model that is fitted already.
    otherwise = estimator.estimator if kind == "FixedThresholdClassifier" else None
    return getattr(estimator, _WRAPPERS[kind], otherwise) if kind in _WRAPPERS else None


def innermost(estimator: Any) -> Any:
    return estimator if inner(estimator) is None else innermost(inner(estimator))


def _target_steps(transformer: Any) -> list[Any]:
    if kind_of(transformer) != "Pipeline":
        return [] if is_absent(transformer) else [transformer]
    return [each for _name, step in transformer.steps for each in _target_steps(step)]


def faults(estimator: Any) -> Iterator[tuple[str, bool]]:
    """What cannot be exported, each with whether it only lacks fitting."""
    kind = kind_of(estimator)
    for _name, step in estimator.steps[:-1] if kind == "Pipeline" else ():
        yield from transformers.faults(step)
    for step in _target_steps(getattr(estimator, "transformer_", None)):
        if kind_of(step) == "FunctionTransformer":
            if step.inverse_func is not None and not function_name(step.inverse_func, step.inv_kw_args):
                yield f"the target's inverse function {getattr(step.inverse_func, '__name__', '')}".strip(), False
        elif kind_of(step) not in SCALERS:
            yield f"{kind_of(step)} of the target", False
    if inner(estimator) is not None:
        yield from faults(inner(estimator))
    elif kind in _SEARCHES and hasattr(estimator, "cv_results_"):
        yield f"{kind} with refit=False", False
    elif kind not in (*_LINEAR, *_AVERAGED, *_BOOSTED, *_both("MLP"), *_WRAPPERS):
        yield kind, False
    elif not hasattr(estimator, "n_features_in_"):
        yield kind, True
    elif hasattr(estimator, "classes_") and kind != "MLPClassifier" and target_count(estimator) > 1:
        yield f"{kind} with several targets", False
    elif kind == "SGDClassifier" and estimator.loss == "modified_huber":
        yield f"{kind} with the modified_huber loss", False
    elif kind.startswith("GradientBoosting") and estimator.init not in (None, "zero"):
        yield f"{kind} with an init estimator", False


def target_count(model: Any) -> int:
    if hasattr(model, "_label_binarizer"):
        return len(model.classes_) if model._label_binarizer.y_type_.startswith("multilabel") else 1
    if hasattr(model, "coef_"):
        return 1 if hasattr(model, "classes_") else len(np.atleast_2d(dense(model.coef_)))
    return int(getattr(model, "n_outputs_", 1))


def predicted(draft: Draft, estimator: Any, columns: list[Column], names: list[str]) -> Ending:
    """`names` are those of the classes, or of the targets."""
    kind = kind_of(estimator)
    if inner(estimator) is None:
        use(columns)
        return _of_model(draft, estimator, columns, names)
    for _name, step in estimator.steps[:-1] if kind == "Pipeline" else ():
        columns = transformed(draft, step, columns)
    ending = predicted(draft, inner(estimator), columns, names)
    if kind in _THRESHOLDS:
        return _cut(draft, estimator, ending, names)
    results = ending.results
    for step in reversed(_target_steps(getattr(estimator, "transformer_", None))):
        if kind_of(step) in SCALERS:
            centres, spreads, _bounds = scaling(step)
            undoing = {"centres": (-centres / spreads).tolist(), "spreads": (1 / spreads).tolist()}
            results = draft.add(Scale, estimator, results, names, **undoing)
        elif function := function_name(step.inverse_func, None):
            results = draft.add(Apply, estimator, results, names, function=function)
    return replace(ending, results=results)


def _cut(draft: Draft, wrapper: Any, ending: Ending, names: list[str]) -> Ending:
    is_tuned = hasattr(wrapper, "best_threshold_")
    label = wrapper._curve_scorer._get_pos_label() if is_tuned else wrapper.pos_label
    chosen = 1 if label is None else innermost(wrapper).classes_.tolist().index(label)
    by_shares = bool(ending.shares) and wrapper.response_method != "decision_function"
    threshold = wrapper.best_threshold_ if is_tuned else wrapper.threshold
    threshold = (0.5 if by_shares else 0) if isinstance(threshold, str) else float(threshold)
    score = [ending.shares[chosen]] if by_shares else ending.sums[-1:]
    if not (by_shares or chosen):
        score = draft.add(Scale, wrapper, score, names[:1], centres=[0], spreads=[-1])
    return replace(
        ending, results=draft.add(Reach, wrapper, score, [names[chosen]], threshold=threshold), chosen=chosen
    )


def _of_model(draft: Draft, model: Any, columns: list[Column], names: list[str]) -> Ending:
    kind, has_classes = kind_of(model), hasattr(model, "classes_")
    if kind in _AVERAGED:
        means = averaged(draft, model, columns, names)
        return Ending(means, means * has_classes)
    is_binary, titles = has_classes and len(names) == 2 and target_count(model) == 1, [f"Σ\n{it}" for it in names]
    if kind in _BOOSTED:
        sums = boosted(draft, model, columns, titles[is_binary:])
    else:
        sums = _weighed(draft, model, columns, titles, is_binary)
    if not has_classes:
        link = getattr(getattr(model, "_loss" if kind in _BOOSTED else "_base_loss", None), "link", None)
        is_logarithm = kind_of(link) == "LogLink" or getattr(model, "out_activation_", "") == "exp"
        return Ending(draft.add(Apply, model, sums, names, function="exp") if is_logarithm else sums)
    if target_count(model) > 1:
        shares = draft.add(Share, model, sums, names, way="each")
        return Ending(draft.add(Reach, model, shares, names, threshold=0.5, must_pass=True), shares)
    votes = logits = sums
    if len(sums) == 1:
        votes = draft.add(Reach, model, sums, names[1:], threshold=0, must_pass=kind.startswith("Hist"))
        # A sigmoid of one sum is a softmax of 0 and that sum.
        doubling = [[0, 0], [2 if model.loss == "exponential" else 1, 0]]
        logits = draft.add(Weigh, model, sums, titles, weights=doubling, is_layer=False)
    if not hasattr(model, "predict_proba"):
        return Ending(votes, [], sums)
    is_one_against_rest = kind == "SGDClassifier" or (
        kind.startswith("Logistic") and (getattr(model, "multi_class", "") == "ovr" or model.solver == "liblinear")
    )
    way = "rest" if is_one_against_rest and not is_binary else "softmax"
    return Ending(votes, draft.add(Share, model, logits, names, way=way), sums)


def _weighed(draft: Draft, model: Any, columns: list[Column], titles: list[str], is_binary: bool) -> list[Column]:
    layers: list[Floats]
    if hasattr(model, "coefs_"):
        layers = [np.column_stack([own.T, bias]) for own, bias in zip(model.coefs_, model.intercepts_, strict=True)]
    else:
        weights = np.atleast_2d(dense(model.coef_))
        layers = [np.column_stack([weights, np.broadcast_to(model.intercept_, len(weights))])]
    require_at_most(MAX_WEIGHTS, sum(layer.size for layer in layers), "weights", "Fit a smaller one.")
    widest = max(len(columns), *map(len, layers))
    require_at_most(MAX_NODES, widest, "inputs or nodes in a layer", "Fit a smaller one.")
    if is_binary:
        # Each class has a row of weights, as in a network that excel-nn trains.
        is_doubled = getattr(model, "multi_class", "") == "multinomial"
        layers[-1] = np.vstack([np.zeros_like(layers[-1]), layers[-1] * (1 + is_doubled)])
    for depth, layer in enumerate(layers[:-1], 1):
        activation = {"logistic": "sigmoid"}.get(model.activation, model.activation)
        nodes = [f"h{depth}.{number}" for number in range(1, len(layer) + 1)]
        columns = draft.add(Weigh, model, columns, nodes, weights=layer.tolist(), activation=activation)
    return draft.add(Weigh, model, columns, titles, weights=layers[-1].tolist())
