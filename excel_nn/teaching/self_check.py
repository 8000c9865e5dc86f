"""The sheet on which the reader's own spreadsheet vouches for the inputs and the results."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, Rule, Stack, Text, theme
from excel_nn.sheet.formula import Reference
from excel_nn.sheet.functions import AND, CHOOSE, COUNT, IF, IFERROR, INDEX, ISTEXT, MATCH, MIN, SUMPRODUCT, SUMXMY2
from excel_nn.sheet.rules import Anything, Options
from excel_nn.teaching.lesson import NOTICE, Cellwise, Results
from excel_nn.teaching.page import BAD_INPUT, INPUTS_CHANGED, MATCHES, MISMATCH, LessonBook, note, section


def draw_self_check(book: LessonBook, expected: Results) -> Block:
    """Add the sheet, and give the block of values from build time that it compares with."""
    copies: list[Block] = []

    def as_built(name: str, values: object) -> Cells:
        cells, pairs = book.names[name], Cellwise.of(values).pairs
        contents = [
            None if value == "" or (isinstance(value, float) and math.isnan(value)) else value
            for value, _tolerance in pairs
        ]
        copy = book.copies[name] = Cells(contents, cells.width if isinstance(cells, Cells) else 1)
        copies.extend([Text(name, theme.LABEL), Grid(copy.rows)])
        return copy

    admitted = _admit_inputs(book)
    given = {name: entry.rule.word_for(entry.values[()]) for name, entry in book.inputs.items()}
    given |= {name: expected[name] for name in book.memory}
    gappy = {name for name, entry in book.inputs.items() if entry.rule.may_be_empty}
    unchanged = _verdicts(
        [_same(book.names[name], as_built(name, values), name in gappy) for name, values in given.items()]
    )
    results = {name: values for name, values in expected.items() if name not in given}
    agreeing = _verdicts(
        [
            ISTEXT(book.names[name]) if values is NOTICE else _agrees(book.names[name], as_built(name, values), values)
            for name, values in results.items()
        ]
    )
    book.name("self_check_code", book.status_code).content = IF(
        book.guard,
        IF(MIN(unchanged).equals(0), INPUTS_CHANGED, IF(MIN(agreeing).equals(1), MATCHES, MISMATCH)),
        BAD_INPUT,
    )
    book.name("self_check", book.status).content = CHOOSE(
        book.status_code + 1,
        _("The lesson is as it came. Change a yellow cell, and see what follows.")
        if not book.is_tool
        else _("The workbook is as it came, and its formulas are in order."),
        _("Some yellow cells have been changed."),
        _("One of the workbook's own formulas has been changed. Undo that, or open a fresh copy."),
        book.names["input_problem"],
    )
    book.workings(
        _("Check"),
        _("Check"),
        _(
            "The results were also computed in NumPy, without these formulas. Here the two are compared: "
            "1 is yes, 0 is no."
        ),
        section(_("1. Can the inputs be used?"), admitted),
        section(_("2. Are the inputs still as built?"), _listed(unchanged, given)),
        section(
            _("3. Do the results match NumPy?"),
            note(_("This counts only while the inputs are as built.")),
            _listed(agreeing, results),
        ),
        section(
            _("Summary"),
            _listed([book.guard, book.status_code], [book.guard.name, book.status_code.name]),
            *(Text(cell) for name in ("input_problem", "self_check") for cell in book.names[name]),
        ),
    )
    return Stack(*copies)


def _listed(verdicts: Iterable[Cell], names: Iterable[str]) -> Block:
    return Grid(zip(verdicts, Cells.column(names, theme.OVERFLOW), strict=True))


def _verdicts(conditions: Sequence[Operand]) -> Cells:
    return Cells.column(Cell(IFERROR(IF(condition, 1, 0), 0), guarded=False) for condition in conditions)


def _same(live: Reference, built: Cells, may_be_empty: bool) -> Expr:
    same = SUMPRODUCT(live.differs(built) * 1).equals(0)
    # An empty cell equals 0.
    return AND(same, COUNT(live).equals(COUNT(built))) if may_be_empty else same


def _agrees(live: Reference, built: Cells, values: object) -> Expr:
    pairs = Cellwise.of(values).pairs
    if any(isinstance(value, str) and value for value, _tolerance in pairs):
        return AND(live.equals(built)) if len(live) == 1 else SUMPRODUCT(live.differs(built) * 1).equals(0)
    tolerances = [tolerance for value, tolerance in pairs if value != ""]
    counted, allowed = COUNT(live).equals(len(tolerances)), float(f"{np.sum(np.square(tolerances)):.1g}")
    if not tolerances:
        return counted
    if len(tolerances) < len(live):
        # As built, only the end of a table is empty.
        live, built = (Cells(list(cells)[: len(tolerances)], built.width) for cells in (live, built))
    return AND(counted, SUMXMY2(live, built) <= 2 * allowed)


def _admit_inputs(book: LessonBook) -> Block:
    """Fill in the guard, and the message that names the first input that cannot be used."""
    own_rules = [
        (f"{entry.label} ({name})", entry.rule.holds(entry.cells), _advice(len(entry.cells), entry.rule))
        for name, entry in book.inputs.items()
        if not isinstance(entry.rule, Anything)
    ]
    labels, conditions, advice = zip(*own_rules, *book.requirements, strict=True)
    admitted = _verdicts(conditions)
    messages = Cells.column((f"{label}: {text}" for label, text in zip(labels, advice, strict=True)), theme.OVERFLOW)
    book.name("inputs_ok", book.guard).content = MIN(admitted)
    problem = IF(book.guard, "", INDEX(messages, MATCH(0, admitted, 0)))
    book.name("input_problem", Cell(problem, theme.LABEL, guarded=False))
    return Grid(zip(admitted, messages, strict=True))


def _advice(count: int, rule: Rule) -> str:
    if isinstance(rule, Options):
        return _("choose {wanted}.").format(wanted=rule.describe())
    if rule.may_be_empty:
        return _("each cell must hold {wanted}. Look for the red cell.").format(wanted=rule.describe())
    return (_("type {wanted}.") if count == 1 else _("it must have {count} cells, each with {wanted}.")).format(
        wanted=rule.describe(), count=count
    )
