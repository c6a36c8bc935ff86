"""Whether a small tree, a few intervals or a small voting network fits: no, yes or undecided."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from facetry import arguments
from facetry.errors import InputError
from facetry.testers.boxes import Box
from facetry.testers.families import INTERVALS, NETWORKS, TREES, Family
from facetry.testers.inputs import MOST_DIMENSIONS, Source, read_calls, read_share, read_source
from facetry.testers.inquiry import Inquiry
from facetry.testers.planning import labels_needed
from facetry.testers.samples import Sample
from facetry.testers.sizes import NOISE_WARNING
from facetry.testers.wording import counted, large, percent, percent_up

DEFAULT_CALLS = 20_000


@dataclass(frozen=True)
class Verdict:
    """A "no" or a "yes" is wrong with probability at most `level`. "undecided" proves neither.

    No model smaller than `at_least` fits. After a "yes", one of size `at_most` errs on at most `error`.
    `calls` counts the labels used.
    """

    verdict: Literal["no", "yes", "undecided"]
    at_least: int | float
    at_most: int | None
    error: float | None
    tolerance: float
    level: float
    calls: int
    evidence: str = field(repr=False)

    def __str__(self) -> str:
        return self.evidence


def tree_test(
    source: Any,
    y: Any = None,
    *,
    leaves: int,
    d: int | None = None,
    space: Any = None,
    tolerance: float = 0.05,
    level: float = 0.05,
    max_calls: int = DEFAULT_CALLS,
    uniform: bool = False,
    positive: Any = None,
    rng: Any = 0,
) -> Verdict:
    """Does a decision tree with at most `leaves` leaves err on at most `tolerance`?

    Give a black box with `d` or `space`, rows and their labels, or rows and a function that labels them.
    A function gets at most `max_calls` points. `uniform` vouches that labelled rows were drawn uniformly
    from [0, 1)^d, which lets fewer of them decide.
    """
    source = read_source(source, y, d, space, positive, rng)
    return _decide(TREES, leaves, source, tolerance, level, max_calls, uniform)


def interval_test(
    source: Any,
    y: Any = None,
    *,
    intervals: int,
    d: int | None = None,
    space: Any = None,
    tolerance: float = 0.05,
    level: float = 0.05,
    max_calls: int = DEFAULT_CALLS,
    uniform: bool = False,
    positive: Any = None,
    rng: Any = 0,
) -> Verdict:
    """`tree_test` for one feature. `intervals` counts those of both labels. A black box is over [0, 1)."""
    source = read_source(
        source, y, 1 if d is None and space is None and y is None else d, space, positive, rng
    )
    if (features := _dimension(source)) != 1:
        raise InputError(f"intervals need one feature, not {features}; tree_test takes more")
    return _decide(INTERVALS, intervals, source, tolerance, level, max_calls, uniform)


def voting_test(
    source: Any,
    y: Any = None,
    *,
    units: int,
    d: int | None = None,
    space: Any = None,
    tolerance: float = 0.05,
    level: float = 0.05,
    max_calls: int = DEFAULT_CALLS,
    uniform: bool = False,
    positive: Any = None,
    rng: Any = 0,
) -> Verdict:
    """`tree_test` for a majority vote of `units` thresholds on single features. Ties go to a fixed label."""
    source = read_source(source, y, d, space, positive, rng)
    return _decide(NETWORKS, units, source, tolerance, level, max_calls, uniform)


def _dimension(source: Source) -> int:
    return source.dimension if isinstance(source, Box) else len(source.features.columns)


def _decide(
    family: Family, size: Any, source: Source, tolerance: Any, level: Any, max_calls: Any, uniform: bool
) -> Verdict:
    tolerance, level = read_share("tolerance", tolerance, zero=True), read_share("level", level)
    inquiry = Inquiry(family, arguments.whole(family.parts, size, 1), tolerance, 1 - family.extra_pieces)
    if isinstance(source, Sample):
        inquiry.examine(source, level, uniform)
    else:
        inquiry.question(source, read_calls(max_calls), level)
    calls = len(source) if isinstance(source, Sample) else source.calls
    basis = f"{percent(1 - level)} confidence, {counted(calls, 'label')}"
    least = inquiry.at_least
    if inquiry.refuted:
        return Verdict("no", least, None, None, tolerance, level, calls, _no(inquiry, source, basis))
    if inquiry.confirmed and (witness := inquiry.witness):
        how = (
            "was fitted, and checked on labels held out"
            if witness.fitted
            else "exists, as the cells of a grid"
        )
        evidence = (
            f"Yes: a {family.member(witness.size)} errs on at most {percent_up(witness.error)} of"
            f" {source.where}, within the tolerance of {percent(tolerance)} ({basis}). It {how}."
        )
        return Verdict("yes", least, witness.size, witness.error, tolerance, level, calls, evidence)
    return Verdict(
        "undecided", least, None, None, tolerance, level, calls, _open(inquiry, source, calls, level)
    )


def _no(inquiry: Inquiry, source: Source, basis: str) -> str:
    errs = f"more than {percent(inquiry.tolerance)}" if inquiry.tolerance else "part"
    more = (
        "Equal rows disagree too often for any size to fit."
        if inquiry.at_least == math.inf
        else f"A fit needs at least {int(inquiry.at_least):,} {inquiry.family.parts}."
    )
    return (
        f"No: every {inquiry.family.member(inquiry.size, 'at most ')} errs on {errs} of {source.where}"
        f" ({basis}). {more}{NOISE_WARNING * inquiry.at_limit}"
    )


def _open(inquiry: Inquiry, source: Source, calls: int, level: float) -> str:
    family, tolerance, witness = inquiry.family, inquiry.tolerance, inquiry.witness
    sentences = [
        f"Undecided: with {counted(calls, 'label')}, it is neither confirmed nor ruled out that a"
        f" {family.member(inquiry.size, 'at most ')} errs on at most {percent(tolerance)} of {source.where}."
    ]
    if inquiry.at_least > 1:
        sentences.append(f"A fit needs at least {int(inquiry.at_least):,} {family.parts}.")
    if witness:
        found = family.member(witness.size)
        sentences.append(f"The best found, a {found}, errs on at most {percent_up(witness.error)}.")
    d = min(_dimension(source), MOST_DIMENSIONS)
    needed = labels_needed(inquiry.size, d=d, tolerance=tolerance, level=level).confirm
    if needed is None:
        sentences.append("No sample can confirm a tolerance of 0.")
    elif needed > calls:
        sentences.append(f"If one of half the size fits, expect to need roughly {large(needed)} labels.")
    return " ".join(sentences)
