"""Seeded changes to a lesson's inputs: mild ones to compare with NumPy, and bold ones to try a formula on."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.random import Generator

from excel_nn.reference import Floats
from excel_nn.sheet import Rule
from excel_nn.sheet.rules import Anything, Choice, Given
from excel_nn.xlsx import Value

Edits = dict[str, list[Any]]
_JUNK = (None, "", " ", "other", "1", True, 1e40, -1e40, 0.0)


def _listed(values: Floats) -> list[Any]:
    return [None if np.isnan(value) else value for value in values.ravel().tolist()]


def _nudged(entry: Given, rng: Generator) -> Floats:
    """Every number moves by a share of how much its column varies, so that data keeps its character."""
    rule, values = entry.rule, entry.values
    if rule.whole:
        drawn = rng.integers(int(rule.low), int(rule.high), values.shape, endpoint=True)
        return np.where(np.isnan(values), np.nan, drawn)
    if np.isnan(values).all():
        return values
    spread = np.nanstd(values, axis=0) if values.ndim and len(values) > 3 else 0 * values
    step = np.where(spread > 0, spread, np.where(values == 0, 1, np.abs(values))) * rng.uniform(0.02, 0.2, values.shape)
    # Upwards, since a dose must not turn negative.
    moved: Floats = np.where(values + step <= rule.high, values + step, values - step).clip(rule.low, rule.high)
    return moved


def _free_rows(entry: Given, rule: Anything, rng: Generator, junk: float) -> list[Any]:
    columns = []
    for guide, cells in zip(rule.columns, entry.values.T, strict=True):
        if isinstance(guide, Choice):
            names = list(guide.labels)
            choices: list[Any] = names + [f" {name.upper()}" for name in names] * bool(junk)
        elif isinstance(guide, Anything):
            # Nothing belongs here, and anything at all might hide the row's answer.
            choices = [None]
        else:
            known = np.array([value for value in cells if isinstance(value, float | int)] or [1.0])
            choices = (rng.choice(known, len(cells)) * rng.uniform(0.7, 1.3, len(cells))).tolist()
        pools = [_JUNK if rng.random() < junk else choices for _ in cells]
        columns.append([pool[rng.integers(len(pool))] for pool in pools])

    def spoiled(row: Sequence[Any], luck: float) -> Sequence[Any]:
        return [None] * len(row) if luck < junk else ["other"] * len(row) if luck < 1.3 * junk else row

    return [value for row in zip(*columns, strict=True) for value in spoiled(row, rng.random())]


def mild_edits(inputs: Mapping[str, Given], seed: int) -> Edits:
    rng = np.random.default_rng(seed)
    return {
        name: _free_rows(entry, entry.rule, rng, 0)
        if isinstance(entry.rule, Anything)
        else _listed(_nudged(entry, rng))
        for name, entry in inputs.items()
    }


def _bold(entry: Given, rng: Generator, daring: float) -> Floats:
    rule, shape = entry.rule, entry.values.shape
    known = entry.values[~np.isnan(entry.values)]
    values = np.where(np.isnan(entry.values), rng.choice(known if known.size else [0.0, 1.0], shape), entry.values)
    size = float(np.max(np.abs(values))) or 1.0
    if rule.whole:
        drawn = rng.integers(int(rule.low), int(rule.high), shape, endpoint=True)
        ends = np.full(shape, rng.choice([rule.low, rule.low + 1, rule.high]))
        choices = [drawn, drawn, ends] if rng.random() < daring else [values, drawn]
        if not shape:
            # The last choice of a dial tends to be the odd one, such as the reader's own data.
            choices = [drawn, drawn, drawn, ends, np.full(shape, rule.high)]
    elif rng.random() < daring:
        choices = [
            rng.integers(-2, 4, shape) / rng.choice([1, 2]),
            rng.integers(0, 3, shape),
            rng.integers(0, 2, shape),
            values,
            rng.normal(0, 2 * size, shape),
            rng.uniform(0, 1.5 * size, shape),
            rng.uniform(max(rule.low, -100 * size), min(rule.high, 100 * size), shape),
            values * rng.uniform(0.5, 2, shape) * 10.0 ** rng.choice([-6, -2, -1, 1, 2, 6]),
            rng.permuted(values) if shape else -values,
            rng.choice([rule.low, rule.high], shape),
            np.full(shape, rng.choice([0, size])),
            -values,
        ]
    else:
        choices = [values, values * rng.uniform(0.5, 1.5, shape) + rng.normal(0, 0.1 * size, shape)]
    return np.asarray(choices[rng.integers(len(choices))], np.float64).clip(rule.low, rule.high)


def bold_edits(inputs: Mapping[str, Given]) -> Iterator[Edits]:
    """Without end: the inputs as built, then round numbers, extremes, full and gappy tables, all within the rules."""
    yield as_built(inputs)
    for seed in count():
        rng, edits = np.random.default_rng(seed), {}
        daring, gaps = (0.15, 0.5, 0.9)[seed % 3], (0, 0.5, None, 0, 0.1, 0.5, 0.9)[seed % 7]
        for name, entry in inputs.items():
            if isinstance(entry.rule, Anything):
                edits[name] = _free_rows(entry, entry.rule, rng, daring / 3)
                continue
            is_extreme = seed % 5 == 4 and rng.random() < 0.8
            ends = rng.choice([entry.rule.low, entry.rule.high], entry.values.shape).astype(np.float64)
            values = ends if is_extreme else _bold(entry, rng, daring)
            if entry.rule.may_be_empty:
                # Mostly the columns of a table have their gaps in the same rows.
                luck = rng if gaps == 0.1 else np.random.default_rng([seed, len(values)])
                values[np.isnan(entry.values) if gaps is None else luck.random(len(values)) < gaps] = np.nan
            edits[name] = _listed(values)
        yield edits


def as_built(inputs: Mapping[str, Given]) -> Edits:
    return {
        name: entry.values.ravel().tolist() if isinstance(entry.rule, Anything) else _listed(entry.values)
        for name, entry in inputs.items()
    }


def _slips(rule: Rule) -> list[Any]:
    beyond = [rule.low - max(1, abs(rule.low)) / 100, rule.high + max(1, abs(rule.high)) / 100]
    whole = [rule.low - 1, rule.high + 1, rule.low + 0.5, True, False] * rule.whole
    return ["two", None, rule.low, rule.high, *beyond, *whole]


def slipped_edits(inputs: Mapping[str, Given]) -> Iterator[Edits]:
    """One cell at a time at or past the edge of its rule, for the formulas that watch over the inputs."""
    built = as_built(inputs)
    yield built
    for name, entry in inputs.items():
        if not isinstance(entry.rule, Anything):
            for number, slip in enumerate(_slips(entry.rule)):
                yield {name: [*built[name][:-1], slip] if number % 2 else [slip, *built[name][1:]]}
            yield {name: built[name]}


def attempts(answers: Sequence[Value], rng: Generator) -> list[Any]:
    """What a student may type on a practice sheet: the answer, a number near it or far from it, a word, or nothing."""

    def attempt(answer: Value) -> Value:
        choices: list[Value] = [None, "two"]
        if isinstance(answer, float):
            choices += [answer + miss for miss in (0, rng.uniform(-0.0015, 0.0015), rng.normal(0, 0.002), rng.normal())]
        return choices[rng.integers(len(choices))]

    return list(map(attempt, answers))
