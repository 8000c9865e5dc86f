"""The worksheet as it was handed out, and where its cells are in a returned file."""

from collections.abc import Hashable, Mapping

from excel_nn.classroom.worksheet import draw_worksheet, hallmarks
from excel_nn.locales import speaking
from excel_nn.sheet.placing import lay_out
from excel_nn.sheet.shapes import texts_by_position
from excel_nn.teaching.exercise import Exercise
from excel_nn.xlsx import Area
from excel_nn.xlsx.alignment import Alignment
from excel_nn.xlsx.formula_text import Splitter

Places = dict[str, Area]
Labels = Mapping[Area, Hashable]


class Form:
    """The solved worksheet of one language: where each named cell was, and the right formulas."""

    def __init__(self, exercise: Exercise, lang: str) -> None:
        with speaking(lang):
            book, paper = draw_worksheet(exercise, is_solved=True)
            self.hallmarks = hallmarks(exercise)
        (canvas,) = lay_out(book)
        self.sheet, self.tasks, self.givens = canvas.name, [task.name for task in paper.tasks], list(paper.given)
        self.places = {name: cell.area for name, cell in book.names.items()}
        self.labels: Labels = {
            cell.area: cell.content for cell in canvas.cells if isinstance(cell.content, str) and not cell.name
        }
        splitter = Splitter([self.sheet], {("", name): area.absolute() for name, area in self.places.items()})
        texts = texts_by_position(canvas.shapes)
        self.formulas = {name: splitter.formula(texts[self.places[name][1:3]], self.sheet) for name in self.tasks}

    def is_like(self, labels: Labels) -> bool:
        wanted = set(self.labels.values())
        return 2 * len(wanted & set(labels.values())) > len(wanted)

    def places_on(self, sheet: str, labels: Labels) -> Places:
        moved = Alignment(self.labels, labels, ({}, {}), ([self.sheet], [sheet]))
        return {name: moved.by_lines(area) for name, area in self.places.items()}
