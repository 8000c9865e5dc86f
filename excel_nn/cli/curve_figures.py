"""How `fit` writes numbers, dates and tables."""

import math
from collections.abc import Sequence

from typer import echo

from excel_nn.xlsx.days import moment

_FIRST_DAY, _LAST_DAY = -600_000, 2_958_465  # 31 December 9999


def number(value: float, error: float = math.inf, digits: int = 6) -> str:
    """So many digits, or more where the error is smaller than those."""
    needed = math.ceil(math.log10(abs(value) / error)) + 1 if value and 0 < error < math.inf else 0
    whole = math.ceil(math.log10(abs(value))) if 1 < abs(value) < 1e6 else 0
    return f"{value:.{min(max(digits, needed, whole), 12)}g}"


def with_error(value: float, error: float) -> str:
    return f"{number(value, error)} " + ("(not determined)" if math.isnan(error) else f"± {error:.2g}")


def is_on_calendar(value: float, kind: str) -> bool:
    return kind != "number" and _FIRST_DAY < value < _LAST_DAY


def place(value: float, kind: str, error: float = 0, digits: int = 6) -> str:
    """A value of x, or with the kind "number" of anything."""
    if not is_on_calendar(value, kind):
        return number(value, error, digits) if error else f"{value:.12g}"
    if kind == "time":
        minutes, hundredths = divmod(round(abs(value) * 8_640_000), 6000)
        return f"{'-' * (value < 0)}{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}".removesuffix(".00")
    day = moment(round(value) if kind == "date" else value)
    return f"{day.day} {day:%B %Y}" + ("" if kind == "date" else f", {day:%H:%M:%S}")


def interval(low: float, high: float, kind: str = "number") -> str:
    return " to ".join(place(end, kind, (high - low) / 4, digits=4) for end in (low, high))


def duration(days: float) -> str:
    units = (("days", 1), ("hours", 24), ("minutes", 1440))
    unit, per_day = next((pair for pair in units if days * pair[1] >= 0.1), ("seconds", 86_400))
    return f"{float(f'{days * per_day:.2g}'):g} {unit}"


def show_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header. A column with nothing under its header is dropped."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)))
