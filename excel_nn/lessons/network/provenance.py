"""What a network learned from, what was left out, and what matters most."""

from collections.abc import Sequence

from excel_nn.lessons.network.forms import TableColumn
from excel_nn.lessons.network.reading import WORDS
from excel_nn.lessons.network.spec import Network
from excel_nn.locales import _
from excel_nn.sheet import Block, Cells, Grid, Text, theme
from excel_nn.tables import selection
from excel_nn.teaching.page import note, section

_LONGEST_LIST = 90
_MOST_NAMED, _LEAST_IMPORTANCE = 4, 0.02


def _reason(column: TableColumn) -> str:
    return {
        selection.MOSTLY_EMPTY: _("mostly empty"),
        selection.CONSTANT: _("never changes"),
        selection.IDENTIFIER: _("an identifier"),
        selection.DATES: _("dates"),
        selection.FREE_TEXT: _("free text"),
        selection.MANY_TEXTS: _("too many categories"),
        selection.GROUPING: _("names the groups"),
        selection.RESTATES: _("restates the answer"),
    }.get(column.left_out, _("not chosen"))


def _listed(items: Sequence[str]) -> str:
    """As many as fit. The Details sheet has them all."""
    count = max(
        [1, *(n for n in range(min(len(items), _LONGEST_LIST) + 1) if len("; ".join(items[:n])) <= _LONGEST_LIST)]
    )
    more = " " + _("and {count} more").format(count=len(items) - count) if count < len(items) else ""
    return "; ".join(items[:count]) + more


def _left_out(spec: Network) -> list[TableColumn]:
    unused = [it for it in spec.table_columns if it.name and it.feature is None and not it.is_target]
    return sorted(unused, key=lambda column: column.left_out != selection.RESTATES)


def _ranked(spec: Network) -> list[tuple[str, float]]:
    """What matters to a network that is no better than guessing is chance."""
    model, _trials, scores = spec.trained
    if not (scores and scores.is_useful):
        return []
    return sorted(zip((it.name for it in model.features), scores.importance, strict=True), key=lambda pair: -pair[1])


def summary(spec: Network) -> list[Block]:
    names = _listed([feature.name for feature in spec.trained.model.features])
    source = _("Rows: {count}. Features: {names}.") if spec.rows_learned else _("Features: {names}.")
    lines = [source.format(count=spec.rows_learned, names=names)]
    if unused := _left_out(spec):
        lines.append(_("Left out: {names}.").format(names=_listed([f"{it.name} ({_reason(it)})" for it in unused])))
    if leading := [
        f"{name} ({share:.0%})" for name, share in _ranked(spec)[:_MOST_NAMED] if share >= _LEAST_IMPORTANCE
    ]:
        lines.append(_("Matters most: {names}.").format(names=_listed(leading)))
    return [Text(_("What it learned from"), theme.HEADING), *map(note, lines)]


def details(spec: Network) -> list[Block]:
    blocks = []
    if ranked := _ranked(spec):
        table = Grid.table(
            (_("Column"), Cells.column((name for name, _share in ranked), WORDS)),
            (_("Share"), Cells.column((share for _name, share in ranked), theme.NUMBER.percent(0))),
        )
        meaning = _(
            "What the answers lose when one column is shuffled. Columns that say the same cover for each other."
        )
        blocks.append(section(_("What matters most"), note(meaning), table))
    if unused := _left_out(spec):
        reasons = Cells.column(map(_reason, unused), theme.OVERFLOW)
        blocks.append(
            section(_("Left out"), Grid(zip(Cells.column((it.name for it in unused), WORDS), reasons, strict=True)))
        )
    return blocks
