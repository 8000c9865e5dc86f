"""Parting rows into those to learn from and those to score on, so that no row is scored by its own kin."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from excel_nn.reference import Floats, Integers

Split = Literal["random", "time"]
Mask = NDArray[np.bool_]

_MOST_SPLITS_IN_A_ROUND = 10
_FEW_VALUES, _ROWS_TO_A_PATTERN = 12, 3
# Neighbours in time err alike, so the latest rows count as only so many separate trials.
_STRETCHES = 5


def numbered(items: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


def _repeats_by_nature(samples: Sequence[Sequence[Any]], patterns: Integers, targets: Sequence[Hashable]) -> bool:
    """With a few ticks and grades for features, different cases must look alike, and new ones will too."""
    count = patterns.max() + 1
    if count * _ROWS_TO_A_PATTERN > len(patterns):
        return False
    columns = ([value for value in set(column) if isinstance(value, float)] for column in zip(*samples, strict=True))
    if all(len(numbers) <= _FEW_VALUES and not any(each % 1 for each in numbers) for numbers in columns):
        return True
    outcomes = Counter(pattern for pattern, _ in set(zip(patterns.tolist(), targets, strict=True)))
    return 2 * sum(outcomes[pattern] > 1 for pattern in patterns.tolist()) > len(patterns)


def kin(samples: Sequence[Sequence[Any]], targets: Sequence[Hashable], groups: Sequence[int] | None) -> Integers:
    """A number for each row, which it shares with its copies and with its group."""
    patterns = numbered(map(tuple, samples))
    if _repeats_by_nature(samples, patterns, targets):
        patterns = np.arange(len(samples))
    if groups is None:
        return patterns
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # A row that stands in two groups joins them.
    own, rows = numbered(groups), numbered(zip(patterns.tolist(), targets, strict=True))
    size = len(own) * 2
    joined = connected_components(coo_array((np.ones(len(own)), (own, len(own) + rows)), (size, size)))[1][own]
    # Rows that match by chance can chain most groups into one.
    return own if 2 * np.bincount(joined).max() > len(own) else numbered(joined.tolist())


@dataclass(frozen=True)
class Rows:
    """Each row's kin; its class, or 0; and its time, if the latest are to be held out."""

    kin: Integers
    classes: Integers
    times: Floats | None = None

    def among(self, rows: Mask) -> "Rows":
        return Rows(self.kin[rows], self.classes[rows], None if self.times is None else self.times[rows])

    def positions(self, rng: np.random.Generator) -> Floats:
        """From 0 to 1, and alike for kin, so that any stretch is a fair sample. In time, 0 is the latest."""
        if self.times is not None:
            ages = (np.argsort(np.argsort(-self.times, kind="stable")) + 0.5) / len(self.times)
            oldest = np.zeros(self.kin.max() + 1)
            np.maximum.at(oldest, self.kin, ages)
            return np.asarray(oldest[self.kin])
        sizes, found = np.bincount(self.kin), np.zeros(self.kin.max() + 1)
        # Kin of several classes count with the rarest of them.
        by_rarity = np.argsort(-np.bincount(self.classes)[self.classes], kind="stable")
        strata = defaultdict(list)
        for number, kind in dict(
            zip(self.kin[by_rarity].tolist(), self.classes[by_rarity].tolist(), strict=True)
        ).items():
            strata[kind].append(number)
        for members in map(rng.permutation, strata.values()):
            # A class with one member stays where the first split learns it.
            found[members] = (sizes[members].cumsum() - sizes[members] / 2) / sizes[members].sum()
        return np.asarray(found[self.kin])

    def splits(self, share: float, rounds: int, rng: np.random.Generator) -> Iterator[Mask]:
        """The rows that each split holds out. In a round every row has its turn; in time there is only one split."""
        turns = 1 if self.times is not None else min(_MOST_SPLITS_IN_A_ROUND, int(np.ceil(1 / share - 1e-9)))
        for _ in range(1 if self.times is not None else rounds):
            positions = self.positions(rng)
            for turn in range(turns):
                if (held := (positions - turn * share) % 1 < share).any() and not held.all():
                    yield held

    def trials(self) -> Integers:
        """A number for each row, shared by those whose errors go together."""
        if self.times is None:
            return self.kin
        return np.asarray(np.argsort(np.argsort(self.times)) * _STRETCHES // len(self.times))
