"""How cells are shown."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from excel_nn.xlsx.area import Area, column_number
from excel_nn.xlsx.package import MAIN, Package

# The formats that a file need not spell out. The other numbers are dates, in the manner of some locale.
_BUILT_IN = {0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 49: "@"}
_BUILT_IN |= dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0") | dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00")
_BUILT_IN |= {12: "# ?/?", 13: "# ??/??", 48: "##0.0E+0", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm"}
_BUILT_IN |= {21: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss"}
_PADDING = r"[_*]."
_LITERAL = rf'"[^"]*"|\[[^]]*\]|\\.|{_PADDING}'
_DIGITS = re.compile(r"general|[0#?][0#?,.]*(?:e[-+]0+)?", re.IGNORECASE)
_FRACTION = re.compile(r"[0#?] */ *(?:([1-9]\d*)|([0#?]+))")
_MINUS = ("-", "\u2212", "\u2013")
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?: t="\w+")?(?: s="(\d+)")?')
# More decimals than this count as all of them.
ALL_DECIMALS, NO_DIGITS = 9, -99


class Style(NamedTuple):
    number_format: str
    is_centred_in_height: bool


def decimals_shown(number_format: str) -> int:
    code = re.sub(_LITERAL, "", number_format).split(";")[0]
    if re.search("general|@|e[-+]", code, re.IGNORECASE):
        return ALL_DECIMALS
    if not (digits := re.search(r"[0#?][0#?,]*?(?:\.([0#?]*))?(,*)(?![0#?,.])", code)):
        return NO_DIGITS
    return min(ALL_DECIMALS, len(digits[1] or "") + 2 * code.count("%") - 3 * len(digits[2]))


def _has_minus(section: str) -> bool:
    """Whether one stands before the digits, or alone after them."""
    text = re.sub(_LITERAL, lambda it: re.sub(r"[0#?]", "x", it[0].strip('"\\')) * (it[0][0] in '"\\'), section)
    before, *_, after = [each.strip(" $€£¥") for each in _DIGITS.split(text)] if _DIGITS.search(text) else ["", ""]
    return before.endswith(_MINUS) or after in _MINUS


@lru_cache(maxsize=1024)
def _section_for(number_format: str, is_negative: bool) -> tuple[str, int]:
    """The part of a format that shows such a number, and the sign that a reader will take from it."""
    first, *others = re.findall(rf"((?:{_LITERAL}|[^;])*);", number_format + ";")
    if re.search(r"\[[<>=]", number_format):
        # Conditions choose the section, and whoever wrote them has seen to the sign.
        return first, -1 if is_negative else 1
    if not is_negative:
        return first, -1 if _has_minus(first) else 1
    if not others:
        return first, -1
    # A section for negative numbers gets no minus of itself, but brackets, a colour or a word will do for one.
    marks = [_DIGITS.sub("", re.sub(_PADDING, "", each)).strip() for each in (first, others[0])]
    return others[0], -1 if marks[0] != marks[1] or _has_minus(others[0]) else 1


def number_shown(number_format: str, value: float) -> float | None:
    """What a reader takes a value for, or None if no digit of it is shown."""
    if not value:
        return value
    section, sign = _section_for(number_format, value < 0)
    if fraction := _FRACTION.search(re.sub(_LITERAL, "", section)):
        if fraction[1]:
            return sign * round(abs(value) * int(fraction[1])) / int(fraction[1]) + 0.0
        return sign * float(Fraction(abs(value)).limit_denominator(10 ** len(fraction[2]) - 1)) + 0.0
    if (decimals := decimals_shown(section)) == NO_DIGITS:
        return None
    return sign * (abs(value) if decimals == ALL_DECIMALS else round(abs(value), decimals)) + 0.0


def fewest_decimals(number_format: str) -> int:
    """For a number of either sign."""
    return min(decimals_shown(_section_for(number_format, is_negative)[0]) for is_negative in (False, True))


def changes_sign(number_format: str) -> bool:
    return (_section_for(number_format, False)[1], _section_for(number_format, True)[1]) != (1, -1)


def _styles(package: Package) -> Iterator[Style]:
    for part in package.linked("styles").values():
        root = package.xml(part)
        spelled = {int(it.get("numFmtId", 0)): it.get("formatCode", "") for it in root.iterfind(f"{MAIN}numFmts/*")}
        for style in root.iterfind(f"{MAIN}cellXfs/*"):
            is_centred = style.find(f"{MAIN}alignment[@vertical='center']") is not None
            yield Style((_BUILT_IN | spelled).get(int(style.get("numFmtId", 0)), "yyyy-mm-dd"), is_centred)


def cells_styled(package: Package, is_wanted: Callable[[Style], bool]) -> Iterator[tuple[Area, Style]]:
    wanted = {str(number).encode(): style for number, style in enumerate(_styles(package)) if is_wanted(style)}
    for sheet, part in package.sheets.items() if wanted else ():
        for letters, row, number in _CELL.findall(package.parts[part]):
            if style := wanted.get(number or b"0"):
                yield Area.cell(sheet, int(row), column_number(letters.decode())), style
