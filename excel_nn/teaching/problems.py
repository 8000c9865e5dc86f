"""Something wrong with a workbook, at one cell."""

from dataclasses import dataclass
from typing import Literal

from excel_nn.xlsx import Value

Kind = Literal[
    "formula",
    "constant",
    "result",
    "input",
    "name",
    "error",
    "stale",
    "unevaluated",
    "portability",
    "label",
    "chart",
    "setting",
    "format",
]
_LONGEST_TEXT_SHOWN = 120


@dataclass(frozen=True)
class Problem:
    """`formula` is what the cell holds, and `original` what it held as built."""

    cell: str
    message: str
    kind: Kind
    formula: str = ""
    expected: Value = None
    actual: Value = None
    original: str = ""

    def __str__(self) -> str:
        return f"{self.cell}: {self.message}" if self.cell else self.message


def shown(value: object) -> str:
    if value is None or value == "":
        return "empty"
    if isinstance(value, str):
        return f"'{value[:_LONGEST_TEXT_SHOWN]}{'…' * (len(value) > _LONGEST_TEXT_SHOWN)}'"
    return f"{value:.12g}" if isinstance(value, float) else str(value).upper() if type(value) is bool else str(value)
