"""A class and its work, for the tests of grading."""

import subprocess
from pathlib import Path

import openpyxl
from students import blanks

import excel_nn
from excel_nn.engines.libreoffice.link import installation

KEY = "out-key.json"
PERFECT = [
    "={input_1}*{weight_1_1}+{input_2}*{weight_1_2}",
    "={input_1}*{weight_2_1}+{input_2}*{weight_2_2}",
    "=1/(1+EXP(-{sum_1}))",
    "=1/(1+EXP(-{sum_2}))",
    "={output_1}*{last_weight_1}+{output_2}*{last_weight_2}",
    "=1/(1+EXP(-{last_sum}))",
]
SLIP = [PERFECT[0] + "+1", *PERFECT[1:]]
UNUSUAL = ["=NEURON({input_1})", *PERFECT[1:]]


def class_of(count, template="layer", **options):
    Path("roster.txt").write_text("\n".join(f"Student {number:02}" for number in range(count)))
    return excel_nn.assign(template, "roster.txt", "out", **options).handouts


def numbers(handout, digits=3):
    return [
        round(cell.value, digits) for cell in blanks(openpyxl.load_workbook(handout.solution, data_only=True).active)
    ]


def statuses(hand_in):
    return " ".join(mark.status for mark in hand_in.marks)


def kinds(hand_in):
    return [flag.kind for flag in hand_in.flags]


def convert(files, kind, folder="in"):
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    subprocess.run(
        [installation()[0], profile, "--headless", "--convert-to", kind, "--outdir", folder, *files], check=True
    )
