"""The values of a table's label column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry import exact
from facetry.errors import InputError
from facetry.exact import shown
from facetry.oracles.labels import MAX_VALUES, chosen_label, meaning_of
from facetry.sources.tables import Column
from facetry.space.spelling import TRUTHS

_TRUTHS = TRUTHS | {"t": True, "y": True, "f": False, "n": False}


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Row `i` has the label with index `codes[i]`. For a yes/no label, that is 1 for true and 0 for false."""

    codes: NDArray[np.intp]
    #: The labels, if there are several and each gets a rule.
    values: tuple[Any, ...] = ()
    #: Which label counts as true, as a sentence.
    choice: str = ""


def read_outcomes(column: Column, positive: Any) -> Outcomes:
    """The labels of a column with no missing value."""
    values, codes = _distinct(column)
    truths = [_TRUTHS.get(meaning_of(value)) for value in values]
    # A lone letter is a truth value only beside its opposite: F is not false beside M.
    if None in truths:
        truths = [
            None if len(str(v)) == 1 and isinstance(v, str) else t
            for v, t in zip(values, truths, strict=True)
        ]
    if (positive := chosen_label(positive)) is not None:
        chosen = [value == positive for value in values]
        if not any(chosen):
            chosen = [meaning_of(value) == meaning_of(positive) for value in values]
        if not any(chosen) and meaning_of(positive) in _TRUTHS:
            chosen = [truth is _TRUTHS[meaning_of(positive)] for truth in truths]
        if not any(chosen):
            raise InputError(f"no row has the label {shown(positive)}; {column.name!r} holds {shown(values)}")
    elif None not in truths or (len(values) == 2 and True in truths):
        chosen = [truth is True for truth in truths]
    elif len(values) == 1 or (len(values) == 2 and False in truths):
        chosen = [truth is not False for truth in truths]
    elif len(values) == 2:
        raise InputError(
            f"{column.name!r} holds {shown(values[0])} and {shown(values[1])}; "
            "say which counts as true with positive= or --positive"
        )
    elif len(values) > MAX_VALUES:
        raise InputError(
            f"{column.name!r} has {len(values):,} different values, but a label may have {MAX_VALUES}; "
            "group them, or name one with positive= or --positive"
        )
    else:
        return Outcomes(codes, tuple(values))
    named = " or ".join(shown(value) for value, true in zip(values, chosen, strict=True) if true)
    choice = (
        f"The label {named} counts as true." if named else f"The label {shown(values[0])} counts as false."
    )
    return Outcomes(np.array(chosen, dtype=np.intp)[codes], choice=choice)


def _distinct(column: Column) -> tuple[list[Any], NDArray[np.intp]]:
    """The labels in order, as numbers or text, and each row's index among them."""
    if not column.only_numbers:
        categories = column.categories()
        return list(categories.names), categories.codes
    numbers = column.numbers()
    units, codes = np.unique(numbers.units(), return_inverse=True)
    if numbers.places == 0:
        return units.tolist(), codes
    return [float(exact.to_decimal(unit, numbers.places)) for unit in units.tolist()], codes
