"""The description of a workbook: its sheets, names, inputs and highlights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from excel_nn.sheet.formula import Cell, Cells, Expr, Reference
from excel_nn.sheet.functions import ABS, AND
from excel_nn.sheet.layout import Block
from excel_nn.sheet.measuring import text_width
from excel_nn.sheet.rules import Anything, Choice, Given, Options, Rule
from excel_nn.sheet.theme import INPUT, Look
from excel_nn.xlsx.limits import is_legal_name, is_legal_sheet

Named = TypeVar("Named", Cell, Cells, Reference)

_SMALLEST_PLAIN, _LARGEST_PLAIN, _MOST_DECIMALS = -3, 1e8, 6


@dataclass
class Sheet:
    """While the book's guard is 0, its formulas give empty text if it `is_guarded`, and are else hidden by a format.

    Of a sheet that `is_long` only the top is printed. `is_workings` says that nobody need read it.
    """

    name: str
    body: Block
    freeze_above: Cell | None = None
    hidden: bool = False
    is_guarded: bool = False
    is_workings: bool = False
    is_long: bool = False
    fits_window: bool = False  # As the first sheet always does.

    def __post_init__(self) -> None:
        if not is_legal_sheet(self.name):
            raise ValueError(f"Excel refuses the sheet name {self.name!r}.")


@dataclass
class Input(Given):
    cells: Reference
    label: str


@dataclass
class Highlight:
    """A look that applies while a condition holds: its colours, or with no fill its number format.

    The condition is given each cell's index.
    """

    cells: Reference
    condition: Callable[[int], Expr]
    look: Look


@dataclass
class Book:
    """The `guard` cell is 0 while an input is unusable. Unless it `shows_names`, formulas have only addresses."""

    sheets: list[Sheet] = field(default_factory=list)
    names: dict[str, Reference] = field(default_factory=dict)
    inputs: dict[str, Input] = field(default_factory=dict)
    highlights: list[Highlight] = field(default_factory=list)
    guard: Cell | None = None
    iterates: bool = False
    title: str = ""
    shows_names: bool = True

    def name(self, name: str, cells: Named) -> Named:
        if not is_legal_name(name) or name in self.names:
            raise ValueError(f"The name {name!r} is taken, or Excel refuses it.")
        self.names[name] = cells
        cells.name = name
        return cells

    @overload
    def input(self, name: str, values: float, rule: Rule, label: str, look: Look = INPUT) -> Cell: ...

    @overload
    def input(self, name: str, values: list[Any], rule: Rule, label: str, look: Look = INPUT) -> Cells: ...

    def input(self, name: str, values: float | list[Any], rule: Rule, label: str, look: Look = INPUT) -> Reference:
        """Named cells for the reader to change: one for a number, a column for a list, a grid for rows.

        None leaves a cell empty, and is NaN among the input's `values`.
        """
        array = np.array(values, dtype=np.float64)
        contents = np.where(np.isnan(array), None, array)  # type: ignore[call-overload]
        cells: Reference = (
            Cells.grid(contents.reshape(len(array), -1).tolist(), look) if array.ndim else Cell(array.item(), look)
        )
        return self.input_in(name, cells, array, rule, label)

    def input_in(self, name: str, cells: Named, values: NDArray[Any], rule: Rule, label: str) -> Named:
        """In cells that hold these values already."""
        self.inputs[name] = Input(values, rule, cells, label)
        return self.name(name, cells)

    def free_input(self, name: str, rows: list[list[Any]], columns: Iterable[Rule | Choice], label: str) -> Cells:
        """A table of numbers, text and gaps."""
        cells = Cells.grid(rows, INPUT)
        self.inputs[name] = Input(np.array(rows, object), Anything(columns=tuple(columns)), cells, label)
        return self.name(name, cells)

    def choice(self, name: str, number: int, words: Sequence[str], label: str, first: int = 1) -> Cell:
        """An input that is picked from a list of words, which count from `first`."""
        rule = Options(first, first + len(words) - 1, words=tuple(words))
        cell = self.input(name, number, rule, label, replace(INPUT, width=max(text_width(it, INPUT) for it in words)))
        cell.content = rule.word_for(number)
        return cell

    def field(self, name: str) -> tuple[str, Reference]:
        """An input with its label, as a row for `Grid.fields`."""
        return self.inputs[name].label, self.inputs[name].cells

    def highlight(self, cells: Reference, condition: Callable[[int], Expr], look: Look) -> None:
        self.highlights.append(Highlight(cells, condition, look))

    def round_display(self, cells: Named, digits: int, size: Cell | None = None) -> Named:
        """Show so many significant digits of numbers that may be of any size: of each one, or of `size`."""
        listed = list(cells)

        def while_between(low: float, high: float, number_format: str) -> None:
            def condition(index: int) -> Expr:
                magnitude = ABS(listed[index]) if size is None else size
                return AND(magnitude >= low, magnitude < high)

            self.highlight(cells, condition, Look(format=number_format))

        scientific = f"{0:.{min(digits - 1, 3)}f}E+00"
        while_between(1e-300, 10.0**_SMALLEST_PLAIN, scientific)
        for power in range(_SMALLEST_PLAIN, digits - 1):
            while_between(10.0**power, 10.0 ** (power + 1), f"{0:.{min(digits - 1 - power, _MOST_DECIMALS)}f}")
        while_between(10.0 ** (digits - 1), _LARGEST_PLAIN, "0")
        while_between(_LARGEST_PLAIN, 1e300, scientific)
        return cells
