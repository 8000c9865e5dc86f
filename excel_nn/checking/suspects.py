"""Judging cells that are no longer as built.

The original formula is evaluated on the values that the workbook has at the moment. So a wrong cell is named and the
cells downstream of it are not, and rounding cannot pile up against an equivalent formula.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from excel_nn.checking.change import Change
from excel_nn.engines import OpenBook
from excel_nn.teaching.problems import Problem, shown
from excel_nn.xlsx import Area, CellError, Value, why_unevaluated
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.formula_text import Formula, functions_in

_MOST_OPERANDS_SHOWN = 6


class Suspects:
    """`open` has the changes that nothing has yet shown to be wrong."""

    def __init__(self, changes: Sequence[Change], circular: set[Area]) -> None:
        self._changes = changes
        self._lapses: dict[Area, Problem] = {}
        self._proofs = {
            change.cell: _problem(change, "it refers to itself, directly or through other cells")
            for change in changes
            if change.cell in circular
        }
        self.open = [change for change in changes if change.cell not in self._proofs]

    def inspect(self, book: OpenBook, inputs: str, is_trial: bool = False) -> None:
        """`is_trial` says that the engine is a quick one, not to be believed alone, and the inputs far-fetched."""
        if not self.open:
            return
        from excel_nn.engines.formulas.engine import Calculator

        inputs_ok = "inputs_ok" not in book.package.names or book.values("inputs_ok") == [1]
        due = [change for change in self.open if inputs_ok or is_trial or not change.is_guarded]
        due = [change for change in due if inputs_ok or isinstance(change.was, Formula)]
        values = _values_in(book, {area for change in due for area in (change.cell, *change.reads)})
        calculator = Calculator(values.get)
        for change in due:
            cell, was, actual = change.cell, change.was, values[change.cell]
            expected = was if isinstance(was, float) else calculator.evaluate(cell, was)
            reads = () if isinstance(was, float) else was.reads
            operands = [values.get(each) for area in reads for each in area.cells()]
            # What a formula makes of a bad input is out of sight.
            if change.cover == "veil" and not inputs_ok and not all(type(each) is float for each in operands):
                continue
            if isinstance(expected, CellError) or why_unevaluated(actual) or _serves(actual, expected, operands):
                continue
            if is_trial and change.now and _serves(calculator.evaluate(cell, change.now), expected, operands):
                continue
            if change.is_reworded and all(isinstance(each, str) and each for each in (actual, expected)):
                continue
            seen = [f"{area.address()} = {shown(values[area])}" for area in dict.fromkeys(reads) if area.size == 1]
            where = f" ({', '.join(seen[change.is_guarded :][:_MOST_OPERANDS_SHOWN])})" * (
                len(seen) > change.is_guarded
            )
            evidence = f"on {inputs}{where} it gives {shown(actual)}, but should give {shown(expected)}"
            if is_trial and (lapse := _lapse(change, expected, actual, inputs_ok)):
                self._lapses.setdefault(cell, replace(_problem(change), message=f"rewritten, {lapse}"))
            else:
                self._proofs[cell] = _problem(change, evidence, expected, actual)
        self.open = [change for change in self.open if change.cell not in self._proofs]

    def doubts(self) -> list[Problem]:
        """Warnings. Nobody rewrites a formula by changing only a number, so that may matter where no trial went."""
        message = "a number in it has been changed, though no input that was tried shows a difference"
        renumbered = {it.cell: replace(_problem(it), message=message) for it in self.open if it.is_renumbered}
        return list((renumbered | self._lapses).values())

    def faults(self) -> dict[Area, Problem]:
        """In dependency order. A formula that is gone is a fault even if no input has shown it."""
        return {
            change.cell: self._proofs.get(change.cell) or _problem(change)
            for change in self._changes
            if change.cell in self._proofs or not change.now
        }


def _serves(actual: Value, expected: Value, operands: list[Value]) -> bool:
    """TRUE will not do for 1: SUM and COUNT pass it over."""
    return same(actual, expected, operands) and not (type(actual) is bool and type(expected) is float)


def _lapse(change: Change, expected: Value, actual: Value, inputs_ok: bool) -> str:
    """Written as in a textbook, a formula lacks the parts that keep it blank or finite. It is right all the same."""
    if expected == "" and (isinstance(actual, CellError) or (change.is_guarded and not inputs_ok)):
        return f"it no longer stays blank when an input is missing: it gives {shown(actual)}"
    if actual == CellError("#NUM!") and change.now and isinstance(change.was, Formula):
        is_unclamped = "MIN" in functions_in(change.was.shape) - functions_in(change.now.shape)
        return "it overflows to #NUM! on extreme inputs" * is_unclamped
    return ""


def _values_in(book: OpenBook, areas: Iterable[Area]) -> dict[Area, Value]:
    return book.values_at({cell for area in areas if area.size <= 1_000_000 for cell in area.cells()})


def _problem(change: Change, evidence: str = "", expected: Value = None, actual: Value = None) -> Problem:
    cell, text = str(change.cell), "=" + change.now.text if change.now else ""
    if isinstance(change.was, float):
        message = f"a fixed number has been changed from {shown(change.was)} to {shown(actual)}"
        return Problem(cell, message, "constant", text, change.was, actual)
    what = "wrong formula" if change.now else "its formula has been typed over or deleted"
    message = f"{what}: {evidence}" if evidence else what
    return Problem(cell, message, "formula", text, expected, actual, "=" + change.was.text)


def blamed(change: Change, result: Problem) -> Problem:
    return _problem(change, f"further on, in {result.cell}, {result.message}", result.expected, result.actual)
