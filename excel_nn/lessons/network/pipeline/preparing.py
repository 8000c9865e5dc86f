"""Steps that take each column by itself: filling gaps, encoding, scaling, and functions."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from excel_nn.lessons.network.features import RAW_NUMBER
from excel_nn.lessons.network.pipeline.step import Figures, Quantity, Step, Stored, Work, is_gap
from excel_nn.lessons.network.reading import FILLED, UNUSABLE
from excel_nn.locales import _
from excel_nn.reference import Floats, Integers
from excel_nn.sheet import Cells, Expr, Operand, theme
from excel_nn.sheet.functions import ABS, COUNTIF, EXP, IF, IFERROR, ISTEXT, LN, MATCH, SQRT
from excel_nn.tensor import Tensor, looked_up, maximum, minimum, per_cell, tensor, whole_lines

FUNCTIONS: dict[str, tuple[str, Callable[[Floats], Any], Callable[[Expr], Expr]]] = {
    "log": ("LN(x)", np.log, LN),
    "log1p": ("LN(1 + x)", np.log1p, lambda x: LN(1 + x)),
    "log2": ("LN(x) / LN(2)", np.log2, lambda x: LN(x) / LN(2)),
    "log10": ("LN(x) / LN(10)", np.log10, lambda x: LN(x) / LN(10)),
    "exp": ("EXP(x)", np.exp, EXP),
    "expm1": ("EXP(x) − 1", np.expm1, lambda x: EXP(x) - 1),
    "sqrt": ("√x", np.sqrt, SQRT),
    "square": ("x²", np.square, lambda x: x**2),
    "absolute": ("|x|", np.abs, ABS),
}


class Fill(Step):
    """`missing` is the number that stands for a gap, if one does."""

    kind: Literal["fill"] = "fill"
    fills: list[Stored]
    missing: Stored | None = None

    def numpy(self, x: Floats) -> Floats:
        return np.where(np.isnan(x) if self.missing is None else x == self.missing, self.fills, x)

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        x = work.cells(given)
        is_missing = is_gap(x) if self.missing is None else x.equals(self.missing)
        return work.results(is_missing.where(tensor(figures).T, x), self.names)

    def caption(self) -> str:
        return _("A gap is filled in.")

    def figures(self, input_names: list[str]) -> Figures:
        return Figures(input_names, [_("For a gap")], [[each] for each in self.fills])


class Mark(Step):
    kind: Literal["mark"] = "mark"
    missing: Stored | None = None

    def numpy(self, x: Floats) -> Floats:
        return 1.0 * (np.isnan(x) if self.missing is None else x == self.missing)

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        x = work.cells(given)
        names = [it.name + "\n" + _("is missing") for it in given]
        return work.results(is_gap(x).where(1, 0) if self.missing is None else x.equals(self.missing), names)

    def caption(self) -> str:
        return _("1 for a gap, and 0 for a value.")


class Encode(Step):
    """One column picks a row of `table`: that of its key, or else `gap` or `unknown`. Without that it has no answer.

    The keys of a text are the numbers of its categories. `labels` spell them, and `column` names it.
    """

    kind: Literal["encode"] = "encode"
    can_refuse = True

    column: str
    keys: list[Stored]
    labels: list[str]
    table: list[list[Stored | None]]
    gap: list[Stored | None] | None
    unknown: list[Stored | None] | None

    def lines(self, x: Floats) -> Integers:
        """From 0. After the keys comes a gap, and then what is unknown."""
        is_known = x == np.array([*self.keys, np.inf])
        otherwise = len(self.keys) + ~np.isnan(x[:, 0])
        return np.asarray(np.where(is_known.any(axis=1), is_known.argmax(axis=1), otherwise))

    def numpy(self, x: Floats) -> Floats:
        refusal: list[float | None] = [np.inf] * len(self.names)
        return np.array([*self.table, self.gap or refusal, self.unknown or refusal], np.float64)[self.lines(x)]

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        (keys, *columns), count = figures.columns, len(self.keys)

        def line(x: Expr) -> Operand:
            found = IFERROR(MATCH(x, keys, 0), count + 2)
            return IF(ISTEXT(x), count + 1, found) if given[0].may_be_gap else found

        lines = work.keep(per_cell(line, work.cells(given)), [self.column + "\n" + _("Row")], theme.INDEX)
        if not self.gap and given[0].may_be_gap:
            work.require(1 - lines.equals(count + 1), _("Missing: {column}").format(column=self.column))
        if self.unknown:
            work.unknown.append((self.column, lines.equals(count + 2)))
        else:
            work.require(lines <= count + 1, _("Unknown: {column}").format(column=self.column))
        may_be_gap = any(None in row for row in [*self.table, self.gap or [], self.unknown or []])
        return [Quantity(looked_up(it, lines), name, may_be_gap) for it, name in zip(columns, self.names, strict=True)]

    def caption(self) -> str:
        return _("Each value picks a row of numbers.")

    def figures(self, input_names: list[str]) -> Figures:
        keys: list[float | str] = [*self.keys, FILLED, UNUSABLE]
        refusal = [UNUSABLE] * len(self.names)
        rows = [*self.table, self.gap or refusal, self.unknown or refusal]
        return Figures(
            [*self.labels, _("For a gap"), _("Any other")],
            [self.column, *self.names],
            [[key, *(FILLED if it is None else it for it in row)] for key, row in zip(keys, rows, strict=True)],
        )

    @property
    def cells_per_row(self) -> int:
        """Its results get cells from the step that reads them."""
        return 3


class Scale(Step):
    kind: Literal["scale"] = "scale"
    centres: list[Stored]
    spreads: list[Stored]
    bounds: tuple[Stored, Stored] | None = None

    def numpy(self, x: Floats) -> Floats:
        return np.clip((x - self.centres) / self.spreads, *(self.bounds or (-np.inf, np.inf)))

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        x, constants, may_be_gap = work.cells(given), tensor(figures).T, any(it.may_be_gap for it in given)
        scaled = (x - constants[0]) / constants[1]
        scaled = maximum(constants[2], minimum(scaled, constants[3])) if self.bounds else scaled
        names = [name + "\n" + _("scaled") for name in self.names]
        return work.results(is_gap(x).where(x, scaled) if may_be_gap else scaled, names, may_be_gap)

    def caption(self) -> str:
        return _("A number becomes (x − centre) / divisor.")

    def figures(self, input_names: list[str]) -> Figures:
        rows = [[*pair, *(self.bounds or ())] for pair in zip(self.centres, self.spreads, strict=True)]
        return Figures(self.names, [_("Centre"), _("Divisor"), _("Least"), _("Greatest")][: len(rows[0])], rows)

    def sizes(self, of_inputs: Floats, results: Floats) -> Floats:
        return np.abs(results) if self.bounds else (of_inputs + np.abs(self.centres)) / np.abs(self.spreads)


def within_reach(x: Floats, results: Floats) -> Floats:
    """Infinite for a result that is no number, or so large that the next steps could overflow."""
    return np.where(np.isnan(x) | (np.abs(results) <= RAW_NUMBER.high), results, np.inf)


def kept_within_reach(formulas: Tensor, names: list[str], work: Work, gaps: Tensor | None = None) -> list[Quantity]:
    checked = per_cell(lambda it: IFERROR(IF(ABS(it) <= RAW_NUMBER.high, it, UNUSABLE), UNUSABLE), formulas)
    found = work.results(checked if gaps is None else gaps.where(FILLED, checked), names, gaps is not None)
    failures = per_cell(lambda line: COUNTIF(line, UNUSABLE), whole_lines(work.cells(found))[:, None])
    work.require(failures.equals(0), _("Out of the model's range"))
    return found


class Apply(Step):
    kind: Literal["apply"] = "apply"
    can_refuse = True

    function: Literal["log", "log1p", "log2", "log10", "exp", "expm1", "sqrt", "square", "absolute"]

    def numpy(self, x: Floats) -> Floats:
        return within_reach(x, FUNCTIONS[self.function][1](x))

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        x, names = work.cells(given), [f"{name}\n{self.function}" for name in self.names]
        gaps = is_gap(x) if any(it.may_be_gap for it in given) else None
        return kept_within_reach(per_cell(FUNCTIONS[self.function][2], x), names, work, gaps)

    def caption(self) -> str:
        return f"y = {FUNCTIONS[self.function][0]}"

    def sizes(self, of_inputs: Floats, results: Floats) -> Floats:
        return np.abs(results) * (1 + of_inputs if self.function.startswith("exp") else 1)
