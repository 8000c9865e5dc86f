"""`grade` beside LibreOffice converting the same files in one batch. Whole processes.

python benchmarks/grading.py
"""

import tempfile
from pathlib import Path

from speed import EXCEL_NN, race, seconds
from students import fill_in, solved

import excel_nn
from excel_nn.classroom.marking import TRIALS


def main() -> None:
    print("| Students | `assign` | `grade` | One batch conversion | Ratio, for one set of inputs and for all |")
    for count in (30, 300):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "roster.txt").write_text("\n".join(f"Student {number}" for number in range(count)))
            assigning = seconds(folder, [[*EXCEL_NN, "assign", "backprop", "--roster", "roster.txt", "-o", "out"]])
            handouts = excel_nn.assign("backprop", folder / "roster.txt", folder / "out").handouts
            files = [str(fill_in(each, solved(each), folder / "filled" / each.path.name)) for each in handouts]
            office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
            seconds(folder, [[*office, "--terminate_after_init"]])
            batches = [files[start : start + 150] for start in range(0, count, 150)]
            convert = [[*office, "--convert-to", "xlsx", "--outdir", "in", *each] for each in batches]
            seconds(folder, convert)
            assert len(list((folder / "in").iterdir())) == count
            hand_ins = excel_nn.grade(folder / "in", folder / "out-key.json", folder / "marks.xlsx").hand_ins
            assert [each.points for each in hand_ins] == [len(hand_ins[0].marks)] * count
            ours, theirs = race(folder, [*EXCEL_NN, "grade", "in", "--key", "out-key.json"], convert, 3)
            ratios = f"{theirs / ours:.1f}; {theirs * (TRIALS + 1) / ours:.0f}"
            print(f"| {count} | {assigning:.1f} s | {ours:.1f} s | {theirs:.1f} s | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
