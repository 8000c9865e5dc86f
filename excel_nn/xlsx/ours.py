"""What a workbook that excel-nn built is known by."""

from excel_nn.xlsx.package import Package

SHEET, SPEC, BLUEPRINT = "excel-nn", "excel_nn_record", "excel_nn_blueprint"


def is_ours(package: Package) -> bool:
    """Any one trace will do, so that deleting the record does not make it somebody else's."""
    names = {("", name) for name in (SPEC, BLUEPRINT, "self_check_code")}
    return SHEET in package.sheets or not names.isdisjoint(package.definitions)
