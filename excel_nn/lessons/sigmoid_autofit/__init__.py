"""A sigmoid that fits itself to pasted data, by formulas alone."""
