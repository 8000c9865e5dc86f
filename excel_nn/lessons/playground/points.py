"""The playground's points: the chosen set, split into training and test points and standardised."""

from excel_nn.lessons.playground.spec import EVERY_TEST, FEWEST_ROWS, ROWS, Playground
from excel_nn.locales import _
from excel_nn.reference.toy_data import SHAPES, toy_points
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Grid, theme
from excel_nn.sheet.functions import (
    AND,
    CHOOSE,
    COUNT,
    IF,
    IFERROR,
    INDEX,
    MATCH,
    MOD,
    OR,
    SUM,
    SUMPRODUCT,
)
from excel_nn.sheet.layout import Column
from excel_nn.sheet.rules import NumberOrNothing
from excel_nn.teaching.multilayer.passes import FORWARD, INPUT_NAMES
from excel_nn.teaching.page import LessonBook, counting, note, running_total
from excel_nn.teaching.samples import MEASUREMENT
from excel_nn.teaching.scaling import Standard

_OWN = len(SHAPES) + 1


class Points:
    """Gaps among the user's own points stand at the first training point, and count for nothing."""

    def __init__(self, spec: Playground, book: LessonBook) -> None:
        self.book = book
        spare = ROWS - len(spec.samples)
        self.sets = ["XOR", _("circle"), _("moons"), _("own points")]
        book.choice("data_set", [*SHAPES, "own"].index(spec.data_set) + 1, self.sets, _("Data set"))
        choice = book.number_of("data_set")
        self.samples = book.gappy_input(
            "samples",
            [*spec.samples, *[[None] * 2] * spare],
            NumberOrNothing(MEASUREMENT.low, MEASUREMENT.high),
            _("Own points"),
        )
        self.targets = book.gappy_input(
            "targets", [*spec.targets, *[None] * spare], NumberOrNothing(0, 1, whole=True), _("Class")
        )
        self.below = book.end_of_table(_("Own points"), 3, ROWS)
        own = [[*pair, target] for pair, target in zip(self.samples.rows, self.targets, strict=True)]
        self.built_in = [
            Cells.grid(
                [*pair, target]
                for pair, target in zip(*(each.tolist() for each in toy_points(shape, ROWS)), strict=True)
            )
            for shape in SHAPES
        ]
        filled = (IF(OR(choice.differs(_OWN), COUNT(*row).equals(3)), 1, 0) for row in own)
        self.used = Cells.column(Cell(IFERROR(each, 0), theme.INDEX, guarded=False) for each in filled)
        too_few = _("at least {rows} rows need x₁, x₂ and a class.").format(rows=FEWEST_ROWS)
        book.require(_("Own points"), SUM(self.used) >= FEWEST_ROWS, too_few)

        sets = zip(*(each.rows for each in self.built_in), own, self.used, strict=True)
        self.raw = Cells.grid(
            [IF(used.equals(1), CHOOSE(choice, *column), 0) for column in zip(*rows, strict=True)]
            for *rows, used in sets
        )
        self.numbers = running_total(self.used)
        pairs = zip(self.used, self.numbers, strict=True)
        self.is_test = Cells.column(
            (IF(AND(used.equals(1), MOD(n, EVERY_TEST).equals(0)), 1, 0) for used, n in pairs), theme.INDEX
        )
        self.is_training = Cells.column(
            (used - test for used, test in zip(self.used, self.is_test, strict=True)), theme.INDEX
        )
        self.training_numbers = running_total(self.is_training)
        self.training_count, self.test_count = Cell(SUM(self.is_training)), Cell(SUM(self.is_test))
        self._standardise()

    def _standardise(self) -> None:
        """By the training points alone. Counted from the first of them, so that a large offset costs no digits."""
        *columns, self.t = self.raw.columns
        firsts = (INDEX(column, MATCH(1, self.is_training, 0)) for column in columns)
        self.standard = found = Standard(columns, [FORWARD] * 2, firsts, self.training_mean)
        self.x = Cells.grid(
            (
                [found.of(IF(used.equals(1), found.counted(value, axis), 0), axis) for axis, value in enumerate(pair)]
                for used, *pair in zip(self.used, *columns, strict=True)
            ),
            FORWARD,
        )

    def training_mean(self, values: Expr) -> Expr:
        return SUMPRODUCT(self.is_training * values) / self.training_count

    def test_mean(self, values: Expr) -> Expr:
        return SUMPRODUCT(self.is_test * values) / self.test_count

    def draw_own(self) -> None:
        titles = Cells.row([*INPUT_NAMES, _("Class")], theme.HEADER)
        rows = ([*pair, target] for pair, target in zip(self.samples.rows, self.targets, strict=True))
        self.book.page(
            _("Own points"),
            _("Your own points"),
            _(
                "Type or paste up to {rows} points of class 0 or 1, in any units, and choose “own points” on the "
                "first sheet."
            ).format(rows=ROWS),
            note(_("Every third point is kept for the test. A row that lacks a number is left out.")),
            Grid([titles, *rows, *self.below.rows]),
            freeze_above=self.samples[0],
            is_long=True,
        )

    def columns(self) -> list[Column]:
        return [
            (_("Row"), counting(ROWS)),
            (_("Used"), self.used),
            ([*INPUT_NAMES, "t"], self.raw),
            (_("Count"), self.numbers),
            (_("Test"), self.is_test),
            (_("Training"), self.is_training),
            (_("Count"), self.training_numbers),
            ([f"{name}\n{_('standardised')}" for name in INPUT_NAMES], self.x),
        ]

    def side_tables(self, *more: tuple[str, Cell]) -> Block:
        statistics = Grid.fields(
            (_("Training"), self.training_count),
            (_("Test"), self.test_count),
            (_("First point"), self.standard.origins),
            (_("Mean − first"), self.standard.means),
            (_("Std. deviation"), self.standard.deviations),
            (_("Divisor"), self.standard.spreads),
            *more,
        )
        sets = (
            Grid.table(([f"{name}\n{axis}" for axis in (*INPUT_NAMES, "t")], cells))
            for name, cells in zip(self.sets, self.built_in, strict=False)
        )
        return Beside(statistics, *sets)
