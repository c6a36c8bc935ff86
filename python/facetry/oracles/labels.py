"""Reads an oracle's answers as true or false."""

import math
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from facetry import exact
from facetry.errors import InputTypeError
from facetry.exact import shown
from facetry.space.spelling import TRUTHS

#: An oracle's answer, in a form that can be compared, sent and saved.
Answer: TypeAlias = bool | int | float | str

#: The most values that an outcome may have.
MAX_VALUES = 50


class NotALabel(Exception):
    """An answer cannot be read. The message completes "the oracle returned ..."."""


def plain(answer: Any) -> Answer:
    """The answer as a built-in value; a member of an enumeration is its name. Raises `NotALabel`."""
    if type(answer) in (bool, int, str) or (type(answer) is float and math.isfinite(answer)):
        return answer  # type: ignore[no-any-return]
    if isinstance(answer, Enum):
        return plain(answer.value) if isinstance(answer, int | str) else str(answer.name)
    if isinstance(answer, np.ndarray | np.bool_) and answer.size == 1:
        return plain(answer.item())
    if isinstance(answer, str):
        return str(answer)
    number = exact.number(answer)
    if number is None:
        raise NotALabel(f"{shown(answer)}, which is not a label")
    return number if type(number) is int else float(number)


def chosen_label(positive: Any) -> Any:
    """The option `positive`."""
    try:
        label = None if positive is None else plain(positive)
    except NotALabel:
        raise InputTypeError(f"positive is {shown(positive)}; expected one label: text or a number") from None
    return label if isinstance(positive, Enum | np.ndarray) else positive


def meaning_of(answer: Any) -> Any:
    """One key for the spellings of a label: "1", 1 and 1.0, or "Yes" and "yes"."""
    number = exact.number(answer)
    if number is not None:
        return number
    return answer.strip().casefold() if isinstance(answer, str) else answer


class Labels(dict[Any, bool]):
    """`labels[answer]` is whether the answer counts as true. Its keys are the answers seen so far.

    Without `positive`, only yes/no, true/false and 1/0 are labels. With it, every other answer is false.
    """

    def __init__(self, positive: Any = None) -> None:
        self.positive = positive = chosen_label(positive)
        meaning = meaning_of(positive)
        # The command line gives "true" as text, for an oracle that returns True.
        self._positive = (
            {"true": 1, "false": 0}.get(meaning, meaning) if isinstance(meaning, str) else meaning
        )

    def read(self, answer: Any) -> bool:
        """Whether the answer counts as true. Raises `NotALabel`."""
        try:
            return self[answer]
        except TypeError:
            return self[plain(answer)]

    def __missing__(self, answer: Any) -> bool:
        meaning = meaning_of(plain(answer))
        if self.positive is not None:
            label = bool(meaning in (self._positive, meaning_of(self.positive)))
        elif meaning in TRUTHS:
            label = TRUTHS[meaning]
        else:
            raise NotALabel(
                f"{shown(answer)}, which is not true/false, yes/no or 1/0"
                " (positive= names the label that counts as true)"
            )
        self[answer] = label
        return label

    def choice(self) -> str:
        """A sentence that says which label counted as true; empty if the answers were Booleans."""
        if self.positive is not None:
            unmet = "" if any(self.values()) or not self else f"; the oracle gave only {shown(list(self))}"
            return f"The label {shown(self.positive)} counts as true{unmet}."
        named = [
            answer for answer, label in self.items() if label and not isinstance(answer, bool | np.bool_)
        ]
        return f"The label {shown(named[0])} counts as true." if named else ""
