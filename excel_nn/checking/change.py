"""A cell that is no longer as it was built."""

import re
from dataclasses import dataclass
from functools import cached_property

from excel_nn.checking.labels import is_anothers
from excel_nn.sheet.shapes import Cover
from excel_nn.xlsx import Area
from excel_nn.xlsx.formula_text import STRING, Formula

_NUMBER = re.compile(rf"({STRING})|(?<![\w.])\d[\d.]*(?:e[-+]\d+)?")
_FIGURES = re.compile(r"\d|(?<!\w)[-+]")


def _keeps_its_meaning(old: str, new: str) -> bool:
    """A reworded text may spell its figures out, but not change them."""
    return '""' not in (old, new) and _FIGURES.findall(new) in (_FIGURES.findall(old), [])


@dataclass(frozen=True)
class Change:
    """`cell` and what `was` reads are addresses of today. `now` is None if the cell holds no formula."""

    cell: Area
    was: Formula | float
    now: Formula | None
    cover: Cover
    as_built: Area

    @property
    def is_guarded(self) -> bool:
        return self.cover == "guard"

    @property
    def reads(self) -> list[Area]:
        """What the formula read as built, and what it reads now."""
        return [area for each in (self.was, self.now) if isinstance(each, Formula) for area in each.reads]

    @property
    def is_renumbered(self) -> bool:
        """Whether only a number in the formula is new."""
        if isinstance(self.was, float) or not self.now or self.now.reads != self.was.reads:
            return False
        before, after = (_NUMBER.sub(r"\1", each.shape) for each in (self.was, self.now))
        return before == after

    @cached_property
    def is_reworded(self) -> bool:
        """Whether only the words of its texts are new, as when a teacher improves a caption."""
        if isinstance(self.was, float) or not self.now or self.now.reads != self.was.reads:
            return False
        before, after = (re.split(f"({STRING})", each.shape) for each in (self.was, self.now))
        return before[::2] == after[::2] and all(
            old == new or (not is_anothers(new, old, before) and _keeps_its_meaning(old, new))
            for old, new in zip(before[1::2], after[1::2], strict=True)
        )
