"""The network's sheets."""

from excel_nn.lessons.network import provenance
from excel_nn.lessons.network.model import Model
from excel_nn.lessons.network.pasting import MOST_CLASSES_IN_FRONT, Pasting
from excel_nn.lessons.network.pipeline_prediction import PipelineReader
from excel_nn.lessons.network.pipeline_sheets import draw_steps, outline
from excel_nn.lessons.network.prediction import Predictions, Predictor
from excel_nn.lessons.network.quality import Quality
from excel_nn.lessons.network.spec import Network
from excel_nn.lessons.network.verdict import Verdict
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Gap, Grid, Stack, theme
from excel_nn.teaching.diagram import MOST_NODES_DRAWN, NetworkDiagram
from excel_nn.teaching.page import LessonBook, legend, note

_PANEL_WIDTH = 440


class NetworkSheets:
    def __init__(self, spec: Network, book: LessonBook) -> None:
        self.spec, self.book, (self.model, _trials, scores) = spec, book, spec.trained
        model = self.model
        predictor = Predictor(book, model) if isinstance(model, Model) else PipelineReader(book, model)
        self.predictor = predictor
        for index, reading in enumerate(predictor.readings, 1):
            if reading.feature.categories:
                book.name(f"categories_{index}", reading.categories)
        self.forms = [Pasting(spec, predictor, form) for form in spec.forms]
        self.quality = spec.shown_trials and Quality(predictor, spec.shown_trials, spec.has_percent_target)
        self.verdict = scores and Verdict(predictor, scores, spec.has_percent_target)

    def _diagram(self, rows: int) -> Block:
        """With the signals of the first new row."""
        first = self.forms[0].rows
        assert isinstance(first, Predictions) and isinstance(self.predictor, Predictor)
        signals = [
            first.if_usable(each, 0)[0, : MOST_NODES_DRAWN + 1].kept(theme.NUMBER.digits(3)).row()
            for each in [*first.signals, first.sums]
        ]
        by_input = [layer.weights.grid() for layer in self.predictor.layers]
        self.book.tuck_away(Grid(signals))
        return NetworkDiagram(self.book, signals, by_input, rows=rows, width=_PANEL_WIDTH).chart

    def _panel(self) -> list[Block]:
        model, panel = self.model, self.verdict.panel() if self.verdict else []
        if model.watched is not None:
            advice = _("The answer is “{label}” from this probability up. Lower it to find more.")
            panel += [
                Grid.fields(self.book.field("threshold")),
                note(advice.format(label=model.classes[model.watched])),
            ]
        elif self.verdict and 0 < len(model.classes) <= MOST_CLASSES_IN_FRONT:
            panel.append(self.verdict.classes(with_intervals=False))
        panel += [Gap()] * bool(panel) + provenance.summary(self.spec)
        if not isinstance(model, Model):
            panel += outline(model)
        if self.quality and not model.classes:
            panel.append(self.quality.chart(rows=11, width=_PANEL_WIDTH))
        elif isinstance(model, Model):
            panel.append(self._diagram(rows=8 if self.quality else 16))
        return [*panel, legend()]

    def _draw_forms(self) -> None:
        book, (first, *others) = self.book, self.forms
        count, has_unused = self.spec.new_rows, len(first.form.columns) > len(self.model.features)
        of_features = _("Type or paste up to {rows} rows under their headings, and read the answers beside them.")
        of_table = _("Paste up to {rows} whole rows of your table, or fill in only the columns with bold headings.")
        summary = (of_table if first.form.rows == "table_rows" or has_unused else of_features).format(rows=count)
        if others:
            summary += " " + _("The next sheet takes rows that have only those columns.")
        panel = Stack(*self._panel(), width=_PANEL_WIDTH)
        if isinstance(self.model, Model):
            title, workings, method = (
                _("A trained network, in formulas"),
                _("Layers"),
                _("The last node's sum is the answer."),
            )
            if self.model.classes:
                method = _("A class's probability is its EXP over the sum of all of them.")
        else:
            title, workings = _("{model}, in formulas").format(model=self.model.title), _("Rows")
            method = _("The steps follow each other from left to right.")
        book.page(_("Predict"), title, summary, Beside(panel, *first.blocks()))
        first.draw_workings(workings, method)
        for form in others:
            title = _("Rows that have only the features")
            book.page(_("Features only"), title, of_features.format(rows=count), Beside(*form.blocks()))
            form.draw_workings(workings + " 2", method)

    def draw(self) -> None:
        book = self.book
        self._draw_forms()
        if details := [*provenance.details(self.spec), *(self.verdict.details() if self.verdict else [])]:
            summary = _("All as built, on rows that had no part in training. From and to are 95% intervals.")
            book.page(_("Details"), _("The columns and the scores in full"), summary, *details, is_long=True)
        if self.quality:
            self.quality.draw()
        if isinstance(self.predictor, Predictor):
            self._draw_network(self.predictor)
        else:
            draw_steps(self.predictor)

    def _draw_network(self, predictor: Predictor) -> None:
        book, model = self.book, predictor.model
        book.page(
            _("Coding"),
            _("How raw values become inputs"),
            _("A number becomes (x − centre) / divisor. A text becomes a 1 for its category and a 0 for each other."),
            predictor.scaling_tables(),
            is_long=True,
        )
        activation = {"sigmoid": _("sigmoid"), "relu": "ReLU", "tanh": "tanh", "identity": "f(x) = x"}[model.activation]
        sizes = "–".join(map(str, model.architecture.sizes))
        book.page(
            _("Weights"),
            _("The trained weights"),
            _("The network is {sizes}.").format(sizes=sizes)
            + " "
            + _("A row for each node, and a column for each of its inputs. The activation is {name}.").format(
                name=activation
            ),
            *predictor.weight_tables(),
            is_long=True,
        )


def draw(spec: Network, book: LessonBook) -> None:
    NetworkSheets(spec, book).draw()
