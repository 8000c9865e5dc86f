"""What a formula asks of an engine, given the values that it reads."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache

from excel_nn.engines import trust
from excel_nn.engines.usage import Demands, oddities, usage
from excel_nn.xlsx import Area, CellError, Value
from excel_nn.xlsx.dependencies import CellSet
from excel_nn.xlsx.formula_text import Formula, has_table_reference

_WHOLE_LINE = re.compile(r"[A-Z]:\$?[A-Z]+\b(?!\$)|(?<![\w$])\$?\d+:\$?\d")
_ROLES_THAT_MATTER = set("".join(roles for entry in trust.ARGUMENTS.values() for roles in entry))
# In these no number is odd, which spares most of the work.
_TAKING_ANY_NUMBER = "n+rzasbvlgxkq"
_oddities = lru_cache(maxsize=4096, typed=True)(oddities)


def is_answer(value: Value) -> bool:
    """An engine says #NAME?, or Err:5xx, to what it does not know."""
    return not isinstance(value, CellError) or (value.code != "#NAME?" and value.code[0] == "#" and not value.reason)


class Operands:
    """The values that formulas read, which must not change. An empty cell is absent."""

    def __init__(self, values: Mapping[Area, Value], has_unusual_settings: bool = False) -> None:
        self._values, self._has_unusual_settings = values, has_unusual_settings
        self._known: dict[tuple[Area, bool], set[str]] = {}

    def _index(self, of_numbers: bool) -> dict[str, CellSet]:
        found = {oddity: CellSet() for oddity in trust.ARGUMENTS}
        for cell, value in self._values.items():
            if (type(value) is float) == of_numbers and value is not None:
                for oddity in _oddities(value):
                    found[oddity].add(cell)
        return found

    @cached_property
    def _odd_numbers(self) -> dict[str, CellSet]:
        return self._index(of_numbers=True)

    @cached_property
    def _odd_others(self) -> dict[str, CellSet]:
        return self._index(of_numbers=False)

    def _oddities(self, area: Area, role: str) -> set[str]:
        with_numbers = role not in _TAKING_ANY_NUMBER
        if area[1:3] == area[3:]:
            value = self._values.get(area)
            return _oddities(value) if with_numbers or type(value) is not float else set()
        if (found := self._known.get((area, with_numbers))) is None:
            indices = [self._odd_others, *([self._odd_numbers] if with_numbers else [])]
            found = {oddity for index in indices for oddity, cells in index.items() if cells.first_in([area])}
            self._known[area, with_numbers] = found
        has_gap = role == "x" and any(self._values.get(cell) is None for cell in area.cells())
        return found | {trust.EMPTY} if has_gap else found

    def demands(self, formula: Formula) -> Demands:
        used, reads = usage(formula.shape, formula.spill is not None), formula.reads
        found = Demands(used.demands)
        for index, role in used.roles:
            if role in _ROLES_THAT_MATTER and (odd := self._oddities(reads[index], role)):
                found.give(role, odd)
        if any(len({(reads[index].height, reads[index].width) for index in places}) > 1 for places in used.paired):
            found.ask(trust.UNEQUAL_RANGES)
        # Only as much of a whole column is read as has something in it.
        if (formula.spill or any(role in "-a+=<" for _, role in used.roles)) and _WHOLE_LINE.search(formula.text):
            found.ask(trust.WHOLE_LINE)
        if has_table_reference(formula.text):
            found.ask(trust.TABLE_REFERENCE)
        if self._has_unusual_settings:
            found.ask(trust.UNUSUAL_SETTINGS)
        return found

    def doubts(self, engine: str, formula: Formula) -> list[str]:
        """What the engine cannot be trusted with in this formula."""
        return self.demands(formula).unmet_by(engine)
