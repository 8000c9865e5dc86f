"""How often the network is right about a sample when neither it nor its kin may vote."""

from typing import Any

import numpy as np

from excel_nn.reference import Floats, Integers, rbf
from excel_nn.reference.intervals import share
from excel_nn.reference.splitting import Rows
from excel_nn.tables import Label
from excel_nn.teaching.class_scores import ClassScore, as_findings, rare_class

_LATEST = 0.25


class Scoring:
    """In time, only the latest samples are asked about, and only the earlier ones vote."""

    def __init__(self, scaled: Floats, rows: Rows, sigma: float) -> None:
        latest = None if rows.times is None else next(rows.splits(_LATEST, 1, np.random.default_rng(0)), None)
        self.is_in_time = latest is not None
        is_asked = np.ones(len(scaled), bool) if latest is None else latest
        kin, asked = rows.kin if latest is None else latest.astype(np.int64), np.flatnonzero(is_asked)
        self._classes, self._truth = rows.classes, rows.classes[asked]
        self._trials: Integers = (
            Rows(rows.kin, rows.classes, rows.times if self.is_in_time else None).among(is_asked).trials()
        )
        (self._named,) = rbf.leave_one_out(scaled, rows.classes, kin, [sigma], asked)
        self._guess = np.bincount(rows.classes if latest is None else rows.classes[~latest]).argmax()
        self._hits = 1.0 * (self._named == self._truth)
        self.right, self.count = int(self._hits.sum()), len(asked)
        accuracy = share(self._hits, np.ones(self.count), self._trials)
        assert accuracy
        self.accuracy = accuracy

    def findings(self, labels: list[Label], has_groups: bool) -> dict[str, Any]:
        pairs = ((1.0 * (self._truth == at), 1.0 * (self._named == at)) for at in range(1, len(labels) + 1))
        classes = [ClassScore.of(own, called, own * called, self._trials) for own, called in pairs]
        watched = rare_class(self._classes - 1)
        return {
            "measure": "accuracy",
            "expected": self.accuracy._asdict(),
            "baseline": float(np.mean(self._truth == self._guess)),
            "rows": self.count,
            "splits": 1 if self.is_in_time else self.count,
            "leaves_one_out": not self.is_in_time,
            "split": "time" if self.is_in_time else "groups" if has_groups else "random",
            "classes": as_findings(labels, classes),
            "watched_class": None if watched is None else labels[watched],
        }
