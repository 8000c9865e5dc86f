"""A column of dates or times as x, and the ways in which one can mislead."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from excel_nn.tables.dates import mostly_dates
from excel_nn.tables.numbers import lacks_number, mostly_numbers, sampled
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table

XKind = Literal["number", "date", "datetime", "time"]

# Days before March 1900 have no date in Excel, so smaller day numbers are times or durations.
_LONGEST_DURATION = 61
_PACKED = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
_DOTTED = re.compile(r"[0-3]\d\.(0[1-9]|1[0-2]|(19|20)\d\d)")
_YEAR_DOT_MONTH = re.compile(r"(19|20)\d\d\.(0[1-9]|1[0-2])")
_TWO_YEARS = re.compile(r"(\d{4})[-/–](\d\d)")
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]+)\W+(\d\d)")


def holds_dates(column: Column) -> bool:
    entries = sampled(column.entries)
    if not mostly_numbers(entries):
        return mostly_dates(entries) or all(map(_lacks_year, entries))
    texts = [entry_text(entry) for entry in entries if not lacks_number(entry)]
    # 03.2026 and 01.03 read as numbers too, but numbers have no leading zero.
    is_dotted = all(map(_DOTTED.fullmatch, texts)) and any(text[0] == "0" for text in texts)
    is_dotted |= all(map(_YEAR_DOT_MONTH.fullmatch, texts)) and len({text[:4] for text in texts}) > 1
    return is_dotted or (all(map(_PACKED.fullmatch, texts)) and len(set(map(len, texts))) == 1)


def _lacks_year(entry: object) -> bool:
    return mostly_dates([f"{entry} 2000"])


def days_of(table: Table, column: Column, rows: Sequence[int]) -> tuple[list[float], XKind]:
    texts = [entry_text(column.entries[row]) for row in rows]
    spans = map(_TWO_YEARS.fullmatch, texts)
    if len(set(texts)) > 1 and all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans):
        raise table.fault(column, rows[0], "seems to be a school or financial year. Write only its first year.")
    if all(map(_YEAR_DOT_MONTH.fullmatch, texts)):
        column = Column(column.name, [entry_text(entry).replace(".", "-") for entry in column.entries])
    entries = [column.entries[row] for row in rows]
    days = table.dates(column, rows) if not _lacks_year(entries[0]) or mostly_dates(sampled(entries)) else []
    if not days or _is_day_not_year(texts, days):
        raise table.fault(column, rows[0], "seems to be a date without its year. Write the year in full.")
    if not 0 <= min(days) <= max(days) < _LONGEST_DURATION:
        return days, "datetime" if any(day % 1 for day in days) else "date"
    falls = [index for index, (before, after) in enumerate(pairwise(days), 1) if after < before]
    if len(falls) == 1 and days[falls[0] - 1] - days[falls[0]] > 0.5 and days[-1] < days[0]:
        raise table.fault(column, rows[falls[0]], "seems to be past midnight. Add the date, or count on: 24:00, 25:00.")
    return days, "time"


def _is_day_not_year(texts: list[str], days: list[float]) -> bool:
    """Jan-26 may be a month of 2026 or a day of January. Months of years come in order, several to a year."""
    matches = [match for text in texts if (match := _MONTH_AND_NUMBER.fullmatch(text))]
    if len(matches) < len(texts):
        return False
    is_in_order = days in (sorted(days), sorted(days, reverse=True))
    return not is_in_order or 3 * len({match[2] for match in matches}) > 2 * len(set(days))
