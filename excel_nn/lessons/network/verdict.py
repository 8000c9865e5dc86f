"""The scores that a reader should go by, with their intervals."""

from collections.abc import Callable, Iterable

from excel_nn.lessons.network.prediction import Reader
from excel_nn.lessons.network.quality import score_labels
from excel_nn.lessons.network.reading import WORDS
from excel_nn.lessons.network.scores import NO_SHARE, Cut, Scores
from excel_nn.lessons.network.subject import THRESHOLDS
from excel_nn.locales import _
from excel_nn.reference.intervals import Estimate
from excel_nn.sheet import Block, Cell, Cells, Grid, Operand, Text, phrase, theme
from excel_nn.sheet.functions import IF, INDEX
from excel_nn.sheet.layout import Column, Item, headers
from excel_nn.teaching.page import note, section

_SHARE = theme.NUMBER.percent()
_LONGEST_LABEL = 24


def _figures(estimate: Estimate | None) -> Iterable[Operand]:
    return estimate or [NO_SHARE] * 3


def _with_interval(title: str) -> list[str]:
    return [title, _("from"), _("to")]


class Verdict:
    """The scores were found in Python, since most come from networks that were trained only for them."""

    def __init__(self, predictor: Reader, scores: Scores, in_percent: bool) -> None:
        self.book, self.model, self.predictor, self.scores = predictor.book, predictor.model, predictor, scores
        self._in_percent = in_percent
        self._by_threshold: list[Column] = []
        is_useful = Cell(int(scores.is_useful), theme.INDEX)
        self.book.tuck_away(Grid.table((_("Better than guessing"), is_useful)))
        words = IF(is_useful, "", _("As far as these rows show, it does no better than guessing."))
        self._warning = self.book.name("quality_warning", Cell(words, theme.NOTE))
        self.book.highlight(self._warning, lambda _index: self._warning.differs(""), theme.BAD)

    def _at_threshold(
        self, titles: list[str], of: Callable[[Cut], Iterable[Operand]], look: theme.Look
    ) -> list[Operand]:
        table = Cells.grid(map(of, self.scores.cuts), look)
        self._by_threshold.append((titles, table))
        return [INDEX(column, self.predictor.percent) for column in table.columns]

    def _line(self, figures: Iterable[Operand], leads: bool) -> Cells:
        looks = [theme.ANSWER if leads else theme.RESULT, theme.NUMBER, theme.NUMBER]
        if self.model.classes or self._in_percent:
            return Cells.row(map(Cell, figures, (look.percent(2 if self._in_percent else 1) for look in looks)))
        return self.book.round_display(Cells.row(map(Cell, figures, (look.any_size(72) for look in looks))), 4)

    def _of_watched(self, watched: int) -> tuple[Block, list[list[Item]]]:
        label = str(self.model.classes[watched])
        label = label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + "…"
        found, alarms = self._at_threshold(
            [_("Found"), _("False\nalarms")], lambda cut: (cut.found, cut.named - cut.found), theme.INDEX
        )
        sentence = _("Of {rows} rows of “{label}” it finds {found}. False alarms: {alarms}.")
        rows = self.scores.classes[watched].rows
        headline = Text(Cell(phrase(sentence, rows=str(rows), label=label, found=found, alarms=alarms), theme.VERDICT))
        recall = self._at_threshold(_with_interval(_("Recall")), lambda cut: _figures(cut.recall), _SHARE)
        precision = self._at_threshold(_with_interval(_("Precision")), lambda cut: _figures(cut.precision), _SHARE)
        return headline, [
            [_("Recall: share found"), *self.book.name("expected_recall", self._line(recall, True))],
            [_("Precision: true alarms"), *self.book.name("expected_precision", self._line(precision, True))],
        ]

    def panel(self) -> list[Block]:
        model, scores = self.model, self.scores
        blocks: list[Block] = [Text(_("What to expect on new rows"), theme.HEADING)]
        rows: list[list[Item]] = [[None, *headers([_("Score"), _("95%: from"), _("to")])]]
        figures: Iterable[Operand] = scores.score
        if not scores.is_useful:
            blocks.append(Text(self._warning))
        if model.watched is not None:
            headline, lines = self._of_watched(model.watched)
            blocks.append(headline)
            rows += lines
            figures = self._at_threshold(_with_interval(_("Right\nanswers")), lambda cut: cut.accuracy, _SHARE)
        name = "expected_accuracy" if model.classes else "expected_rmse"
        ours, guessers = score_labels(model)
        rows.append([ours, *self.book.name(name, self._line(figures, model.watched is None))])
        rows.append([guessers, *self._line([scores.baseline], False)])
        blocks.append(Grid(rows))
        return [*blocks, note(self._method())]

    def _method(self) -> str:
        scores = self.scores
        if scores.way == "time":
            return _("As built, on the latest {count} rows, which it never saw.").format(count=scores.rows)
        how = _("As built, on {count} rows that it never saw.")
        if scores.splits > 1:
            how = _("As built, on {count} rows, held out in turn in {splits} splits.")
        whole = " " + _("Each group was held out whole.") if scores.way == "groups" else ""
        return how.format(count=scores.rows, splits=scores.splits) + whole

    def classes(self, with_intervals: bool) -> Block:
        each, count = self.scores.classes, 3 if with_intervals else 1
        recall, precision = (
            Cells.grid(([*_figures(it)][:count] for it in estimates), _SHARE)
            for estimates in ([it.recall for it in each], [it.precision for it in each])
        )
        return Grid.table(
            (_("Class"), Cells.column(self.model.classes, WORDS)),
            (_("Rows"), Cells.column((it.rows for it in each), theme.INDEX)),
            (_with_interval(_("Recall"))[:count], recall),
            (_with_interval(_("Precision"))[:count], precision),
        )

    def details(self) -> list[Block]:
        """Call it after `panel`."""
        blocks: list[Block] = [Text(self._warning)] if self.scores.is_useful else []
        if self.model.classes:
            meaning = _(
                "Recall: the share of a class that is found. Precision: the share of such answers that are right."
            )
            at_half = [note(_("At a threshold of 50%."))] * bool(self._by_threshold)
            blocks.append(section(_("Each class"), note(meaning), *at_half, self.classes(with_intervals=True)))
        if self._by_threshold:
            steps = Cells.column((percent / 100 for percent in THRESHOLDS), theme.INDEX.percent(0))
            blocks.append(section(_("Each threshold"), Grid.table((_("Threshold"), steps), *self._by_threshold)))
        return blocks
