"""How large a table may be, and quick ways to see that one is larger before it has been read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from excel_nn.basics.errors import InputError

MAX_CELLS = 2_000_000
ROOM_FOR_TITLES = 100
# A target, an identifier and the like hold numbers too.
_COLUMNS_NOT_FEATURES = 5
_ROWS_TO_JUDGE = 20


@dataclass(frozen=True)
class Limits:
    """`features` and `numbers` count only where every column of numbers would be used. `advice` says what would fit."""

    rows: int
    features: int = MAX_CELLS
    numbers: int = MAX_CELLS
    advice: str = "Use fewer rows."

    def refuse_more(self, label: object, rows: int, cells: int = 0, room: int = ROOM_FOR_TITLES) -> None:
        """Until the table has been found in its file, some `room` is left for what stands around it."""
        if rows > self.rows + room:
            raise InputError(f"{label}: the table is too long. The limit is {self.rows:,} rows. {self.advice}")
        if cells > MAX_CELLS + room:
            raise InputError(f"{label}: the table has over {MAX_CELLS:,} cells, the limit. Delete rows or columns.")

    def refuse_long_text(self, label: object, content: bytes) -> None:
        if content.count(b"\n") > self.rows:
            lines = re.findall(rb'[\w"][^\n]*', content)
            # Within quotes, a line break starts no row.
            if b'"' not in content or not any(line.count(b'"') % 2 for line in lines):
                self.refuse_more(label, len(lines) - content.count(b'\n""'))

    def refuse_wide(self, label: object, rows: Sequence[Sequence[object]]) -> None:
        sample = rows[len(rows) // 2 :: 1 + len(rows) // (2 * _ROWS_TO_JUDGE)]
        texts = ({str(entry) for entry in column} for column in zip(*sample, strict=False))
        varying = sum(len(each) > 1 and all(re.fullmatch(r"[-+.,\deE]*\d", text) for text in each) for each in texts)
        most = min(self.features, self.numbers // max(1, len(rows) - ROOM_FOR_TITLES))
        if varying - _COLUMNS_NOT_FEATURES > most:
            raise InputError(
                f"{label}: it has {varying:,} columns of numbers, but with this many rows at most {most:,} features "
                "fit. Choose some with --features."
            )
