"""An exercise: given numbers, and tasks of one blank each. Like a lesson, it exists as formulas and in NumPy."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from random import Random
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from excel_nn.sheet import Cell, Cells

# An answer may be rounded to three decimals.
TOLERANCE = 0.001
# Answers are this far from zero, from each other and from any tie, so that a slip cannot pass for one.
CLEAR = 0.02

Numbers = dict[str, float]
Choice = TypeVar("Choice")


class Given(NamedTuple):
    name: str
    label: str
    choices: Sequence[float]


class Task(NamedTuple):
    """`cell` holds the formula that is asked for."""

    name: str
    label: str
    hint: str
    cell: Cell


def steps(low: float, high: float, step: float) -> list[float]:
    """Without 0 and 1, under which a wrong formula may give the right number."""
    values = (round(low + index * step, 6) for index in range(round((high - low) / step) + 1))
    return [value for value in values if value not in (0, 1)]


def pick(luck: Random, choices: Sequence[Choice]) -> Choice:
    # Of Python's draws, only random() is promised to stay the same in later versions.
    return choices[int(luck.random() * len(choices))]


def column(cells: Mapping[str, Cell], prefix: str) -> Cells:
    return Cells.column(cell for name, cell in cells.items() if name.startswith(prefix))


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

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        """From easy to hard. The givens stand in one column, and so do the tasks."""
        raise NotImplementedError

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
        return {name: float(pick(luck, choices)) for name, _, choices in self.givens()}

    def trials(self, luck: Random) -> Iterator[Numbers]:
        """Without end, numbers that give no tie."""
        while True:
            given = self.draw_numbers(luck)
            if all(abs(margin) > CLEAR for margin in self.margins(given, self.answers(given))):
                yield given

    def variants(self, luck: Random) -> Iterator[Numbers]:
        """Without end, numbers that are fit to be set."""
        for given in self.trials(luck):
            answers = self.answers(given)
            fractions = [0, *(value for name, value in answers.items() if name not in self.may_repeat())]
            if self.is_instructive(given, answers) and all(abs(a - b) > CLEAR for a, b in combinations(fractions, 2)):
                yield given
