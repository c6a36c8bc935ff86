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
    memories = []  # Named by their index, which is far quicker to hash.
    labels = {}

    @cache
    def index_of(memory):
        assert memory is not None, "the learner failed"
        assert memory.stored <= learner.capacity
        shape = learner.hypothesis(memory)
        if (key := repr(shape)) not in labels:
            labels[key] = list(map(ft.Rule.from_shape(learner.space, shape).holds_at, points))
        memories.append((memory, labels[key]))
        return len(memories) - 1

    @cache
    def refuted(index, place):
        memory, guesses = memories[index]
        return index_of(learner.update(memory, (points[place], not guesses[place])))

    def worst_for(table):
        @cache
        def remaining(index):  # A learner that loops overflows the stack.
            wrong = [place for place, guess in enumerate(memories[index][1]) if guess != table[place]]
            return 1 + max([remaining(refuted(index, place)) for place in wrong], default=0)

        return remaining(index_of(learner.initial()))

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
