"""A pipeline while it is put together: its columns, what is known of the raw ones, and its steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.lessons.network.pipeline.step import Step
from excel_nn.reference import Floats

# A sheet has 16,384 columns.
MAX_CELLS_PER_ROW = 15_000
_LONGEST_NAME = 60


def kind_of(step: object) -> str:
    """A subclass or a namesake may compute anything, so only scikit-learn's own classes go by a bare name."""
    kind = type(step)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else f"{kind.__module__}.{kind.__name__}"


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, np.float64)


def require_at_most(limit: int, count: int, what: str, advice: str) -> None:
    if count > limit:
        raise InputError(f"the model has {count:,} {what}, and the limit is {limit:,}. {advice}")


@dataclass(eq=False)
class Raw:
    """A column of the rows that the estimator takes. Only the steps that read it tell what it holds."""

    name: str
    is_used: bool = False
    texts: list[str] = field(default_factory=list)
    # The numbers that an encoder knows; for texts, those of the categories.
    codes: list[float] = field(default_factory=list)
    # What the estimator takes for a gap.
    gap: Any = np.nan
    centre: float | None = None
    spread: float = 1
    # The greatest numbers that go left at some splits.
    boundaries: list[float] = field(default_factory=list)

    def number_of(self, value: Any) -> float:
        """A text goes through the steps as the number of its category."""
        if not isinstance(value, str):
            return float(value)
        if value not in self.texts:
            self.texts.append(str(value))
        return self.texts.index(value) + 1


@dataclass(eq=False)
class Column:
    """It has a `raw` while it holds that one's own values, gaps aside.

    If it never falls as an earlier column rises, that is its `source`, and `exactly` is the estimator's own arithmetic.
    """

    name: str
    raw: Raw | None = None
    source: "Column | None" = None
    exactly: Callable[[Floats], Floats] = lambda x: x

    def traced(self) -> tuple["Column", Callable[[Floats], Floats]]:
        """The earliest source, and the way from it."""
        if self.source is None:
            return self, self.exactly
        first, before = self.source.traced()
        return first, lambda x: self.exactly(before(x))


@dataclass
class Entry:
    step: Step
    inputs: Sequence[Column]
    outputs: list[Column]


class Draft:
    def __init__(self, names: Sequence[str]) -> None:
        self.raws = [Raw(name) for name in names]
        self.columns = [Column(raw.name, raw) for raw in self.raws]
        self.entries: list[Entry] = []

    def add(
        self, kind: type[Step], fitted: object, inputs: Sequence[Column], names: Sequence[str], **keys: Any
    ) -> list[Column]:
        names = [name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…" for name in names]
        outputs = list(map(Column, names))
        if outputs:
            self.entries.append(Entry(kind(title=kind_of(fitted), names=names, **keys), inputs, outputs))
        return outputs

    def finished(self, results: Sequence[Column]) -> tuple[list[Step], dict[Column, int]]:
        """The steps that these columns need, and the number of each column."""
        needed, entries = set(results), list[Entry]()
        for entry in reversed(self.entries):
            if entry.step.can_refuse or not needed.isdisjoint(entry.outputs):
                needed.update(entry.inputs)
                entries.insert(0, entry)
        features = [column for column, raw in zip(self.columns, self.raws, strict=True) if raw.is_used]
        numbers = {it: at for at, it in enumerate([*features, *(it for entry in entries for it in entry.outputs)])}
        return [it.step.model_copy(update={"inputs": [numbers[each] for each in it.inputs]}) for it in entries], numbers


def use(columns: Sequence[Column]) -> None:
    for column in columns:
        if column.raw:
            column.raw.is_used = True
