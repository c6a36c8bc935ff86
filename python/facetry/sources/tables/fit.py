"""`fit`: reads a table, searches for its rule, and says how good that is."""

import math
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry import arguments
from facetry.learners.fitting.lists import ListSearch
from facetry.learners.fitting.points import allowed_errors
from facetry.learners.fitting.validation import FOLDS, HeldOut, hold_out
from facetry.learners.result import Result
from facetry.rules import Rule
from facetry.rules.decision import Seen
from facetry.sources.tables import name_rows, read_table
from facetry.sources.tables.outcomes import read_outcomes
from facetry.sources.tables.selection import select
from facetry.sources.tables.variables import read_variables

#: The share of a time limit after which no more rows are read. Using them takes a few times as long.
READING_SHARE = 0.2
#: The share of what is left that goes to measuring. Its rules are where the last search starts.
VALIDATION_SHARE = 0.65


@dataclass(frozen=True, repr=False, kw_only=True)
class FitResult(Result):
    """A result from a table. Rows are numbered as a spreadsheet shows them, or from 0 in a frame."""

    #: The share of the rows used that the rule gets right.
    training_accuracy: float
    #: The share that the same search got right among rows kept from it. None for a single row.
    held_out_accuracy: float | None
    #: The rows that the rule gets wrong.
    wrong_rows: tuple[int, ...]
    #: The rows left out because a value is missing.
    missing_rows: tuple[int, ...]
    #: Each group of rows that have the same values but not the same label.
    contradictions: tuple[tuple[int, ...], ...]


def fit(
    table: Any,
    label: Any,
    *,
    positive: Any = None,
    columns: Any = None,
    ignore: Any = None,
    degree: int = 1,
    tolerance: float | None = None,
    timeout: float | None = None,
    rng: Any = 0,
    sheet: str | None = None,
    decimal: str | None = None,
) -> FitResult:
    """Finds a short rule for one column of a table, and measures it on rows that the search did not see.

    Args:
        table: The path of a CSV, TSV or Excel file, or a pandas or polars data frame.
        label: The name of the column to explain.
        positive: The label that counts as true. Without it, a label with several values gets a rule for each.
        columns: The names of the variables; by default, every other column that can be one.
        ignore: The names of columns to leave out.
        degree: The highest degree of the polynomials that are compared with constants.
        tolerance: Seek the shortest rule that gets at most this share of the rows wrong. By default
            the rule is as long as the rows bear out, and does not memorise noise.
        timeout: The most seconds to take. A file too long to read in a fifth of them is read in part.
        rng: A seed or a numpy generator. The same inputs give the same rule.
        sheet: The sheet of a workbook; by default, the largest.
        decimal: "." or ",", for a file whose numbers can be read either way.
    """
    degree, generator = arguments.whole("degree", degree, 1), arguments.generator(rng)
    tolerance, timeout = arguments.share("tolerance", tolerance), arguments.seconds("timeout", timeout)
    deadline = math.inf if timeout is None else monotonic() + timeout
    read_by = monotonic() + READING_SHARE * (deadline - monotonic())
    read = read_table(table, sheet=sheet, decimal=decimal, deadline=read_by)
    chosen = select(read, label, columns, ignore)
    variables = read_variables(chosen, degree)
    outcomes, rows = read_outcomes(chosen.label, positive), chosen.label.rows
    search = ListSearch(variables.points, outcomes.codes, len(outcomes.values) or 2, tolerance)
    measured_by = monotonic() + VALIDATION_SHARE * (deadline - monotonic())
    held_out = hold_out(search, generator, measured_by) if len(rows) > 1 else None
    starts = held_out.lists if held_out else []
    found = search.fit(np.ones(len(rows), dtype=bool), int(generator.integers(2**63)), deadline, starts)
    shapes, wrong = found.shapes(), rows[found.predictions != outcomes.codes]
    rules = {
        code: Rule.from_shape(variables.space, shape, terms=variables.terms) for code, shape in shapes.items()
    }
    for code, rule in rules.items():
        labels = tuple((outcomes.codes[list(variables.sample)] == code).tolist())
        rules[code] = replace(rule, seen=Seen(tuple(variables.sample.values()), labels, len(rows), "rows"))

    reason = ""
    if not read.whole:
        reason = f"The time limit of {timeout:g} s left time to read only as far as row {read.rows[-1]:,}."
    elif not all(each.finished for each in (found, *starts)):
        reason = f"The time limit of {timeout:g} s ran out."
    elif tolerance is not None and len(wrong) > allowed_errors(tolerance, len(rows)):
        reason = f"No rule was found within the tolerance of {tolerance:g}."
    groups = _contradictions(variables.points.twins(), outcomes.codes, rows)
    sentences = [
        reason,
        _agreement(wrong, len(rows), several=bool(outcomes.values)),
        _generalisation(held_out, outcomes.codes),
        outcomes.choice,
        _contradicting(groups),
        *chosen.notes,
    ]
    return FitResult(
        rule=rules[0 if outcomes.values else 1],
        rules={value: rules[code] for code, value in enumerate(outcomes.values)},
        status="stopped" if reason else "fitted",
        evidence=" ".join(filter(None, sentences)),
        training_accuracy=1 - len(wrong) / len(rows),
        held_out_accuracy=held_out.right / held_out.rows if held_out else None,
        wrong_rows=tuple(wrong.tolist()),
        missing_rows=tuple(np.setdiff1d(read.rows, rows, assume_unique=True).tolist()),
        contradictions=groups,
    )


def _contradictions(
    twins: NDArray[np.intp], labels: NDArray[np.intp], rows: NDArray[np.intp]
) -> tuple[tuple[int, ...], ...]:
    """`twins` has, for each row, the first one with the same values."""
    groups: dict[int, list[int]] = {}
    torn = np.isin(twins, twins[labels != labels[twins]])
    for first, row in zip(twins[torn].tolist(), rows[torn].tolist(), strict=True):
        groups.setdefault(first, []).append(row)
    return tuple(map(tuple, groups.values()))


def _percent(share: float, like: float | None = None) -> str:
    """With enough digits that only the whole reads as 100%, or with as many as another share gets."""
    like = share if like is None else like
    digits = 1 if like == 1 else max(1, math.ceil(-math.log10(1 - like)) - 1)
    return f"{share:.{digits}%}"


def _agreement(wrong: NDArray[np.intp], rows: int, *, several: bool) -> str:
    subject = "The rules agree" if several else "The rule agrees"
    misses = f", all but {name_rows(wrong)}" if 0 < len(wrong) <= 10 else ""
    right = rows - len(wrong)
    return f"{subject} with {right:,} of {rows:,} rows (training accuracy {_percent(right / rows)}){misses}."


def _generalisation(held_out: HeldOut | None, labels: NDArray[np.intp]) -> str:
    if held_out is None:
        return "One row leaves none to hold out."
    method = f"{len(held_out.lists)}-fold cross-validation"
    if len(held_out.lists) == 1:
        method = f"one row in {FOLDS}, which the search saw only afterwards"
    commonest = _percent(np.bincount(labels).max() / len(labels))
    interval = held_out.interval()
    low, high = (_percent(end, like=interval[0]) for end in interval)
    return (
        f"The held-out accuracy is {_percent(held_out.right / held_out.rows)} (95% interval {low} to {high}; "
        f"{method}); always giving the commonest label scores {commonest}."
    )


def _contradicting(groups: tuple[tuple[int, ...], ...], most: int = 8) -> str:
    named = "; ".join(name_rows(group, 4) for group in groups[:most])
    more = f"; and {len(groups) - most:,} more groups" if len(groups) > most else ""
    return f"Some rows contradict each other, with equal values but different labels: {named}{more}." * bool(
        groups
    )
