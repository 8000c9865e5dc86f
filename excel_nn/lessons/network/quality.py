"""The held-out rows, worked by the same formulas as new ones, and the scores that follow from them."""

from dataclasses import replace

from excel_nn.lessons.network.model import Trials
from excel_nn.lessons.network.prediction import Predictions, Predictor
from excel_nn.lessons.network.spec import USEFUL_RMSE
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Chart, Grid, Series, Stack, theme
from excel_nn.sheet.charts import zoomed_axis
from excel_nn.sheet.functions import COUNTIF, COUNTIFS, IF, MAX, MIN, SQRT, SUMPRODUCT, SUMXMY2
from excel_nn.sheet.layout import Column, Item, headers
from excel_nn.teaching.page import LessonBook, note

_MOST_CLASSES_IN_MATRIX = 30
_WORDS = theme.NUMBER.for_words()


class Quality:
    def __init__(self, book: LessonBook, predictor: Predictor, trials: Trials) -> None:
        self.book, self.predictor, self.trials = book, predictor, trials
        classes, count = predictor.model.classes, len(trials.targets)
        self.samples = Cells.grid(trials.samples, _WORDS)
        self.rows = Predictions(predictor, self.samples)
        if classes:
            self.actual = Cells.column((classes.index(target) + 1 for target in trials.targets), theme.INDEX)  # type: ignore[arg-type]
            self.guess = Cell(classes.index(trials.guess) + 1, theme.INDEX)  # type: ignore[arg-type]
            self.predicted = self.rows.winners.kept(theme.RESULT).column()
            ours, guessers = (
                SUMPRODUCT(self.predicted.equals(self.actual) * 1) / count,
                COUNTIF(self.actual, self.guess) / count,
            )
            self.ours = book.name("held_out_accuracy", Cell(ours, theme.ANSWER.percent()))
            self.guessers = book.name("baseline_accuracy", Cell(guessers, theme.RESULT.percent()))
        else:
            self.actual, self.guess = Cells.column(trials.targets), Cell(trials.guess, theme.NUMBER.any_size(96))
            self.predicted = self.rows.answers.kept(theme.RESULT.any_size(96)).column()
            ours, guessers = SUMXMY2(self.predicted, self.actual), SUMPRODUCT((self.actual - self.guess) ** 2)
            self.ours = book.name("held_out_rmse", Cell(SQRT(ours / count), theme.ANSWER.any_size(84)))
            self.guessers = book.name("baseline_rmse", Cell(SQRT(guessers / count), theme.RESULT.any_size(84)))
            for cells in (self.ours, self.guessers, self.predicted, self.guess):
                book.round_display(cells, 4)
            self.diagonal = Cells.column([MIN(self.actual), MAX(self.actual)])

    def scores(self) -> Block:
        if self.predictor.model.classes:
            return Grid.fields((_("The network is right in"), self.ours), (_("The commonest class, in"), self.guessers))
        return Grid.fields((_("RMSE of the network"), self.ours), (_("RMSE of the mean"), self.guessers))

    def warning(self) -> Cell:
        is_useful = (
            self.ours > self.guessers if self.predictor.model.classes else self.ours < USEFUL_RMSE * self.guessers
        )
        warning = Cell(IF(is_useful, "", _("The network does no better than guessing.")), theme.NOTE)
        self.book.highlight(warning, lambda _index: warning.differs(""), theme.BAD)
        return self.book.name("quality_warning", warning)

    def matrix(self) -> Block:
        classes = self.predictor.model.classes
        if len(classes) > _MOST_CLASSES_IN_MATRIX:
            return Stack()
        looks = theme.INDEX, replace(theme.RESULT, width=theme.INDEX.width)
        numbers = range(1, len(classes) + 1)
        rows: list[list[Item]] = [[None, *headers(map(str, classes))]]
        for label, row in zip(classes, numbers, strict=True):
            counts = (Cell(COUNTIFS(self.actual, row, self.predicted, each), looks[each == row]) for each in numbers)
            rows.append([Cell(str(label), theme.HEADER), *counts])
        return Stack(note(_("Rows: the true class. Columns: the network's answer.")), Grid(rows))

    def chart(self, rows: int, width: int) -> Block:
        least, most = float(min(self.trials.targets)), float(max(self.trials.targets))
        series = [
            Series(_("Rows"), self.actual, self.predicted, marker="circle", size=7 if len(self.actual) < 150 else 4),
            Series(_("Exact"), self.diagonal, self.diagonal, theme.MUTED, line=1),
        ]
        axes = zoomed_axis(_("Actual"), least, most), zoomed_axis(_("Predicted"), least, most)
        return Chart(_("Predicted against actual"), series, *axes, rows=rows, width=width)

    def draw(self, *top: Block) -> None:
        model = self.predictor.model
        suffix = f"\n{_('Class no.')}" if model.classes else ""
        columns: list[Column] = [
            (_("Actual") + suffix, self.actual),
            (_("Predicted") + suffix, self.predicted),
            ([feature.name for feature in model.features], self.samples),
            (self.predictor.titles(), self.rows.cells.row()),
        ]
        self.book.page(
            _("Held out"),
            _("Rows that the network never saw"),
            _("They were set aside before training, and had no part in it or in the scaling."),
            *top,
            Beside(
                Grid.table(*columns),
                Grid.table((_("Baseline's answer"), [self.guess])),
                *([] if model.classes else [Grid.table((_("Exact"), self.diagonal))]),
            ),
        )
