"""Numbers worked out by hand: right ones, ones that follow from an earlier slip, and ones that are only filler."""

import re
from collections.abc import Collection

from excel_nn.classroom.form import Form
from excel_nn.tables.numbers import readings
from excel_nn.tables.sources import tidy
from excel_nn.teaching.exercise import TOLERANCE, Numbers
from excel_nn.teaching.mistakes import Mistake
from excel_nn.xlsx import Value

# A number worked out by hand may be rounded to two decimals.
TYPED_TOLERANCE = 0.00501
EXACT = 1e-9
_FEWEST_FILLERS = 3
# An equals sign, a cell's address, a function, or a sign of arithmetic by a digit or a bracket.
_LIKE_A_FORMULA = re.compile(
    r"^'?=|\b[^\W\d]{1,2}\$?\d+\b|\w\(|\w ?[*^×·] ?\w|[\d)] ?[-−+*/^<>] ?[-\w($=]|\w ?[-−+*/^<>]=? ?[\d($]"
)


def is_near(value: Value, answer: Value, tolerance: float = TOLERANCE, relative: float = TOLERANCE) -> bool:
    if not isinstance(value, float | bool) or not isinstance(answer, float):
        return False
    return abs(value - answer) <= max(tolerance, relative * abs(answer))


def as_typed(value: Value) -> Value:
    """Text that spells a number is that number."""
    if not isinstance(value, str):
        return value
    return next(iter(readings(tidy(value).replace(",", ".")).values()), tidy(value) or None)


def is_formula_as_text(value: Value) -> bool:
    return isinstance(value, str) and bool(_LIKE_A_FORMULA.search(value))


class OwnNumbers:
    """What a student's own sheet shows, task by task. `typed` has what stands in each filled cell."""

    def __init__(self, form: Form, givens: Numbers, answers: Numbers, may_repeat: Collection[str], typed: list[Value]):
        self._form, self._answers, self._may_repeat = form, answers, may_repeat
        self._shown: dict[str, Value] = dict(givens)
        # One number in every cell is bound to hit a yes or no.
        self._filler = typed[0] if len(typed) >= _FEWEST_FILLERS and len(set(typed)) == 1 else None
        self._wrong: set[Value] = set()

    def note(self, task: str, value: Value, is_wrong: bool) -> None:
        self._shown[task] = value
        has_given_up = value == 0 and not self._answers[task].is_integer()
        if is_wrong and (task not in self._may_repeat or has_given_up):
            self._wrong.add(value)

    def suit(self, task: str, value: Value) -> bool:
        """Whether it is the answer, or follows rightly from the student's own earlier answers."""
        if value == self._filler:
            return False
        # True answers differ, so a wrong number that comes again was not worked out: any product of 0 is 0.
        following = None if value in self._wrong else self._form.value(self._form.formulas[task], self._shown)
        targets = [self._answers[task], following]
        return any(is_near(value, target, TYPED_TOLERANCE if value else EXACT) for target in targets)

    def slip_in(self, task: str, value: Value) -> Mistake | None:
        """The usual mistake that gives this number from the student's own earlier answers."""
        slips = ((kind, self._form.value(formula, self._shown)) for kind, formula in self._form.slips[task])
        return next((kind for kind, result in slips if value and is_near(value, result, TYPED_TOLERANCE)), None)
