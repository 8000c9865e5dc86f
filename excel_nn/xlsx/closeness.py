"""When two values are the same but for rounding."""

import math
import re
from collections.abc import Iterable

from excel_nn.xlsx.area import CellError, Value

_RELATIVE = 1e-9
# A difference of large numbers is only as exact as they are.
_OF_OPERANDS = 1e-13
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?(?:[Ee][-+]?\d+)?)")


def same(one: Value, other: Value, operands: Iterable[Value] = ()) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return one == other or _same_text(one, other)
    if isinstance(one, float | bool) and isinstance(other, float | bool):
        # LibreOffice keeps TRUE as 1.
        gap = abs(one - other)
        return gap <= _RELATIVE * abs(other) or any(
            gap <= _OF_OPERANDS * abs(each) for each in operands if type(each) is float
        )
    if isinstance(one, CellError) and isinstance(other, CellError):
        return one == other and not one.reason and not other.reason
    return one in (None, "") and other in (None, "")


def _same_text(one: str, other: str) -> bool:
    """A number within a text is written in each application's and each locale's own way."""
    ours, theirs = _NUMBER.split(one), _NUMBER.split(other)
    return ours[::2] == theirs[::2] and all(map(_same_number, ours[1::2], theirs[1::2]))


def _same_number(one: str, other: str) -> bool:
    if one.isdigit() and other.isdigit():
        return one == other
    return math.isclose(float(one.replace(",", ".")), float(other.replace(",", ".")), rel_tol=1e-14)
