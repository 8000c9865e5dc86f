"""The RBF network's sheets."""

from collections.abc import Iterable

import numpy as np

from excel_nn.catalog import template_defaults
from excel_nn.lessons.rbf.decision_map import DecisionMap
from excel_nn.lessons.rbf.spec import SIGMA, Rbf
from excel_nn.lessons.rbf.voting import Vote, class_sum, exponent
from excel_nn.locales import _, number
from excel_nn.reference.rbf import telling_features
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Gap, Grid, Rule, Series, Stack, theme
from excel_nn.sheet.charts import zoomed_axis
from excel_nn.sheet.functions import EXP, IF, INDEX, MAX, MIN, OFFSET
from excel_nn.sheet.layout import Column
from excel_nn.teaching.page import (
    LessonBook,
    chart_page,
    counting,
    end_of_samples,
    legend,
    note,
    prompts,
    section,
)
from excel_nn.teaching.samples import MEASUREMENT
from excel_nn.teaching.scaling import Scaler
from excel_nn.teaching.scatter import class_scatter

_MOST_FEATURES_ABOVE_CLASSES = 8
_MOST_CLASSES_IN_LEGEND = 12
_CROWD = 60


class RbfSheets:
    def __init__(self, spec: Rbf, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.features = spec.feature_names or [f"x{n}" for n in range(1, len(spec.unknown_sample) + 1)]
        self.unknown = book.input("unknown_sample", spec.unknown_sample, MEASUREMENT, _("Unknown sample"))
        self.sigma = book.input("sigma", spec.sigma, SIGMA, _("Width σ"))
        self.samples = book.input("samples", spec.samples, MEASUREMENT, _("Samples"))
        numbering = Rule(1, len(spec.labels), whole=True)
        self.classes = book.input("sample_classes", spec.class_numbers.tolist(), numbering, _("Class"))
        self.numbers = counting(len(spec.labels))
        # Classes called 1, 2, 3 need no second column for their names.
        self.named = spec.labels != list(range(1, len(spec.labels) + 1))
        self.labels = Cells.column(spec.labels, theme.NUMBER.for_words()) if self.named else self.numbers

        self.equation = "(w·x − 1) / σ²" if spec.scaling == "unit" else "−d² / (2σ²)"
        self.scaler = Scaler(self.samples, spec.samples, spec.scaling)
        self.unknown_row = Cells.row(Cell(value, theme.RESULT) for value in self.unknown)
        lengths, scaled = zip(*map(self.scaler.scale, [self.unknown, *self.samples.rows]), strict=True)
        self.lengths = Cells.column(length for found in lengths for length in found)
        self.point, self.neurons = scaled[0], Cells.grid(scaled[1:])
        if self.lengths.rows:
            book.require(
                _("Length"), MIN(self.lengths) > 0, _("a point that is all zeros cannot be scaled to length 1.")
            )

        exponents = (exponent(neuron, self.point, self.sigma, spec.scaling) for neuron in scaled[1:])
        self.exponents = Cells.column(exponents, theme.NUMBER.digits(3))
        self.activations = book.name("activations", Cells.column(map(EXP, self.exponents), theme.RESULT.digits(4)))
        sums = (class_sum(self.classes, each, self.activations) for each in self.numbers)
        self.sums = book.name("class_sums", Cells.column(sums, theme.RESULT.digits(4)))
        self.vote = Vote(self.exponents, self.classes, self.numbers)
        book.name("class_shares", self.vote.shares)
        winner = book.name("winner_number", self.vote.winner)
        answer = IF(winner.equals(0), _("Tie"), OFFSET(self.labels, winner - 1, 0, 1, 1))
        self.answer = book.name("predicted_class", Cell(answer, theme.ANSWER))

    def draw(self) -> None:
        spec, book = self.spec, self.book
        regions = None
        if spec.has_map:
            regions = DecisionMap(self.samples, self.neurons, self.classes, len(self.numbers), self.scaler, self.sigma)
            book.name("decision_map", regions.winners)
        form, votes = self._form(), self._votes()
        in_one_panel = len(self.features) <= _MOST_FEATURES_ABOVE_CLASSES
        panels: list[Block] = (
            [Stack(form, votes, legend(), width=345)] if in_one_panel else [form, Stack(votes, legend(), width=340)]
        )
        chart, points = self._scatter(width=430 if regions or not in_one_panel else 800)
        panels.append(Stack(chart, Gap(), self._prompts()))
        if regions:
            panels.append(regions.picture(book, self.unknown, self.features, np.ptp(spec.samples, axis=0)))
        book.page(
            _("RBF network"),
            _("An RBF network: the nearest samples vote"),
            _(
                "Each known sample is a neuron that votes for its class: "
                "the closer the unknown sample, the louder. No training is needed."
            ),
            Beside(*panels),
        )
        self._draw_neurons()
        if regions:
            regions.draw_workings(book, self.features)
        chart_page(book, points)

    def _form(self) -> Block:
        fields = Grid.fields((_("Its class"), self.answer), *zip(self.features, self.unknown, strict=True))
        return section(_("Unknown sample"), fields)

    def _votes(self) -> Block:
        spec = self.spec
        columns = [(_("Class no."), self.numbers)] if self.named else []
        table = Grid.table((_("Class"), self.labels), ("Σφ", self.sums), (_("Share"), self.vote.shares), *columns)
        self.book.highlight(self.vote.shares, lambda index: self.numbers[index].equals(self.vote.winner), theme.ANSWER)
        accuracy = _(
            "Leave-one-out, as built, with σ = {sigma}: {right} of {count} samples right ({percent}%)."
        ).format(
            sigma=number(spec.sigma),
            right=spec.right_when_left_out,
            count=len(spec.samples),
            percent=number(round(100 * spec.right_when_left_out / len(spec.samples), 1)),
        )
        return Stack(
            section(
                _("The vote"),
                note(_("SUMIF adds up φ by class. MATCH finds the largest, and OFFSET fetches its name.")),
                table,
                Grid.fields((_("Winner no."), self.vote.winner)),
            ),
            section(
                _("How far a neuron is heard"),
                note(f"φ = EXP({self.equation})"),
                Grid.fields(self.book.field("sigma")),
                note(accuracy),
            ),
        )

    def _prompts(self) -> Block:
        return prompts(
            _("Move the unknown sample towards another class. Where does the answer change?"),
            _("Make σ ten times larger, then ten times smaller. What happens to the shares?"),
            _("Double both features. Why does the answer stay the same?")
            if self.spec.scaling == "unit" and len(self.features) == 2
            else _("On the Neurons sheet, give the loudest neuron another class. Does the answer change?"),
        )

    def _scatter(self, width: int) -> tuple[Block, Block]:
        values = np.array(self.spec.samples)
        axes = [
            (
                zoomed_axis(self.features[index], values[:, index].min(), values[:, index].max()),
                self.samples.columns[index],
                self.unknown[index],
            )
            for index in telling_features(values, self.spec.class_numbers)
        ]
        if len(axes) == 1:
            axes.append((Axis(_("Class"), 0, len(self.labels) + 1, 1), self.classes, self.vote.winner))
        (x_axis, x, unknown_x), (y_axis, y, unknown_y) = axes
        names = {
            n: str(label) if isinstance(label, str) else f"{_('Class')} {label}"
            for n, label in enumerate(self.spec.labels, 1)
        }
        # A class left with no sample is lost in the unknown sample's larger marker.
        scatter = class_scatter(x, y, self.classes, names, (unknown_x, unknown_y))
        series = [*scatter.series, Series(_("Unknown"), unknown_x, unknown_y, theme.INK, marker="diamond", size=17)]
        points = [scatter.workings]
        if len(values) > _CROWD:
            # A cross reaches out of the crowd, which may be drawn over the marker.
            corners = (
                (MIN(x), unknown_y),
                (MAX(x), unknown_y),
                (unknown_x, unknown_y),
                (unknown_x, MIN(y)),
                (unknown_x, MAX(y)),
            )
            cross = Cells.grid(map(Cell, corner) for corner in corners)
            series.append(Series.through("", cross, theme.MUTED, line=0.75))
            points.append(Grid.table((["x", "y"], cross)))
        title = _("Samples") if len(self.features) <= 2 else _("Samples, by the two most telling features")
        chart = Chart(title, series, x_axis, y_axis, rows=16, width=width, legend=len(names) <= _MOST_CLASSES_IN_LEGEND)
        notes = scatter.caveats()
        if self.spec.samples == template_defaults("rbf")["samples"]:
            notes.append(note(_("These samples were made up for excel-nn.")))
        return Stack(chart, *notes), Beside(*points)

    def _draw_neurons(self) -> None:
        scaler, count = self.scaler, len(self.classes)
        statistics = [cell for _label, row in scaler.statistics for cell in row]

        def below(cells: Iterable[Cell], unknown: Iterable[Cell | None] = (None,), width: int = 1) -> list[Cell | None]:
            """A column's cells for the unknown sample and the known ones, clear of the rows of statistics."""
            return [*[None] * (len(scaler.statistics) * width), *unknown, *cells]

        top_labels = [Cell(label, theme.LABEL) for label, _row in scaler.statistics] + [Cell(_("Unknown"), theme.LABEL)]
        columns: list[Column] = [
            (_("Sample"), [*top_labels, *counting(count)]),
            (self.features, [*statistics, *self.unknown_row, *self.samples]),
            (_("Class no.") if self.named else _("Class"), below(self.classes)),
        ]
        if self.named:
            columns.append(
                (_("Name"), below(Cells.column((INDEX(self.labels, n) for n in self.classes), self.labels[0].look)))
            )
        if self.lengths.rows:
            columns.append((_("Length") + "\n|x|", self.lengths))
        columns += [
            (scaler.titles(self.features), below(self.neurons, self.point, len(self.features))),
            (_("Exponent") + f"\n{self.equation}", below(self.exponents)),
            (_("Activation") + "\nφ", below(self.activations)),
            (_("φ ÷ largest φ"), below(self.vote.relative)),
        ]
        self.book.highlight(
            self.activations, lambda index: self.exponents[index].equals(self.vote.largest), theme.ANSWER
        )
        steps = {
            "unit": _(
                "1. Length |x| = SQRT(Σ x²).   2. Divide by it.   3. "
                "φ = EXP((w·x − 1) / σ²), where w is the sample and x the unknown."
            ),
            "standard": _(
                "1. Standardise: (x − mean) / deviation.   2. d is the distance to the unknown sample.   3. "
                "φ = EXP(−d² / (2σ²))."
            ),
            "none": _("1. d is the distance to the unknown sample.   2. φ = EXP(−d² / (2σ²))."),
        }
        self.book.page(
            _("Neurons"),
            _("One neuron for each sample"),
            steps[scaler.scaling],
            note(
                _(
                    "The shares come from the column φ ÷ largest φ, so the nearest class wins even where every φ "
                    "rounds to 0."
                )
            ),
            Beside(Grid.table(*columns), Grid.table((_("Largest\nexponent"), self.vote.largest))),
            end_of_samples(),
            freeze_above=self.samples[0],
        )


def draw(spec: Rbf, book: LessonBook) -> None:
    RbfSheets(spec, book).draw()
