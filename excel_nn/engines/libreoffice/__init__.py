"""LibreOffice Calc, through its Python bridge."""
