"""Marking one hand-in.

Each formula is tried on several sets of givens, with the right answers put in place of the student's earlier ones.
So it is judged on its own: any equivalent formula is right, and an earlier mistake does not cost again.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from random import Random

from excel_nn.classroom.hand_in import Form, Places
from excel_nn.classroom.key import Key, Student
from excel_nn.classroom.marks import POINTS, Flag, Mark, Status
from excel_nn.classroom.worksheet import CODE, NAME
from excel_nn.engines import trust
from excel_nn.engines.formulas_engine import CIRCULAR, Calculator
from excel_nn.lessons.exercises.exercise import TOLERANCE, Numbers
from excel_nn.locales import LANGUAGES
from excel_nn.tables.numbers import readings
from excel_nn.tables.sources import entry_text, tidy
from excel_nn.xlsx import Area, CellError, Value, why_unevaluated
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.dependencies import CellSet, Dependencies
from excel_nn.xlsx.formula_text import Formula, functions_in

TRIALS = 16
# A number worked out by hand may be rounded to two decimals.
_TYPED_TOLERANCE = 0.00501
_UNAFFECTED = 1e-9
_TRUSTED = set(trust.FUNCTIONS)
_INEXACT_MATCH = re.compile(r"MATCH\((?!.*,(0\.0|FALSE)\))")
_LONGEST_ENTRY = 500


class Examiner:
    def __init__(self, key: Key) -> None:
        self._key = key
        self.form = cache(lambda lang: Form(key.exercise, lang))
        trials = islice(key.exercise.trials(Random(0)), TRIALS)
        self.trials = [(givens, key.exercise.answers(givens)) for givens in trials]
        self._by_code: dict[Value, Student] = {student.code: student for student in key.students}
        self._by_givens: dict[tuple[Value, ...], Student] = {
            tuple(student.givens.values()): student for student in key.students
        }

    def script(self, contents: Contents) -> "Script | None":
        """A file is known by its code, or if that is gone by its numbers."""
        coded = [self._by_code[text] for text in contents.values.values() if text in self._by_code]
        for lang in [student.lang for student in coded[:1]] or LANGUAGES:
            places, *_ = copies = self.form(lang).locate(contents)
            givens = tuple(contents.values.get(places[given.name]) for given in self._key.exercise.givens())
            owner, at_its_place = self._by_givens.get(givens), self._by_code.get(contents.values.get(places[CODE]))
            if student := at_its_place or next(iter(coded), owner):
                flags = [Flag("code_of", other.name) for other in coded if other is not student][:1]
                flags += [Flag("givens_of", owner.name)] if owner and owner.givens != student.givens else []
                return Script(self, student, self._key.exercise.answers(student.givens), contents, copies, flags)
        return None


class Script:
    """One student's work."""

    def __init__(
        self,
        examiner: Examiner,
        student: Student,
        answers: Numbers,
        contents: Contents,
        copies: list[Places],
        flags: list[Flag],
    ) -> None:
        places = copies[0]
        self.student, self._answers, self._contents, self._places = student, answers, contents, places
        # Work on a copy of the sheet may still read the givens of the original.
        self._givens = {each[name]: name for each in reversed(copies) for name in student.givens}
        self._form, self._trials = examiner.form(student.lang), [(student.givens, answers), *examiner.trials]
        self._formula_cells = CellSet(contents.formulas)
        self.flags = flags
        if altered := [name for name, value in student.givens.items() if contents.values.get(places[name]) != value]:
            self.flags.append(Flag("altered_givens", ", ".join(altered)))
        signed = tidy(str(contents.values.get(places[NAME]) or ""))
        if signed and signed.casefold() != student.name.casefold():
            self.flags.append(Flag("other_name", signed[:_LONGEST_ENTRY]))
        # What the student's own sheet shows, on the student's own givens.
        self._shown: dict[str, Value] = {}
        self._has_slipped = False

    def marks(self) -> Iterator[Mark]:
        for task in self._answers:
            cell = self._places[task]
            formula, value = self._contents.formulas.get(cell), self._contents.values.get(cell)
            status, reason = self._formula_status(task, formula) if formula else self._typed_status(task, value)
            entry = (
                "=" + formula.text if formula else entry_text(value if isinstance(value, float) else str(value or ""))
            )
            self._has_slipped |= status in ("wrong", "empty")
            yield Mark(task, status, POINTS[status], tidy(entry)[:_LONGEST_ENTRY], formula is not None, reason)

    def _typed_status(self, task: str, value: Value) -> tuple[Status, str]:
        if isinstance(value, str):
            if tidy(value).startswith("="):
                return "review", "it is a formula typed as text"
            value = next(iter(readings(tidy(value).replace(",", ".")).values()), tidy(value))
        self._shown[task] = value
        if value is None or value == "":
            return "empty", ""
        return "typed" if self._suits_own_numbers(task, value) else "wrong", ""

    def _suits_own_numbers(self, task: str, value: Value) -> bool:
        """Whether it is the answer, or follows rightly from the student's own earlier answers."""
        own = {self._form.places[name]: each for name, each in (self.student.givens | self._shown).items()}
        following = Calculator(own.get).evaluate(self._form.places[task], self._form.formulas[task])
        has_its_inputs = all(own.get(cell) is not None for it in self._form.formulas[task].reads for cell in it.cells())
        targets = [self._answers[task], *[following] * has_its_inputs]
        return any(_is_near(value, target, _TYPED_TOLERANCE) for target in targets)

    def _formula_status(self, task: str, formula: Formula) -> tuple[Status, str]:
        earlier = list(self._answers)[: list(self._answers).index(task)]
        alone, whole = (self._cone(task, supplied) for supplied in (earlier, []))
        shown = self._shown[task] = whole.value(*self._trials[0])
        values = [alone.value(*trial) for trial in self._trials]
        tolerance = _TYPED_TOLERANCE if alone.rounds else TOLERANCE
        hits = [
            _is_near(value, answers[task], tolerance) for value, (_, answers) in zip(values, self._trials, strict=True)
        ]
        if all(hits):
            is_unaffected = why_unevaluated(shown) or _is_near(shown, values[0], _UNAFFECTED, relative=0)
            return "right" if is_unaffected or not self._has_slipped else "carried", ""
        # Two departures from the hints may cancel out.
        if all(_is_near(whole.value(*trial), trial[1][task]) for trial in self._trials):
            return "right", ""
        if reason := next(filter(None, map(why_unevaluated, values)), "") or alone.doubt:
            return "review", reason
        if hits[0] or self._suits_own_numbers(task, shown):
            return "own_numbers" if formula.reads else "typed", ""
        return "wrong", ""

    def _cone(self, task: str, supplied: list[str]) -> "_Cone":
        formulas, start = self._contents.formulas, self._places[task]
        ends = self._givens | {self._places[name]: name for name in supplied}
        for name in supplied:
            # An answer that only points at a working cell is that cell.
            earlier = formulas.get(self._places[name])
            if earlier and earlier.shape == "_cell0" and earlier.reads[0] not in self._places.values():
                ends.setdefault(earlier.reads[0], name)
        found, pending, seen = {start: formulas[start]}, [start], {start, *ends}
        while pending:
            for cell in (cell for area in found[pending.pop()].needs for cell in self._formula_cells.within(area)):
                if cell not in seen:
                    seen.add(cell)
                    found[cell] = formulas[cell]
                    pending.append(cell)
        return _Cone(start, found, ends, self._contents.values)


class _Cone:
    """The formulas behind one answer, down to the `ends`: the givens, and the earlier answers that are supplied."""

    def __init__(
        self, cell: Area, formulas: dict[Area, Formula], ends: dict[Area, str], constants: Mapping[Area, Value]
    ) -> None:
        self._cell, self._formulas, self._ends, self._constants = cell, formulas, ends, constants
        self._dependencies = Dependencies(self._formulas)
        shapes = {formula.shape for formula in self._formulas.values()}
        self.rounds = any("ROUND" in functions_in(shape) for shape in shapes)
        doubtful = {name.removeprefix("_XLFN.") for shape in shapes for name in functions_in(shape) - _TRUSTED}
        doubtful |= {"MATCH"} if any(map(_INEXACT_MATCH.search, shapes)) else set()
        self.doubt = f"it seems wrong, but Excel may treat {', '.join(sorted(doubtful))} otherwise" * bool(doubtful)

    def value(self, givens: Numbers, answers: Numbers) -> Value:
        if self._dependencies.circular:
            return CellError("#NAME?", CIRCULAR)
        numbers = givens | answers
        known: dict[Area, Value] = {cell: numbers[name] for cell, name in self._ends.items()}
        calculator = Calculator(lambda cell: known[cell] if cell in known else self._constants.get(cell))
        for cell in self._dependencies.order:
            known[cell] = calculator.evaluate(cell, self._formulas[cell])
        # TRUE and "1" look like answers, and calculate as numbers do.
        value = known[self._cell]
        return float(value) if isinstance(value, bool) or value in ("-1", "0", "1", "2") else value


def _is_near(value: Value, answer: Value, tolerance: float = TOLERANCE, relative: float = TOLERANCE) -> bool:
    if not isinstance(value, float | bool) or not isinstance(answer, float):
        return False
    return abs(value - answer) <= max(tolerance, relative * abs(answer))
