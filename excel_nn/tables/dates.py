"""Dates and times as people write them, as the day numbers that spreadsheets use."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache

from excel_nn.locales import LANGUAGES
from excel_nn.tables.numbers import lacks_number
from excel_nn.tables.sources import Entry, entry_text
from excel_nn.xlsx.days import day_number

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_CLOCK = re.compile(
    r"(?:^|(?<=\d)t|,? )(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?(?: ?(?:z|utc|([+-])(\d\d):?(\d\d)))?$"
)
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)?")
_DURATION = re.compile(r"(\d+) days?")
_YEAR_MARK = re.compile(r"(?<=\d) ?(?:г|ж|года|жылғы)\b\.?")
_PIECES = re.compile(
    r"([^\W\d]+|\d+)(?:st|nd|rd|th)?[-./, ]+([^\W\d]+|\d+)(?:st|nd|rd|th)?(?:[-./, ]+([^\W\d]+|\d+))?\.?"
)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {"sept": 9} | {
        name.casefold().rstrip("."): month
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for month, name in get_month_names(width, context, language).items()
        for name in (name, name[:3])
    }


def _orders(text: str, pieces: list[str]) -> dict[str, str]:
    """What each piece could be: a day, a month or a year."""
    year_first = len(pieces[0]) == 4 and pieces[0].isdigit()
    words = [index for index, piece in enumerate(pieces) if not piece.isdigit()]
    if len(pieces) == 2:
        if words == [1] and not year_first:
            return {}  # 10 March has no year.
        if not (words or year_first or len(pieces[1]) == 4) or (
            year_first and not words and "-" not in text and "/" not in text
        ):
            return {}
        return dict.fromkeys((DAY_FIRST, MONTH_FIRST), "ym" if year_first else "my")
    if year_first:
        order = "ydm" if words == [2] else "ymd"
    elif words or "." in text:
        order = "mdy" if words == [0] else "dmy"
    else:
        return {DAY_FIRST: "dmy", MONTH_FIRST: "mdy"}
    return dict.fromkeys((DAY_FIRST, MONTH_FIRST), order)


def _day_of(pieces: dict[str, str]) -> int:
    year, month = pieces["y"], pieces["m"]
    if len(year) not in (2, 4):
        raise ValueError(year)
    # As in Excel, 29 is 2029 and 30 is 1930.
    century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
    number = int(month) if month.isdigit() else _months().get(month, 0)
    return int(day_number(datetime(century + int(year), number, int(pieces.get("d", 1)))))


@cache
def _days(text: str) -> dict[str, int]:
    if not text or (duration := _DURATION.fullmatch(text)):
        return dict.fromkeys((DAY_FIRST, MONTH_FIRST), int(duration[1]) if text and duration else 0)
    match = _PIECES.fullmatch(_YEAR_MARK.sub("", text).strip())
    pieces = [piece for piece in match.groups() if piece] if match else []
    found = {}
    for reading, order in _orders(text, pieces).items() if pieces else ():
        try:
            found[reading] = _day_of(dict(zip(order, pieces, strict=True)))
        except ValueError:
            continue
    return found


def date_readings(entry: Entry) -> dict[str, float]:
    """The cell's day number under each order of day and month with which it is a date. A time alone is under 1."""
    if entry == "":
        return {}
    text, seconds = entry_text(entry).casefold(), 0.0
    if packed := _PACKED.fullmatch(text):
        text = "-".join(filter(None, packed.groups()))
    if clock := _CLOCK.search(text):
        hours, minutes, exact, half, sign, zone_hours, zone_minutes = clock.groups()
        hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
        seconds = 3600 * hour + 60 * int(minutes) + float((exact or "0").replace(",", "."))
        seconds -= 3600 * int(sign + zone_hours) + 60 * int(sign + zone_minutes) if sign else 0
        text = text[: clock.start()]
    return {reading: day + seconds / 86400 for reading, day in _days(text).items()}


def mostly_dates(entries: Iterable[Entry]) -> bool:
    present = [bool(date_readings(entry)) for entry in entries if not lacks_number(entry)]
    return 2 * sum(present) > len(present)
