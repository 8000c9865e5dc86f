"""Recall and precision, for every template that scores a classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from excel_nn.reference import Floats, Integers
from excel_nn.reference.intervals import Estimate, share

# A class is rare if it has under this part of an even share: 20% of two classes.
_RARE = 0.4


class ClassScore(BaseModel):
    """Of its `rows`, so many were `found`, among all that were `named` as this class."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rows: int
    found: int
    named: int
    recall: Estimate | None
    precision: Estimate | None

    @classmethod
    def of(cls, own: Floats, called: Floats, hits: Floats, trials: Integers, **others: Any) -> Self:
        """For each row: whether it is of the class, and how often it was called so, and rightly so."""
        rows, found, named = (round(each.sum()) for each in (own, hits, called))

        def ratio(count: int, chances: Floats) -> Estimate | None:
            if not (count and (exact := share(hits, chances, trials))):
                return None
            # Of whole rows, so that the counts and the shares tell one story.
            return Estimate(found / count, min(found / count, exact.low), max(found / count, exact.high))

        return cls(
            rows=rows, found=found, named=named, recall=ratio(rows, own), precision=ratio(named, called), **others
        )


def as_findings(labels: Sequence[object], scores: Sequence[ClassScore]) -> list[dict[str, Any]]:
    return [
        {"class": label} | {key: it._asdict() if isinstance(it, Estimate) else it for key, it in score}
        for label, score in zip(labels, scores, strict=True)
    ]


def rare_class(classes: Integers) -> int | None:
    """The index of the rarest, if it is rare. A class of one row cannot be scored, and is passed over."""
    sizes = np.bincount(classes)
    shares = np.where(sizes > 1, sizes / len(classes), 1)
    return int(shares.argmin()) if shares.min() < _RARE / len(sizes) else None
