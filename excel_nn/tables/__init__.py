"""Users' tables, read as people really save them."""

from excel_nn.tables.labelled import Labelled, distinct_labels, labelled
from excel_nn.tables.paired import Paired, paired
from excel_nn.tables.selection import Label, Selection
from excel_nn.tables.table import Hints, Table, read_table
from excel_nn.tables.timeline import XKind

__all__ = [
    "Hints",
    "Label",
    "Labelled",
    "Paired",
    "Selection",
    "Table",
    "XKind",
    "distinct_labels",
    "labelled",
    "paired",
    "read_table",
]
