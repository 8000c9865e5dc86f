"""What a workbook that excel-nn built is known by."""

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.formula_text import functions_in
from excel_nn.xlsx.package import Package

SHEET, SPEC, BLUEPRINT = "excel-nn", "excel_nn_record", "excel_nn_blueprint"
BLANKS = "practice_blanks"


def is_ours(package: Package) -> bool:
    """Any one trace will do, so that deleting the record does not make it somebody else's."""
    names = {("", name) for name in (SPEC, BLUEPRINT, "self_check_code")}
    return SHEET in package.sheets or not names.isdisjoint(package.definitions)


def blanks_behind(package: Package, name: str) -> list[Area]:
    """The green cells of a Practice sheet, in the order of their tasks, if the name stands for them.

    They are no rectangle, so the name is on a hidden column. Each of its formulas takes the last cell of a range.
    """
    if name.casefold() != BLANKS or BLANKS not in package.names:
        return []
    formulas = map(Contents.of(package).formulas.get, package.names[BLANKS].cells())
    ranges = (it.reads[0] for it in formulas if it and it.reads and "COLUMNS" in functions_in(it.shape))
    return [Area.cell(area.sheet, area.bottom, area.right) for area in ranges]
