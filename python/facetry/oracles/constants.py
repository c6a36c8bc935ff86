"""Reads the numbers in a Python function's code, without running it.

They only suggest where to look: whatever is learned rests on the function's answers.
"""

import dis
import functools
import hashlib
import inspect
import itertools
import pickle
import sys
import sysconfig
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from facetry import exact
from facetry.exact import Exact
from facetry.oracles.calling import BlackBox

#: The most values that are looked at in all, and in one container.
_MAX_VALUES = 20_000
_MAX_ENTRIES = 500
#: A run with a teacher takes only moduli, which it can also find for itself, so it reads less.
_GLANCE_VALUES = 60
_MUTATORS = frozenset(("add", "append", "appendleft", "extend", "insert", "pop", "setdefault", "update"))
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))
_ABSENT = object()


@dataclass
class Constants:
    """Each collection is in the order of finding."""

    numbers: dict[Exact, None] = field(default_factory=dict)
    #: The numbers that follow a mention of each variable, by its index.
    near: dict[int, dict[Exact, None]] = field(default_factory=dict)
    #: Tuples with an entry for each variable.
    points: list[tuple[Any, ...]] = field(default_factory=list)
    #: The divisors of `%`, and the powers of two that `&` masks with.
    moduli: list[int] = field(default_factory=list)


def constants(box: BlackBox, *, glance: bool = False) -> Constants:
    """What a function, its helpers, and the data that they name hold. An object with `predict` stays shut."""
    limit = _GLANCE_VALUES if glance else _MAX_VALUES
    return Constants() if box.batched else _Reader(box.oracle, box.space.names, limit).found


def fingerprint(box: BlackBox) -> str:
    """Text that changes, as a rule, when the oracle does. An oracle may give its own as an attribute."""
    if isinstance(own := getattr(box.oracle, "fingerprint", None), str):
        return hashlib.sha256(ascii(own).encode()).hexdigest()
    if box.estimator:
        try:
            return hashlib.sha256(pickle.dumps(box.oracle)).hexdigest()
        except Exception:  # a pipeline with a lambda in it
            return ""
    return _Reader(box.oracle.predict if box.batched else box.oracle, box.space.names).digest.hexdigest()


class _Reader:
    def __init__(self, oracle: Any, names: Sequence[str], limit: int = _MAX_VALUES) -> None:
        self.found = Constants()
        self.digest = hashlib.sha256()
        self._names = names
        self._places = {name: place for place, name in enumerate(names)}
        self._package = str(getattr(oracle, "__module__", "")).partition(".")[0]
        #: Values to look at, each with the variable last mentioned before it and whether it is a modulus.
        self._queue: deque[tuple[Any, int | None, bool]] = deque([(oracle, None, False)])
        #: Keeping each object keeps its identity from being reused.
        self._seen: dict[tuple[int, int | None], Any] = {}
        #: The user's modules, classes and instances, and the attributes that the code reads from anything.
        self._holders: list[Any] = []
        self._attributes: dict[tuple[str, int | None, bool], None] = {("__call__", None, False): None}
        for _ in range(limit):
            if not self._queue:
                break
            self._visit(*self._queue.popleft())

    def _visit(self, value: Any, place: int | None, divides: bool) -> None:
        if isinstance(value, Enum):
            self._queue.append((value.value, place, divides))
        elif isinstance(value, int | float | Decimal | str | np.number):
            self._note(value, place, divides)
        elif (id(value), place) not in self._seen:
            self._seen[id(value), place] = value
            self._queue += [
                (part, place, False) for part in itertools.islice(self._parts(value), _MAX_ENTRIES)
            ]

    def _note(self, value: Any, place: int | None, divides: bool) -> None:
        number = None if isinstance(value, bool) else exact.number(value)
        self.digest.update(ascii(value if number is None else exact.text(number)).encode())
        if number is None:
            return
        self.found.numbers[number] = None
        if place is not None:
            self.found.near.setdefault(place, {})[number] = None
        if divides and type(number) is int and abs(number) > 1 and abs(number) not in self.found.moduli:
            self.found.moduli.append(abs(number))

    def _parts(self, value: Any) -> Any:
        if isinstance(value, tuple) and len(value) == len(self._names):
            self.found.points.append(value)
        match value:
            case set() | frozenset():
                return sorted(
                    itertools.islice(value, _MAX_VALUES), key=ascii
                )  # text hashes anew in each process
            case tuple() | list():
                return value
            case dict():
                return itertools.chain.from_iterable(value.items())
            case range():
                return value.start, value.stop
            case np.ndarray():
                return value.flat
            case functools.partial():
                return value.func, *value.args, *value.keywords.values()
            case MethodType():
                return value.__func__, value.__self__
            case staticmethod() | classmethod():
                return (value.__func__,)
            case property():
                return (value.fget,)
            case FunctionType() if self._is_users(sys.modules.get(value.__module__)):
                self._read_function(value)
            case _ if self._is_users(
                value if isinstance(value, ModuleType) else sys.modules.get(_home(value))
            ):
                self._holders.append(value)
                for attribute in self._attributes:
                    self._look_up(value, *attribute)
        return (inspect.getattr_static(value, "__wrapped__", None),)

    def _is_users(self, module: ModuleType | None) -> bool:
        if module is None or module.__name__ == "__main__":
            return True
        name = module.__name__.partition(".")[0]
        if name in sys.stdlib_module_names or name == "facetry":
            return False
        return name == self._package or not str(getattr(module, "__file__", "")).startswith(_LIBRARIES)

    def _look_up(self, holder: Any, name: str, place: int | None, divides: bool) -> None:
        if (value := inspect.getattr_static(holder, name, _ABSENT)) is not _ABSENT:
            self._queue.append((value, place, divides))

    def _read_function(self, function: FunctionType) -> None:
        code = function.__code__
        parameters = [name for name in code.co_varnames[: code.co_argcount] if name not in ("self", "cls")]
        if len(parameters) == len(self._names):
            self._places = {name: place for place, name in enumerate(parameters)} | self._places
        scope = dict(function.__globals__)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                scope[name] = cell.cell_contents
            except ValueError:  # not yet assigned
                scope.pop(name, None)
        self._read_code(code, scope)
        self._queue += [
            (defaults, None, False) for defaults in (function.__defaults__, function.__kwdefaults__)
        ]

    def _read_code(self, code: CodeType, scope: dict[str, Any]) -> None:
        self.digest.update(code.co_code)
        steps = list(dis.get_instructions(code))
        state, place = _state(steps), None
        for step, following in itertools.pairwise([*steps, steps[-1]]):
            operator = following.argrepr.rstrip("=") if following.opname == "BINARY_OP" else ""
            name = (
                step.argval[-1]
                if step.opname.startswith("LOAD_FAST") and type(step.argval) is tuple
                else step.argval
            )
            if step.opcode in dis.hasconst or step.opname == "LOAD_SMALL_INT":
                value = step.argval
            elif not step.opname.startswith("LOAD_") or not isinstance(name, str):
                continue
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                if (
                    name not in state
                    and (attribute := (name, place, operator == "%")) not in self._attributes
                ):
                    self._attributes[attribute] = None
                    for holder in self._holders:
                        self._look_up(holder, *attribute)
                continue
            elif name in self._places:
                place = self._places[name]
                continue
            elif step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and name not in state:
                value = scope.get(name)
            else:
                continue
            if isinstance(value, CodeType):
                self._read_code(value, scope)
            else:
                self._queue.append((value, place, operator == "%"))
            if operator == "&" and type(value) is int:
                self._queue.append((1 << value.bit_length(), None, True))


def _home(value: Any) -> str:
    """The name of the module that defines the value's class, or the value if it is a function or a class."""
    return (value if isinstance(value, type | FunctionType) else type(value)).__module__


def _state(steps: Sequence[dis.Instruction]) -> set[str]:
    """The names of what the code changes as it runs, such as a count or a log of its calls."""
    stored = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")}
    lines = [(step.positions.lineno if step.positions else None, step) for step in steps]
    changing = {
        line
        for line, step in lines
        if step.opname == "STORE_SUBSCR"
        or (step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in _MUTATORS)
    }
    return stored | {step.argval for line, step in lines if line in changing and isinstance(step.argval, str)}
