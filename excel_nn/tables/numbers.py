"""Numbers as people write them: 1 234,5 and 1,234.5, 12% and (3)."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from excel_nn.tables.sources import Entry

_BLANK = {"", "na", "n/a", "nan", "null", "?", "н/д", "#n/a", "#н/д"}
_NO_NUMBER = {"-", "--", "–", "—", ".", "..", "...", "none", "nil", "missing", "n.a.", "нет", "нет данных", "жоқ"}
GAP_WORDS = sorted(_BLANK | _NO_NUMBER)
TRUTHS = {"false": 0.0, "true": 1.0, "ложь": 0.0, "истина": 1.0}
_SHEET_ERROR = re.compile(r"#[\w/]+[!?]")
_BARE = re.compile(r"[-+0-9.,eE\n]*")
_ENOUGH_TO_JUDGE = 2000
_MOST_CLASSES = 10
_WITH_UNIT = re.compile(
    r"([-+−]?[\d ,.]*\d) ?([mck]?m[23²³]?|[mkµ]?g|m[lLs]|min|km/h|m/s|°[CFС]?|[мск]?м[23²³]?|[мк]г|мл|мин|км/ч"
    r"|(?<= )[lLsh]|(?<= )[глсч])"
)
_CURRENCY = re.compile(r" ?(?:[$€£¥₽₸]|руб\.?|тг\.?) ?")


def _pattern(decimal: str, groups: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def is_blank(entry: Entry) -> bool:
    """Whether a cell says that it has no value. "none" or "-" may still be the name of a class."""
    return isinstance(entry, str) and (entry.casefold() in _BLANK or bool(_SHEET_ERROR.fullmatch(entry)))


def lacks_number(entry: Entry) -> bool:
    return isinstance(entry, str) and not entry[-1:].isdigit() and (is_blank(entry) or entry.casefold() in _NO_NUMBER)


@lru_cache(maxsize=2**18)
def readings(entry: Entry) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    if not isinstance(entry, str):
        return dict.fromkeys(_PATTERNS, entry)
    if entry.casefold() in TRUTHS:
        return dict.fromkeys(_PATTERNS, TRUTHS[entry.casefold()])
    text = _CURRENCY.sub("", entry.lstrip("'").replace("−", "-").replace("–", "-"))
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").strip()
    values = {mark: float(text.translate(_PLAIN[mark])) for mark in _PATTERNS if _PATTERNS[mark].fullmatch(text)}
    return {mark: value / scale for mark, value in values.items() if math.isfinite(value)}


def decimal_mark(entries: Iterable[Entry]) -> str:
    """The mark that these cells prove, or nothing if they prove neither or both."""
    proven = {mark for found in map(readings, entries) if len(found) == 1 for mark in found}
    return proven.pop() if len(proven) == 1 else ""


def sampled(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Enough cells to judge a column by. The stride is odd, so that it cannot hit only every other row."""
    return entries[:: 1 + 2 * (len(entries) // _ENOUGH_TO_JUDGE)]


def plain_numbers(entries: Sequence[Entry]) -> list[float] | None:
    """A whole column at once, if it is bare digits with a decimal mark that it proves; else None."""
    if set(map(type, entries)) == {float}:
        return list(entries)  # type: ignore[arg-type]
    with suppress(TypeError, ValueError):
        text = "\n".join(entries)  # type: ignore[arg-type]
        marks = {mark for mark in _PATTERNS if mark in text}
        if _BARE.fullmatch(text) and marks <= {decimal_mark(sampled(entries))}:
            values = list(map(float, text.replace(",", ".").split("\n")))
            return values if math.isfinite(sum(values)) else None
    return None


def mostly_numbers(entries: Sequence[Entry]) -> bool:
    present = [bool(readings(entry)) for entry in sampled(entries) if not lacks_number(entry)]
    return 2 * sum(present) > len(present)


def mostly_fractions(entries: Sequence[Entry]) -> bool:
    return 2 * sum(len(readings(entry)) == 1 for entry in entries) >= len(entries)


def without_unit(entries: list[Entry]) -> list[Entry]:
    """From "7.6 cm" to "7.6", if the column has one unit. Values that keep repeating, as "5 kg" may, are classes."""
    sample = [entry for entry in sampled(entries) if not lacks_number(entry)]
    units = Counter(match[2] for entry in sample if isinstance(entry, str) and (match := _WITH_UNIT.fullmatch(entry)))
    if len(units) != 1 or len(set(sample)) <= min(_MOST_CLASSES, len(sample) / 2):
        return entries
    matches = (_WITH_UNIT.fullmatch(entry) if isinstance(entry, str) else None for entry in entries)
    return [match[1] if match and match[2] in units else entry for match, entry in zip(matches, entries, strict=True)]


def odd_one_out(entries: Mapping[int, Entry]) -> tuple[int, str] | None:
    """A cell whose notation cannot be squared with its column's, and what is wrong with it."""
    texts = {row: entry for row, entry in entries.items() if isinstance(entry, str)}
    if 2 * sum(text.endswith("%") for text in texts.values()) > len(entries):
        for row, entry in entries.items():
            if not str(entry).endswith("%") and abs(min(readings(entry).values())) > 1:
                return row, "stands among percentages. Add the % sign."
    signs = {row: sign[0] for row, text in texts.items() if (sign := re.search("[$€£¥₽₸]", text))}
    first = next(iter(signs.values()), "")
    return next(((row, f"stands among amounts in {first}. Convert it.") for row in signs if signs[row] != first), None)
