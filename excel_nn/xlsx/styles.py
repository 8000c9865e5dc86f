"""How cells are shown."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from excel_nn.xlsx.area import Area, column_number
from excel_nn.xlsx.package import MAIN, Package

# The formats that a file need not spell out. The other numbers are dates and the like, which show no digits of a value.
_BUILT_IN = {0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 49: "@"}
_BUILT_IN |= dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0") | dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00")
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?: t="\w+")?(?: s="(\d+)")?')
# More decimals than this count as all of them.
ALL_DECIMALS, NO_DIGITS = 9, -99


class Style(NamedTuple):
    number_format: str
    is_centred_in_height: bool


def decimals_shown(number_format: str) -> int:
    code = re.sub(r'"[^"]*"|\[[^]]*\]|[\\_*].', "", number_format).split(";")[0]
    if re.search("general|@|e[-+]", code, re.IGNORECASE):
        return ALL_DECIMALS
    if not (digits := re.search(r"[0#?][0#?,]*?(?:\.([0#?]*))?(,*)(?![0#?,.])", code)):
        return NO_DIGITS
    return min(ALL_DECIMALS, len(digits[1] or "") + 2 * code.count("%") - 3 * len(digits[2]))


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
