"""Calculation engines behind one protocol."""

import warnings

from excel_nn.engines.base import APPLICATIONS, ENGINES, Engine, engine_name, start
from excel_nn.engines.open_book import OpenBook

# Compiling `formulas` warns of its style. Installers such as uv leave that to the first import.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\bformulas\W")

__all__ = ["APPLICATIONS", "ENGINES", "Engine", "OpenBook", "engine_name", "start"]
