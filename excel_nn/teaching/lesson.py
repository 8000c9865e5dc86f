"""A lesson is a validated spec that can say what NumPy expects of its sheets."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from excel_nn.basics.errors import unknown
from excel_nn.engines.open_book import flatten
from excel_nn.locales import LANGUAGES
from excel_nn.reference import Floats
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Limits, Selection, Table

MAX_FORMULAS = 300_000
TOLERANCE = 1e-9
# The tolerance of a result that NumPy cannot foretell.
UNVOUCHED = 1e100

Inputs = Mapping[str, Floats]
Results = dict[str, Any]
Trial = tuple[dict[str, Any], Results]


class Notice:
    """Expected in place of a number: words, in the workbook's language, that say why there is none."""

    def __repr__(self) -> str:
        return "a message"


NOTICE = Notice()


@dataclass(frozen=True)
class Within:
    """Expected numbers that have their own absolute tolerance. NaN stands for an empty cell."""

    values: Floats | float
    tolerance: Floats | float


@dataclass(frozen=True)
class Cellwise:
    """What each cell should hold, row by row, and how closely: a number, a text, or a notice."""

    pairs: Sequence[tuple[Any, float]]

    @classmethod
    def of(cls, expected: Any) -> "Cellwise":
        """From any form in which `Lesson.expect` may give a result."""
        if isinstance(expected, Cellwise):
            return cls([(value if value is NOTICE else flatten(value)[0], each) for value, each in expected.pairs])
        if isinstance(expected, Within):
            values, tolerances = (
                each.ravel().tolist() for each in np.broadcast_arrays(expected.values, expected.tolerance)
            )
            return cls(
                [("" if math.isnan(value) else value, each) for value, each in zip(values, tolerances, strict=True)]
            )
        values = [NOTICE] if expected is NOTICE else flatten(expected)
        return cls([(value, TOLERANCE * max(1, abs(value)) if isinstance(value, float) else 0) for value in values])


@dataclass(frozen=True)
class FromTable:
    """The keys that a user's table fills in, and what "auto" means for other keys with such a table."""

    filled: dict[str, Any]
    automatic: dict[str, Any]
    selection: Selection


def obeying(rule: Rule) -> PlainValidator:
    """Hold a key of the spec to the same rule as its cell."""

    def validate(value: Any) -> float:
        if not rule.admits(value):
            raise ValueError(f"must be {rule.describe()}, not {value!r}")
        return int(value) if rule.whole else stored_number(value)

    return PlainValidator(validate)


def _rectangular(rows: list[list[float]]) -> list[list[float]]:
    if len({len(row) for row in rows}) != 1 or not rows[0]:
        raise ValueError("must be rows of numbers, all of one length, such as [[1, 2], [3, 4]]")
    return rows


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", text):
        raise ValueError("must not hold control characters")
    return text


def _known_language(code: str) -> str:
    if code.lower() not in LANGUAGES:
        raise ValueError(f"there is {unknown('language', code, LANGUAGES)}")
    return code.lower()


def one_each(values: Sequence[object], others: Sequence[object] | None, what: str) -> None:
    """`others` is None when their own key has already failed."""
    if others is not None and len(values) != len(others):
        raise ValueError(f"needs one entry for each {what}: {len(others)}, not {len(values)}")


# On the command line a list of one number looks like a number.
LISTED = BeforeValidator(lambda given: [given] if isinstance(given, float | int) else given)
RECTANGULAR = AfterValidator(_rectangular)
Language = Annotated[str, AfterValidator(_known_language)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]


class Lesson(BaseModel):
    """The fields are the keys of the template's TOML file. One with a default may be set to "auto"."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    # A tool is for somebody's work, and not to teach its formulas.
    is_tool: ClassVar[bool] = False
    # Of a user's table; None if the lesson takes none.
    limits: ClassVar[Limits | None] = None
    # Which of `group` and `categories` it takes with a table.
    table_keys: ClassVar[tuple[str, ...]] = ()
    # Whether it gets the table of a `build` that names no template.
    takes_any_table: ClassVar[bool] = False
    lang: Language = "en"

    @classmethod
    def from_table(cls, table: Table, target: str, features: list[str]) -> FromTable:
        raise NotImplementedError

    def expect(self, inputs: Inputs) -> Results:
        """NumPy's value for each named result, given the value of each named input."""
        raise NotImplementedError

    def trials(self, inputs: Inputs) -> Iterator[Trial]:
        """Edits to make in turn, each with the results that it must give."""
        yield {}, self.expect(inputs)

    def further_examples(self) -> list[Trial]:
        """Other inputs with their results, each tried on a copy of its own before the workbook is written."""
        return []

    def findings(self, results: Results) -> dict[str, Any]:
        """What `build` reports about the model."""
        return {}

    def recorded(self) -> dict[str, Any]:
        """The spec with every "auto" settled, so that a later release reads it the same way."""
        fields = type(self).model_fields
        return {key: getattr(self, key) for key in fields if getattr(self, key) != [] or fields[key].is_required()}


class Practised(Lesson):
    """A lesson that has an exercise, in `exercise.py` beside its spec."""

    practice: bool = True
