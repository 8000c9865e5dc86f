"""The network's sheets."""

from dataclasses import replace

from excel_nn.lessons.network.model import RAW_NUMBER
from excel_nn.lessons.network.prediction import MISSING, Predictions, Predictor
from excel_nn.lessons.network.quality import Quality
from excel_nn.lessons.network.spec import Network
from excel_nn.locales import _, number
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Gap, Grid, Stack, Text, phrase, theme
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import IF, IFERROR, INDEX, LEFT, SUMPRODUCT
from excel_nn.sheet.layout import Column, headers
from excel_nn.sheet.measuring import text_width
from excel_nn.sheet.rules import Choice, NumberOrNothing
from excel_nn.teaching.diagram import MOST_NODES_DRAWN, NetworkDiagram
from excel_nn.teaching.page import LessonBook, counting, legend, note
from excel_nn.tensor import per_cell, tensor, whole_lines

_MOST_CLASSES_IN_FRONT = 5
_PANEL_WIDTH = 380
_WARNING = "(!) "


class NetworkSheets:
    def __init__(self, spec: Network, book: LessonBook) -> None:
        self.spec, self.book, self.model = spec, book, spec.trained[0]
        model, first = self.model, spec.first_rows()
        self.predictor = predictor = Predictor(book, model)
        rules = [
            Choice(book.name(f"categories_{index}", it.categories).name, tuple(it.feature.categories))
            if it.feature.categories
            else NumberOrNothing(RAW_NUMBER.low, RAW_NUMBER.high)
            for index, it in enumerate(predictor.readings, 1)
        ]
        empty = [[None] * len(model.features)] * (spec.new_rows - len(first))
        self.new = book.free_input("new_samples", [*first, *empty], rules, _("New rows"))
        for column, feature in zip(self.new.columns, model.features, strict=True):
            column[0].look = replace(
                theme.INPUT, width=max([64, *(min(200, text_width(it, theme.INPUT)) for it in feature.categories)])
            )
        self.names = headers(feature.name for feature in model.features)
        self.rows = Predictions(predictor, self.new)
        self.faults = self.rows.first_unusable()
        self.filled = Cells.column((IFERROR(SUMPRODUCT(row.differs("") * 1), 1) for row in self.new.rows), theme.INDEX)
        look = theme.RESULT.any_size(180)
        self.takes_text = Cells.row((int(bool(feature.categories)) for feature in model.features), theme.INDEX)
        messages = per_cell(self._message, self.faults, whole_lines(self.rows.read)[:, None], tensor(self.filled))
        answers = self.rows.if_usable(self.rows.answers, messages)
        self.answers = book.name("predictions", answers.kept(look).column())
        book.highlight(self.answers, lambda index: LEFT(self.answers[index], len(_WARNING)).equals(_WARNING), theme.BAD)
        if not model.classes:
            book.round_display(self.answers, 5)
        self.probabilities = None
        if model.classes:
            shares = self.rows.probabilities.kept(theme.NUMBER.percent()).grid()
            self.probabilities = book.name("probabilities", shares)
        self.quality = spec.shown_trials and Quality(book, predictor, spec.shown_trials)

    def _message(self, fault: Expr, read: Expr, filled: Expr) -> Expr:
        name = INDEX(self.names, fault)
        takes_text = INDEX(self.takes_text, fault).equals(1)
        wrong = IF(
            takes_text, phrase(_("Unknown: {column}"), column=name), phrase(_("Not a number: {column}"), column=name)
        )
        message = IF(INDEX(read, fault).equals(MISSING), phrase(_("Missing: {column}"), column=name), wrong)
        return IF(filled > 0, chain("&", [_WARNING, message]), "")

    def _diagram(self, rows: int) -> NetworkDiagram:
        """With the signals of the first new row."""
        self._signals = [
            self.rows.if_usable(signals, 0)[0, : MOST_NODES_DRAWN + 1].kept(theme.NUMBER.digits(3)).row()
            for signals in [*self.rows.signals, self.rows.sums]
        ]
        by_input = [layer.weights.grid() for layer in self.predictor.layers]
        return NetworkDiagram(self.book, self._signals, by_input, rows=rows, width=_PANEL_WIDTH)

    def _quality_panel(self, quality: Quality) -> list[Block]:
        assert self.spec.overall
        total, *scores = self.spec.overall
        heading = _("On {count} rows that it never saw").format(count=len(quality.actual))
        blocks = [Text(heading, theme.HEADING), quality.scores(), Text(quality.warning())]
        if total > len(quality.actual):
            ours, guessers = (
                f"{number(round(100 * it, 1))}%" if self.model.classes else number(float(f"{it:.4g}")) for it in scores
            )
            whole = _("On all {count} held-out rows, as built: {ours} against {baseline}.")
            blocks.append(note(whole.format(count=total, ours=ours, baseline=guessers)))
        return blocks

    def draw(self) -> None:
        book, model, quality = self.book, self.model, self.quality
        is_small = len(model.classes) <= _MOST_CLASSES_IN_FRONT
        shares: list[Column] = (
            [([str(label) for label in model.classes], self.probabilities)] if self.probabilities is not None else []
        )
        answers = Grid.table((model.target, self.answers), *shares * is_small)
        below = book.end_of_table(_("New rows"), len(model.features), self.spec.new_rows)
        table = Grid([self.names, *self.new.rows, *below.rows])
        panel = self._quality_panel(quality) if quality else []
        if quality and model.classes and is_small:
            panel.append(quality.matrix())
        diagram = None if quality and not model.classes else self._diagram(rows=11 if quality else 18)
        if diagram:
            panel += [Gap(), diagram.chart]
        elif quality:
            panel += [Gap(), quality.chart(rows=16, width=_PANEL_WIDTH)]
        panel += [Gap(), legend()]
        book.page(
            _("Predict"),
            _("A trained network, in formulas"),
            _(
                "Type or paste up to {rows} raw rows into the yellow cells, and read the answers beside them. "
                "The network is {sizes}."
            ).format(rows=self.spec.new_rows, sizes="–".join(map(str, model.architecture.sizes))),
            Beside(
                Stack(*panel, width=_PANEL_WIDTH),
                Stack(Text(_("Answer"), theme.HEADING), answers),
                Stack(Text(_("New rows"), theme.HEADING), table),
            ),
        )
        if quality:
            quality.draw(*([] if is_small else [quality.matrix(), Gap()]))
        book.page(
            _("Coding"),
            _("How raw values become inputs"),
            _("A number becomes (x − centre) / divisor. A text becomes a 1 for its category and a 0 for each other."),
            self.predictor.scaling_tables(),
        )
        book.page(
            _("Weights"),
            _("The trained weights"),
            _("A row for each node, and a column for each of its inputs. The activation is {name}.").format(
                name=self._activation()
            ),
            *self.predictor.weight_tables(),
        )
        self._draw_workings([] if is_small else shares)
        if diagram:
            book.tuck_away(Grid(self._signals))

    def _activation(self) -> str:
        return {"sigmoid": _("sigmoid"), "relu": "ReLU", "tanh": "tanh", "identity": "f(x) = x"}[self.model.activation]

    def _draw_workings(self, shares: list[Column]) -> None:
        rows = counting(self.spec.new_rows)
        columns: list[Column] = [
            (_("Row"), rows),
            *shares,
            (_("Cells\nfilled"), self.filled),
            (_("First\nunusable"), self.faults.column()),
            (self.predictor.titles(), self.rows.cells.row()),
        ]
        self.book.workings(
            _("Layers"),
            _("Each new row, from its raw values to its answer"),
            _("A class's probability is its EXP over the sum of all of them.")
            if self.model.classes
            else _("The last node's sum is the answer."),
            Beside(Grid.table(*columns), Grid([[Cell(_("Holds text"), theme.LABEL)], self.takes_text])),
            freeze_above=rows[0],
        )


def draw(spec: Network, book: LessonBook) -> None:
    NetworkSheets(spec, book).draw()
