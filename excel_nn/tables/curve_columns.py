"""Which columns of a table are the x and the y of a curve: by their names, their design and their order."""

import math
import re
from collections import Counter
from itertools import pairwise

from excel_nn.basics.errors import InputError
from excel_nn.tables.numbers import mostly_numbers, readings, sampled
from excel_nn.tables.selection import NOT_NUMBERS, unfit
from excel_nn.tables.table import Column, Table
from excel_nn.tables.timeline import holds_dates

NOT_CHOSEN = "neither x nor y"
ABOUT_THE_MEASUREMENT = re.compile(
    r"(.*[\W_])?(sd|se|sem|std|stdev|stderr|std[\W_]*(dev|err)\w*)|n|error|rep|replicate|повтор(ность)?|ско",
    re.IGNORECASE,
)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])({pattern})(?![^\W\d_])", re.IGNORECASE)


_NAMED_LIKE_X = _words(
    r"doses?|dosage|conc|concentrations?|dilution|time|date|years?|months?|weeks?|days?|hours?|minutes?|age|[µμunm]m(?<!mm)"
    r"|доз\w*|конц\w*|разведени\w|время|дата|годы?|месяц|недел\w|день|сутки|час\w?|возраст"
    r"|мөлшер\w*|уақыт\w*|жыл|ай|апта|күн|сағат"
)
NAMED_LIKE_Y = _words(
    r"response|effect|signal|viability|inhibition|activity|growth|od|abs|absorbance|density|rfu|rlu|reading|share|yield"
    r"|ответ|отклик|эффект|сигнал|оп|плотность|выживаемость|ингибирование|рост|доля|жауап|әсер\w*|өсу\w*|үлес\w*"
)
_FEWEST_ACROSS = 6
_FEWEST_LEVELS = 4
# Evidence that a column is x. A design counts for as much as two names.
_DESIGNED = 2


def _values(column: Column) -> list[float]:
    return [min(readings(entry).values(), default=math.nan) for entry in sampled(column.entries)]


def _is_designed(values: list[float]) -> bool:
    """Whether somebody chose these values: each is repeated as often, or they go up in even steps or ratios."""
    counts = Counter(value for value in values if not math.isnan(value))
    if len(counts) < _FEWEST_LEVELS:
        return False
    ((repeats, levels),) = Counter(counts.values()).most_common(1)
    steps = [after - before for before, after in pairwise(sorted(counts))]
    ratios = [math.log(after / before) for before, after in pairwise(sorted(it for it in counts if it > 0))]
    # A series such as 1, 2, 5, 10 is only nearly even.
    is_diluted = len(ratios) >= _FEWEST_LEVELS and 0.3 < min(ratios) > max(ratios) / 1.4
    return (repeats > 1 and levels >= 0.75 * len(counts)) or min(steps) > 0.99 * max(steps) or is_diluted


def _evidence_of_x(column: Column) -> int:
    if holds_dates(column):
        return _DESIGNED + 1
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", column.name)
    by_name = -1 if NAMED_LIKE_Y.search(name) else int(bool(_NAMED_LIKE_X.search(name)))
    return by_name + _DESIGNED * _is_designed(_values(column))


def _are_one_quantity(first: Column, second: Column) -> bool:
    """Such as a dose and its logarithm, or a date and the number of the day."""
    ones, others = sampled(first.entries), sampled(second.entries)
    return len(set(zip(ones, others, strict=True))) == len(set(ones)) == len(set(others))


def _passed_over(table: Table, column: Column) -> str:
    if not holds_dates(column):
        if ABOUT_THE_MEASUREMENT.fullmatch(column.name):
            return "named like a spread, a count or a replicate's number"
        if why := unfit(column, column is table.columns[0] and not column.has_header):
            return why
    few = len(set(sampled(column.entries))) < _FEWEST_LEVELS <= len(table.lines) // 2
    return (
        "too few different values" if few and not holds_dates(column) and not NAMED_LIKE_Y.search(column.name) else ""
    )


def _likeliest_x(table: Table, usable: list[Column], needs_y: bool) -> Column | None:
    """The first, unless another has more to say for it. With `needs_y`, the last would else be y."""
    if len(usable) < 2:
        return next(iter(usable), None)
    evidence = {column: _evidence_of_x(column) for column in usable}
    # A log with one date for all rows has no time axis.
    evidence |= {
        column: -2 for column in usable if len(set(sampled(column.entries))) < _FEWEST_LEVELS < len(table.lines)
    }
    best, last = max(usable, key=evidence.__getitem__), usable[-1] if needs_y else None
    if best is last:
        rivals = [it for it in usable[:-1] if evidence[best] - evidence[it] < _DESIGNED and not holds_dates(best)]
    else:
        rivals = [it for it in usable if it not in (best, last) and 0 < evidence[it] == evidence[best]]
        rivals = [it for it in rivals if not (_are_one_quantity(it, best) or (holds_dates(it) and holds_dates(best)))]
    if rivals:
        first, second = sorted((best, rivals[0]), key=usable.index)
        raise InputError(
            f"{table.path}: x may be '{first.name}' or '{second.name}'. Name it with --x, or for build with --features."
        )
    return best


def choose(
    table: Table, x: Column | None, ys: list[Column], taken: list[Column]
) -> tuple[Column, list[Column], dict[Column, str]]:
    """x, the columns of y, and why each other column was left out. Those that are `taken` serve another end."""
    others = [column for column in table.columns if column not in (x, *ys, *taken)]
    called = {column.name.casefold(): column for column in others}
    x, ys = x or called.get("x"), ys or ([called["y"]] if "y" in called else [])
    others = [column for column in others if column not in (x, *ys)]
    usable = [column for column in others if holds_dates(column) or mostly_numbers(column.entries)]
    if not (x or ys) and len(usable) >= max(_FEWEST_ACROSS, len(table.lines) + 1):
        raise InputError(
            f"{table.path}: it has more columns of numbers than rows, so x may run across. "
            "Turn the table so that x runs down, or name the columns of x and y."
        )
    reasons = dict.fromkeys((column for column in others if column not in usable), NOT_NUMBERS)
    # Row numbers and the like are passed over only while there is a choice.
    for column in list(usable):
        if len(usable) > (not x) + (not ys) and (why := _passed_over(table, column)):
            reasons[column] = why
            usable.remove(column)
    x = x or _likeliest_x(table, usable, needs_y=not ys)
    if not ys:
        numbers = [column for column in usable if column is not x and not holds_dates(column)]
        measured = [column for column in numbers if len(numbers) > 1 and _evidence_of_x(column) <= 0]
        ys = (measured or numbers)[-1:]
    if not (x and ys):
        wordy = next((column for column, why in reasons.items() if why == NOT_NUMBERS and any(column.entries)), None)
        example = f" Column '{wordy.name}' holds text such as '{next(filter(None, wordy.entries))}'." if wordy else ""
        raise InputError(
            f"{table.path}: a curve needs a column of numbers or dates for x, and one of numbers for y.{example}"
        )
    return x, ys, {column: reasons.get(column, NOT_CHOSEN) for column in others if column not in (x, *ys)}
