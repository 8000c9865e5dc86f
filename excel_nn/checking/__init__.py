"""Checking workbooks: ours against NumPy and their original formulas, anyone's against their stored values."""

from excel_nn.checking.books import check, check_all
from excel_nn.checking.report import Checked, Counts

__all__ = ["Checked", "Counts", "check", "check_all"]
