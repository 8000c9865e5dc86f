"""A cell's sheet, row and column as one whole number, so that many can be worked at once in NumPy."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.int64]
Place = TypeVar("Place", int, Places)

# What a step adds to a place. A step to the right adds 1.
DOWN, NEXT_SHEET = 2**15, 2**36


def row_and_column(place: Place) -> tuple[Place, Place]:
    return place % NEXT_SHEET // DOWN, place % DOWN


def objects(items: Any, count: int) -> NDArray[Any]:
    """NumPy would take a cell, which can be iterated, for a list."""
    return np.fromiter(items, object, count)


def spelled(spell: Callable[[int], str], numbers: Places) -> NDArray[Any]:
    """A text for each number. They repeat, and lie close together."""
    least = int(numbers.min())
    is_present = np.bincount((numbers - least).ravel()) > 0
    texts = np.empty(len(is_present), object)
    texts[is_present] = list(map(spell, (np.flatnonzero(is_present) + least).tolist()))
    return texts[numbers - least]
