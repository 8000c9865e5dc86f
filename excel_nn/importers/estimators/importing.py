"""From a fitted estimator to the keys of the `network` template."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.importers.estimators.asking import Oracle, made_up_rows, unknown_value
from excel_nn.importers.estimators.draft import MAX_CELLS_PER_ROW, Draft, Raw, kind_of, require_at_most
from excel_nn.importers.estimators.models import Ending, faults, inner, innermost, predicted, target_count
from excel_nn.importers.estimators.transformers import is_absent
from excel_nn.importers.estimators.trials import label_of, samples_of, trials_of
from excel_nn.lessons.network.features import Feature, aliases_of, category_key
from excel_nn.lessons.network.model import MAX_NODES
from excel_nn.lessons.network.pipeline.mixing import Share
from excel_nn.lessons.network.pipeline.model import Pipeline
from excel_nn.lessons.network.pipeline.preparing import Encode
from excel_nn.teaching.class_scores import rare_class
from excel_nn.teaching.lesson import MAX_FORMULAS
from excel_nn.teaching.samples import MAX_CLASSES

_USUAL_ROWS, _FEWEST_ROWS, _FORMULAS_FOR_TREES = 50, 10, 50_000


class Imported(NamedTuple):
    """`tried` fills the table of new rows with hard cases, which the estimator has answered."""

    keys: dict[str, Any]
    tried: list[list[Any]]


def _require_supported(estimator: Any) -> None:
    found = list(dict.fromkeys(faults(estimator)))
    if strangers := [kind for kind, is_unfitted in found if not is_unfitted]:
        raise InputError(f"cannot export {', '.join(strangers)}. The page docs/sklearn.md lists the steps that it can.")
    if found:
        raise InputError(f"the {found[0][0]} has not been fitted.")


def _first_step(estimator: Any) -> Any:
    """The first that knows how many columns it was given."""
    if kind_of(estimator) == "Pipeline":
        steps = (_first_step(step) for _name, step in estimator.steps if not is_absent(step))
        return next((step for step in steps if hasattr(step, "n_features_in_")), None)
    return estimator if inner(estimator) is None else _first_step(inner(estimator))


def _names(first: Any, given: Sequence[str] | None) -> list[str]:
    count = first.n_features_in_
    require_at_most(2 * MAX_NODES, count, "columns", "Fit it on fewer.")
    known = getattr(first, "feature_names_in_", [f"x{number}" for number in range(1, count + 1)])
    names = [" ".join(str(name).splitlines()) for name in (known if given is None else given)]
    if len(names) != count:
        raise InputError(f"the model has {count} features, but feature_names has {len(names)}.")
    return names


def _target_names(given: str | Sequence[str], count: int) -> list[str]:
    if isinstance(given, str):
        return [given] if count == 1 else [f"{given} {number}" for number in range(1, count + 1)]
    if len(given) != count:
        raise InputError(f"the model has {count} target(s), but target_name has {len(given)}.")
    return list(map(str, given))


def _feature(raw: Raw, passes_gaps: bool, passes_unknown: bool) -> Feature:
    keys = list(map(category_key, raw.texts))
    return Feature(
        name=raw.name,
        # A gap may have been filled in with an empty text.
        categories=[text if text.strip() else "(blank)" for text in raw.texts],
        aliases=aliases_of(keys, set(keys)),
        unlearned=[raw.gap] if isinstance(raw.gap, str) and raw.gap.strip() else [],
        is_truth=set(raw.codes) == {0, 1},
        is_raw=True,
        passes_gaps=passes_gaps,
        passes_unknown=passes_unknown and bool(raw.texts),
    )


def _pipeline(draft: Draft, ending: Ending, oracle: Oracle, **keys: Any) -> Pipeline:
    """With gaps and unknown categories in just those columns where the estimator takes them."""
    if error := oracle.refusal({}):
        raise InputError(f"the estimator refuses the row {oracle.example}: {str(error).splitlines()[0]}")
    with_gaps = oracle.taken(dict.fromkeys(oracle.used))
    with_unknown = oracle.taken({raw: unknown_value(raw) for raw in oracle.used if raw.texts or raw.codes})
    for entry in draft.entries:
        if isinstance(entry.step, Encode) and entry.inputs[0].raw not in (None, *with_unknown):
            entry.step = entry.step.model_copy(update={"unknown": None})
    steps, numbers = draft.finished([*ending.results, *ending.shares])
    return Pipeline(
        features=[_feature(raw, raw in with_gaps, raw in with_unknown) for raw in oracle.used],
        steps=steps,
        results=[numbers[it] for it in ending.results],
        shares=[numbers[it] for it in ending.shares],
        chosen=ending.chosen,
        example=oracle.example,
        **keys,
    )


def _may_move_threshold(model: Pipeline) -> bool:
    """Of two classes, a half gives the estimator's own answers: unless it has a threshold, or its votes can tie."""
    return len(model.classes) == 2 and isinstance(model.steps[-1], Share)


def imported(
    estimator: Any,
    feature_names: Sequence[str] | None,
    target_name: str | Sequence[str],
    test_x: Any,
    test_y: Any,
    new_rows: int | None,
) -> Imported:
    _require_supported(estimator)
    if (test_x is None) != (test_y is None):
        raise InputError("give both test_x and test_y, or neither.")
    first, last = _first_step(estimator), innermost(estimator)
    draft, targets = Draft(_names(first, feature_names)), _target_names(target_name, target_count(last))
    classes = list(map(label_of, last.classes_.tolist())) if hasattr(last, "classes_") and not targets[1:] else []
    if len(classes) == 1:
        raise InputError("the model knows only one class.")
    require_at_most(MAX_CLASSES, len(classes), "classes", "Merge rare ones.")
    if "" in (*(raw.name for raw in draft.raws), *classes, *targets):
        raise InputError("a feature, a class or the target has an empty name.")
    ending = predicted(draft, estimator, draft.columns, list(map(str, classes)) or targets)
    frame_names = list(first.feature_names_in_) if hasattr(first, "feature_names_in_") else None
    oracle = Oracle(estimator, draft.raws, frame_names)
    naming = {"title": kind_of(last), "target": targets[0], "several_targets": targets if targets[1:] else []}
    model = _pipeline(draft, ending, oracle, classes=classes, **naming)
    require_at_most(MAX_CELLS_PER_ROW, model.cells_per_row, "formulas in each row", "Fit a smaller one.")
    samples = [] if test_x is None else samples_of(test_x, model, draft.raws, frame_names)
    made_up = made_up_rows(oracle.used)
    oracle.require_agreement(model, [oracle.example, *made_up, *samples])
    budget = _FORMULAS_FOR_TREES if any(step.kind == "trees" for step in model.steps) else MAX_FORMULAS
    rows = int(np.clip(budget // model.cells_per_row, _FEWEST_ROWS, _USUAL_ROWS))
    places = {raw: at for at, raw in enumerate(oracle.used)}
    trials = trials_of(samples, test_y, classes) if samples and not targets[1:] else None
    if trials and _may_move_threshold(model):
        model = model.model_copy(update={"watched": rare_class(np.array(list(map(classes.index, trials["targets"]))))})
    keys = {
        "model": model,
        "table_columns": [{"name": raw.name, "feature": places.get(raw)} for raw in draft.raws],
        "held_out": trials,
        "new_rows": rows if new_rows is None else new_rows,
    }
    return Imported(keys, [[row[places[raw]] if raw.is_used else None for raw in draft.raws] for row in made_up])
