"""Single-cell faults to seed in a workbook."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lxml import etree
from openpyxl.formula.tokenizer import Token, Tokenizer

from excel_nn.basics.errors import InputError
from excel_nn.engines import OpenBook, start
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.package import MAIN

KINDS = ("operator", "reference", "value", "constant")
SWAPS = {"+": "-*", "-": "+*", "*": "/+", "/": "*-", "^": "*", "=": "<>", "<>": "=", "&": "+"}
SWAPS |= {"<": [">", "<="], "<=": [">=", "<"], ">": ["<", ">="], ">=": ["<=", ">"]}


class Mutant(NamedTuple):
    kind: str
    cell: Area
    formula: str | None  # None stands for the cell's own value.


def _shifted(package: Package, text: str, rng: random.Random) -> str | None:
    area = package.names.get(text) or Area.parse(text)
    down, across = rng.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
    if not area or area.top + down < 1 or area.left + across < 1:
        return None
    moved = Area(area.sheet, area.top + down, area.left + across, area.bottom + down, area.right + across)
    return moved.absolute() if area.sheet else moved.address()


def _alternative(package: Package, kind: str, token: Token, rng: random.Random) -> str | None:
    if kind == "operator" and token.type in (Token.OP_IN, Token.OP_PRE):
        return "" if token.type == Token.OP_PRE else rng.choice(SWAPS[token.value])
    if kind == "reference" and token.subtype == Token.RANGE and token.value != "inputs_ok":
        return _shifted(package, token.value, rng)
    if kind == "constant" and token.subtype == Token.NUMBER:
        number = float(token.value)
        return f"{rng.choice([each for each in (number + 1, number * 2, number * 1.1) if each != number]):.15G}"
    return None


def mutants(package: Package, seed: int) -> Iterator[Mutant]:
    """Without end, each kind in turn. Every distinct formula is as likely as any other, however often it is copied."""
    rng, alike = random.Random(seed), defaultdict(list)
    for sheet in package.sheets:
        for at, text in package.formulas(sheet):
            alike[sheet, re.sub(r"\$?[A-Z]+\$?\d+", "", text)].append((Area.cell(sheet, *at), text))
    groups = list(alike.values())
    while True:
        for kind in KINDS:
            options = []
            while not options:
                cell, text = rng.choice(rng.choice(groups))
                tokens = Tokenizer("=" + text).items
                words = [token.value for token in tokens]
                changes = ((index, _alternative(package, kind, token, rng)) for index, token in enumerate(tokens))
                options = ["".join([*words[:at], new, *words[at + 1 :]]) for at, new in changes if new is not None]
                options = [None] if kind == "value" else options
            yield Mutant(kind, cell, rng.choice(options))


def rewritten(package: Package, cell: Area, formula: str | None) -> Package:
    root = package.xml(package.sheets[cell.sheet])
    element = root.find(f"{MAIN}sheetData/*/*[@r='{cell.address()}']")
    if formula is None:
        etree.strip_elements(element, f"{MAIN}f")
    else:
        element.find(f"{MAIN}f").text = formula
    return package.with_parts({package.sheets[cell.sheet]: root})


def refreshed(package: Package) -> Package:
    """With stored values that give nothing away."""
    with suppress(InputError), start("formualizer") as engine:
        return OpenBook(engine, package).snapshot()
    # formualizer gives up on some circles that a shifted range makes.
    with start("formulas") as engine:
        return OpenBook(engine, package).snapshot()
