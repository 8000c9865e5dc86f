"""The short functions that `excel_nn` exports. Files and the choice of engine stop here."""
