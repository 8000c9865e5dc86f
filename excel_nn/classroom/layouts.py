"""Where the cells of a hand-out are in a returned file, told by the texts around them."""

import json
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from excel_nn.teaching.exercise import Exercise
from excel_nn.xlsx import Area
from excel_nn.xlsx.alignment import Alignment

Places = dict[str, Area]
Labels = Mapping[Area, Hashable]

_WORD = re.compile(r"[^\W\d]{3}")


@dataclass(frozen=True)
class Layout:
    """A sheet as it was handed out. `hallmarks` are the texts that it has, and that a lesson's sheets lack."""

    places: Places
    labels: Labels
    hallmarks: set[str]

    def likeness(self, labels: Labels) -> float:
        """The share of its texts that are among these. Mere symbols are alike in all languages, and do not count."""
        wanted = {text for text in self.labels.values() if _WORD.search(str(text))}
        return len(wanted & set(labels.values())) / len(wanted)

    def places_on(self, sheet: str, labels: Labels) -> Places:
        moved = Alignment(self.labels, labels, ({}, {}), ([next(iter(self.labels)).sheet], [sheet]))
        return {name: moved.by_lines(area) for name, area in self.places.items()}


@cache
def _lists() -> Any:
    return json.loads(Path(__file__).with_name("list_layouts.json").read_bytes())


def list_layouts(exercise: Exercise, lang: str, names: Iterable[str]) -> list[Layout]:
    """Hand-outs of 0.3.0 and 0.4.0 had a list of givens beside a list of tasks. A later exercise has none."""
    if not (stored := _lists().get(f"{exercise!r} {lang}")):
        return []
    places = dict(zip(names, map(_cell, stored["places"].split()), strict=True))
    return [Layout(places, {_cell(at): text for at, text in stored["labels"].items()}, set(stored["hallmarks"]))]


def _cell(address: str) -> Area:
    area = Area.parse(address, "List")
    assert area
    return area
