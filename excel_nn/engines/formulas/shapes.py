"""Turning a formula into a Python function with the parser and the functions of `formulas`.

Its own ExcelModel builds a graph for every cell, which is too slow for a training table. Here a
formula's references become arguments, so each distinct shape is parsed once.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import regex
from formulas.errors import BaseError
from formulas.parser import Parser
from formulas.tokens.operand import Operand, Range
from formulas.tokens.operator import OperatorToken

from excel_nn.engines.formulas.calls import compile_call
from excel_nn.engines.formulas.plain import Plain, PlainBuilder
from excel_nn.engines.formulas.repairs import cancelled
from excel_nn.engines.formulas.scope import Compiled, Read, Scope, Unsupported, as_array, bare
from excel_nn.xlsx.contents import DATA_TABLE
from excel_nn.xlsx.formula_text import PLACEHOLDER, functions_in
from excel_nn.xlsx.isolation import reaches_outside

_BINDING_NAMES = {"_XLFN.LET", "_XLFN.LAMBDA", "LET", "LAMBDA"}

_UNREADABLE = (BaseError, ValueError, LookupError, AttributeError, NameError, NotImplementedError, RecursionError)


class _Sign(OperatorToken):  # type: ignore[misc]
    """One sign at a time. The stock token merges them, and so reads --x as x, and a+-b^2 as a-b^2."""

    _re = regex.compile(r"^([<>]=|<>|[-+*/^&<>=%:@])")

    def ast(self, tokens: list[Any], stack: list[Any], builder: Any) -> None:
        if self.name in "+-" and stack and stack[-1] is tokens[-1] and stack[-1].name in ("u-", "u+"):
            self.attr["name"] = "u" + self.name
            tokens.append(self)
            stack.append(self)
        else:
            super().ast(tokens, stack, builder)


class _Builder(list[Compiled]):
    """Takes the parser's tokens in postfix order and leaves one function."""

    def __init__(self, match: object = None) -> None:
        super().__init__()
        self.terms: list[Compiled] = []

    def append(self, token: Any) -> None:
        if isinstance(token, Range):
            super().append(_read(token.name))
        elif isinstance(token, Operand):
            constant = token.compile()
            super().append(lambda scope: constant)
        else:
            operands = [self.pop() for _ in range(token.get_n_args)][::-1]
            self.terms = operands if token.name in ("+", "-") else []
            super().append(compile_call(token, operands))

    def finish(self) -> None:
        pass


class _Parser(Parser):  # type: ignore[misc]
    ast_builder = _Builder
    filters: Sequence[type] = [_Sign if each is OperatorToken else each for each in Parser.filters]


class _PlainParser(_Parser):
    ast_builder = PlainBuilder  # type: ignore[assignment]


def _read(name: str) -> Read:
    if not (match := PLACEHOLDER.fullmatch(name)):
        raise Unsupported(f"the reference {name} cannot be followed")
    return Read(int(match[2]), is_range=match[1].lower() == "range")


def _cancelling(total: Compiled, last_term: Compiled) -> Compiled:
    return lambda scope: cancelled(total(scope), lambda: bare(last_term(scope)))


def _by_the_stock_builder(shape: str) -> Compiled:
    """LET and LAMBDA are tied to it."""
    function = Parser().ast("=" + shape)[1].compile()
    if not all(map(PLACEHOLDER.fullmatch, function.inputs)):
        raise Unsupported("the engine lacks this use of LET or LAMBDA")
    operands = [_read(name) for name in function.inputs]
    # The stock function keeps its workings between calls.
    in_use = threading.Lock()

    def call(scope: Scope) -> Any:
        values = [as_array(each(scope)) for each in operands]
        with in_use:
            return function(*values)

    return call


@lru_cache(maxsize=4096)
def compile_shape(shape: str) -> Compiled:
    """The function raises Unsupported where this engine cannot evaluate the formula."""
    reason = "the engine cannot parse it"
    try:
        if reaches_outside(shape):
            raise Unsupported("it links to something outside the file, and links are not followed")
        if shape == DATA_TABLE:
            raise Unsupported("it is part of a what-if table")
        if functions_in(shape) & _BINDING_NAMES:
            return _by_the_stock_builder(shape)
        built: _Builder = _Parser().ast("=" + shape)[1]
        return _cancelling(built[0], built.terms[1]) if built.terms else built[0]
    except Unsupported as error:
        reason = str(error)
    except _UNREADABLE:
        pass

    def refuse(scope: Scope) -> Any:
        raise Unsupported(reason)

    return refuse


@lru_cache(maxsize=4096)
def plain_shape(shape: str) -> Plain | None:
    try:
        built: PlainBuilder = _PlainParser().ast("=" + shape)[1]
        return built.function()
    except (*_UNREADABLE, SyntaxError, MemoryError):
        return None
