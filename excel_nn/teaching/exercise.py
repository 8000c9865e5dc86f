"""An exercise: given numbers, and tasks of one blank each. Like a lesson, it exists as formulas and in NumPy."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from random import Random
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from excel_nn.sheet import Cell, Cells, Expr
from excel_nn.sheet.layout import Item
from excel_nn.teaching.mistakes import Mistake

# An answer may be rounded to three decimals.
TOLERANCE = 0.001
# Answers are this far from zero, from each other and from any tie, so that a slip cannot pass for one.
CLEAR = 0.02
_MOST_DRAWS_IN_VAIN = 20_000

Numbers = dict[str, float]
# The cell of each given and each task.
At = Mapping[str, Cell]
Picture = list[list[Item]]
Choice = TypeVar("Choice")


class Given(NamedTuple):
    name: str
    choices: Sequence[float]


class Task(NamedTuple):
    """`hint` is the equation of the `formula`, and `slips` has what each usual mistake makes of it.

    An answer that could be guessed, as 0 or 1 can, `waits_for` other tasks to be right before it is ticked.
    """

    name: str
    label: str
    hint: str
    formula: Expr
    slips: Mapping[Mistake, Expr] = {}
    is_backward: bool = False
    waits_for: tuple[str, ...] = ()

    def wrong_formulas(self) -> list[tuple[Mistake, Expr]]:
        return [*self.slips.items(), ("minus", -self.formula)]


def steps(low: float, high: float, step: float) -> list[float]:
    """Without 0 and 1, under which a wrong formula may give the right number."""
    values = (round(low + index * step, 6) for index in range(round((high - low) / step) + 1))
    return [value for value in values if value not in (0, 1)]


def pick(luck: Random, choices: Sequence[Choice]) -> Choice:
    # Of Python's draws, only random() is promised to stay the same in later versions.
    return choices[int(luck.random() * len(choices))]


def column(cells: At, prefix: str) -> Cells:
    return Cells.column(cell for name, cell in cells.items() if name.startswith(prefix))


def row(cells: At, prefix: str) -> Cells:
    return Cells.row(column(cells, prefix))


def listed(numbers: Numbers, prefix: str) -> list[float]:
    return [value for name, value in numbers.items() if name.startswith(prefix)]


class Exercise(BaseModel):
    """The fields are what it takes over from its lesson's spec."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def of(cls, lesson: Any) -> Self:
        return cls()

    def title(self) -> str:
        raise NotImplementedError

    def givens(self) -> list[Given]:
        raise NotImplementedError

    def tasks(self, at: At) -> list[Task]:
        """From easy to hard."""
        raise NotImplementedError

    def picture(self, at: At) -> Picture:
        """Rows that start with a label's column and a given's. The place above a run of tasks is left for its hint."""
        raise NotImplementedError

    def decoys(self, at: At) -> dict[str, Expr]:
        """Numbers for cells such as X1, on which a comparison that names them by mistake comes out wrong."""
        return {}

    def answers(self, given: Numbers) -> Numbers:
        """NumPy's answer to each task, in the tasks' order."""
        raise NotImplementedError

    def may_repeat(self) -> tuple[str, ...]:
        """Tasks whose answer may well be 0 or equal another, as a class or a yes or no does."""
        return ()

    def margins(self, given: Numbers, answers: Numbers) -> list[float]:
        """How far each comparison is from a tie."""
        return []

    def ties(self) -> list[Numbers]:
        """Givens that put each comparison at its tie, where the task says who wins it.

        They are multiples of a half, so that no order of calculation can miss the tie by a binary digit.
        """
        return []

    def is_instructive(self, given: Numbers, answers: Numbers) -> bool:
        return True

    def draw_numbers(self, luck: Random) -> Numbers:
        return {name: float(pick(luck, choices)) for name, choices in self.givens()}

    def trials(self, luck: Random) -> Iterator[Numbers]:
        """Without end, numbers that give no tie."""
        return self._those(iter(lambda: self.draw_numbers(luck), None), self._tie_in)

    def variants(self, luck: Random) -> Iterator[Numbers]:
        """Without end, numbers that are fit to be set."""
        return self._those(self.trials(luck), self._unfitness)

    def _tie_in(self, given: Numbers) -> str:
        is_clear = all(abs(margin) > CLEAR for margin in self.margins(given, self.answers(given)))
        return "" if is_clear else "a margin is near 0"

    def _unfitness(self, given: Numbers) -> str:
        answers = self.answers(given)
        fractions = {"zero": 0, **{name: value for name, value in answers.items() if name not in self.may_repeat()}}
        for (one, a), (other, b) in combinations(fractions.items(), 2):
            if abs(a - b) <= CLEAR:
                return f"{other} equals {one}, but is not listed in may_repeat"
        return "" if self.is_instructive(given, answers) else "is_instructive refuses them"

    def _those(self, drawn: Iterator[Numbers], fault_in: Callable[[Numbers], str]) -> Iterator[Numbers]:
        faults: Counter[str] = Counter()
        for given in drawn:
            if fault := fault_in(given):
                faults[fault] += 1
                if faults.total() == _MOST_DRAWS_IN_VAIN:
                    raise ValueError(
                        f"No numbers suit {type(self).__name__}. Most often, {faults.most_common(1)[0][0]}."
                    )
            else:
                faults.clear()
                yield given
