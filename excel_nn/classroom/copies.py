"""Which sheets of a returned file are the student's exercise, and which hold work that is not theirs to show."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache

from excel_nn.classroom.form import Form
from excel_nn.classroom.layouts import Places
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.teaching.page import legend_text
from excel_nn.xlsx import Area
from excel_nn.xlsx.contents import Contents

# At the foot of every page up to 0.4.0.
_FOOTER = "excel-nn"


@cache
def _marks_of_a_lesson() -> set[str]:
    marks = {_FOOTER}
    for lang in LANGUAGES:
        with speaking(lang):
            marks.add(legend_text())
    return marks


class Copies:
    """`own` has the places on each copy of the hand-out, hidden or not, in the order of the tabs.

    `bare` has those on each table of the tasks that is no hand-out, as a lesson's Solutions are.
    `borrowed` names these sheets, and the other pages of a lesson.
    """

    def __init__(self, contents: Contents, form_in: Callable[[str], Form], lang: str) -> None:
        self._contents, self._form = contents, form_in(lang)
        self.own: dict[str, Places] = {}
        self.bare: dict[str, Places] = {}
        self.borrowed: list[str] = []
        texts: dict[str, dict[Area, Hashable]] = defaultdict(dict)
        for cell, value in contents.values.items():
            if isinstance(value, str):
                texts[cell.sheet][cell] = value
        for sheet in contents.sheets:
            labels = texts[sheet]
            if places := self._hand_out_on(sheet, labels):
                self.own[sheet] = places
            elif layout := self._form.layout_like(labels):
                self.bare[sheet] = layout.places_on(sheet, labels)
                self.borrowed.append(sheet)
            elif _marks_of_a_lesson() & set(labels.values()) or (
                labels and any(form_in(it).layout_like(labels) for it in LANGUAGES)
            ):
                self.borrowed.append(sheet)

    def _hand_out_on(self, sheet: str, labels: dict[Area, Hashable]) -> Places | None:
        """A copy is found by its labels. The defined names come last, since they follow an answer that is cut aside."""
        form = self._form
        defined = ((name, Area.parse(self._contents.definitions.get(("", name), ""))) for name in form.places)
        named = {name: area for name, area in defined if area and area.size == 1}
        here = {name: area for name, area in named.items() if area.sheet == sheet}
        has_the_names = set(form.givens) <= set(here)
        found = []
        if (layout := form.layout_like(labels)) and (has_the_names or layout.hallmarks & set(labels.values())):
            found.append(
                layout.places_on(sheet, labels) | {name: here[name] for name in here if name not in form.tasks}
            )
        if has_the_names and len({named[task] for task in form.tasks if task in named}) == len(form.tasks):
            found.append({name: area._replace(sheet=sheet) for name, area in form.places.items()} | named)
        return max(found, key=self.answered, default=None)

    def entries(self, places: Places) -> list[object]:
        formulas, values = self._contents.formulas, self._contents.values
        cells = (places[task] for task in self._form.tasks)
        return [formulas[cell].text if cell in formulas else values.get(cell) for cell in cells]

    def answered(self, places: Places) -> int:
        return sum(entry not in (None, "") for entry in self.entries(places))

    def givens(self, places: Places) -> tuple[object, ...]:
        """Those that are plain numbers. A lesson's are formulas."""
        cells = (places[name] for name in self._form.givens)
        return tuple(None if cell in self._contents.formulas else self._contents.values.get(cell) for cell in cells)

    def best_first(self, among: dict[str, Places]) -> list[str]:
        """The visible sheets, by their number of answers. Of equals the last comes first, as drafts come early."""
        visible = [sheet for sheet in reversed(among) if sheet not in self._contents.hidden]
        return sorted(visible, key=lambda sheet: -self.answered(among[sheet]))
