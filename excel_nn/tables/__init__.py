"""Users' tables, read as people really save them."""

from excel_nn.tables.frames import Frame, Origin, origin_of
from excel_nn.tables.labelled import Labelled, distinct_labels, labelled
from excel_nn.tables.limits import Limits
from excel_nn.tables.paired import Paired, paired
from excel_nn.tables.selection import Label, Selection
from excel_nn.tables.table import Hints, Table, read_table
from excel_nn.tables.timeline import XKind

__all__ = [
    "Frame",
    "Hints",
    "Label",
    "Labelled",
    "Limits",
    "Origin",
    "Paired",
    "Selection",
    "Table",
    "XKind",
    "distinct_labels",
    "labelled",
    "origin_of",
    "paired",
    "read_table",
]
