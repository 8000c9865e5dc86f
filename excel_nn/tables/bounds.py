"""Where a table starts and ends among titles, notes and totals, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from excel_nn.tables.numbers import lacks_number, mostly_numbers, readings
from excel_nn.tables.sources import Entry, Line, entry_text

_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean|(общий )?итог[ои]?|всего|среднее|барлығы|жиыны):?")


def _filled(row: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in row if entry != ""]


class Bounds:
    """The lines must all be of one width."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.columns = list(zip(*(row for _, row in lines), strict=True))
        filled = [len(entries) - entries.count("") for entries in self.columns]
        self.core = [index for index, count in enumerate(filled) if 2 * count > max(filled)]
        # Judged by the lower half, clear of any titles.
        self.numeric = [index for index in self.core if mostly_numbers(self.columns[index][len(lines) // 2 :])]

    def start(self) -> tuple[int, bool | None]:
        """The index of the table's first line, and whether that is a header; None if it could be either."""
        top = next(self._full_lines(), 0)
        first_data = next(
            (index for index in chain([top], self._full_lines()) if self._is_data(self.lines[index][1])), None
        )
        if first_data is None:
            return top, True
        wordy = [index for index in range(first_data) if self._could_be_header(self.lines[index][1])]
        if not wordy:
            return top, self._is_header_of_numbers(top)
        # Of wordy rows with no blank line between them, the header has the most different names.
        block = [wordy[-1]]
        while block[0] - 1 in wordy and self.lines[block[0] - 1][0] == self.lines[block[0]][0] - 1:
            block.insert(0, block[0] - 1)
        return max(block, key=lambda index: len(set(_filled(self.lines[index][1])))), True

    def _full_lines(self) -> Iterator[int]:
        return (index for index, (_, row) in enumerate(self.lines) if self._is_full(row))

    def _is_full(self, row: list[Entry]) -> bool:
        # The header of a first column of row numbers is often left empty.
        return all(row[index] != "" for index in self.core[1:] or self.core)

    def _measurements(self, row: list[Entry]) -> list[Entry]:
        return [row[index] for index in self.numeric if not lacks_number(row[index])]

    def _is_data(self, row: list[Entry]) -> bool:
        """A slip such as 2.O5 has digits in it and stands among numbers; a name need not."""
        present = self._measurements(row)
        words = [entry_text(entry) for entry in present if not readings(entry)]
        return 2 * len(words) < len(present) and all(re.search(r"\d", word) for word in words)

    def _could_be_header(self, row: list[Entry]) -> bool:
        is_wide = self._is_full(row) or 2 * len(_filled([row[index] for index in self.core])) > len(self.core)
        return is_wide and bool(self._measurements(row)) and not self._is_data(row)

    def _is_header_of_numbers(self, start: int) -> bool | None:
        """A word that tops a column of repeating labels is its name, or else a class with one sample."""
        labels = (self.columns[index][start:] for index in self.core if index not in self.numeric)
        counts = [list(Counter(entry_text(entry).casefold() for entry in column).values()) for column in labels]
        if not any(first == 1 and 2 * len(rest) <= sum(rest) + 1 for first, *rest in counts):
            return False
        numbers = [min(readings(entry).values(), default=0) for entry in self._measurements(self.lines[start][1])]
        counts_up = len(numbers) > 1 and all(after - before == 1 for before, after in pairwise(numbers))
        return counts_up or None


def without_totals(body: list[Line]) -> list[Line]:
    """Drop rows of totals from the end, and notes under them. A word that repeats is a class, not a total."""

    def head(line: Line) -> str:
        return entry_text(_filled(line[1])[0]).casefold()

    end = len(body)
    for index in reversed(range(len(body))):
        if _TOTAL.fullmatch(word := head(body[index])) and list(map(head, body)).count(word) == 1:
            end = index
        elif len(_filled(body[index][1])) > 1:
            break
    return body[:end]
