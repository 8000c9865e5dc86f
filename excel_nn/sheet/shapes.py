"""Formulas that differ only in their addresses, and the text of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from excel_nn.sheet.places import DOWN, Places, row_and_column, spelled
from excel_nn.xlsx.area import column_letters

SLOT = "\0"
# What keeps a formula out of sight while an input is unusable: an IF around it, or a conditional format.
Cover = Literal["none", "guard", "veil"]


@dataclass
class Shape:
    """`text` has a SLOT for each address. For each of the `places`, in order, `corners` has a row of those."""

    text: str
    places: Places
    corners: Places
    cover: Cover = "none"

    def _neighbours(self, step: int) -> tuple[NDArray[np.bool_], Places]:
        """Whether each cell has one of its shape after it, or else before it; and that one's corners."""
        found = np.full(len(self.places), -1)
        for wanted in (self.places - step, self.places + step):
            at = np.searchsorted(self.places, wanted).clip(max=len(wanted) - 1)
            found = np.where(self.places[at] == wanted, at, found)
        return (found >= 0)[:, np.newaxis], self.corners[found]

    def texts(self, text: str = "") -> list[str]:
        """What stays put in a neighbour gets a dollar sign.

        So a reader who fills a formula down or across gets the formulas that are already there.
        """
        text = text or self.text
        if not self.corners.size:
            return [text] * len(self.places)
        rows, columns = row_and_column(self.corners)
        (has_down, down), (has_across, across) = self._neighbours(DOWN), self._neighbours(1)
        fixed_down = has_down & (row_and_column(down)[0] == rows)
        fixed_across = has_across & (row_and_column(across)[1] == columns)
        pieces = np.empty((2 * rows.shape[1], len(rows)), object)
        pieces[::2] = _spelled(columns, np.where(has_across, fixed_across, fixed_down), column_letters).T
        pieces[1::2] = _spelled(rows, np.where(has_down, fixed_down, fixed_across), str).T
        return list(map(text.replace("%", "%%").replace(SLOT, "%s%s").__mod__, zip(*pieces.tolist(), strict=True)))


def _spelled(numbers: Places, is_fixed: NDArray[np.bool_], spell: Callable[[int], str]) -> NDArray[Any]:
    return spelled(lambda code: "$" * (code % 2) + spell(code // 2), 2 * numbers + is_fixed)


def texts_by_position(shapes: Iterable[Shape]) -> dict[tuple[int, int], str]:
    return {
        row_and_column(place): text
        for shape in shapes
        for place, text in zip(shape.places.tolist(), shape.texts(), strict=True)
    }
