"""A gradebook's tables as the teacher left them: by their headings, since rows get sorted and columns inserted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from excel_nn.basics.errors import InputError
from excel_nn.classroom.by_hand import as_typed
from excel_nn.locales import LANGUAGES, _, speaking
from excel_nn.tables.sources import entry_text, tidy
from excel_nn.xlsx import Area
from excel_nn.xlsx.contents import Contents

# A row's cells, each with the heading of its column.
Line = list[tuple[str, Area]]


@dataclass(frozen=True)
class Row:
    """`points` has None for a ?. `note` has all else that the teacher wrote in the row."""

    student: str
    file: str
    points: list[float | None]
    note: str


def text_in(contents: Contents, cell: Area) -> str:
    value = contents.values.get(cell, "")
    return entry_text(value) if isinstance(value, float) else str(value or "")


def lines_under(contents: Contents, headings: set[str]) -> list[Line]:
    """The other rows of the first sheet on which one row has all these headings."""
    rows: dict[tuple[str, int], list[Area]] = defaultdict(list)
    for cell in sorted(contents.values.keys() | contents.formulas.keys()):
        rows[cell.sheet, cell.top].append(cell)
    for (sheet, top), cells in sorted(rows.items(), key=lambda item: contents.sheets.index(item[0][0])):
        header = {cell.left: tidy(text_in(contents, cell)) for cell in cells}
        if headings <= set(header.values()):
            others = (line for at, line in rows.items() if at[0] == sheet and at[1] != top)
            return [[(header.get(cell.left, ""), cell) for cell in line] for line in others]
    return []


class MarksTable:
    """It is false if the workbook has no table of marks for so many tasks."""

    def __init__(self, contents: Contents, label: str, count: int) -> None:
        self._contents, self._label, self._tasks = contents, label, [str(n) for n in range(1, count + 1)]
        self.lang, self._lines = LANGUAGES[0], []
        for lang in LANGUAGES:
            with speaking(lang):
                if lines := lines_under(contents, {_("Student"), _("File"), *self._tasks}):
                    self.lang, self._lines = lang, lines
                    break

    def __bool__(self) -> bool:
        return bool(self._lines)

    def rows(self) -> list[Row]:
        with speaking(self.lang):
            return list(self._rows())

    def _rows(self) -> Iterator[Row]:
        contents = self._contents
        for line in self._lines:
            # Of two columns with one heading, the first is ours.
            cells = dict(reversed(line))
            texts = {heading: tidy(text_in(contents, cell)) for heading, cell in cells.items()}
            student, file = texts.get(_("Student"), ""), texts.get(_("File"), "")
            ours = [cells.get(heading) for heading in (_("Student"), _("File"), *(self._tasks if file else ()))]
            typed = ((heading, cell) for heading, cell in line if cell not in ours and cell not in contents.formulas)
            written = ((heading, text_in(contents, cell)) for heading, cell in typed)
            notes = [
                text if heading in ("", _("Your notes")) else f"{heading}: {text}"
                for heading, text in written
                if text not in ("", "!", _("not handed in"))
            ]
            points = [self._points(cells.get(task)) for task in self._tasks] if file else []
            if file or (student and len(line) > 1):
                yield Row(student, file, points, "; ".join(notes))

    def _points(self, cell: Area | None) -> float | None:
        value = as_typed(self._contents.values.get(cell)) if cell else None
        if isinstance(value, float):
            return value
        if value == "?" or (value is None and cell not in self._contents.formulas):
            return None
        raise InputError(f"{self._label}: {cell} holds no number. Type the points there, or ?, and grade again.")
