"""Functions and operators that take the place of those which `formulas` has otherwise than Excel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from formulas.functions import math, replace_empty, text, wrap_ufunc
from formulas.functions.operators import LOGIC_OPERATORS, logic_wrap

_MOST_DIGITS = 307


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


def _joined(*pieces: Any) -> str:
    return "".join(f"{piece:.15G}" if isinstance(piece, float) else text._str(piece) for piece in pieces)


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
    "INT": wrap_ufunc(lambda value: float(np.floor(value))),
    "ROUND": wrap_ufunc(_rounding(math.round_up)),
    "ROUNDUP": wrap_ufunc(_rounding(np.ceil)),
    **dict.fromkeys(["ROUNDDOWN", "TRUNC"], wrap_ufunc(_rounding(np.floor))),
    **{sign: logic_wrap(compare) for sign, compare in COMPARISONS.items()},
    **dict.fromkeys(["&", "CONCATENATE"], _on_texts(_joined)),
    "TRIM": _on_texts(_trimmed),
    # Google Sheets writes this one into the files that it saves.
    "POW": math.FUNCTIONS["POWER"],
}
