"""The RBF network's first sheet."""

from excel_nn.lessons.rbf.decision_map import DecisionMap
from excel_nn.lessons.rbf.neurons import DIRECTION_EQUATION, DISTANCE_EQUATION, Neurons
from excel_nn.lessons.rbf.samples_chart import samples_chart
from excel_nn.lessons.rbf.spec import Rbf
from excel_nn.lessons.rbf.voting import class_sum, leaders, winner_or_tie
from excel_nn.locales import _, number
from excel_nn.sheet import Beside, Block, Cell, Cells, Gap, Grid, Stack, Text, theme
from excel_nn.sheet.functions import IF, OFFSET
from excel_nn.sheet.layout import Item
from excel_nn.teaching.page import LessonBook, counting, legend, note, prompts, section

_MOST_FEATURES_ABOVE_CLASSES = 8
# With more features and classes than this, an answer that came last would be off the screen.
_MOST_ROWS_ABOVE_ANSWER = 7


class RbfSheets:
    def __init__(self, spec: Rbf, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.neurons = neurons = Neurons(spec, book)
        self.numbers = counting(len(spec.labels))
        # Classes called 1, 2, 3 need no second column for their names.
        self.named = spec.labels != list(range(1, len(spec.labels) + 1))
        self.labels = Cells.column(spec.labels, theme.NUMBER.for_words()) if self.named else self.numbers

        def by_class(cells: Cells, look: theme.Look) -> Cells:
            return Cells.column((class_sum(neurons.classes, each, cells) for each in self.numbers), look)

        self.sums = book.name("class_sums", by_class(neurons.activations, theme.RESULT.digits(4)))
        self.shares = book.name("class_shares", by_class(neurons.shares, theme.RESULT.percent()))
        self.leaders = book.composed(leaders(self.shares), theme.INDEX.digits(0))
        self.winner = book.name("winner_number", Cell(winner_or_tie(self.shares, self.leaders), theme.NUMBER.digits(0)))
        answer = IF(self.winner.equals(0), _("Tie"), OFFSET(self.labels, self.winner - 1, 0, 1, 1))
        # On somebody's own table other cells may read the answer, so it goes blank while an input is unusable.
        self.answer = book.name("predicted_class", (Cell if spec.has_switch else book.composed)(answer, theme.ANSWER))

    def draw(self) -> None:
        spec, book, neurons = self.spec, self.book, self.neurons
        regions = DecisionMap(neurons, len(self.numbers)) if spec.has_map else None
        answer: list[tuple[Item, Cell]] = [(_("Its class"), self.answer)]
        ends_with_answer = len(neurons.features) + len(self.numbers) <= _MOST_ROWS_ABOVE_ANSWER
        fields = [*([] if ends_with_answer else answer), *zip(neurons.features, neurons.unknown, strict=True)]
        form = section(_("1. Which class is this sample?"), Grid.fields(*fields))
        steps = Stack(self._loudness(), self._votes(answer if ends_with_answer else []), width=380)
        in_one_panel = len(neurons.features) <= _MOST_FEATURES_ABOVE_CLASSES
        chart = samples_chart(neurons, self.winner, rows=17, width=430 if regions or not in_one_panel else 800)
        panels: list[Block] = [
            *([Stack(form, steps)] if in_one_panel else [form, steps]),
            Stack(chart, self._prompts()),
        ]
        summary = _(
            "Each known sample is a neuron that votes for its class: the nearer the unknown sample, the louder."
        )
        if spec.has_switch:
            summary = _(
                "Each known sample is a neuron that votes for its class. It compares directions from (0, 0): "
                "the smaller the angle to the unknown sample, the louder. Or switch to distance."
            )
        book.page(
            _("RBF network"),
            _("An RBF network: similar samples vote"),
            summary,
            Beside(*panels, *([Stack(regions.picture(), legend())] if regions else [])),
        )
        neurons.draw(self.labels if self.named else None, *[self._accuracy()] * spec.has_switch)
        if regions:
            regions.draw_workings()

    def _loudness(self) -> Block:
        neurons, heading = self.neurons, _("2. How loudly does each neuron vote?")
        if neurons.comparison is None:
            return section(
                heading,
                note(f"φ = EXP({DISTANCE_EQUATION})"),
                Grid.fields(self.book.field("sigma")),
                note(self._accuracy()),
            )
        widths = Cells.column([neurons.sigma, neurons.distance_sigma])
        equations = Cells.column((f"φ = EXP({it})" for it in (DIRECTION_EQUATION, DISTANCE_EQUATION)), theme.OVERFLOW)
        key = _("w and x: the two samples at length 1. d: their distance.")
        rows = zip(
            [self.book.inputs[name].label for name in ("sigma", "distance_sigma")], widths, equations, strict=True
        )
        return section(heading, Grid.fields(self.book.field("comparison")), Grid(rows), note(key))

    def _votes(self, answer: list[tuple[Item, Cell]]) -> Block:
        columns = [(_("Class no."), self.numbers)] if self.named else []
        self.book.highlight(self.shares, lambda index: self.numbers[index].equals(self.winner), theme.ANSWER)
        return Stack(
            Text(_("3. The vote"), theme.HEADING),
            note(_("SUMIF adds up φ by class. MATCH finds the largest share, and OFFSET fetches its name.")),
            Grid.table((_("Class"), self.labels), ("Σφ", self.sums), (_("Share"), self.shares), *columns),
            Gap(),
            Grid.fields((_("Classes in the lead"), self.leaders), (_("Winner no. (0: a tie)"), self.winner), *answer),
        )

    def _accuracy(self) -> str:
        scoring = self.spec.scoring
        percent, low, high = (round(100 * each) for each in scoring.accuracy)
        how = _("The latest, by the earlier ones") if scoring.is_in_time else _("Leave-one-out")
        return _(
            "{how}, as built, with σ = {sigma}: {right} of {count} right ({percent}%; likely {low}–{high}%)."
        ).format(
            how=how,
            sigma=number(self.spec.sigma),
            right=scoring.right,
            count=scoring.count,
            percent=percent,
            low=low,
            high=high,
        )

    def _prompts(self) -> Block:
        if self.spec.has_switch:
            return prompts(
                _("Halve the unknown sample's numbers. Why does the answer stay?"),
                _("Make σ for directions ten times larger. What happens to the shares?"),
                _("Switch to distance. Which sample does the circle reach first?"),
            )
        return prompts(
            _("Move the unknown sample towards another class. Where does the answer change?"),
            _("Make σ ten times larger. What happens to the shares?"),
            _("On the Neurons sheet, give the loudest neuron another class. Does the answer change?"),
        )


def draw(spec: Rbf, book: LessonBook) -> None:
    RbfSheets(spec, book).draw()
