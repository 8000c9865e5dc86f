"""Answers that were written somewhere other than in their green cells."""

from functools import cached_property

from excel_nn.classroom.by_hand import TYPED_TOLERANCE, as_typed, is_formula_as_text, is_near
from excel_nn.classroom.form import Form
from excel_nn.classroom.workings import Cone, Workings
from excel_nn.teaching.exercise import Numbers
from excel_nn.xlsx import Area, Value
from excel_nn.xlsx.dependencies import CellSet

_MOST_FORMULAS_TRIED = 200


class Strays:
    """The first of the `trials` is the student's own."""

    def __init__(self, form: Form, workings: Workings, trials: list[tuple[Numbers, Numbers]]) -> None:
        self._form, self._workings, self._trials = form, workings, trials

    def find(self, task: str) -> Area | None:
        """A right formula anywhere, or else what looks like an attempt in the task's row."""
        for cell, cone, own_value in self._tried:
            if is_near(own_value, self._trials[0][1][task], TYPED_TOLERANCE) and all(
                is_near(cone.value(*trial), trial[1][task], TYPED_TOLERANCE) for trial in self._trials
            ):
                return cell
        green = self._workings.places[task]
        beside = (cell for cell in self._unused if (cell.sheet, cell.top) == (green.sheet, green.top))
        nearest_first = sorted(beside, key=lambda cell: abs(cell.left - green.left))
        return next((cell for cell in nearest_first if self._is_attempt(cell, green, task)), None)

    def _is_attempt(self, cell: Area, green: Area, task: str) -> bool:
        if cell in self._workings.formulas:
            return self._nearest_green(cell) == green
        value = self._workings.values[cell]
        if value in self._form.printed:
            return False
        # In a list of tasks, the task's own number stands further left.
        is_right = cell.left >= green.left - 1 and is_near(as_typed(value), self._trials[0][1][task], TYPED_TOLERANCE)
        return is_right or (is_formula_as_text(as_typed(value)) and self._nearest_green(cell) == green)

    def _nearest_green(self, cell: Area) -> Area:
        """A row may have several. Of two as near, the left one counts."""
        greens = (self._workings.places[task] for task in self._form.tasks)
        return min(greens, key=lambda green: (green.top != cell.top, abs(green.left - cell.left), green.left))

    @cached_property
    def _tried(self) -> list[tuple[Area, Cone, Value]]:
        cells = [cell for cell in self._workings.free_cells() if cell in self._workings.formulas]
        # They may refer to green cells that were left empty.
        empty = [task for task in self._form.tasks if not self._workings.entry(self._workings.places[task])]
        cones = ((cell, self._workings.cone(cell, empty)) for cell in cells[:_MOST_FORMULAS_TRIED])
        return [(cell, cone, cone.value(*self._trials[0])) for cell, cone in cones]

    @cached_property
    def _unused(self) -> list[Area]:
        """The free cells that are not the workings of some answer."""
        workings, free = self._workings, list(self._workings.free_cells())
        answers = [cell for task in self._form.tasks if (cell := workings.places[task]) in workings.formulas]
        searchable = CellSet(free)
        used = {cell for answer in answers for area in workings.cone(answer).reads for cell in searchable.within(area)}
        return [cell for cell in free if cell not in used]
