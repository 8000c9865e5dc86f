"""The worksheet as it was handed out, with its right formulas and their usual slips."""

from collections.abc import Mapping

from excel_nn.classroom.layouts import Labels, Layout, list_layouts
from excel_nn.classroom.worksheet import draw_worksheet, hallmarks
from excel_nn.engines.formulas.engine import Calculator
from excel_nn.locales import speaking
from excel_nn.sheet import Expr
from excel_nn.sheet.placing import lay_out
from excel_nn.sheet.rendering import Renderer, render
from excel_nn.teaching.exercise import Exercise
from excel_nn.xlsx import Value
from excel_nn.xlsx.formula_text import Formula, Splitter


class Form:
    """The solved worksheet of one language. `printed` has the texts of each of its layouts."""

    def __init__(self, exercise: Exercise, lang: str) -> None:
        with speaking(lang):
            book, paper = draw_worksheet(exercise, is_solved=True)
            own_texts = hallmarks(exercise)
        (canvas,) = lay_out(book)
        self.tasks, self.givens = list(paper.blanks), list(paper.given)
        self.places = {name: cell.area for name, cell in book.names.items()}
        labels = {cell.area: cell.content for cell in canvas.cells if isinstance(cell.content, str) and not cell.name}
        self._layouts = [Layout(self.places, labels, own_texts), *list_layouts(exercise, lang, self.places)]
        self.printed = {text for layout in self._layouts for text in layout.labels.values()}
        splitter, renderer = Splitter([canvas.name], {}), Renderer(canvas.name)

        def split(formula: Expr) -> Formula:
            return splitter.formula(render({(1, 1): formula}, renderer)[1, 1], canvas.name)

        self.formulas = {task.name: split(task.formula) for task in paper.tasks}
        self.slips = {task.name: [(kind, split(it)) for kind, it in task.wrong_formulas()] for task in paper.tasks}

    def layout_like(self, labels: Labels) -> Layout | None:
        best = max(self._layouts, key=lambda layout: layout.likeness(labels))
        return best if best.likeness(labels) > 0.5 else None

    def value(self, formula: Formula, known: Mapping[str, Value]) -> Value:
        """Of one of its formulas, on these givens and answers. Nothing, unless all that it reads are numbers."""
        own = {self.places[name]: value for name, value in known.items()}
        if all(isinstance(own.get(cell), float | bool) for area in formula.reads for cell in area.cells()):
            return Calculator(own.get).evaluate(formula.reads[0], formula)
        return None
