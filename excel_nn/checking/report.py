"""What a check finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from excel_nn.teaching.problems import Problem

Outcome = Literal["pass", "fail", "undecided", "error"]

_MOST_LISTED = 5


class Request(NamedTuple):
    label: str
    content: bytes
    engines: list[str]
    strict: bool
    time_limit: float | None


@dataclass(frozen=True)
class Counts:
    """Formula cells. `wrong` and `unevaluated` include cells that follow from such a one."""

    right: int = 0
    wrong: int = 0
    unevaluated: int = 0
    volatile: int = 0


@dataclass
class Findings:
    """Of one engine."""

    problems: list[Problem] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Checked:
    """`problems` and `counts` have an entry for each engine that ran. `error` says why none could.

    `template` is empty for a workbook that excel-nn did not build.
    """

    path: Path
    template: str
    problems: dict[str, list[Problem]]
    error: str = ""
    counts: dict[str, Counts] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.outcome == "pass"

    @property
    def outcome(self) -> Outcome:
        return "error" if self.error else outcome_of([each for found in self.problems.values() for each in found])

    @property
    def mathematics_checked(self) -> bool:
        return bool(self.template)


def outcome_of(problems: list[Problem]) -> Outcome:
    kinds = {problem.kind for problem in problems}
    return "fail" if kinds - {"unevaluated"} else "undecided" if kinds else "pass"


def first_few(problems: list[Problem]) -> list[Problem]:
    rest = problems[_MOST_LISTED:]
    return problems[:_MOST_LISTED] + [Problem("", f"and {len(rest):,} more", each.kind) for each in rest[:1]]


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
