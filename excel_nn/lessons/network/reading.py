"""The formulas that read one raw value."""

from excel_nn.lessons.network.features import RAW_NUMBER, Feature, category_key
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, Stack, theme
from excel_nn.sheet.functions import ABS, COUNT, EXACT, IF, IFERROR, ISLOGICAL, LOWER, MAX, MIN, OR, SUMPRODUCT, TRIM
from excel_nn.teaching.page import counting
from excel_nn.teaching.scaling import standardised
from excel_nn.tensor import Tensor, join, per_cell, vector

FIGURE = theme.NUMBER.digits(3)
WORDS = theme.NUMBER.for_words()
ANY_SIZE = theme.NUMBER.any_size(96)
# Why a value was not read as a number. Only a row with the first still gets an answer.
FILLED, MISSING, UNUSABLE, FAR = "○", "—", "×", "!"


def is_number(raw: Expr) -> Expr:
    """TRUE and FALSE count as 1 and 0, as they did in training."""
    return OR(COUNT(raw).equals(1), ISLOGICAL(raw))


def _is_among(raw: Expr, keys: Cells) -> Expr:
    # MATCH would take * and ? in the text for wildcards.
    return keys.equals(LOWER(TRIM(raw)))


def _is_outside(raw: Expr, limits: Cells) -> Expr:
    return OR(raw * 1 < limits[0], raw * 1 > limits[1])


class Reading:
    """How one column is read: a number is scaled, and a text becomes the number of its category."""

    def __init__(self, feature: Feature, gap_words: Cells) -> None:
        self.feature = feature
        self.categories = Cells.column(feature.categories, WORDS)
        self.numbers = counting(len(feature.categories))
        self._keys = Cells.column(feature.spellings, WORDS)
        self._meanings = Cells.column(feature.spellings.values(), theme.INDEX)
        self._unlearned = Cells.column(map(category_key, feature.unlearned), WORDS)
        self._gap_words = [gap_words, *([self._unlearned] if feature.unlearned else [])]
        self.scale = Cells.row([feature.centre, feature.spread, *(feature.bounds or ())], ANY_SIZE)
        self.usual, self.far = (Cells.row(limits or (), ANY_SIZE) for limits in (feature.usual, feature.far))
        self.fill = Cell(feature.fill, theme.INDEX if feature.categories else ANY_SIZE)

    def of(self, raw: Tensor, minds_range: bool) -> Tensor:
        """A number, or a sign of why there is none. An error such as #N/A is a gap, as it was in training."""

        def formula(cell: Expr) -> Expr:
            gap = FILLED if self.feature.takes_gaps else MISSING
            otherwise = self._if_gap(cell, gap, 0 if self.feature.passes_unknown else UNUSABLE)
            if self.feature.categories:
                return IFERROR(IF(self._category(cell) > 0, self._category(cell), otherwise), gap)
            number = self._scaled(cell)
            number = IF(_is_outside(cell, self.far), FAR, number) if minds_range and len(self.far) else number
            number = IF(ABS(cell * 1) <= RAW_NUMBER.high, number, UNUSABLE)
            if self.feature.is_truth:
                otherwise = IF(self._is_truth(cell), self._scaled(self._category(cell)), otherwise)
            return IFERROR(IF(is_number(cell), number, otherwise), gap)

        return per_cell(formula, raw).kept(theme.INDEX if self.feature.categories else FIGURE)

    def _scaled(self, number: Expr) -> Expr:
        if self.feature.is_raw:
            return number * 1
        centre, spread, *bounds = self.scale
        scaled = standardised(number, centre, spread)
        return MAX(bounds[0], MIN(scaled, bounds[1])) if bounds else scaled

    def _category(self, raw: Expr) -> Expr:
        terms = [EXACT(raw, self.categories[number - 1]) * number for number in self.feature.twins.values()]
        if len(self._keys):
            terms.append(SUMPRODUCT(_is_among(raw, self._keys) * self._meanings))
        return sum(terms[1:], terms[0])

    def _is_truth(self, raw: Expr) -> Expr:
        return SUMPRODUCT(_is_among(raw, self._keys) * 1) > 0

    def _if_gap(self, raw: Expr, then: Operand, otherwise: Operand) -> Operand:
        for words in self._gap_words:
            otherwise = IF(SUMPRODUCT(_is_among(raw, words) * 1) > 0, then, otherwise)
        return IF(TRIM(raw).equals(""), then, otherwise)

    def inputs(self, read: Tensor) -> Tensor:
        value = read
        if self.feature.fill is not None:
            value = read.equals(FILLED).where(self.fill if self.feature.categories else self._scaled(self.fill), read)
        own = value.equals(vector(self.numbers)) if self.feature.categories else value
        return join([own, read.equals(FILLED)]) if self.feature.marks_gaps else own

    def input_names(self) -> list[str]:
        name = self.feature.name
        own = [f"{name}\n= {category}" for category in self.feature.categories] or [name]
        return own + [name + "\n" + _("is missing")] * self.feature.marks_gaps

    def is_unusual(self, raw: Expr) -> Expr:
        """1 for a number outside the range of the training rows."""
        return IFERROR(IF(is_number(raw), IF(_is_outside(raw, self.usual), 1, 0), 0), 0)

    def misfit(self, raw: Expr, gap_fits: bool) -> Expr:
        """1 for a value unlike those of the training rows."""
        otherwise = self._if_gap(raw, 0, 1) if gap_fits else 1
        if self.feature.categories:
            return IFERROR(IF(self._category(raw) > 0, 0, otherwise), int(not gap_fits))
        otherwise = IF(self._is_truth(raw), 0, otherwise) if self.feature.is_truth else otherwise
        return IFERROR(IF(is_number(raw), IF(_is_outside(raw, self.usual), 1, 0), otherwise), int(not gap_fits))

    def tables(self) -> list[Block]:
        """Of its categories and spellings."""
        name, tables = self.feature.name, list[Block]()
        if self.feature.categories:
            tables.append(Grid.table(("№", self.numbers), (name, self.categories)))
            if self.feature.fill is not None:
                tables[-1] = Stack(tables[-1], Grid([[self.fill, _("stands in for a gap")]]))
        if len(self._keys):
            tables.append(Grid.table((name + "\n" + _("Compared as"), self._keys), ("№", self._meanings)))
        if len(self._unlearned):
            tables.append(Grid.table((name + "\n" + _("Not learned"), self._unlearned)))
        return tables
