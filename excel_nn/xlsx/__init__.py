"""The .xlsx file itself: its names, its stored values and its seal. Nothing here loads openpyxl."""

from excel_nn.xlsx.area import Area, CellError, Rows, Value, why_unevaluated
from excel_nn.xlsx.package import Package

__all__ = ["Area", "CellError", "Package", "Rows", "Value", "why_unevaluated"]
