"""What an input may hold. One rule serves the spec, the cell's validation and the sheet's message."""

from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray

from excel_nn.locales import _, number
from excel_nn.sheet.formula import Cell, Expr, Reference, chain
from excel_nn.sheet.functions import AND, COUNT, COUNTIF, IF, IFERROR, INT, LOWER, MAX, MIN, OR, SUM, SUMPRODUCT

_MOST_VALUES_COUNTED = 200


@dataclass(frozen=True)
class Rule:
    low: float
    high: float
    whole: bool = False

    may_be_empty: ClassVar[bool] = False

    def describe(self) -> str:
        if self.whole and (self.low, self.high) == (0, 1):
            return _("0 or 1")
        wording = _("a whole number from {low} to {high}") if self.whole else _("a number from {low} to {high}")
        return wording.format(low=number(self.low), high=number(self.high))

    def admits(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, float | int):
            return False
        return self.low <= value <= self.high and not (self.whole and value % 1)

    def number_for(self, value: Any) -> Any:
        """What the value means to NumPy."""
        return value

    def word_for(self, value: Any) -> Any:
        """How the value stands in its cell."""
        return value

    def holds(self, cells: Reference) -> Expr:
        """The same test as a formula. Validation alone misses cleared and pasted cells."""
        tests = [COUNT(cells).equals(len(cells)), MIN(cells) >= self.low, MAX(cells) <= self.high]
        if self.whole and isinstance(cells, Cell):
            tests.append(INT(cells).equals(cells))
        elif self.whole:
            tests.append(self._whole_count(cells).equals(len(cells)))
        return AND(*tests)

    def _whole_count(self, cells: Reference) -> Expr:
        if self.high - self.low >= _MOST_VALUES_COUNTED:
            # formualizer cannot take INT of a range.
            return SUM(chain("+", (INT(cell).equals(cell) * 1 for cell in cells)))
        return SUM(*(COUNTIF(cells, value) for value in range(int(self.low), int(self.high) + 1)))


@dataclass(frozen=True)
class Switch(Rule):
    """Off or on: 0 or 1, though FALSE and TRUE do as well."""

    low: float = 0
    high: float = 1
    whole: bool = True

    def admits(self, value: object) -> bool:
        return value in (0, 1)

    def holds(self, cells: Reference) -> Expr:
        return AND(cells.differs(""), OR(*(cells.equals(value) for value in (0, 1, False, True))))


@dataclass(frozen=True)
class Options(Rule):
    """One of some words, which count from `low`. A word's number does as well, and for 0 and 1 so do FALSE and TRUE."""

    whole: bool = True
    words: tuple[str, ...] = ()

    def describe(self) -> str:
        return _("one of: {words}").format(words=", ".join(self.words))

    def word_for(self, value: Any) -> Any:
        return self.words[int(self.number_for(value) - self.low)] if self.admits(value) else value

    def number_for(self, value: Any) -> Any:
        numbers = {word.lower(): self.low + index for index, word in enumerate(self.words)}
        return numbers.get(value.lower(), value) if isinstance(value, str) else value

    def admits(self, value: object) -> bool:
        number = self.number_for(value)
        return super().admits(float(number) if isinstance(number, bool) and not self.low else number)

    def number_in(self, cell: Reference) -> Expr:
        """Anything else in the cell gives a number that is not admitted."""
        found: Expr = IF(cell.equals(""), -1, cell * 1)
        for index, word in reversed(list(enumerate(self.words))):
            found = IF(LOWER(cell).equals(word.lower()), self.low + index, found)
        return IFERROR(found, -1)

    def holds(self, cells: Reference) -> Expr:
        numbers = [*range(int(self.low), int(self.high) + 1), *([] if self.low else [False, True])]
        is_word = (LOWER(cells).equals(word.lower()) for word in self.words)
        return AND(cells.differs(""), OR(*is_word, *(cells.equals(number) for number in numbers)))


@dataclass(frozen=True)
class NumberOrNothing(Rule):
    """For a table whose rows need not all be filled."""

    may_be_empty = True

    def describe(self) -> str:
        return _("{number}, or nothing").format(number=super().describe())

    def admits(self, value: object) -> bool:
        return value is None or value == "" or super().admits(value)

    def holds(self, cells: Reference) -> Expr:
        filled = SUMPRODUCT(cells.differs("") * 1)
        # The MIN of no numbers is 0.
        least = MIN(cells, self.low) if self.low > 0 else MIN(cells)
        tests = [COUNT(cells).equals(filled), least >= self.low, MAX(cells) <= self.high]
        return AND(*tests, self._whole_count(cells).equals(filled)) if self.whole else AND(*tests)


@dataclass(frozen=True)
class Choice:
    """Texts to choose from, and the defined name of the cells that list them."""

    name: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Anything(Rule):
    """For a table whose rows each give their own message. `columns` guide typing: a rule, or a choice."""

    low: float = 0
    high: float = 0
    columns: tuple[Rule | Choice, ...] = ()

    may_be_empty = True

    def admits(self, value: object) -> bool:
        return True


@dataclass
class Given:
    """An input's values as built, NaN for a gap among numbers, and what it may hold."""

    values: NDArray[Any]
    rule: Rule
