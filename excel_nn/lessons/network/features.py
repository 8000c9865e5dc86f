"""One column as the network reads it: what it may hold, and the inputs that it becomes."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from excel_nn.reference import Floats
from excel_nn.reference.scaling import LEAST_RANGE, centre_and_spread, standardised
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables.numbers import GAP_WORDS, TRUTHS, readings
from excel_nn.teaching.lesson import Name, obeying
from excel_nn.teaching.samples import Heading
from excel_nn.xlsx import CellError

WEIGHT = Rule(-1e30, 1e30)
RAW_NUMBER = Rule(-1e100, 1e100)
MAX_CATEGORIES = 200
# What a value is read as when it is no number.
GAP, UNUSABLE = np.nan, np.inf
# How far past the training rows a value is still usual, and still gets an answer; in widths of their range.
_USUAL_MARGIN, _FAR_MARGIN = 0.1, 1

Number = Annotated[float, obeying(WEIGHT)]
Row = Sequence[Any]


def category_key(value: object) -> str:
    """What the sheet compares: case and stray spaces do not count."""
    text = "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
    return " ".join(piece for piece in text.split(" ") if piece).lower()


class Feature(BaseModel):
    """Text becomes a 0 or 1 for each category. A number becomes (x - centre) / spread, held between any `bounds`.

    A pipeline's feature `is_raw`: it is only read, and the steps do the rest. It knows no range.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Heading
    categories: Annotated[list[Name], Field(max_length=MAX_CATEGORIES)] = []
    centre: Number = 0
    spread: Annotated[float, obeying(Rule(1e-100, 1e100))] = 1
    bounds: tuple[Number, Number] | None = None
    # What stands in for a gap: a number, or the number of a category.
    fill: Number | None = None
    # Whether the training rows had gaps, so that one more input says when there is one.
    marks_gaps: bool = False
    # Other spellings, each with its category's number. A spreadsheet makes 20 of 020.
    aliases: dict[str, int] = {}
    # Categories that only held-out rows have. They count as gaps.
    unlearned: list[Name] = []
    usual: tuple[Number, Number] | None = None
    far: tuple[Number, Number] | None = None
    is_truth: bool = False
    is_raw: bool = False
    # Whether a gap, and a text that is no category, go on to the steps. Such a text is read as 0.
    passes_gaps: bool = False
    passes_unknown: bool = False

    @property
    def takes_gaps(self) -> bool:
        return self.passes_gaps or self.fill is not None

    @cached_property
    def twins(self) -> dict[str, int]:
        """Categories that differ only in case or spaces, with their numbers. They match only exactly."""
        counts = Counter(map(category_key, self.categories))
        return {name: number for number, name in enumerate(self.categories, 1) if counts[category_key(name)] > 1}

    @property
    def width(self) -> int:
        return 1 if self.is_raw else (len(self.categories) or 1) + self.marks_gaps

    @cached_property
    def spellings(self) -> dict[str, float]:
        """The texts that it knows, and the number of each."""
        own = {category_key(name): number for number, name in enumerate(self.categories, 1) if name not in self.twins}
        return {**own, **self.aliases, **(TRUTHS if self.is_truth else {})}

    @cached_property
    def _meanings(self) -> dict[str, float]:
        return dict.fromkeys([*GAP_WORDS, *map(category_key, self.unlearned)], GAP) | self.spellings

    def _one(self, value: object) -> float:
        if not self.categories and isinstance(value, float | int):
            return float(value) if RAW_NUMBER.admits(float(value)) else UNUSABLE
        if isinstance(value, str) and value in self.twins:
            return self.twins[value]
        otherwise = 0 if self.passes_unknown else UNUSABLE
        return GAP if isinstance(value, CellError) else self._meanings.get(category_key(value), otherwise)

    def read(self, values: Row) -> Floats:
        """A number for each, or that of its category."""
        if not self.categories and set(map(type, values)) <= {float, type(None)}:
            numbers = np.array(values, np.float64)
            return np.where(np.abs(numbers) > RAW_NUMBER.high, UNUSABLE, numbers)
        texts = {value: self._one(value) for value in set(values) if isinstance(value, str)}
        return np.array([texts[value] if value in texts else self._one(value) for value in values])

    def coded(self, values: Row) -> Floats:
        """A row for each value; NaN for one that the network cannot take."""
        read = self.read(values)
        is_gap = np.isnan(read)
        read = np.where(is_gap, UNUSABLE if self.fill is None else self.fill, read)[:, np.newaxis]
        if self.categories:
            inputs = read == np.arange(1, len(self.categories) + 1)
        else:
            inputs = np.clip(standardised(read, self.centre, self.spread), *(self.bounds or (None, None)))
        return np.where(np.isinf(read), np.nan, np.column_stack([inputs, *[is_gap] * self.marks_gaps]))


def coded(features: Sequence[Feature], rows: Sequence[Row]) -> Floats:
    return np.hstack([feature.coded(column) for feature, column in zip(features, zip(*rows, strict=True), strict=True)])


def is_outside(read: Floats, limits: tuple[float, float] | None) -> Any:
    low, high = limits or (-np.inf, np.inf)
    return np.isfinite(read) & ((read < low) | (read > high))


def feature_of(name: str, values: Row, everywhere: set[Any]) -> Feature:
    """From the training rows' values. `everywhere` has the texts of all rows, and is empty for numbers."""
    if not everywhere:
        return _of_numbers(name, np.array(values, np.float64))
    counts = Counter(value for value in values if value is not None) or Counter([min(everywhere)])
    spellings = {category_key(value): value for value in reversed(counts)}
    keys, has_gaps = sorted(spellings), None in values
    # Where NA says that there is no garage, so does a blank.
    nothing = [key for key in keys if key in GAP_WORDS and not has_gaps]
    fill = nothing[0] if nothing else category_key(counts.most_common(1)[0][0])
    every_key = set(map(category_key, everywhere))
    return Feature(
        name=name,
        categories=[spellings[key] for key in keys],
        fill=keys.index(fill) + 1,
        marks_gaps=has_gaps,
        aliases=aliases_of(keys, every_key),
        unlearned=sorted(every_key - set(keys)),
    )


def aliases_of(keys: list[str], every_key: set[str]) -> dict[str, int]:
    """What a spreadsheet makes of each category that looks like a number, unless it makes the same of another."""

    def as_number(key: str) -> set[str]:
        texts = {f"{value:.15g}" for value in readings(key).values()} if key not in TRUTHS else set()
        return {key, *texts, *(text.replace(".", ",") for text in texts)}

    counts = Counter(alias for key in every_key for alias in as_number(key))
    pairs = ((alias, number) for number, key in enumerate(keys, 1) for alias in sorted(as_number(key) - {key}))
    return {alias: number for alias, number in pairs if counts[alias] == 1}


def _of_numbers(name: str, values: Floats) -> Feature:
    is_gap = np.isnan(values)
    present = np.zeros(1) if is_gap.all() else values[~is_gap]
    (centre, spread), least, most = centre_and_spread(present), float(present.min()), float(present.max())
    span = most - least if most - least > LEAST_RANGE else max(1, abs(most))
    # Rounded outwards, so that the workbook gives away no training row's value.
    step = 10.0 ** math.floor(math.log10(span) - 1)

    # The margin of a long tail would reach far below the least area or price, and even below zero.
    is_size = least > 0 and 10 * least > np.median(present)

    def widened(margin: float, floor: float) -> tuple[float, float]:
        low, high = max(floor, least - margin * span), most + margin * span
        return stored_number(math.floor(low / step) * step), stored_number(math.ceil(high / step) * step)

    return Feature(
        name=name,
        centre=float(centre),
        spread=float(spread),
        fill=float(centre),
        marks_gaps=bool(is_gap.any()),
        usual=widened(_USUAL_MARGIN, least / 2 if is_size else 0 if least >= 0 else -np.inf),
        far=widened(_FAR_MARGIN, 0 if is_size else -np.inf),
        is_truth=bool(((present == 0) | (present == 1)).all()),
    )
