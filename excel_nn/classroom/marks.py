"""What grading finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Status = Literal["right", "carried", "typed", "own_numbers", "wrong", "empty", "review"]
POINTS: dict[Status, float | None] = {
    "right": 1,
    "carried": 1,
    "typed": 0.5,
    "own_numbers": 0.5,
    "wrong": 0,
    "empty": 0,
    "review": None,
}
FlagKind = Literal["same_variant", "altered_givens", "givens_of", "other_name", "code_of", "too_heavy"]


@dataclass(frozen=True)
class Mark:
    """`entry` is what the student wrote. `reason` says why it is left for review, which gives no `points` yet."""

    task: str
    status: Status
    points: float | None
    entry: str = ""
    is_formula: bool = False
    reason: str = ""


@dataclass(frozen=True)
class Flag:
    """`about` names the other files, the givens or the person concerned."""

    kind: FlagKind
    about: str = ""


@dataclass(frozen=True)
class HandIn:
    path: Path
    student: str
    code: str
    marks: list[Mark]
    flags: list[Flag] = field(default_factory=list)

    @property
    def points(self) -> float:
        return sum(mark.points or 0 for mark in self.marks)

    @property
    def to_review(self) -> int:
        return sum(mark.points is None for mark in self.marks)


@dataclass(frozen=True)
class Graded:
    """`unreadable` gives the reason for each file that could not be graded. `hardest` gives each task's mean points."""

    gradebook: Path
    feedback: Path
    hand_ins: list[HandIn]
    missing: list[str]
    unreadable: dict[str, str]
    hardest: dict[str, float | None]
