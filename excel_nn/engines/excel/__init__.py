"""Microsoft Excel, through xlwings."""
