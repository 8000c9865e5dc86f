"""Formulas as Python expressions, laid out without addresses. Nothing here knows about networks."""

from excel_nn.sheet.book import Book, Sheet
from excel_nn.sheet.charts import Axis, BarChart, Chart, Series, SquareChart
from excel_nn.sheet.formula import Cell, Cells, Expr, Operand, phrase
from excel_nn.sheet.heat_map import HeatMap
from excel_nn.sheet.layout import Beside, Block, Gap, Grid, Stack, Text
from excel_nn.sheet.rules import Rule

__all__ = [
    "Axis",
    "BarChart",
    "Beside",
    "Block",
    "Book",
    "Cell",
    "Cells",
    "Chart",
    "Expr",
    "Gap",
    "Grid",
    "HeatMap",
    "Operand",
    "Rule",
    "Series",
    "Sheet",
    "SquareChart",
    "Stack",
    "Text",
    "phrase",
]
