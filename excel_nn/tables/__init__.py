"""Users' tables, read as people really save them."""

from excel_nn.tables.labelled import Label, Labelled, Selection, distinct_labels, labelled
from excel_nn.tables.table import Table, read_table

__all__ = ["Label", "Labelled", "Selection", "Table", "distinct_labels", "labelled", "read_table"]
