"""A form in cells: the rows to paste into, and beside each its answer or the reason why it has none."""

from dataclasses import replace

from excel_nn.lessons.network.features import RAW_NUMBER
from excel_nn.lessons.network.forms import MARGIN, Form, TableColumn
from excel_nn.lessons.network.prediction import WARNING, Reader
from excel_nn.lessons.network.reading import FAR, FILLED, UNUSABLE, is_number
from excel_nn.lessons.network.spec import Network
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Grid, Operand, Rule, Stack, Text, phrase, theme
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import AND, COUNTIF, IF, IFERROR, INDEX, LEFT, MATCH, MIN, SUM, SUMPRODUCT
from excel_nn.sheet.layout import Column, headers
from excel_nn.sheet.measuring import text_width
from excel_nn.sheet.rules import Anything, Choice, NumberOrNothing
from excel_nn.teaching.page import counting
from excel_nn.tensor import Tensor, join, per_cell, tensor, whole_lines

MOST_CLASSES_IN_FRONT = 5
_TOO_WIDE, _SHIFTED = 1, 2
_UNUSED = replace(theme.INPUT, colour=theme.MUTED, fill="FFFBE8", bold=False)
_UNUSED_HEADER = replace(theme.HEADER, colour=theme.MUTED, bold=False)
_REMARK = replace(theme.NUMBER, colour=theme.RUST, size=11).any_size(230)


def _filled(cells: Expr) -> Expr:
    return IFERROR(SUMPRODUCT(cells.differs("") * 1), 1)


class Pasting:
    def __init__(self, spec: Network, predictor: Reader, form: Form) -> None:
        self.predictor, self.form, self.count = predictor, form, spec.new_rows
        self.book, self.model = book, model = predictor.book, predictor.model
        self.cells = self._cells(spec)
        self.margin = book.free_input(
            f"{form.prefix}margin", [[None] * MARGIN] * self.count, [Anything()] * MARGIN, _("New rows")
        )
        for cell in self.margin:
            cell.look = replace(theme.OVERFLOW, width=24)
        self._raw = raw = join([tensor(self.cells), tensor(self.margin)])
        self._workings: list[Column] = []
        lines = whole_lines(raw)[:, None]
        self._filled = self._keep(_("Cells\nfilled"), per_cell(_filled, lines))
        misplaced = self._keep(_("Out of\nplace"), self._misplaced())
        self.rows = rows = predictor.predictions(raw[:, form.places], misplaced[:, 0])
        faults = rows.first_unusable()
        self._workings.append((_("First\nunusable"), faults.column()))
        self._names = Cells.column((feature.name for feature in model.features), theme.NUMBER.for_words())
        self._takes_text = Cells.column((int(bool(feature.categories)) for feature in model.features), theme.INDEX)
        self._side = [Grid.table((_("Column"), self._names), (_("Holds text"), self._takes_text))]
        read = whole_lines(rows.read)[:, None]
        messages = per_cell(self._message, faults, read, misplaced)
        look = theme.RESULT.any_size(200)
        look = look.percent(2) if spec.has_percent_target else look
        answers = rows.if_usable(rows.answers, (self._filled > 0).where(messages, ""))
        self.answers = self._name("predictions", answers.kept(look).grid())
        book.highlight(self.answers, lambda index: LEFT(self.answers[index], len(WARNING)).equals(WARNING), theme.BAD)
        if not (model.classes or spec.has_percent_target):
            book.round_display(self.answers, 5)
        self.remarks = self._name("remarks", rows.answered.where(self._remarks(read), "").kept(_REMARK).column())
        self._shares: list[Column] = []
        if model.share_names:
            shares = self._name("probabilities", rows.probabilities.kept(theme.NUMBER.percent()).grid())
            self._shares = [(model.share_names, shares)]

    def _name(self, name: str, cells: Cells) -> Cells:
        if self.form.rows == "table_rows" and not self.form.prefix:
            self.book.name(f"table_{name}", Cells(cells, cells.width))
        return self.book.name(self.form.prefix + name, cells)

    def _keep(self, titles: str | list[str], formulas: Tensor) -> Tensor:
        kept = formulas.kept(theme.INDEX)
        self._workings.append((titles, kept.row()))
        return kept

    def _cells(self, spec: Network) -> Cells:
        form, first = self.form, spec.first_rows()
        rows = [[None if it.feature is None else sample[it.feature] for it in form.columns] for sample in first]
        rows += [[None] * len(form.columns)] * (self.count - len(first))
        cells = self.book.free_input(form.rows, rows, map(self._rule, form.columns), _("New rows"))
        for own, column in zip(cells.columns, form.columns, strict=True):
            look = self._look(column)
            for cell in own:
                cell.look = look
        if form.rows != "new_samples" and not form.prefix:
            self.book.name("new_samples", tensor(cells)[:, form.places].grid())
        return cells

    def _rule(self, column: TableColumn) -> Rule | Choice:
        if column.feature is None:
            return Anything()
        if categories := self.model.features[column.feature].categories:
            return Choice(f"categories_{column.feature + 1}", tuple(categories))
        return NumberOrNothing(RAW_NUMBER.low, RAW_NUMBER.high)

    def _look(self, column: TableColumn) -> theme.Look:
        if column.feature is not None and (categories := self.model.features[column.feature].categories):
            widest = max(64, *(min(200, text_width(it, theme.INPUT)) for it in categories))
            # As text, or a spreadsheet would make a date of 10-14 and 20 of 020.
            return replace(theme.INPUT, format="@", width=widest)
        look = _UNUSED.any_size(72) if column.feature is None else theme.INPUT
        return look.percent(2) if column.percent else look

    def _misfits(self, way: list[int]) -> Tensor:
        probed, readings = self.form.probed(way), self.predictor.readings

        def count(*cells: Expr) -> Operand:
            return chain("+", (readings[at].misfit(it, gap) for (at, _, gap), it in zip(probed, cells, strict=True)))

        return per_cell(count, *(self._raw[:, place, None] for _, place, _ in probed))

    def _misplaced(self) -> Tensor:
        form, raw = self.form, self._raw
        is_too_wide = per_cell(_filled, whole_lines(tensor(self.margin))[:, None]) > 0
        if not form.slips:
            return is_too_wide.where(_TOO_WIDE, 0)
        own = self._misfits(form.places)
        if (after := form.after_blank_id) is not None:

            def lacks_id(first: Expr, last: Expr) -> Expr:
                return IF(AND(IFERROR(first.equals(""), False), IFERROR(last.differs(""), True)), 1, 0)

            own += per_cell(lacks_id, raw[:, 0, None], raw[:, after, None])
        if (target := form.wordy_target) is not None:
            own += per_cell(lambda cell: IFERROR(IF(is_number(cell), 1, 0), 0), raw[:, target, None])
        own = self._keep(_("Misfits\nas it is"), (self._filled > 0).where(own, 0))
        titles = [_("Misfits\nif shifted")] * len(form.slips)
        others = self._keep(titles, (own > 0).where(join(list(map(self._misfits, form.slips))), 0))
        return is_too_wide.where(_TOO_WIDE, (per_cell(MIN, whole_lines(others)[:, None]) < own).where(_SHIFTED, 0))

    def _message(self, fault: Expr, read: Expr, misplaced: Expr) -> Operand:
        def about(sentence: str) -> Operand:
            return phrase(sentence, column=INDEX(self._names, fault))

        takes_text, sign = INDEX(self._takes_text, fault).equals(1), INDEX(read, fault)
        wrong = IF(takes_text, about(_("Unknown: {column}")), about(_("Not a number: {column}")))
        absent = IF(sign.equals(FAR), about(_("Far out of range: {column}")), about(_("Missing: {column}")))
        of_value = IF(
            misplaced.equals(_SHIFTED), _("Shifted? See the headings"), IF(sign.equals(UNUSABLE), wrong, absent)
        )
        return chain("&", [WARNING, IF(misplaced.equals(_TOO_WIDE), _("The row is too wide"), of_value)])

    def _remarks(self, read: Tensor) -> Tensor:
        def listing(sentence: str, names: Cells, line: Expr, sign: Operand) -> Operand:
            count = COUNTIF(line, sign) if isinstance(sign, str) else SUM(line)
            first = phrase(sentence, column=INDEX(names, MATCH(sign, line, 0)))
            return IF(count > 0, chain("&", [first, IF(count > 1, phrase(" +{more}. ", more=count - 1), ". ")]), "")

        def with_flags(before: Tensor, sentence: str, title: str, flagged: list[tuple[str, Tensor]]) -> Tensor:
            if not flagged:
                return before
            names = Cells.column((name for name, _flags in flagged), theme.NUMBER.for_words())
            self._side.append(Grid.table((_("Column"), names)))
            flags = self._keep([f"{name}\n{title}" for name, _flags in flagged], join([it for _name, it in flagged]))
            lines = whole_lines(flags)[:, None]
            return per_cell(lambda first, line: chain("&", [first, listing(sentence, names, line, 1)]), before, lines)

        of_gaps = _("Missing: {column}") if self.model.features[0].is_raw else _("Filled in: {column}")
        gaps = per_cell(lambda line: listing(of_gaps, self._names, line, FILLED), read)
        readings = zip(self.predictor.readings, self.form.places, strict=True)
        ranged = [
            (it.feature.name, per_cell(it.is_unusual, self._raw[:, at, None])) for it, at in readings if len(it.usual)
        ]
        remarks = with_flags(gaps, _("Out of range: {column}"), _("unusual"), ranged)
        return with_flags(remarks, _("Unknown: {column}"), _("unusual"), self.rows.unknown)

    def blocks(self) -> list[Block]:
        in_front = self._shares * (len(self.model.share_names) <= MOST_CLASSES_IN_FRONT)
        answers = Grid.table((self.model.answer_names, self.answers), *in_front, (_("Remarks"), self.remarks))
        below = self.book.end_of_table(_("New rows"), self.cells.width, self.count)
        names = headers(
            Cell(it.name, _UNUSED_HEADER if it.feature is None else theme.HEADER) for it in self.form.columns
        )
        rows = ([*row, *margin] for row, margin in zip(self.cells.rows, self.margin.rows, strict=True))
        return [
            Stack(Text(_("Answer"), theme.HEADING), answers),
            Stack(Text(_("New rows"), replace(theme.HEADING, wrap=False)), Grid([names, *rows, *below.rows])),
        ]

    def draw_workings(self, name: str, summary: str) -> None:
        numbers = counting(self.count)
        behind = self._shares * (len(self.model.share_names) > MOST_CLASSES_IN_FRONT)
        columns = [(_("Row"), numbers), *behind, *self._workings, (self.rows.titles, self.rows.cells.row())]
        self.book.workings(
            name,
            _("Each new row, from its raw values to its answer"),
            summary,
            Beside(Grid.table(*columns), *self._side),
            freeze_above=numbers[0],
        )
