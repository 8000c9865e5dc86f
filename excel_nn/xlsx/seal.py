"""Telling an untouched workbook of ours from one that holds somebody's work.

The seal is a digest of all other parts, kept in a document property. Any save by a spreadsheet
application changes those parts and so breaks it.
"""

import hashlib
from pathlib import Path

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import lock_file
from excel_nn.xlsx.package import Element, Package

PROPERTY = "excel-nn-seal"
_PART = "docProps/custom.xml"


def _digest(package: Package) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(package.parts.items()):
        if name != _PART:
            digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()


def _holder(properties: Element) -> Element | None:
    return properties.find(f"*[@name='{PROPERTY}']/*")


def seal(package: Package) -> Package:
    properties = package.xml(_PART)
    holder = _holder(properties)
    assert holder is not None, "the writer leaves room for the seal"
    holder.text = _digest(package)
    return package.with_parts({_PART: properties})


def is_sealed(package: Package) -> bool:
    holder = _holder(package.xml(_PART)) if _PART in package.parts else None
    return holder is not None and holder.text == _digest(package)


def holds_work(path: Path) -> bool:
    try:
        return path.exists() and (bool(lock_file(path)) or not is_sealed(Package.open(path)))
    except (InputError, OSError):
        return True


def refuse_to_replace_work(path: Path) -> None:
    if path.exists() and (lock := lock_file(path)):
        raise InputError(f"{path}: it is open in a spreadsheet ({lock.name} says so). Close it there, or add --force.")
    if holds_work(path):
        raise InputError(
            f"{path}: it has been edited, or excel-nn did not write it. "
            "Choose another name with -o, or replace it with --force."
        )
