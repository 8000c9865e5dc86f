"""One neuron for each sample: from the unknown sample to each neuron's share of the vote."""

from collections.abc import Iterable

from excel_nn.lessons.rbf.spec import BY_DIRECTION, SIGMA, Rbf
from excel_nn.lessons.rbf.voting import exponent
from excel_nn.locales import _
from excel_nn.sheet import Cell, Cells, Expr, Grid, Rule, theme
from excel_nn.sheet.functions import CHOOSE, EXP, INDEX, MAX, MIN, SUM, SUMXMY2
from excel_nn.sheet.layout import Column
from excel_nn.teaching.page import LessonBook, counting, end_of_samples, in_a_line, note
from excel_nn.teaching.samples import MEASUREMENT
from excel_nn.teaching.scaling import Scaler
from excel_nn.teaching.symbols import indexed

DIRECTION_EQUATION, DISTANCE_EQUATION = "(w·x − 1) / σ²", "−d² / (2σ²)"
_EXPONENT = theme.NUMBER.digits(3)


class Neurons:
    """`comparison` is the switch's number, if there is a switch."""

    def __init__(self, spec: Rbf, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.features = spec.feature_names or [indexed("x", n) for n in range(1, len(spec.unknown_sample) + 1)]
        self.unknown = book.input("unknown_sample", spec.unknown_sample, MEASUREMENT, _("Unknown sample"))
        self.sigma = book.input("sigma", spec.sigma, SIGMA, _("σ for directions") if spec.has_switch else _("Width σ"))
        self.samples = book.input("samples", spec.samples, MEASUREMENT, _("Samples"))
        numbering = Rule(1, len(spec.labels), whole=True)
        self.classes = book.input("sample_classes", spec.class_numbers.tolist(), numbering, _("Class"))

        self.scaler = Scaler(self.samples, spec.samples, spec.scaling)
        self._unknown_row = Cells.row(Cell(value, theme.RESULT) for value in self.unknown)
        lengths, scaled = zip(*map(self.scaler.scale, [self._unknown_row, *self.samples.rows]), strict=True)
        self.lengths = Cells.column(length for found in lengths for length in found)
        self._point, self._scaled = scaled[0], Cells.grid(scaled[1:])
        self.comparison: Cell | None = None
        if spec.has_switch:
            book.choice("comparison", BY_DIRECTION, [_("directions"), _("distance")], _("Compare"))
            self.comparison = book.number_of("comparison").echo()
            self.distance_sigma = book.input("distance_sigma", spec.distance_sigma(), SIGMA, _("σ for distance"))
            zeros = _("a point that is all zeros cannot be scaled to length 1.")
            book.require(_("Length"), MIN(self.lengths) > 0, zeros)

        ways = [[exponent(sample, self._point, self.sigma, spec.scaling) for sample in self._scaled.rows]]
        if spec.has_switch:
            ways.append([exponent(it, self._unknown_row, self.distance_sigma, "none") for it in self.samples.rows])
        self._ways = [Cells.column(way, _EXPONENT) for way in ways]
        self.exponents = Cells.column(map(self._chosen, *self._ways), _EXPONENT)
        self.activations = book.name("activations", Cells.column(map(EXP, self.exponents), theme.RESULT.digits(4)))
        # Far from all samples φ itself is 0, so each is taken as a share of the largest.
        self.largest = Cell(MAX(self.exponents), _EXPONENT)
        self._relative = Cells.column((EXP(it - self.largest) for it in self.exponents), theme.NUMBER.digits(4))
        self._total = Cell(SUM(self._relative), theme.NUMBER.digits(4))
        self.shares = Cells.column((each / self._total for each in self._relative), theme.NUMBER.percent())

    def _chosen(self, *ways: Expr) -> Expr:
        return ways[0] if self.comparison is None else CHOOSE(self.comparison, *ways)

    def sigma_in_use(self) -> Expr:
        return self._chosen(self.sigma, self.distance_sigma) if self.spec.has_switch else self.sigma

    def squared_distances(self, point: Cells, scaled: Cells) -> list[Expr]:
        """To every neuron. Between directions, d² is 2 − 2 w·x."""
        pairs = zip(self._scaled.rows, self.samples.rows, strict=True)
        return [self._chosen(SUMXMY2(neuron, scaled), SUMXMY2(sample, point)) for neuron, sample in pairs]

    def draw(self, labels: Cells | None, *remarks: str) -> None:
        """`labels` are the names of the classes, unless those are just their numbers."""
        scaler = self.scaler
        statistics = [cell for _label, row in scaler.statistics for cell in row]

        def below(cells: Iterable[Cell], unknown: Iterable[Cell | None] = (None,), width: int = 1) -> list[Cell | None]:
            """A column's cells for the unknown sample and the known ones, clear of the rows of statistics."""
            return [*[None] * (len(scaler.statistics) * width), *unknown, *cells]

        top_labels = [Cell(label, theme.LABEL) for label, _row in scaler.statistics] + [Cell(_("Unknown"), theme.LABEL)]
        columns: list[Column] = [
            (_("Sample"), [*top_labels, *counting(len(self.classes))]),
            (self.features, [*statistics, *self._unknown_row, *self.samples]),
            (_("Class") if labels is None else _("Class no."), below(self.classes)),
        ]
        if labels is not None:
            columns.append((_("Name"), below(Cells.column((INDEX(labels, n) for n in self.classes), labels[0].look))))
        if self.lengths.rows:
            columns.append((_("Length") + "\n|x|", self.lengths))
        columns.append((scaler.titles(self.features), below(self._scaled, self._point, len(self.features))))
        settings = [(_("Largest exponent"), self.largest), (_("Sum of φ ÷ largest φ"), self._total)]
        if self.comparison is None:
            columns.append((_("Exponent") + f"\n{DISTANCE_EQUATION}", below(self.exponents)))
        else:
            settings.insert(0, (_("1 compares directions, 2 distance"), self.comparison))
            columns += [
                (_("By direction") + f"\n{DIRECTION_EQUATION}", below(self._ways[0])),
                (_("By distance") + f"\n{DISTANCE_EQUATION}", below(self._ways[1])),
                (_("Exponent\nin use"), below(self.exponents)),
            ]
        columns += [
            (_("Activation") + "\nφ", below(self.activations)),
            (_("φ ÷ largest φ"), below(self._relative)),
            (_("Share"), below(self.shares)),
        ]
        self.book.highlight(self.activations, lambda index: self.exponents[index].equals(self.largest), theme.ANSWER)
        steps = {
            "unit": _(
                "Each point is divided by its length, which leaves its direction. "
                "w is a sample and x the unknown one, so scaled; d is the plain distance between them."
            ),
            "standard": _(
                "Each feature is standardised: (x − mean) / deviation. d is the distance to the unknown sample."
            ),
            "none": _("d is the distance to the unknown sample."),
        }
        self.book.page(
            _("Neurons"),
            _("One neuron for each sample"),
            steps[scaler.scaling],
            note(
                _("φ = EXP(exponent). Shares come from φ ÷ largest φ, so a class wins even where every φ rounds to 0.")
            ),
            in_a_line(*settings),
            Grid.table(*columns),
            end_of_samples(),
            *map(note, remarks),
            freeze_above=self.samples[0],
            is_long=True,
        )
