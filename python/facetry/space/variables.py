"""The kinds of variable. Each has `low` and `high`, the inclusive bounds of its codes."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np

from facetry import exact
from facetry.errors import InputError, InputTypeError, OutsideSpaceError
from facetry.exact import Exact, shown
from facetry.space.spelling import TRUTHS, folded, tidy

Label: TypeAlias = str | int | float | bool


@dataclass(frozen=True)
class Number:
    """The values `offset + code * step`. A dense variable takes any value, so its codes are rational."""

    name: str
    low: int | None = None
    high: int | None = None
    step: Exact = 1
    offset: Exact = 0
    dense: bool = False

    @cached_property
    def plain(self) -> bool:
        """Whether each value is its own code."""
        return bool(self.step == 1 and self.offset == 0 and not self.dense)

    @cached_property
    def places(self) -> int:
        """The digits after the point that the step and the offset need."""
        return max(exact.decimal_places(self.step) or 0, exact.decimal_places(self.offset) or 0)

    @property
    def whole(self) -> bool:
        """Whether every value is an integer."""
        return not self.dense and not self.places

    def value(self, code: Exact) -> Exact:
        """The exact value of a code."""
        return self.offset + code * self.step

    def encode(self, value: object) -> Exact:
        """The code of a user's value."""
        code = exact.number(value)
        if code is None:
            raise refusal(self, value)
        if not self.plain:
            code = exact.ratio(code - self.offset, self.step)
        below, above = self.low is not None and code < self.low, self.high is not None and code > self.high
        if below or above or not (self.dense or type(code) is int):
            raise refusal(self, value)
        return code

    def decode(self, code: int) -> Any:
        """An `int`, or a `Decimal` if the step has a fraction."""
        if not self.places:
            return self.value(code)
        return exact.to_decimal(int(self.value(code) * 10**self.places), self.places)

    def __str__(self) -> str:
        if self.dense:
            return "any number"
        low, high = (None if end is None else exact.text(self.value(end)) for end in (self.low, self.high))
        span = (
            f" from {low} to {high}"
            if low and high
            else f" from {low} up"
            if low
            else f" up to {high}"
            if high
            else ""
        )
        if self.plain:
            return f"an integer{span}"
        if self.offset == 0:
            return f"a multiple of {exact.text(self.step)}{span}"
        return f"a number{span} in steps of {exact.text(self.step)}"


@dataclass(frozen=True)
class Boolean:
    """False has the code 0 and True the code 1."""

    name: str
    low: ClassVar[int] = 0
    high: ClassVar[int] = 1

    def encode(self, value: object) -> int:
        """The code of a user's value."""
        number = exact.number(value)
        truth = TRUTHS.get(folded(value) if number is None and isinstance(value, str) else number)
        if truth is None:
            raise refusal(self, value)
        return int(truth)

    def decode(self, code: int) -> bool:
        """The user's value of a code."""
        return bool(code)

    def __str__(self) -> str:
        return "True or False"


@dataclass(frozen=True)
class Category:
    """Each category has its position as its code."""

    name: str
    categories: tuple[Label, ...]
    codes: dict[Label, int] = field(init=False, repr=False, compare=False)
    low: ClassVar[int] = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", {category: code for code, category in enumerate(self.categories)})

    @property
    def high(self) -> int:
        """The last code."""
        return len(self.categories) - 1

    def encode(self, value: Any) -> int:
        """The code of a user's value, which may differ in case, padding or type from just one category."""
        with suppress(KeyError, TypeError):
            return self.codes[value]
        number = exact.number(value)
        if isinstance(value, str) or number is not None:
            for key in tidy(str(value)), number, (folded(str(value)),):
                if len(codes := self._spellings.get(key, [])) == 1:
                    return codes[0]
        raise refusal(self, value)

    @cached_property
    def _spellings(self) -> dict[object, list[int]]:
        """The codes by text or exact number, and by folded text in a tuple."""
        spellings: dict[object, list[int]] = {}
        for category, code in self.codes.items():
            for key in (
                category if isinstance(category, str) else exact.number(category),
                (folded(str(category)),),
            ):
                spellings.setdefault(key, []).append(code)
        return spellings

    def decode(self, code: int) -> Label:
        """The user's value of a code."""
        return self.categories[code]

    def __str__(self) -> str:
        return f"one of {shown(list(self.categories))}"


Variable: TypeAlias = Number | Boolean | Category


def refusal(variable: Variable, value: object, index: int | None = None) -> OutsideSpaceError:
    """The error for a value that the variable does not take."""
    missing = value is None or (isinstance(value, float | np.floating) and math.isnan(value))
    found = "is missing" if missing else f"is {shown(value)}"
    return OutsideSpaceError(f"{variable.name} {found}, but must be {variable}", index)


def declare(name: object, domain: object) -> Variable:
    """The variable that one entry of a user's mapping describes."""
    if not isinstance(name, str):
        raise InputTypeError(f"a variable's name must be text, not {shown(name)}")
    if not name:
        raise InputError("a variable's name is empty")
    name = str(name)
    if isinstance(domain, Number | Boolean | Category):
        return replace(domain, name=name)
    if domain is bool:
        return Boolean(name)
    if domain is int or domain is float:
        return Number(name, dense=domain is float)
    if isinstance(domain, list):
        return _category(name, domain)
    if isinstance(domain, tuple) and len(domain) in (2, 3):
        return _number(name, *domain)
    raise InputTypeError(
        f"{name} is declared as {shown(domain)}; expected (low, high), (low, high, step),"
        " bool or a list of categories"
    )


def _category(name: str, listed: Sequence[object]) -> Category:
    categories: dict[Label, None] = {}
    for entry in listed:
        entry = entry.item() if isinstance(entry, np.generic) else entry
        if not isinstance(entry, str | int | float) or (
            isinstance(entry, float) and not math.isfinite(entry)
        ):
            raise InputTypeError(f"{name} has the category {shown(entry)}; expected text or a finite number")
        if entry in categories:
            raise InputError(f"{name} lists the category {shown(entry)} twice")
        categories[entry] = None
    if len(set(map(str, categories))) < len(categories):  # files and exports could not tell them apart
        raise InputError(f"{name} lists a category both as a number and as text")
    if not categories:
        raise InputError(f"{name} has no categories")
    return Category(name, tuple(categories))


def _number(name: str, given_low: object, given_high: object, given_step: object = None) -> Number:
    def read(role: str, given: object) -> Exact | None:
        if given is None:
            return None
        value = exact.number(given)
        if value is None or exact.decimal_places(value) is None:
            raise InputError(
                f"the {role} of {name} is {shown(given)}; expected an integer, a decimal or None"
                " (categories go in a list)"
            )
        if given_step is None and type(value) is not int:
            raise InputError(
                f"the {role} of {name} is {shown(given)}, so {name} needs a step: (low, high, '0.01')"
            )
        return value

    low, high, step = read("low end", given_low), read("high end", given_high), read("step", given_step)
    step = 1 if step is None else step
    if step <= 0:
        raise InputError(f"the step of {name} is {shown(given_step)}; expected a positive number")
    if low is not None and high is not None and low > high:
        raise InputError(
            f"{name} has no values: its low end {shown(given_low)} is above its high end {shown(given_high)}"
        )
    anchor = next((end for end in (low, high) if end is not None), 0)
    offset = exact.ratio(anchor % step)
    first, last = (None if end is None else int((end - offset) // step) for end in (low, high))
    return Number(name, first, last, step, offset)
