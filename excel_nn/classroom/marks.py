"""What grading finds."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from excel_nn.teaching.mistakes import Mistake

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
FlagKind = Literal[
    "same_variant",
    "altered_givens",
    "givens_of",
    "other_name",
    "code_of",
    "lent_to",
    "sent_by",
    "sent_file_of",
    "waiting",
    "no_exercise",
    "not_the_hand_out",
    "several_copies",
    "borrowed_sheets",
    "work_elsewhere",
    "too_heavy",
    "points_not_kept",
    "not_regraded",
]
LONGEST_ENTRY = 500
WRONG_AT_A_TIE = "it fails where the two numbers that it compares are equal"


def digest_of(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


@dataclass(frozen=True)
class Mark:
    """`entry` is what the student wrote, and `digest` changes with that or its workings.

    `reason` explains the status where it is not plain. A review gives no `points` until they are given `by_teacher`.
    `mistake` names the usual one that it seems to be.
    """

    task: str
    status: Status
    points: float | None
    entry: str = ""
    is_formula: bool = False
    reason: str = ""
    digest: str = ""
    by_teacher: bool = False
    mistake: Mistake | None = None


@dataclass(frozen=True)
class Flag:
    """`about` names the other files, the givens or the person concerned."""

    kind: FlagKind
    about: str = ""


@dataclass(frozen=True)
class HandIn:
    """`senders` has the codes of the classmates under whose name it came.

    `lenders` has those of the classmates whose hand-out it holds. `note` is what the teacher wrote beside its row.
    """

    path: Path
    student: str
    code: str
    marks: list[Mark]
    flags: list[Flag] = field(default_factory=list)
    senders: list[str] = field(default_factory=list)
    lenders: list[str] = field(default_factory=list)
    note: str = ""

    @property
    def points(self) -> float:
        return sum(mark.points or 0 for mark in self.marks)

    @property
    def to_review(self) -> int:
        return sum(mark.points is None for mark in self.marks)


@dataclass(frozen=True)
class Graded:
    """`unreadable` gives the reason for each file that could not be graded. `hardest` gives each task's mean points.

    `set_aside` is the folder into which the earlier gradebook or feedback went, if that held anybody's work.
    """

    gradebook: Path
    feedback: Path
    hand_ins: list[HandIn]
    missing: list[str]
    unreadable: dict[str, str]
    hardest: dict[str, float | None]
    set_aside: Path | None = None
