"""A two-input classifier that trains in the sheet, with its controls, loss curve and decision map on one screen."""
