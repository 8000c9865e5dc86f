"""A workbook of ours as it was built, from the record that it carries."""

from functools import cached_property

from excel_nn.checking.change import Change
from excel_nn.checking.differences import Differences
from excel_nn.lessons import practice_of
from excel_nn.locales import speaking
from excel_nn.making.specs import recorded_lesson
from excel_nn.sheet.rules import Given
from excel_nn.teaching.comparison import Reference
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.contents import Contents


class Original:
    """A workbook of format 1 or 2 has no blueprint, and so no `differences`. Today's lesson tells its inputs."""

    def __init__(self, package: Package) -> None:
        self.record = record = read_record(package)
        self.template, self.lesson = record.template, recorded_lesson(record, package.label)
        self.differences = found = Differences(record.blueprint, package) if record.blueprint else None
        self.changes: list[Change] = found.changes if found else []
        self.inputs: dict[str, Given]
        if found:
            self.inputs, results = found.blueprint.givens(found.constants), found.blueprint.results
            self.iterates, self.scattered = found.blueprint.iterates, found.scattered
        else:
            today = self._today.inputs.items()
            self.inputs = {name: _as_short_as(package.names[name], it) for name, it in today if name in package.names}
            results, self.iterates = list(package.names), self._today.iterates
            self.scattered = _without_empty_lines(package, {name: len(it) for name, it in self._today.names.items()})
        self.reference = Reference(
            self.lesson,
            practice_of(self.template, self.lesson),
            self.inputs,
            results,
            newer_input=lambda name: self._today.inputs[name].values,
        )

    @cached_property
    def _today(self) -> LessonBook:
        from excel_nn.making.assembly import draw_lesson

        with speaking(self.lesson.lang):
            return draw_lesson(self.template, self.lesson)


def _as_short_as(area: Area, entry: Given) -> Given:
    """A list to paste into may have grown since."""
    return Given(entry.values[: area.height], entry.rule) if entry.rule.may_be_empty else entry


def _without_empty_lines(package: Package, sizes: dict[str, int]) -> dict[str, list[Area]]:
    """The cells of each name inside which empty rows or columns have been inserted."""
    contents, found = Contents.of(package), {}
    for name, area in package.names.items():
        if area.size > sizes.get(name, area.size):
            filled = [cell for cell in area.cells() if cell in contents.values or cell in contents.formulas]
            if len(filled) == sizes[name]:
                found[name] = filled
    return found
