"""Proposition 10: whatever can be learned can be tested, by fitting and holding out."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from facetry import arguments
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.testers.arrays import Floats, Labels
from facetry.testers.boxes import Box
from facetry.testers.inputs import read_dimension, read_share
from facetry.testers.kearns_ron.sample_sizes import draws
from facetry.testers.kearns_ron.tester import PropertyTester
from facetry.testers.wording import percent

#: Takes points and their labels, and returns a function or a model with `predict`.
Learn: TypeAlias = Callable[[Floats, Labels], Any]

#: The learner may fail one time in six, and so may the check.
_MISJUDGED = 1 / 6


def from_learner(learn: Learn, examples: int, d: int, *, epsilon: float, slack: float) -> PropertyTester:
    """The first form: `learn` reaches the error `epsilon` from `examples` examples, five times in six."""
    epsilon, slack = read_share("epsilon", epsilon), read_share("slack", slack)
    return _holding_out(learn, arguments.whole("examples", examples, 1), read_dimension(d), epsilon, slack)


def from_accurate_learner(
    learn: Learn, examples: Callable[[float], int], d: int, *, epsilon: float
) -> PropertyTester:
    """The second form: `learn` reaches any error e from `examples(e)`. Checking takes O(1/epsilon)."""
    if not callable(examples):
        raise InputTypeError(f"examples must be a function of the error, not {shown(examples)}")
    half = read_share("epsilon", epsilon) / 2
    return from_learner(learn, examples(half), d, epsilon=half, slack=half)


def _holding_out(learn: Learn, training: int, d: int, epsilon: float, slack: float) -> PropertyTester:
    examples = training + draws(slack / 2, _MISJUDGED, epsilon + slack)

    def accepts(points: Floats, labels: Labels) -> bool:
        if len(labels) < 2:
            raise InputError("the sample is too small: each run needs a label to fit and one to check")
        split = max(1, len(labels) * training // examples)
        hypothesis = Box(learn(points[:split], labels[:split]), d, None, np.random.default_rng(0))
        return bool(np.mean(hypothesis(points[split:]) != labels[split:]) <= epsilon + slack / 2)

    return PropertyTester(
        "Proposition 10",
        "every function that the learner learns",
        f"any function that differs on more than {percent(epsilon + slack)} from all its hypotheses",
        d,
        examples,
        lambda points, labels: np.array(list(map(accepts, points, labels))),
    )
