"""A workbook whose results come from whichever engine can be trusted with them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from excel_nn.basics.errors import InputError
from excel_nn.engines import trust
from excel_nn.engines.base import APPLICATIONS, engine_name, start
from excel_nn.engines.demands import is_answer
from excel_nn.engines.open_book import OpenBook, rows_for
from excel_nn.engines.vouching import Results
from excel_nn.xlsx import Area, Package, Rows
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.isolation import isolated
from excel_nn.xlsx.seal import is_sealed
from excel_nn.xlsx.storing import Reader, reader_of, store

# An engine, and the formulas that keep their stored values in it.
Seat = tuple[str, frozenset[Area]]


def has_libreoffice() -> bool:
    from excel_nn.engines.libreoffice.link import installation

    return installation() is not None


class Panel(ExitStack):
    """The engine that is named is asked first. An application that is named is taken at its word."""

    def __init__(self, package: Package, engine: str) -> None:
        super().__init__()
        self.package, self._first = package, engine_name(engine)
        if package.iterates and self._first == trust.FORMULAS:
            self._first = trust.FORMUALIZER
        # A sealed workbook has only formulas that were compared with NumPy.
        self._is_sure = self._first in APPLICATIONS or is_sealed(package)
        self._edits: list[tuple[Area, Rows]] = []
        self._books: dict[Seat, OpenBook] = {}
        self._results: dict[Seat, Results] = {}

    def set(self, name: str, values: object) -> None:
        area = self.package.area(name)
        self._edits.append((area, rows_for(name, values, area.size, area.width)))
        self._results.clear()
        for book in self._books.values():
            book.type_in(*self._edits[-1])

    def read(self, area: Area, name: str) -> Rows:
        return self._reader([area], f"{name} has no value")(area)

    def snapshot(self) -> Package:
        """The file with the edits, and a fresh stored value in every formula cell and chart."""
        read = self._reader(list(map(self.package.extent, self.package.sheets)), "no copy was written")
        return store(self.package, read, next(iter(self._books.values())).typed)

    def _reader(self, areas: Sequence[Area], failure: str) -> Reader:
        if self._is_sure:
            book = self._book((self._first, frozenset()))
            doubts = self._unknown_to(book, areas) if self._first in APPLICATIONS else {}
            if not doubts:
                return book.read
        else:
            doubts = {}
            for results in self._attempts(areas):
                if not (doubts := results.doubtful(areas)):
                    return reader_of(results.values)
        if not doubts:
            raise self.package.unreadable()
        cell, reason = next(iter(doubts.items()))
        raise InputError(f"{self.package.label}: cannot evaluate {cell}, so {failure}: {reason}. {self._remedy()}")

    def _unknown_to(self, book: OpenBook, areas: Sequence[Area]) -> dict[Area, str]:
        """An application's #NAME? must not take the place of a value that Excel knew."""
        values = (
            each
            for area in areas
            for each in zip(area.cells(), (it for row in book.read(area) for it in row), strict=True)
        )
        return {
            cell: f"{self._first} gives {value}"
            for cell, value in values
            if not is_answer(value) and Contents.of(self.package).values.get(cell) != value
        }

    def _remedy(self) -> str:
        if self._is_sure:
            return "Try another --engine."
        if has_libreoffice():
            return "To take an application's word, add --engine excel or --engine libreoffice."
        return "Install LibreOffice, or add --engine excel."

    def _attempts(self, areas: Sequence[Area]) -> Iterator[Results]:
        """Each engine alone; then each again, with stored values for the doubtful formulas that no edit reaches."""
        tried = {}
        for engine in dict.fromkeys([self._first, *trust.STAND_INS]):
            if engine not in APPLICATIONS or has_libreoffice():
                with suppress(InputError):
                    tried[engine] = self._calculated((engine, frozenset()))
                    yield tried[engine]
        for engine, results in tried.items():
            if fixed := results.untouched(results.doubtful(areas)):
                with suppress(InputError):
                    yield self._calculated((engine, frozenset(fixed)))

    def _calculated(self, seat: Seat) -> Results:
        if seat not in self._results:
            self._results[seat] = Results(seat[0], self._book(seat), self.package)
        return self._results[seat]

    def _book(self, seat: Seat) -> OpenBook:
        if seat not in self._books:
            engine, fixed = seat
            package = self.package if self._is_sure else isolated(self.package, fixed=fixed)
            book = OpenBook(self.enter_context(start(engine)), package)
            for edit in self._edits:
                book.type_in(*edit)
            self._books[seat] = book
        return self._books[seat]
