"""Recognises a function whose answers can depend only on its code and on plain data that it names.

Such a function is *sealed*: a digest of both shows whether it is still the one that wrote a journal.
"""

import builtins
import dis
import hashlib
import itertools
import math
import sys
import time
from decimal import Decimal, getcontext
from types import CodeType, FunctionType, ModuleType
from typing import Any

_MAX_VALUES = 100_000
_SCALARS = (type(None), bool, float, complex, str, bytes, range, slice, Decimal)
#: These bring nothing in from outside the function.
_HARMLESS = (
    *(abs, all, any, bool, dict, divmod, enumerate, float, int, isinstance, len, list, map, max, min, pow),
    *(print, range, reversed, round, set, sorted, str, sum, tuple, zip, Decimal, time.sleep),
    *(value for name, value in vars(math).items() if callable(value) and not name.startswith("_")),
)
_IMPORTS = ("IMPORT_NAME", "LOAD_NAME", "LOAD_BUILD_CLASS")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")


class _Open(Exception):
    """The function can reach something that no digest covers."""


def seal(oracle: Any) -> str | None:
    """The digest of a sealed function; None for any other oracle."""
    context = getcontext()
    try:
        described = _Describer().value((sys.version, context.prec, context.rounding, oracle))
    except (_Open, RecursionError):
        return None
    return hashlib.sha256(ascii(described).encode()).hexdigest()


class _Describer:
    def __init__(self) -> None:
        self._functions: dict[FunctionType, int] = {}
        self._count = itertools.count()

    def value(self, value: Any) -> Any:
        kind = type(value)
        if next(self._count) > _MAX_VALUES:
            raise _Open
        if kind is int:
            return hex(value)
        if kind in _SCALARS:
            return ascii(value)
        if kind in (tuple, list, dict):
            return kind.__name__, [*map(self.value, value.items() if kind is dict else value)]
        if kind in (set, frozenset):
            return kind.__name__, sorted(map(ascii, map(self.value, value)))
        if kind is FunctionType:
            return self._function(value)
        if any(value is harmless for harmless in _HARMLESS):
            return value.__module__, value.__name__
        raise _Open

    def _function(self, function: FunctionType) -> Any:
        if function in self._functions:
            return self._functions[function]
        self._functions[function] = len(self._functions)
        try:
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
        except ValueError:  # not yet assigned
            raise _Open from None
        data = cells, function.__defaults__, function.__kwdefaults__, vars(function)
        return self._code(function.__code__, vars(builtins) | function.__globals__), self.value(data)

    def _code(self, code: CodeType, scope: dict[str, Any]) -> Any:
        parts = [
            self._code(constant, scope) if isinstance(constant, CodeType) else self.value(constant)
            for constant in code.co_consts
        ]
        for step, following in itertools.pairwise(dis.get_instructions(code)):
            inward = step.opname in _ATTRIBUTES and step.argval.startswith(("_", "gi_", "cr_", "ag_"))
            if inward or step.opname in _IMPORTS:
                raise _Open
            if step.opname == "LOAD_GLOBAL":
                value = scope.get(step.argval, _Open)
                if isinstance(value, ModuleType) and following.opname in _ATTRIBUTES:
                    value = vars(value).get(following.argval, _Open)
                parts.append(self.value(value))
        counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
        return code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, counts, parts
