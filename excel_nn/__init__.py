"""Neural networks in ordinary spreadsheet formulas, checked against NumPy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from excel_nn.catalog import list_templates, new
from excel_nn.errors import InputError, VerificationError

if TYPE_CHECKING:
    from excel_nn.building import Built, build, build_all
    from excel_nn.checking import Checked, Counts, check, check_all
    from excel_nn.checking.summary import write_junit
    from excel_nn.classroom.assigning import Assigned, assign
    from excel_nn.classroom.grading import grade
    from excel_nn.classroom.marks import Graded
    from excel_nn.exporting import from_sklearn
    from excel_nn.fitting import Fitted, fit
    from excel_nn.live_fitting import Trained, live
    from excel_nn.models.sigmoids.curve import Curve
    from excel_nn.models.sigmoids.fit import Fit, fit_sigmoids
    from excel_nn.models.sigmoids.uncertainty import Estimate, Jump
    from excel_nn.problems import Problem
    from excel_nn.running import Workbook, open_workbook, run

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
    "InputError",
    "Jump",
    "Problem",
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
    "building": ("Built", "build", "build_all"),
    "checking": ("Checked", "Counts", "check", "check_all"),
    "checking.summary": ("write_junit",),
    "classroom.assigning": ("Assigned", "assign"),
    "classroom.grading": ("grade",),
    "classroom.marks": ("Graded",),
    "exporting": ("from_sklearn",),
    "fitting": ("Fitted", "fit"),
    "live_fitting": ("Trained", "live"),
    "models.sigmoids.curve": ("Curve",),
    "models.sigmoids.fit": ("Fit", "fit_sigmoids"),
    "models.sigmoids.uncertainty": ("Estimate", "Jump"),
    "problems": ("Problem",),
    "running": ("Workbook", "open_workbook", "run"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
