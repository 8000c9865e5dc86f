"""How many seeded single-cell faults `check` catches, and how often it names the cell.

python benchmarks/faults.py [TEMPLATE...] [--each N] [--seed N]
"""

import argparse
import random
import tempfile
from collections import Counter
from itertools import islice
from multiprocessing import Pool
from pathlib import Path

from mutants import Mutant, mutants, refreshed, rewritten

import excel_nn
from excel_nn.engines import OpenBook
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.making.assembly import draw_lesson
from excel_nn.making.specs import recorded_lesson
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Package

SHIPPED = Path(__file__).parent.parent / "workbooks" / "en"
WITNESS_SEARCH = 150


def random_values(entry, rng: random.Random) -> list:
    """Inputs to look for a witness with, drawn in another way than `check` draws its own."""
    rule, built, style = entry.rule, entry.values.ravel().tolist(), rng.random()
    known = [value for value in built if value is not None and value == value] or [1.0]
    if entry.values.dtype == object:
        return [rng.choice([*known, None, "text"]) if style < 0.5 else rng.choice(known) for _ in built]

    def one(value: float) -> float | None:
        if rule.may_be_empty and (rng.random() < 0.2 if style < 0.5 else value != value):
            return None
        value = value if value == value else rng.choice(known)
        if rule.whole:
            return value if style < 0.3 else rng.randint(int(rule.low), int(rule.high))
        wide = rng.choice([-1, 1]) * 10 ** rng.uniform(-3, 3)
        drawn = value if style < 0.3 else value * rng.uniform(0.3, 2) if style < 0.7 else rng.randint(-3, 3)
        return min(rule.high, max(rule.low, wide if style > 0.85 else drawn))

    return list(map(one, built))


def can_change_a_value(package: Package, mutant: Mutant) -> bool:
    record, rng = read_record(package), random.Random(1)
    drawn = draw_lesson(record.template, recorded_lesson(record, package.label))
    books = [OpenBook(FormualizerEngine(), each) for each in (package, rewritten(package, *mutant[1:]))]
    for _ in range(WITNESS_SEARCH):
        edits = {name: random_values(entry, rng) for name, entry in drawn.inputs.items()}
        if "practice_blanks" in package.names:
            edits["practice_set"] = books[0].values("practice_set") if rng.random() < 0.5 else edits["practice_set"]
            answers = books[0].values("practice_answers")
            edits["practice_blanks"] = [rng.choice([it, it, None, (it or 0) + rng.gauss(0, 0.002)]) for it in answers]
        for book in books:
            for name, values in edits.items():
                book.set(name, values)
        was, now = (book.read(mutant.cell)[0][0] for book in books)
        are_numbers = isinstance(was, float) and isinstance(now, float)
        if books[0].values("inputs_ok") == [1] and (
            abs(was - now) > 1e-9 * max(1, abs(was)) if are_numbers else was != now
        ):
            return True
    return False


def outcome(job: tuple[str, Mutant]) -> str:
    template, mutant = job
    package = Package.open(SHIPPED / f"{template}.xlsx")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "book.xlsx"
        path.write_bytes(refreshed(rewritten(package, *mutant[1:])).zip())
        checked = excel_nn.check(path)
    if checked.outcome == "fail":
        (problems,) = checked.problems.values()
        result = "named" if problems[0].cell == str(mutant.cell) else "caught"
    else:
        result = "missed" if can_change_a_value(package, mutant) else "harmless"
    if result != "named":
        print(f"{result}: {template} {mutant.cell} ={mutant.formula}", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", nargs="*", default=list(excel_nn.list_templates()))
    parser.add_argument("--each", type=int, default=40)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9))
    parser.add_argument("--processes", type=int)
    options, total = parser.parse_args(), Counter()
    print("Seed", options.seed)
    with Pool(options.processes) as pool:
        for template in options.templates:
            seeded = islice(mutants(Package.open(SHIPPED / f"{template}.xlsx"), options.seed), options.each)
            counts = Counter(pool.imap_unordered(outcome, [(template, mutant) for mutant in seeded]))
            print(template, dict(counts), flush=True)
            total += counts
    harmful = total.total() - total["harmless"]
    print(f"{total.total()} faults, {harmful} of which can change a value.")
    print(f"Caught: {(total['named'] + total['caught']) / harmful:.1%}. Named: {total['named'] / harmful:.1%}.")


if __name__ == "__main__":
    main()
