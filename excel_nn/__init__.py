"""Neural networks in ordinary spreadsheet formulas, checked against NumPy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from excel_nn.basics.errors import InputError, VerificationError

if TYPE_CHECKING:
    from excel_nn.api.building import Built, build, build_all
    from excel_nn.api.compiling import from_function, from_onnx
    from excel_nn.api.exporting import from_sklearn
    from excel_nn.api.fitting import Fitted, Grouped, fit
    from excel_nn.api.live_fitting import Trained, live
    from excel_nn.api.running import Workbook, open_workbook, run
    from excel_nn.catalog import list_templates, new
    from excel_nn.checking import Checked, Counts, check, check_all
    from excel_nn.checking.summary import write_junit
    from excel_nn.classroom.assigning import Assigned, assign
    from excel_nn.classroom.grading import grade
    from excel_nn.classroom.marks import Graded
    from excel_nn.curves.curve import Curve
    from excel_nn.curves.fit import fit_sigmoids
    from excel_nn.curves.result import Fit
    from excel_nn.curves.uncertainty import Estimate, Jump, Reading
    from excel_nn.teaching.problems import Problem

__all__ = [
    "Assigned",
    "Built",
    "Checked",
    "Counts",
    "Curve",
    "Estimate",
    "Fit",
    "Fitted",
    "Graded",
    "Grouped",
    "InputError",
    "Jump",
    "Problem",
    "Reading",
    "Trained",
    "VerificationError",
    "Workbook",
    "assign",
    "build",
    "build_all",
    "check",
    "check_all",
    "fit",
    "fit_sigmoids",
    "from_function",
    "from_onnx",
    "from_sklearn",
    "grade",
    "list_templates",
    "live",
    "new",
    "open_workbook",
    "run",
    "write_junit",
]

# Loaded on first use, so that a command pays only for the libraries that it needs.
_MODULES = {
    "api.building": ("Built", "build", "build_all"),
    "catalog": ("list_templates", "new"),
    "checking": ("Checked", "Counts", "check", "check_all"),
    "checking.summary": ("write_junit",),
    "classroom.assigning": ("Assigned", "assign"),
    "classroom.grading": ("grade",),
    "classroom.marks": ("Graded",),
    "api.compiling": ("from_function", "from_onnx"),
    "api.exporting": ("from_sklearn",),
    "api.fitting": ("Fitted", "Grouped", "fit"),
    "api.live_fitting": ("Trained", "live"),
    "curves.curve": ("Curve",),
    "curves.fit": ("fit_sigmoids",),
    "curves.result": ("Fit",),
    "curves.uncertainty": ("Estimate", "Jump", "Reading"),
    "teaching.problems": ("Problem",),
    "api.running": ("Workbook", "open_workbook", "run"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
