"""Brute force for the composition paper: truth tables on small grids, and teachers that read them."""

from functools import cache
from itertools import product

import facetry as ft
import numpy as np
from facetry.learners.composition import Memory, SpaceBoundedLearner


def points_of(space):
    return list(product(*(range(low, high + 1) for low, high in space.bounds)))


def table_of(space, function):
    return tuple(bool(function(*point)) for point in points_of(space))


def sign_patterns(features, weight):
    """The truth table of every `c · features >= b` with no coefficient above the weight."""
    features = np.array(features)
    levels = np.array(list(product(range(-weight, weight + 1), repeat=features.shape[1]))) @ features.T
    tables = {tuple((row >= bound).tolist()) for row in levels for bound in {*row, row.max() + 1}}
    return sorted(tables)


def learn_table(space, table, method, pick=0, **options):
    """Learns from the counterexample at index `pick` among all, and checks a proved rule."""
    points = points_of(space)

    def teacher(rule):
        wrong = [(p, label) for p, label in zip(points, table, strict=True) if rule.holds_at(p) != label]
        return wrong[pick % len(wrong)] if wrong else None

    result = ft.learn(None, space, teacher=teacher, method=method, **options)
    assert result.status != "proved" or table_of(space, result.rule) == tuple(table)
    return result


def worst_case(learner, tables):
    """The most queries that any of the targets takes under any sequence of counterexamples."""
    points = points_of(learner.space)
    update = cache(learner.update)

    @cache
    def proposed(memory):
        assert memory.stored <= learner.capacity
        rule = ft.Rule.from_shape(learner.space, learner.hypothesis(memory))
        return [rule.holds_at(point) for point in points]

    def worst_for(table):
        @cache
        def remaining(memory):  # A learner that loops overflows the stack.
            assert memory is not None, f"failed on {table}"
            examples = zip(points, table, proposed(memory), strict=True)
            wrong = [(point, label) for point, label, guess in examples if label != guess]
            return 1 + max((remaining(update(memory, example)) for example in wrong), default=0)

        return remaining(learner.initial())

    return max(map(worst_for, tables))


class Singletons(SpaceBoundedLearner):
    """Learns `x0 == a`, or nothing."""

    def __init__(self, space):
        super().__init__(space, capacity=1)

    def hypothesis(self, memory):
        match memory.examples:
            case [((x, *_), True)]:
                return [([(1, (0,))], "==", x)], 0
        return [], False

    def update(self, memory, example):
        return Memory((example,)) if example[1] and not memory.examples else None
