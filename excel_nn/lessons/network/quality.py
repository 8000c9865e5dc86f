"""The held-out rows, worked by the same formulas as new ones, and the scores that follow from them."""

from dataclasses import replace

from excel_nn.lessons.network.model import AnyModel, Model, Trials
from excel_nn.lessons.network.prediction import Reader
from excel_nn.lessons.network.reading import WORDS
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Series, Stack, theme
from excel_nn.sheet.charts import zoomed_axis
from excel_nn.sheet.functions import COUNTIF, COUNTIFS, MAX, MIN, SQRT, SUMPRODUCT, SUMXMY2
from excel_nn.sheet.layout import Column, Item, headers
from excel_nn.teaching.page import note
from excel_nn.tensor import tensor

_MOST_CLASSES_IN_MATRIX = 30


def score_labels(model: AnyModel) -> tuple[str, str]:
    """The model's and the guesser's."""
    if model.classes:
        return _("Share of right answers"), _("With the commonest class")
    return _("RMSE of the network") if isinstance(model, Model) else _("RMSE of the model"), _("RMSE of the mean")


class Quality:
    def __init__(self, predictor: Reader, trials: Trials, in_percent: bool) -> None:
        self.book, self.predictor, self.trials = predictor.book, predictor, trials
        book, classes, rest = predictor.book, predictor.model.classes, trials.rest
        self.samples = Cells.grid(trials.samples, WORDS)
        self.rows = predictor.predictions(tensor(self.samples))
        self.rest = Cells.column([rest.ours, rest.guessers] if rest.rows else [], theme.NUMBER.any_size(96))
        look = theme.RESULT.percent(2 if in_percent else 1) if classes or in_percent else theme.RESULT.any_size(96)
        self.actual = Cells.column(trials.targets, WORDS if classes else theme.NUMBER.formatted_like(look))
        self.predicted = self.rows.answers.kept(theme.RESULT.for_words() if classes else look).column()
        if classes:
            self.numbers = Cells.column((classes.index(target) + 1 for target in trials.targets), theme.INDEX)  # type: ignore[arg-type]
            self.guess = Cell(classes.index(trials.guess) + 1, theme.INDEX)  # type: ignore[arg-type]
            self.winners = self.rows.winners.column()
            totals = [SUMPRODUCT(self.winners.equals(self.numbers) * 1), COUNTIF(self.numbers, self.guess)]
        else:
            self.guess = Cell(trials.guess, theme.NUMBER.formatted_like(look).any_size(96))
            totals = [SUMXMY2(self.predicted, self.actual), SUMPRODUCT((self.actual - self.guess) ** 2)]
            self.diagonal = Cells.column([MIN(self.actual), MAX(self.actual)])

        def score(index: int, name: str) -> Cell:
            mean: Expr = (totals[index] + self.rest[index] if rest.rows else totals[index]) / trials.count
            return book.name(f"{name}_{'accuracy' if classes else 'rmse'}", Cell(mean if classes else SQRT(mean), look))

        self.scores = score(0, "held_out"), score(1, "baseline")
        for cells in () if classes or in_percent else (*self.scores, self.predicted, self.guess):
            book.round_display(cells, 4)

    def _matrix(self) -> list[Block]:
        classes = self.predictor.model.classes
        if not 0 < len(classes) <= _MOST_CLASSES_IN_MATRIX:
            return []
        looks = theme.INDEX, replace(theme.RESULT, width=theme.INDEX.width)
        numbers = range(1, len(classes) + 1)
        rows: list[list[Item]] = [[None, *headers(map(str, classes))]]
        for label, row in zip(classes, numbers, strict=True):
            counts = (Cell(COUNTIFS(self.numbers, row, self.winners, each), looks[each == row]) for each in numbers)
            rows.append([Cell(str(label), theme.HEADER), *counts])
        return [note(_("The rows below. Down: the true class. Across: the model's answer.")), Grid(rows), Gap()]

    def chart(self, rows: int, width: int) -> Block:
        least, most = float(min(self.trials.targets)), float(max(self.trials.targets))
        series = [
            Series(_("Rows"), self.actual, self.predicted, marker="circle", size=7 if len(self.actual) < 150 else 4),
            Series(_("Exact"), self.diagonal, self.diagonal, theme.MUTED, line=1),
        ]
        axes = zoomed_axis(_("Actual"), least, most), zoomed_axis(_("Predicted"), least, most)
        return Chart(_("Predicted against actual"), series, *axes, rows=rows, width=width, legend=False)

    def draw(self) -> None:
        model, trials = self.predictor.model, self.trials
        columns: list[Column] = [
            (_("Actual"), self.actual),
            (_("Predicted"), self.predicted),
            ([feature.name for feature in model.features], self.samples),
            (self.rows.titles, self.rows.cells.row()),
        ]
        aside = [Grid.table((_("Baseline's answer"), [self.guess]))]
        if model.classes:
            columns.append((_("Actual") + "\n" + _("Class no."), self.numbers))
        else:
            aside.append(Grid.table((_("Exact"), self.diagonal)))
        summary = _("These {count} rows were set aside before training, and had no part in it or in the scaling.")
        top: list[Block] = [Grid.fields(*zip(score_labels(model), self.scores, strict=True)), Gap()]
        if trials.rest.rows:
            aside.append(Grid.table((_("Totals of the\nother rows"), self.rest)))
            part = _("Only {shown} are shown and worked here. The scores count the others too, as built.")
            top.insert(0, note(part.format(shown=len(trials.targets))))
        self.book.page(
            _("Held out"),
            _("Rows that the model never saw"),
            summary.format(count=trials.count),
            Stack(*top, *self._matrix()),
            Beside(Grid.table(*columns), *aside),
            is_long=True,
        )
