"""The least workbook that an engine will open: empty sheets and defined names."""

from collections.abc import Mapping

from lxml import etree

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.package import MAIN, Element, Package

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_KIND = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_WORKBOOK = "xl/workbook.xml"
# The settings for circular formulas.
ITERATIONS, ITERATION_STEP = 100, 1e-9


def _listing(tag: str, namespace: str, *children: tuple[str, dict[str, str]]) -> Element:
    root = etree.Element(f"{{{namespace}}}{tag}", nsmap={None: namespace})  # type: ignore[dict-item]
    for name, attributes in children:
        etree.SubElement(root, f"{{{namespace}}}{name}", attributes)
    return root


def _links(kind: str, targets: list[str]) -> Element:
    links = ({"Id": f"rId{n}", "Type": f"{_OFFICE}/{kind}", "Target": f"/{it}"} for n, it in enumerate(targets, 1))
    return _listing("Relationships", f"{_PACKAGE}/relationships", *(("Relationship", link) for link in links))


def skeleton(sheets: list[str], names: Mapping[str, Area], iterates: bool) -> Package:
    parts = [f"xl/worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    settings = {"iterate": str(int(iterates)), "iterateCount": str(ITERATIONS), "iterateDelta": str(ITERATION_STEP)}
    book = _listing("workbook", MAIN[1:-1], ("sheets", {}), ("definedNames", {}), ("calcPr", settings))
    for number, name in enumerate(sheets, 1):
        etree.SubElement(
            book[0], f"{MAIN}sheet", {"name": name, "sheetId": str(number), f"{{{_OFFICE}}}id": f"rId{number}"}
        )
    for name, area in names.items():
        etree.SubElement(book[1], f"{MAIN}definedName", name=name).text = area.absolute()
    kinds = {_WORKBOOK: "sheet.main"} | dict.fromkeys(parts, "worksheet")
    types = _listing(
        "Types",
        f"{_PACKAGE}/content-types",
        ("Default", {"Extension": "rels", "ContentType": "application/vnd.openxmlformats-package.relationships+xml"}),
        *(("Override", {"PartName": f"/{part}", "ContentType": _KIND.format(kind)}) for part, kind in kinds.items()),
    )
    roots = {
        "[Content_Types].xml": types,
        "_rels/.rels": _links("officeDocument", [_WORKBOOK]),
        _WORKBOOK: book,
        "xl/_rels/workbook.xml.rels": _links("worksheet", parts),
        **dict.fromkeys(parts, _listing("worksheet", MAIN[1:-1], ("sheetData", {}))),
    }
    return Package({part: etree.tostring(root, encoding="UTF-8") for part, root in roots.items()}, "workbook")
