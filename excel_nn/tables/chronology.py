"""Telling whether a table's rows run in time, and which are the latest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.tables.dates import DAY_FIRST, MONTH_FIRST, date_readings, mostly_dates
from excel_nn.tables.numbers import mostly_numbers, readings, sampled
from excel_nn.tables.table import Column, Table
from excel_nn.tables.timeline import holds_dates

_TIME_NAME = re.compile(
    r"(?<![^\W_])(year|yr|quarter|month|week|day|date|period|season|time|timestamp|t"
    r"|год|квартал|месяц|неделя|день|дата|период|время|жыл|жылы|тоқсан|ай|апта|күн|күні|кезең|уақыт)(?![^\W_])"
)
_DATE_NAME = re.compile(r"(?<![^\W_])(date|дата|күні)(?![^\W_])")
_BIRTH_NAME = re.compile(r"birth|born|\bdob\b|рожд|туған")
# Several shops, one after another, each run in time: the date steps back only where the next begins.
_MOSTLY, _FEWEST_STEPS = 0.8, 10
# Day numbers below this are times of day, or durations.
_FIRST_DAY = 61
_YEARS, _DAY_NUMBERS = (1800, 2200), (10_000, 80_000)


@dataclass(frozen=True)
class Chronology:
    """`times` has a number for each row, which is greater for a later one. Only a table that `runs` follows them."""

    column: Column
    times: list[float]
    runs: bool


def holds_full_dates(column: Column) -> bool:
    """Month names and bands such as 10-14 have no year, and are categories."""
    return holds_dates(column) if mostly_numbers(column.entries) else mostly_dates(sampled(column.entries))


def holds_day_numbers(column: Column) -> bool:
    """Dates that have lost their format, such as 46023."""
    days = _DATE_NAME.search(column.name.casefold()) and column.plain
    return bool(days and _DAY_NUMBERS[0] < min(days) and max(days) < _DAY_NUMBERS[1])


def chronology(table: Table, rows: Sequence[int], goal: Column, targets: Sequence[Any]) -> Chronology | None:
    """By the first column that the rows run in; or else by the first that holds dates or years."""
    found = []
    for column in table.columns:
        if column is goal or _BIRTH_NAME.search(column.name.casefold()):
            continue
        for times, is_calendar in _readings(table, column, rows):
            steps = np.sign(np.diff(times))
            rises, count = int(np.sum(steps > 0)), int(np.count_nonzero(steps))
            onward = max(rises, count - rises)
            runs = count > 1 and (
                onward == count or (is_calendar and count >= _FEWEST_STEPS and onward >= _MOSTLY * count)
            )
            if runs or (is_calendar and count):
                # Rows of one date follow the way that the table runs.
                within = np.arange(len(times)) * (1 if 2 * rises >= count else -1)
                order = np.lexsort((within, times))
                runs = runs or (holds_full_dates(column) and _drifts(times[order], [targets[row] for row in order]))
                found.append(Chronology(column, np.argsort(order).astype(float).tolist(), bool(runs)))
    # A week that starts again each year does not run, but its year does.
    return max(found, key=lambda each: (each.runs, holds_full_dates(each.column)), default=None)


def _readings(table: Table, column: Column, rows: Sequence[int]) -> Iterator[tuple[NDArray[np.float64], bool]]:
    """Each way to take the column as times, and whether those are dates or years."""
    entries = [column.entries[row] for row in rows]
    if holds_full_dates(column):
        known = {entry: date_readings(entry) for entry in set(entries)}
        orders = [table.hints.dates] if table.hints.dates != "auto" else [DAY_FIRST, MONTH_FIRST]
        ways = [np.array([known[entry].get(order, np.nan) for entry in entries]) for order in orders]
        fewest_unread = min(np.isnan(way).sum() for way in ways)
        ways = [_carried(way) for way in ways if np.isnan(way).sum() == fewest_unread < len(way) / 2]
        for way in sorted(ways, key=lambda each: np.abs(np.diff(each)).sum())[:1]:
            yield way, way.min() > _FIRST_DAY
    elif _TIME_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name).casefold()):
        numbers = {entry: min(readings(entry).values(), default=np.nan) for entry in set(entries)}
        way = np.array([numbers[entry] for entry in entries])
        if np.isnan(way).sum() < len(way) / 2:
            yield (way := _carried(way)), _YEARS[0] < way.min() and way.max() < _YEARS[1]


def _carried(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """A row with no time has that of the row above."""
    known = ~np.isnan(times)
    return np.asarray(times[known][np.maximum(known.cumsum() - 1, 0)])


def _drifts(times: NDArray[np.float64], targets: Sequence[Any]) -> bool:
    """Whether a shuffled table is a series all the same: once it is sorted, each date is like the one before."""
    values = np.array([each == targets[0] for each in targets] if isinstance(targets[0], str) else targets, np.float64)
    _, dates, sizes = np.unique(times, return_inverse=True, return_counts=True)
    means = np.bincount(dates, values) / sizes
    means -= means.mean()
    return bool(means[1:] @ means[:-1] > max(0.3, 4 / np.sqrt(len(means))) * (means @ means))
