"""Expressions, and the cells that hold them. `weight + rate * error * x` is a formula."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from string import Formatter
from typing import TypeAlias

from excel_nn.sheet.places import DOWN, row_and_column
from excel_nn.sheet.theme import NUMBER, Look
from excel_nn.xlsx import Area

SMALLEST = 1e-300


def stored_number(value: float) -> float:
    """A number as a spreadsheet keeps it: 15 significant digits, and nothing subnormal."""
    return float(f"{value:.15g}") if abs(value) > SMALLEST else 0.0


class Expr:
    """`==` keeps its Python meaning; a formula compares with `equals` and `differs`."""

    __slots__ = ()
    __array_ufunc__ = None  # A NumPy number on the left hands over to the operators below.

    def __add__(self, other: Operand) -> Expr:
        return Operation("+", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return Operation("+", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return Operation("-", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return Operation("-", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return Operation("*", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return Operation("*", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return Operation("/", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return Operation("/", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return Operation("^", self, other)

    def __rpow__(self, other: Operand) -> Expr:
        return Operation("^", other, self)

    def __neg__(self) -> Expr:
        return Negation(self)

    def __lt__(self, other: Operand) -> Expr:
        return Operation("<", self, other)

    def __le__(self, other: Operand) -> Expr:
        return Operation("<=", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return Operation(">", self, other)

    def __ge__(self, other: Operand) -> Expr:
        return Operation(">=", self, other)

    def equals(self, other: Operand) -> Expr:
        return Operation("=", self, other)

    def differs(self, other: Operand) -> Expr:
        return Operation("<>", self, other)

    def __bool__(self) -> bool:
        raise TypeError("A formula has no truth value in Python; use IF.")


Operand: TypeAlias = Expr | float | str | bool


class Operation(Expr):
    __slots__ = ("left", "right", "sign")

    def __init__(self, sign: str, left: Operand, right: Operand) -> None:
        self.sign, self.left, self.right = sign, left, right


class Negation(Expr):
    __slots__ = ("operand",)

    def __init__(self, operand: Expr) -> None:
        self.operand = operand


class Call(Expr):
    __slots__ = ("arguments", "function")

    def __init__(self, function: str, *arguments: Operand) -> None:
        self.function, self.arguments = function, arguments


class Cell(Expr):
    """A constant or a formula. In another formula it stands for a reference to itself.

    Its `content` may be set later, which is how a circular formula is written. A cell that is not
    `guarded` stays in view while the book's guard is 0.
    """

    __slots__ = ("content", "guarded", "look", "name", "place", "sheet")

    def __init__(self, content: Operand | None = None, look: Look = NUMBER, *, guarded: bool = True) -> None:
        self.content, self.look, self.guarded = content, look, guarded
        # The layout gives it a sheet and a place.
        self.name = self.sheet = ""
        self.place = 0

    @property
    def area(self) -> Area:
        if not self.place:
            raise unplaced(self)
        return Area.cell(self.sheet, *row_and_column(self.place))

    def echo(self, formula: Expr | None = None) -> Cell:
        """A plain cell that shows this one's value, or another of its kind, in the same format."""
        return Cell(self if formula is None else formula, NUMBER.formatted_like(self.look))

    def __iter__(self) -> Iterator[Cell]:
        yield self

    def __len__(self) -> int:
        return 1


class Cells(Expr):
    """A rectangle of cells. It indexes and iterates row by row; in a formula it is a range."""

    __slots__ = ("_flat", "_is_verified", "name", "width")

    def __init__(self, items: Iterable[Operand | None], width: int, look: Look = NUMBER) -> None:
        self._flat = [item if isinstance(item, Cell) else Cell(item, look) for item in items]
        self.width = width
        self.name = ""
        self._is_verified = False

    @classmethod
    def column(cls, items: Iterable[Operand | None], look: Look = NUMBER) -> Cells:
        return cls(items, 1, look)

    @classmethod
    def row(cls, items: Iterable[Operand | None], look: Look = NUMBER) -> Cells:
        listed = list(items)
        return cls(listed, len(listed), look)

    @classmethod
    def grid(cls, rows: Iterable[Iterable[Operand | None]], look: Look = NUMBER) -> Cells:
        listed = [list(row) for row in rows]
        return cls((item for row in listed for item in row), len(listed[0]), look)

    @property
    def rows(self) -> list[Cells]:
        return [Cells.row(self._flat[start : start + self.width]) for start in range(0, len(self), self.width)]

    @property
    def columns(self) -> list[Cells]:
        return [Cells.column(self._flat[start :: self.width]) for start in range(self.width)]

    @property
    def ends(self) -> tuple[Cell, Cell]:
        """The corners of the range, once every cell is found to stand where a range has it."""
        flat, width = self._flat, self.width
        if not self._is_verified:
            if stray := [cell for cell in flat if not cell.place]:
                raise unplaced(stray[0])
            starts = range(flat[0].place, flat[0].place + len(flat) // width * DOWN, DOWN)
            if [cell.place for cell in flat] != [start + step for start in starts for step in range(width)]:
                raise ValueError(
                    f"The cells from {flat[0].area} to {flat[-1].area} are used as a range, "
                    "but are laid out apart or in another order."
                )
            self._is_verified = True
        return flat[0], flat[-1]

    @property
    def area(self) -> Area:
        first, last = self.ends
        return Area(first.sheet, *row_and_column(first.place), *row_and_column(last.place))

    def __getitem__(self, index: int) -> Cell:
        return self._flat[index]

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._flat)

    def __len__(self) -> int:
        return len(self._flat)


Reference: TypeAlias = Cell | Cells


def unplaced(cell: Cell) -> ValueError:
    holding = "a formula" if isinstance(cell.content, Expr) else repr(cell.content)
    called = f"The cell {cell.name}" if cell.name else f"A cell that holds {holding}"
    return ValueError(f"{called} is used, but stands on no sheet. Put it in a block.")


def chain(sign: str, operands: Iterable[Operand]) -> Operand:
    """Put one operator between all of the operands."""
    return reduce(lambda left, right: Operation(sign, left, right), operands)


def phrase(sentence: str, **values: Operand) -> Operand:
    """A sentence whose {placeholders} show live values."""
    pieces: list[Operand] = []
    for text, placeholder, _, _ in Formatter().parse(sentence):
        pieces += [text] if text else []
        pieces += [values[placeholder]] if placeholder else []
    return chain("&", pieces)
