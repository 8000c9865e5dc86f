"""A model's scores, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from excel_nn.tables import Selection

_MOST_CLASSES, _MOST_FEATURES, _LEAST_IMPORTANCE = 20, 5, 0.02


def _figure(value: float, is_share: bool) -> str:
    return f"{value:.1%}" if is_share else f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:.4g}"


def _estimate(estimate: dict[str, float] | None, is_share: bool = True) -> str:
    if not estimate:
        return "none"
    value, low, high = (_figure(estimate[key], is_share) for key in ("value", "low", "high"))
    return f"{value} ({low} to {high})"


def _method(scores: dict[str, Any], data: Selection | None) -> str:
    rows = f"{scores['rows']:,} rows"
    if scores["split"] == "time":
        order = f"by '{data.time}'" if data and data.time else "the last in the table"
        return f"Held out the latest {rows} ({order}). If the rows do not run in time, add --set split=random"
    how = f"Scored on {rows} that had no part in training"
    if scores["splits"] > 1:
        how = f"Scored on {rows}, held out in turn in {scores['splits']:,} splits"
    if scores.get("leaves_one_out"):
        how = f"Each of {rows} was classified by the others, its copies aside"
    if scores["split"] == "groups":
        return f"{how}; each {repr(data.group) if data and data.group else 'group'} was held out whole"
    return how


def score_lines(scores: dict[str, Any], data: Selection | None) -> Iterator[str]:
    classes, is_share = scores["classes"], scores["measure"] == "accuracy"
    yield f"{_method(scores, data)}. In brackets are 95% intervals."
    for each in classes:
        if each["class"] == scores["watched_class"]:
            yield (
                f"Finds {each['found']:,} of {each['rows']:,} rows of '{each['class']}', with "
                f"{each['named'] - each['found']:,} false alarm(s)"
            )
            yield f"  Recall {_estimate(each['recall'])}, precision {_estimate(each['precision'])}"
    name, guesser = ("accuracy", "the commonest class") if is_share else ("RMSE", "the mean")
    is_share = is_share or scores["in_percent"]
    name = f"{'Leave-one-out' if scores.get('leaves_one_out') else 'Held-out'} {name}"
    yield f"{name}: {_estimate(scores['expected'], is_share)}; {guesser} gives {_figure(scores['baseline'], is_share)}"
    for each in classes[:_MOST_CLASSES]:
        yield f"  {each['class']}: recall {_estimate(each['recall'])}, precision {_estimate(each['precision'])}"
    if len(classes) > _MOST_CLASSES:
        yield "  --json gives the other classes."
    ranked = list(scores.get("importance", {}).items())[:_MOST_FEATURES]
    if scores.get("is_useful") and (named := [f"{name} ({it:.0%})" for name, it in ranked if it >= _LEAST_IMPORTANCE]):
        yield f"Matters most: {', '.join(named)}"
