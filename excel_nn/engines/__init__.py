"""Calculation engines behind one protocol."""

from excel_nn.engines.base import DEPENDABLE, ENGINES, Engine, engine_name, start
from excel_nn.engines.open_book import OpenBook

__all__ = ["DEPENDABLE", "ENGINES", "Engine", "OpenBook", "engine_name", "start"]
