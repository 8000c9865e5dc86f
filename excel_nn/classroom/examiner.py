"""Whose work a file is, which sheet of it counts, and what the teacher should know about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random

from excel_nn.classroom.copies import Copies
from excel_nn.classroom.form import Form
from excel_nn.classroom.key import Key, Student
from excel_nn.classroom.layouts import Places
from excel_nn.classroom.marking import TRIALS, Script, Trials
from excel_nn.classroom.marks import LONGEST_ENTRY, Flag, FlagKind, Mark
from excel_nn.classroom.workings import Workings
from excel_nn.classroom.worksheet import CODE, NAME
from excel_nn.locales import LANGUAGES
from excel_nn.tables.sources import tidy
from excel_nn.xlsx import Value
from excel_nn.xlsx.contents import Contents


@dataclass(frozen=True)
class Work:
    """The marks are worked out as they are asked for. `lenders` are the classmates whose hand-out it holds."""

    student: Student
    flags: list[Flag]
    lenders: list[str]
    marks: Iterator[Mark]


class Examiner:
    def __init__(self, key: Key) -> None:
        self._exercise = exercise = key.exercise
        self.form = cache(lambda lang: Form(exercise, lang))
        self._trials = [(givens, exercise.answers(givens)) for givens in islice(exercise.trials(Random(0)), TRIALS)]
        self._ties = [(givens, exercise.answers(givens)) for givens in exercise.ties()]
        self._by_code: dict[Value, Student] = {student.code: student for student in key.students}
        self._by_givens: dict[tuple[object, ...], Student] = {
            tuple(student.givens.values()): student for student in key.students
        }

    def examine(self, contents: Contents) -> Work | None:
        """A file is known by its code, or if that is gone by its numbers."""
        coded = [self._by_code[text] for text in contents.values.values() if text in self._by_code]
        # The student's language may have been changed in the key since the hand-out was written.
        for lang in dict.fromkeys([*(student.lang for student in coded), *LANGUAGES]):
            copies = Copies(contents, self.form, lang)
            if (sheets := self._candidates(copies)) and (work := self._work(contents, copies, sheets, coded, lang)):
                return work
        if not coded:
            return None
        nothing = (Mark(task, "empty", 0) for task in self.form(coded[0].lang).tasks)
        return Work(coded[0], [Flag("no_exercise")], [], nothing)

    def _work(
        self, contents: Contents, copies: Copies, sheets: list[str], coded: list[Student], lang: str
    ) -> Work | None:
        places = (copies.own | copies.bare)[sheets[0]]
        owner = self._by_givens.get(copies.givens(places))
        if not (student := self._by_code.get(contents.values.get(places[CODE])) or next(iter(coded), owner)):
            return None
        lenders: dict[FlagKind, Student] = {}
        if other := next((each for each in coded if each is not student), None):
            lenders["code_of"] = other
        if owner and owner.givens != student.givens:
            lenders["givens_of"] = owner
        flags = [Flag(kind, lender.name) for kind, lender in lenders.items()]
        flags += [*_flags_of_sheets(copies, sheets), *_flags_of_cells(contents, places, student)]
        workings = Workings(contents, copies, places, student.givens)
        elsewhere = (cell in contents.formulas for cell in workings.free_cells())
        if not copies.answered(places) and 2 * sum(elsewhere) >= len(self.form(lang).tasks):
            flags.append(Flag("work_elsewhere"))
        trials = Trials((student.givens, self._exercise.answers(student.givens)), self._trials, self._ties)
        script = Script(self.form(lang), workings, trials, self._exercise.may_repeat())
        return Work(student, flags, [lender.code for lender in lenders.values()], script.marks())

    def _candidates(self, copies: Copies) -> list[str]:
        """The sheets that could be marked, the best first. A bare table is one only if it has a student's numbers."""
        own = copies.best_first(copies.own)
        if any(copies.answered(copies.own[sheet]) for sheet in own):
            return own
        tables = {sheet: it for sheet, it in copies.bare.items() if copies.givens(it) in self._by_givens}
        return [sheet for sheet in copies.best_first(tables) if copies.answered(tables[sheet])] or own


def _flags_of_sheets(copies: Copies, sheets: list[str]) -> Iterator[Flag]:
    chosen, *others = sheets
    if chosen in copies.bare:
        yield Flag("not_the_hand_out", chosen)
        return
    entries = copies.entries(copies.own[chosen])
    if any(copies.answered(copies.own[it]) and copies.entries(copies.own[it]) != entries for it in others):
        yield Flag("several_copies", chosen)
    if copies.borrowed:
        yield Flag("borrowed_sheets", ", ".join(copies.borrowed)[:LONGEST_ENTRY])


def _flags_of_cells(contents: Contents, places: Places, student: Student) -> Iterator[Flag]:
    if altered := [name for name, value in student.givens.items() if contents.values.get(places[name]) != value]:
        yield Flag("altered_givens", ", ".join(altered))
    signed = tidy(str(contents.values.get(places[NAME]) or ""))
    if signed and signed.casefold() != student.name.casefold():
        yield Flag("other_name", signed[:LONGEST_ENTRY])
