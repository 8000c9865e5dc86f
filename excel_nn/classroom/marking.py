"""Marking one hand-in.

Each formula is tried on several sets of givens, with the right answers put in place of the student's earlier ones.
So it is judged on its own: any equivalent formula is right, and an earlier mistake does not cost again.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from excel_nn.classroom.by_hand import EXACT, TYPED_TOLERANCE, OwnNumbers, as_typed, is_formula_as_text, is_near
from excel_nn.classroom.form import Form
from excel_nn.classroom.marks import LONGEST_ENTRY, POINTS, WRONG_AT_A_TIE, Mark, Status, digest_of
from excel_nn.classroom.strays import Strays
from excel_nn.classroom.workings import Cone, Workings
from excel_nn.engines.trust import FORMULAS
from excel_nn.engines.usage import usage
from excel_nn.teaching.exercise import TOLERANCE, Numbers
from excel_nn.teaching.mistakes import Mistake
from excel_nn.xlsx import Area, Value, why_unevaluated
from excel_nn.xlsx.formula_text import Formula, functions_in

TRIALS = 16

# Givens, and their answers.
Trial = tuple[Numbers, Numbers]


class Trials(NamedTuple):
    own: Trial
    others: list[Trial]
    ties: list[Trial]


class Script:
    """One student's work."""

    def __init__(self, form: Form, workings: Workings, trials: Trials, may_repeat: Collection[str]) -> None:
        self._form, self._tasks, self._workings = form, form.tasks, workings
        self._trials, self._first_tie = [trials.own, *trials.others, *trials.ties], 1 + len(trials.others)
        filled = [cell for task in form.tasks if workings.entry(cell := workings.places[task])]
        self._own_numbers = OwnNumbers(form, *trials.own, may_repeat, list(map(self._bare_number, filled)))
        self._strays = Strays(form, workings, [trials.own, *trials.others])
        self._has_slipped = False

    def _bare_number(self, cell: Area) -> Value:
        """The value of a cell that refers to no other. It is read, not calculated: =FACT(1E9) is for its own task."""
        return as_typed(self._workings.entry(cell).removeprefix("="))

    def marks(self) -> Iterator[Mark]:
        workings = self._workings
        for index, task in enumerate(self._tasks):
            cell, earlier = workings.places[task], self._tasks[:index]
            if cell in workings.formulas:
                shown = workings.cone(cell).value(*self._trials[0])
                status, reason = self._formula_status(task, shown, earlier)
            else:
                shown = as_typed(workings.values.get(cell))
                status, reason = self._typed_status(task, shown)
            mistake = self._mistake(task, status, shown, earlier)
            is_no_answer = status == "empty" or (status == "wrong" and isinstance(shown, str))
            if is_no_answer and (stray := self._strays.find(task)):
                cell, status, reason = stray, "review", f"it seems to be in {stray}, not in its green cell"
            self._own_numbers.note(task, shown, is_wrong=status == "wrong")
            self._has_slipped |= status in ("wrong", "empty")
            entry, digest = workings.entry(cell)[:LONGEST_ENTRY], digest_of(workings.spelling(cell, earlier))
            yield Mark(task, status, POINTS[status], entry, cell in workings.formulas, reason, digest, mistake=mistake)

    def _mistake(self, task: str, status: Status, shown: Value, earlier: list[str]) -> Mistake | None:
        cell = self._workings.places[task]
        if status == "review" and cell not in self._workings.formulas:
            return "no_equals"
        if status != "wrong":
            return None
        if cell not in self._workings.formulas or not self._workings.formulas[cell].reads:
            return self._own_numbers.slip_in(task, shown)
        alone = self._workings.cone(cell, earlier)
        if self._workings.reads_nothing(alone):
            return "empty_cell"

        def is_made(slip: Formula) -> bool:
            return all(is_near(alone.value(*it), self._form.value(slip, it[0] | it[1])) for it in self._trials)

        return next((kind for kind, slip in self._form.slips[task] if is_made(slip)), None)

    def _typed_status(self, task: str, value: Value) -> tuple[Status, str]:
        if value is None:
            return "empty", ""
        if is_formula_as_text(value):
            return "review", "it is a formula typed as text" + ("" if "=" in str(value)[:2] else ", without =")
        return "typed" if self._own_numbers.suit(task, value) else "wrong", ""

    def _formula_status(self, task: str, shown: Value, earlier: list[str]) -> tuple[Status, str]:
        cell = self._workings.places[task]
        alone = self._workings.cone(cell, earlier)
        if sheet := self._workings.closed_sheet_in(alone):
            return "review", f"it rests on the sheet '{sheet}', which is hidden or is not the student's own"
        values = [alone.value(*trial) for trial in self._trials]
        tolerance = TYPED_TOLERANCE if any("ROUND" in functions_in(shape) for shape in alone.shapes) else TOLERANCE
        hits = [is_near(value, trial[1][task], tolerance) for value, trial in zip(values, self._trials, strict=True)]
        if all(hits):
            is_unaffected = why_unevaluated(shown) or is_near(shown, values[0], EXACT, relative=0)
            return "right" if is_unaffected or not self._has_slipped else "carried", ""
        # Two departures from the hints may cancel out.
        whole = self._workings.cone(cell)
        is_open = not self._workings.closed_sheet_in(whole)
        if is_open and all(is_near(whole.value(*trial), trial[1][task]) for trial in self._trials):
            return "right", ""
        if reason := next(filter(None, map(why_unevaluated, values)), "") or _doubt(alone):
            return "review", reason
        # An empty cell counts as 0, which may be the answer by luck.
        if self._workings.reads_nothing(alone):
            return "wrong", ""
        if all(hits[: self._first_tie]):
            return "wrong", WRONG_AT_A_TIE
        if not self._workings.formulas[cell].reads:
            return "typed" if self._own_numbers.suit(task, shown) else "wrong", ""
        return "own_numbers" if hits[0] or self._own_numbers.suit(task, shown) else "wrong", ""


def _doubt(cone: Cone) -> str:
    demands = (usage(each.shape, each.spill is not None).demands for each in cone.formulas.values())
    doubtful = {what for each in demands for what in each.unmet_by(FORMULAS)}
    return f"it seems wrong, but Excel may treat {', '.join(sorted(doubtful))} otherwise" * bool(doubtful)
