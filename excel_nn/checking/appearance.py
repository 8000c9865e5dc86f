"""What would mislead a reader of our workbooks although every formula is right."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from excel_nn.checking.differences import Differences
from excel_nn.checking.labels import is_anothers
from excel_nn.checking.report import counted, first_few
from excel_nn.teaching.blueprint import COARSE_DECIMALS
from excel_nn.teaching.problems import Problem, shown
from excel_nn.xlsx import Area, Package, Value
from excel_nn.xlsx.charts import Plot, Plotted, cached_points, plots
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.styles import Style, cells_styled, changes_sign, fewest_decimals, number_shown

# The share of a number by which its rounding may miss it.
_FAIR_ROUNDING = 0.1


def faults(package: Package, found: Differences | None) -> list[Problem]:
    by_hand = Problem("", "calculation is set to manual, so its results would not follow its inputs", "setting")
    problems = [by_hand] * package.calculates_by_hand + first_few(list(_false_copies(package)))
    if found:
        problems += first_few(list(_swapped_labels(package, found)))
        problems += first_few(
            [each for built, now in _paired_plots(package, found) if now for each in _strays(built, now)]
        )
    return problems


def warnings(package: Package, found: Differences | None, fresh: Mapping[Area, Value]) -> list[Problem]:
    if not found:
        return []
    lost = (built for built, now in _paired_plots(package, found) if not now or len(now.series) < len(built.series))
    messages = (f"the chart '{plot.title}', or a series of it, has been deleted" for plot in lost)
    return [*(Problem("", message, "chart") for message in messages), *_misleading_formats(package, found, fresh)]


def _is_copy_of(copy: str, value: Value) -> bool:
    if isinstance(value, float):
        # A copy that is no number is a label in some format, such as a date.
        with suppress(ValueError):
            return math.isclose(float(copy.replace(",", ".")), value, rel_tol=1e-6, abs_tol=1e-12)
    # LibreOffice keeps an empty copy of a label in a hidden cell.
    return not isinstance(value, str) or copy in (value, "") or not value


def _false_copies(package: Package) -> Iterator[Problem]:
    contents = Contents.of(package)
    # A program that drops the stored values leaves the copies behind, and no application shows those then.
    if contents.formulas.keys() <= contents.values.keys():
        for cell, copy in dict.fromkeys(cached_points(package)):
            if not _is_copy_of(copy, value := contents.values.get(cell)):
                message = f"it is {shown(value)}, but a chart keeps {copy} for it, which previews will draw"
                yield Problem(str(cell), message, "chart", expected=value, actual=copy)


def _swapped_labels(package: Package, found: Differences) -> Iterator[Problem]:
    """A label may be reworded, but not into another one of its row or column."""
    values, lines = Contents.of(package).values, defaultdict(set)
    for cell, text in found.texts.items():
        lines[cell.sheet, cell.top, 0].add(text)
        lines[cell.sheet, 0, cell.left].add(text)
    for cell, text in found.texts.items():
        now = values.get(place := found.by_lines(cell))
        if now != text and is_anothers(now, text, lines[cell.sheet, cell.top, 0] | lines[cell.sheet, 0, cell.left]):
            beside = [
                cell._replace(left=cell.left + 1, right=cell.left + 1),
                cell._replace(top=cell.top + 1, bottom=cell.top + 1),
            ]
            # It may have been cut and pasted together with what it labels.
            if all(found.moved(each) == found.by_lines(each) or each in found.texts for each in beside):
                message = f"this label should be {shown(text)}, but is {shown(now)}, which belongs elsewhere"
                yield Problem(str(place), message, "label", expected=text, actual=now)


def _paired_plots(package: Package, found: Differences) -> Iterator[tuple[Plot, Plot | None]]:
    """Each chart as built, at the cells' places of today, with the one most like it."""

    def sources(plot: Plot) -> set[object]:
        return {plot.title, *(each for series in plot.series for each in series if isinstance(each, Area))}

    def moved(series: Plotted) -> Plotted:
        return Plotted._make(found.moved(each) if isinstance(each, Area) else each for each in series)

    built = [Plot(plot.title, list(map(moved, plot.series))) for plot in found.blueprint.plots]
    now = list(plots(package))
    likeness = [(len(sources(a) & sources(b)), i, j) for i, a in enumerate(built) for j, b in enumerate(now)]
    partners: dict[int, int] = {}
    for shared, i, j in sorted(likeness, key=lambda each: -each[0]):
        if shared and i not in partners and j not in partners.values():
            partners[i] = j
    return ((plot, now[partners[i]] if i in partners else None) for i, plot in enumerate(built))


def _strays(built: Plot, now: Plot) -> Iterator[Problem]:
    """A series may be added or renamed, but not point elsewhere or take another's name."""
    names = {series.name for series in built.series}

    def serves(series: Plotted, wanted: Plotted) -> bool:
        # When rows are inserted, LibreOffice may save a name that is a text as if it came from a cell.
        may_differ = str in (type(series.name), type(wanted.name))
        is_renamed = may_differ and not is_anothers(series.name, wanted.name, names)
        return series[1:] == wanted[1:] and (series.name == wanted.name or is_renamed)

    missing = [wanted for wanted in built.series if not any(serves(each, wanted) for each in now.series)]
    strangers = [each for each in now.series if not any(serves(each, wanted) for wanted in built.series)]
    for wanted, series in zip(missing, strangers, strict=False):
        drawn, due = (f"{each.y} against {each.x} as '{each.name}'" for each in (series, wanted))
        yield Problem(str(wanted.y), f"the chart '{built.title}' draws {drawn}, but should draw {due}", "chart")


def _may_mislead(style: Style) -> bool:
    return fewest_decimals(style.number_format) <= COARSE_DECIMALS or changes_sign(style.number_format)


def _misleading_formats(package: Package, found: Differences, fresh: Mapping[Area, Value]) -> list[Problem]:
    values, blueprint = Contents.of(package).values, found.blueprint
    as_built = {found.moved(cell): decimals for cell, decimals in blueprint.by_cell(blueprint.coarse).items()}
    misleading = {}
    for cell, style in cells_styled(package, _may_mislead):
        value, code = fresh.get(cell, values.get(cell)), style.number_format
        if type(value) is not float or not math.isfinite(value):
            continue
        number = number_shown(code, value)
        is_coarser = fewest_decimals(code) < as_built.get(cell, COARSE_DECIMALS + 1)
        is_off = number is None or abs(number - value) > _FAIR_ROUNDING * abs(value)
        if (is_coarser and is_off) or (number or 0) * value < 0:
            seen = "no number" if number is None else shown(number)
            misleading[cell] = f"its format '{code}' shows {shown(value)} as {seen}"
    own = set(map(found.moved, found.cells())) if misleading else set()
    cells = [cell for cell in misleading if cell in own]
    others = f" (and {counted(len(cells) - 1, 'more cell')})" * (len(cells) > 1)
    return [Problem(str(cell), misleading[cell] + others, "format") for cell in cells[:1]]
