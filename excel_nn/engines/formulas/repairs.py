"""Functions and operators that take the place of those which `formulas` has otherwise than Excel."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from formulas.functions import math, replace_empty, text, wrap_ufunc
from formulas.functions.operators import LOGIC_OPERATORS, logic_wrap

_MOST_DIGITS = 307
_LONGEST_PLAIN_NUMBER = 20


def _as_shown(value: float) -> float:
    return float(f"{value:.15g}")


def _rounding(to_whole: Callable[[float], Any]) -> Callable[..., float]:
    def rounded(value: float, digits: float = 0) -> float:
        # Its own would work out 10 to any power that it is given.
        digits = min(max(digits, -_MOST_DIGITS), _MOST_DIGITS)
        if abs(value) * 10.0 ** int(digits) >= 1e15:
            return value
        # As spreadsheets do, to 15 digits first: in binary, 0.285 times 100 is just under 28.5.
        return float(math.xround(value, digits, func=lambda scaled: to_whole(_as_shown(scaled))))

    return rounded


def _comparing(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """Numbers are equal if their first 15 digits are. The general call gives each with the rank of its type."""

    def compared(x: Any, y: Any) -> bool:
        if type(x) is tuple:
            return compared(x[1], y[1]) if x[0] == y[0] else compare(x, y)
        if isinstance(x, float) and isinstance(y, float) and 0 < abs(x - y) < 1e-14 * abs(x):
            return compare(_as_shown(x), _as_shown(y))
        return compare(x, y)

    return compared


def cancelled(result: Any, last_term: Callable[[], Any]) -> Any:
    """If a formula ends by adding or subtracting, Excel gives 0 for what is only the rounding of its terms."""
    is_small = type(result) is float and 0 < abs(result) < 1e-3
    return 0.0 if is_small and type(term := last_term()) is float and abs(result) < 2**-50 * abs(term) else result


def whole_part(value: float) -> float:
    """In binary, 0.29 times 100 is just under 29."""
    floor = value // 1
    return floor if value - floor < 0.5 else _as_shown(value) // 1


def _written(number: float) -> str:
    """To 15 digits, and with an exponent only if it would be longer than 20 characters without."""
    plain = format(Decimal(f"{number + 0:.15g}"), "f")
    return plain if len(plain.lstrip("-")) <= _LONGEST_PLAIN_NUMBER else f"{number:.15G}"


def _joined(*pieces: Any) -> str:
    return "".join(_written(piece) if isinstance(piece, float) else text._str(piece) for piece in pieces)


def _of_written(function: Callable[..., Any]) -> Callable[..., Any]:
    """Its own text functions see all 17 digits of a number."""
    as_texts = np.frompyfunc(lambda value: _written(value) if isinstance(value, float) else value, 1, 1)
    return lambda first, *others: function(as_texts(first), *others)


def _trimmed(value: Any) -> str:
    return " ".join(filter(None, _joined(value).split(" ")))


def _on_texts(function: Callable[..., str]) -> Any:
    return wrap_ufunc(
        function,
        input_parser=lambda *values: values,
        args_parser=lambda *values: (replace_empty(value, "") for value in values),
    )


COMPARISONS = {sign: _comparing(compare) for sign, compare in LOGIC_OPERATORS.items()}
REPAIRED = {
    "INT": wrap_ufunc(whole_part),
    "ROUND": wrap_ufunc(_rounding(math.round_up)),
    "ROUNDUP": wrap_ufunc(_rounding(np.ceil)),
    **dict.fromkeys(["ROUNDDOWN", "TRUNC"], wrap_ufunc(_rounding(np.floor))),
    **{sign: logic_wrap(compare) for sign, compare in COMPARISONS.items()},
    **dict.fromkeys(["&", "CONCATENATE"], _on_texts(_joined)),
    **{name: _of_written(text.FUNCTIONS[name]) for name in ("LEN", "LEFT", "MID", "RIGHT", "LOWER", "UPPER")},
    "TRIM": _on_texts(_trimmed),
    # Google Sheets writes this one into the files that it saves.
    "POW": math.FUNCTIONS["POWER"],
}
