"""Asking the estimator itself: what it refuses, and whether the steps answer as it does."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from excel_nn.basics.errors import InputError, VerificationError
from excel_nn.importers.estimators.draft import Raw
from excel_nn.importers.estimators.encoders import UNKNOWN_TEXT
from excel_nn.lessons.network.pipeline.model import Pipeline
from excel_nn.reference import Floats
from excel_nn.sheet.formula import stored_number

_MADE_UP_ROWS = 300
# However much cancels in a sum, a greater share of the answer may not be lost.
_WORST = 1e-6


def usual_value(raw: Raw) -> float | str:
    if raw.texts:
        known = [raw.texts[int(code) - 1] for code in raw.codes] or raw.texts
        return next(filter(str.strip, known), UNKNOWN_TEXT)
    if raw.codes:
        return raw.codes[0]
    middle = raw.centre if raw.centre is not None else np.median(raw.boundaries) if raw.boundaries else 1
    return float(f"{middle:.4g}")


def unknown_value(raw: Raw) -> float | str:
    return UNKNOWN_TEXT if raw.texts else max(raw.codes) + 1


def made_up_rows(raws: Sequence[Raw]) -> list[list[Any]]:
    """Values on and beside the splits, every category, and now and then a gap or an unknown category."""
    rng, columns = np.random.default_rng(0), []
    for raw in raws:
        values: list[Any] = raw.texts or raw.codes
        if not values:
            near = [*raw.boundaries, *np.nextafter(raw.boundaries, np.inf)]
            spread = (float(usual_value(raw)) + raw.spread * rng.normal(size=_MADE_UP_ROWS) / 2).tolist()
            values = list(map(stored_number, rng.choice(near, _MADE_UP_ROWS))) if near else spread
        odd = [None, unknown_value(raw) if raw.texts or raw.codes else None]
        is_odd = rng.random(_MADE_UP_ROWS) < min(0.15, 0.5 / len(raws))
        columns.append([odd[rng.integers(2)] if each else values[rng.integers(len(values))] for each in is_odd])
    return [list(row) for row in zip(*columns, strict=True)]


class Oracle:
    """Its rows have a value for each column that is used, and None for a gap."""

    def __init__(self, estimator: Any, raws: Sequence[Raw], frame_names: Sequence[str] | None) -> None:
        self.estimator, self._raws, self._frame_names = estimator, raws, frame_names
        self.used = [raw for raw in raws if raw.is_used]
        self.example = list(map(usual_value, self.used))

    def _table(self, rows: Sequence[Sequence[Any]]) -> Any:
        given, columns = dict(zip(self.used, zip(*rows, strict=True), strict=True)), []
        for raw in self._raws:
            values = [raw.gap if value is None else value for value in given.get(raw, [0.0] * len(rows))]
            columns.append(np.array(values, object if raw.texts or not isinstance(raw.gap, float) else np.float64))
        if self._frame_names is None or not find_spec("pandas"):
            return np.column_stack(columns)
        import pandas as pd

        series = (pd.Series(each, dtype=each.dtype) for each in columns)
        return pd.DataFrame(dict(zip(self._frame_names, series, strict=True)))

    def refusal(self, changes: dict[Raw, Any]) -> Exception | None:
        """What it raises for the example with these values."""
        row = [changes.get(raw, value) for raw, value in zip(self.used, self.example, strict=True)]
        try:
            self.estimator.predict(self._table([row]))
        except (ValueError, TypeError) as error:
            return error
        return None

    def taken(self, changes: dict[Raw, Any]) -> set[Raw]:
        """The columns in which it takes these values."""
        if self.refusal(changes) is None:
            return set(changes)
        return {raw for raw, value in changes.items() if self.refusal({raw: value}) is None}

    def _as_read(self, read: Floats) -> list[list[Any]]:
        """A sheet overlooks case and spaces, and the estimator does not."""

        def value(raw: Raw, number: float) -> Any:
            return None if np.isnan(number) else [UNKNOWN_TEXT, *raw.texts][int(number)] if raw.texts else number

        return [list(map(value, self.used, row)) for row in read.tolist()]

    def require_agreement(self, model: Pipeline, rows: Sequence[Sequence[Any]]) -> None:
        read = model.read(rows)
        read = read[~np.isnan(model.outcome(read).answers).any(axis=1)]
        ours, table = model.outcome(read), self._table(given := self._as_read(read))
        try:
            answers = np.asarray(self.estimator.predict(table)).reshape(len(read), -1)
            shares = self.estimator.predict_proba(table) if model.shares else ours.shares
        except (ValueError, TypeError) as error:
            raise VerificationError(f"the estimator refuses a row that the sheet would answer: {error}") from error
        if model.classes:
            answers = (answers == self.estimator.classes_).argmax(axis=1)[:, np.newaxis]
        slack = np.minimum(ours.answer_slack, _WORST * max(1, np.abs(ours.answers).max()))
        is_wrong = ~(np.abs(ours.answers - answers) <= slack).all(axis=1)
        if model.classes and model.shares:
            is_wrong &= ~self._is_tie(model, ours.shares)
        is_wrong |= ~(np.abs(ours.shares - shares) <= np.minimum(ours.share_slack, _WORST)).all(axis=1)
        for row in np.flatnonzero(is_wrong)[:1]:
            if (ours.answer_slack > slack)[row].any() or (ours.share_slack[row] > _WORST).any():
                raise InputError(
                    "the model's huge terms cancel, and a cell's 15 digits cannot follow that. "
                    "Scale the features, or fit with a penalty, as Ridge does."
                )
            theirs, mine = (
                [*a[row].tolist(), *b[row].tolist()] for a, b in ((answers, shares), (ours.answers, ours.shares))
            )
            raise VerificationError(f"for {given[row]} the estimator gives {theirs}, but its steps give {mine}.")

    @staticmethod
    def _is_tie(model: Pipeline, shares: Floats) -> Any:
        """There the estimator's own answer hangs on the order of a sum."""
        second, first = np.sort(shares, axis=1)[:, -2:].T
        cuts = [step.threshold for step in model.steps if step.kind == "reach"]
        return (first - second < 1e-12) | np.any([np.abs(shares[:, model.chosen] - it) < 1e-12 for it in cuts], axis=0)
