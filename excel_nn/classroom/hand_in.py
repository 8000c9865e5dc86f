"""Opening a returned file, and finding its givens and its answers wherever the student has moved them."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path

from excel_nn.classroom.worksheet import draw_worksheet
from excel_nn.errors import InputError
from excel_nn.files import read_bytes
from excel_nn.lessons.exercises import Exercise
from excel_nn.locales import speaking
from excel_nn.sheet.placing import lay_out
from excel_nn.sheet.shapes import texts_by_position
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.alignment import Alignment
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.formula_text import Splitter
from excel_nn.xlsx.opendocument import read_ods

# A hand-out has 20 kB of XML. Pictures do not count: they are never unpacked.
MAX_XML_BYTES = 20_000_000

Places = dict[str, Area]


def open_hand_in(path: Path) -> Contents:
    """Only cells are read, so no macro runs and no link is followed."""
    content = read_bytes(path)
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return Contents.of(Package.unzip(content, str(path)))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            wanted = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
            if sum(part.file_size for part in wanted) > MAX_XML_BYTES:
                raise InputError(f"{path}: its sheets unpack to over {MAX_XML_BYTES // 10**6} MB, the limit.")
            parts = {part.filename: archive.read(part) for part in wanted}
        return read_ods(parts["content.xml"]) if "content.xml" in parts else Contents.of(Package(parts, str(path)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: it is damaged, encrypted or too large.") from error


class Form:
    """The solved worksheet of one language: where each named cell was, and the right formulas."""

    def __init__(self, exercise: Exercise, lang: str) -> None:
        with speaking(lang):
            book, paper = draw_worksheet(exercise, is_solved=True)
        (canvas,) = lay_out(book)
        self.sheet, self.tasks = canvas.name, [task.name for task in paper.tasks]
        self.places = {name: cell.area for name, cell in book.names.items()}
        self._labels: dict[Area, Hashable] = {
            cell.area: cell.content for cell in canvas.cells if isinstance(cell.content, str) and not cell.name
        }
        splitter = Splitter([self.sheet], {("", name): area.absolute() for name, area in self.places.items()})
        texts = texts_by_position(canvas.shapes)
        self.formulas = {name: splitter.formula(texts[self.places[name][1:3]], self.sheet) for name in self.tasks}

    def locate(self, contents: Contents) -> list[Places]:
        """Each copy of the exercise in a file, the one with the most answers first.

        A copy is found by its labels. The defined names come last, since they follow an answer that is cut aside.
        """
        defined = ((name, Area.parse(contents.definitions.get(("", name), ""))) for name in self.places)
        named = {name: area for name, area in defined if area and area.size == 1}
        texts: dict[str, dict[Area, Hashable]] = defaultdict(dict)
        for cell, value in contents.values.items():
            if isinstance(value, str):
                texts[cell.sheet][cell] = value
        wanted, copies = set(self._labels.values()), []
        for sheet, labels in texts.items():
            if 2 * len(wanted & set(labels.values())) > len(wanted):
                moved = Alignment(self._labels, labels, ({}, {}), ([self.sheet], [sheet]))
                here = {name: area for name, area in named.items() if area.sheet == sheet and name not in self.tasks}
                copies.append({name: here.get(name) or moved.by_lines(area) for name, area in self.places.items()})
        if len(set(named.values())) == len(self.places) or not copies:
            copies.append(self.places | named)

        def answered(places: Places) -> int:
            return sum(places[task] in contents.values or places[task] in contents.formulas for task in self.tasks)

        return sorted(copies, key=answered, reverse=True)
