"""What was taken from a table, and why a column that nobody asked for may be passed over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from excel_nn.tables.numbers import mostly_numbers, readings
from excel_nn.tables.table import Column, Table

Label = str | int

# Why a column is left out. Workbooks record these words.
NOT_NUMBERS, MOSTLY_EMPTY, CONSTANT = "not numbers", "mostly empty", "the same in every row"
IDENTIFIER, DATES, FREE_TEXT, GROUPING = "an identifier", "dates", "text that seldom repeats", "it names the groups"
MANY_TEXTS = "over 50 different texts; name it in --features to use it"
RESTATES = "it restates the target; name it in --features to use it"

ID_NAME = re.compile(r".*[a-z]I[Dd]|(?i:(.*[\W_])?u?id)")
NUMBERING_NAME = re.compile(
    rf"{ID_NAME.pattern}|(?i:ref(erence)?\.?|.*[\W_](no|nr|ref)\.?|#|№.*"
    r"|no\.?|nr\.?|index|row ?(names?|number)?|unnamed.*|номер|нөмір.?|п/п)"
)


@dataclass(frozen=True)
class Selection:
    """Rows are numbered as in the file. For a curve, y is the target, x the one feature, and there are no classes.

    `time` names the column that tells which rows are the latest, and `group` the one that ties rows together.
    """

    target: str
    features: list[str]
    classes: list[Label]
    rows: int
    rows_left_out: list[int]
    columns_left_out: dict[str, str]
    lines_skipped: list[int]
    sheet: str
    time: str = ""
    group: str = ""

    @classmethod
    def of(
        cls,
        table: Table,
        rows: Sequence[int],
        target: Column,
        features: Sequence[Column],
        reasons: dict[Column, str],
        classes: Sequence[Label] = (),
    ) -> "Selection":
        return cls(
            target=target.name,
            features=[column.name for column in features],
            classes=list(classes),
            rows=len(rows),
            rows_left_out=sorted(set(table.lines) - {table.lines[row] for row in rows}),
            columns_left_out={column.name: why for column, why in reasons.items()},
            lines_skipped=table.skipped,
            sheet=table.source.sheet,
        )


def unfit(column: Column, counting_is_numbering: bool) -> str:
    """Why a column holds no measurements; nothing if it does."""
    present = column.present
    if 2 * len(present) < len(column.entries):
        return MOSTLY_EMPTY
    if not mostly_numbers(present):
        return NOT_NUMBERS
    values = column.plain or [min(readings(entry).values(), default=0.5) for entry in present]
    if (distinct := len(set(values))) == 1:
        return CONSTANT
    if distinct == len(values) and not any(value % 1 for value in values):
        counts_up = all(after - before == 1 for before, after in pairwise(values))
        if (counts_up and counting_is_numbering) or NUMBERING_NAME.fullmatch(column.name):
            return IDENTIFIER
    return ""
