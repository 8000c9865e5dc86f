"""A copy of a workbook that an application can open without reaching for anything outside it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lxml import etree

from excel_nn.xlsx.area import Area
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.formula_text import functions_in, outside_texts_and_tables
from excel_nn.xlsx.package import MAIN, Element, Package, position

_VOLATILE = {"RAND", "RANDBETWEEN", "RANDARRAY", "NOW", "TODAY", "CELL", "INFO"}
_FETCHING = {"WEBSERVICE", "DDE", "RTD", "IMAGE", "STOCKHISTORY", "CALL", "REGISTER.ID"}
_LINK = re.compile(r"(?<![\w\[])\[(\d+|[^\[\]]+\.\w{3,4})\][^\[\]]*!|\|(?![^']*'!)|\|'|'#\$?\w")
_FILE_NAME = re.compile(r"://|\.(xls.?|ods|csv)\b", re.IGNORECASE)


def _plain_names(shape: str) -> set[str]:
    return {name.removeprefix("_XLFN.") for name in functions_in(shape)}


@lru_cache(maxsize=4096)
def is_volatile(shape: str) -> bool:
    """Whether its value depends on chance, the clock or the computer. OFFSET and INDIRECT do not."""
    return bool(_plain_names(shape) & _VOLATILE)


@lru_cache(maxsize=4096)
def reaches_outside(shape: str) -> bool:
    names = _plain_names(shape)
    names_a_file = "INDIRECT" in names and _FILE_NAME.search(shape)
    return bool(names & _FETCHING or names_a_file or _LINK.search(outside_texts_and_tables(shape)))


def isolated(package: Package, without_results: bool = False, fixed: Iterable[Area] | None = None) -> Package:
    """Linked formulas become their stored values, and so do the `fixed` ones: by default, those that are volatile.

    Other stored results can be dropped as well.
    """
    formulas, stored = Contents.of(package).formulas, Contents.of(package).values
    if fixed is None:
        fixed = (cell for cell, each in formulas.items() if is_volatile(each.shape) and cell in stored)
    frozen = {*fixed, *(cell for cell, each in formulas.items() if reaches_outside(each.shape))}
    changed = dict(_without_outside_targets(package))
    for sheet in package.sheets if without_results else {cell.sheet for cell in frozen}:
        root = changed[package.sheets[sheet]] = package.xml(package.sheets[sheet])
        for element in root.iterfind(f"{MAIN}sheetData/*/*[@r]"):
            if (cell := Area.cell(sheet, *position(element))) in frozen:
                etree.strip_elements(element, f"{MAIN}f")
            elif cell in formulas:
                # The cell whose formula it shares may have lost it.
                for shared in element.iterfind(f"{MAIN}f[@t='shared']") if frozen else ():
                    shared.attrib.clear()
                    shared.text = formulas[cell].text
                if without_results:
                    etree.strip_elements(element, f"{MAIN}v", f"{MAIN}is")
                    element.attrib.pop("t", "")
    return package.with_parts(changed) if changed else package


def _without_outside_targets(package: Package) -> Iterable[tuple[str, Element]]:
    for part, content in package.parts.items():
        if part.endswith(".rels") and b"External" in content:
            root = package.xml(part)
            for link in root.iterfind("*[@TargetMode='External']"):
                link.set("Target", "about:blank")
            yield part, root
        elif part.endswith("connections.xml"):
            root = package.xml(part)
            del root[:]
            yield part, root
