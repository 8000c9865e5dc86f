"""What `build` reports about a network."""

from typing import Any

from excel_nn.lessons.network.training import Trained
from excel_nn.teaching.class_scores import as_findings


def findings_of(trained: Trained, took_numbers: bool, asked_for_scores: bool, in_percent: bool) -> dict[str, Any]:
    """`took_numbers` says that the target held numbers, and that nobody said whether they are classes."""
    model, trials, scores = trained
    advice = []
    if model.classes and took_numbers:
        listed = ", ".join(map(str, model.classes))
        advice.append(f"The target was taken as the classes {listed}. For a quantity, add --set task=number.")
    if not (trials and scores):
        unscored = "It has no score: too few rows or groups differ for any to be held out."
        return {"advice": advice + [unscored] * asked_for_scores}
    if not scores.is_useful:
        advice.append(
            "As far as these rows show, it does no better than guessing. It may need other features, or more rows."
        )
    measure = "accuracy" if model.classes else "rmse"
    ours, guessers = trials.scores(model, model.weights())
    ranked = sorted(zip(scores.importance, model.features, strict=True), key=lambda pair: -pair[0])
    found = {
        "measure": measure,
        "in_percent": in_percent,
        "expected": scores.score._asdict(),
        "baseline": scores.baseline,
        "rows": scores.rows,
        "splits": scores.splits,
        "split": scores.way,
        "is_useful": scores.is_useful,
        "classes": as_findings(model.classes, scores.classes),
        "watched_class": None if model.watched is None else model.classes[model.watched],
        "importance": {feature.name: share for share, feature in ranked},
    }
    held_out = {"held_out_rows": trials.count, f"held_out_{measure}": ours, f"baseline_{measure}": guessers}
    return {"scores": found, **held_out, "advice": advice}
