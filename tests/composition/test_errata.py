"""The input on which each departure from the printed text matters. docs/composition.md numbers them."""

from itertools import product

import facetry as ft
import numpy as np
import pytest
from facetry import _core
from facetry.learners.composition import Branches, FiniteClass, Halfspaces, Memory, bounds, composed
from small_grids import Singletons, learn_table, table_of, worst_case

midpoints = pytest.mark.parametrize("midpoint", ["dyadic", "plain"])


def worst(d, n, function, **options):
    """Fails unless every sequence of counterexamples ends at the function."""
    space = ft.Space.grid(d, n)
    return worst_case(Halfspaces(space, **options), [table_of(space, function)])


def replay(d, n, guess, examples):
    """The plain learner, and its memory after each of these counterexamples."""
    learner = Halfspaces(ft.Space.grid(d, n), midpoint="plain", guess=guess)
    memories = [learner.initial()]
    for point, label in examples:
        assert ft.Rule.from_shape(learner.space, learner.hypothesis(memories[-1]))(point) != label
        memories.append(learner.update(memories[-1], (point, label)))
    return learner, memories


def path(length):
    return FiniteClass(np.tri(length + 1, length, -1))


@midpoints
def test_e1_constants_are_asked_first(midpoint):
    assert worst(1, 2, lambda _: False, midpoint=midpoint) == 1
    assert worst(1, 2, lambda _: True, midpoint=midpoint) == 2


@midpoints
@pytest.mark.parametrize("d", [1, 2])
def test_e2_a_side_of_one_is_embedded_in_a_side_of_two(midpoint, d):
    assert worst(d, 1, lambda x, *_: x >= 1, midpoint=midpoint) <= 13


def test_e3_a_range_beyond_the_interval_still_has_a_side():
    assert replay(1, 4, 0, [((1,), False), ((2,), True)])[1][-1] is None


@midpoints
def test_e4_a_wrong_corner_fails_once_the_ends_cross(midpoint):
    assert worst(1, 4, lambda x: x >= 2, midpoint=midpoint) <= 10


def test_e5_the_anchors_take_part_in_every_test():
    _, (before, after) = replay(2, 2, 0, [((0, 1), False)])
    assert after != before
    assert worst(2, 2, lambda x, _: x >= 1, midpoint="plain") <= 40


def test_e6_deeper_sets_are_emptied_when_a_cut_moves():
    learner, memories = replay(2, 4, 0, [((0, 2), False), ((1, 2), True)])
    assert any(memories[1].examples[4:]) and not any(memories[2].examples[4:])
    assert learner.hypothesis(memories[2]) is not None


@midpoints
def test_e7_a_counterexample_on_the_hyperplane_moves_it(midpoint):
    assert worst(1, 3, lambda x: x >= 1, midpoint=midpoint, guess=1) == 2


@midpoints
def test_e8_a_neighbour_is_one_grid_step_away(midpoint):
    assert worst(1, 2, lambda x: x >= 1, midpoint=midpoint, guess=1) == 1


@midpoints
def test_e9_no_three_of_four_examples_define_the_same_halfspaces(midpoint):
    square = list(product([0, 1], repeat=2))
    for spare in square:
        assert _core.separate(square, [(point[0] == 1) != (point == spare) for point in square])[0]
    assert worst(2, 1, lambda x, _: x == 1, midpoint=midpoint) <= 13


@pytest.mark.parametrize("pool", ["reachable", "full"])
def test_e10_a_part_may_have_either_label_where_the_target_has_one(pool):
    space = ft.Space.grid(1, 63)
    method = composed(Singletons(space), pool=pool, unseen="false")
    result = learn_table(space, table_of(space, lambda x: x != 63), method)
    assert result.status == "proved" and result.queries.equivalence <= 4


@pytest.mark.parametrize(("n", "function"), [(2, lambda x: x == 0), (8, lambda x: x == 2)])
def test_e11_a_clash_in_the_table_is_a_conflict(n, function):
    space = ft.Space.grid(1, n)
    method = composed(Halfspaces(space, midpoint="plain", guess=1), unseen="false")
    for pick in (0, -1):
        assert learn_table(space, table_of(space, function), method, pick).status == "proved"


@pytest.mark.parametrize("pool", ["reachable", "full"])
def test_e12_the_twin_of_a_counterexample_may_come_from_an_earlier_conflict(pool):
    space = ft.Space.grid(1, 5)
    method = composed(Halfspaces(space, midpoint="plain"), pool=pool, unseen="false")
    assert learn_table(space, table_of(space, lambda x: x <= 4), method).status == "proved"


def test_e13_the_dual_dimension_can_exceed_two_to_the_dimension():
    coordinates = FiniteClass(list(product([0, 1], repeat=3))).dual()
    assert (coordinates.vc_dimension, coordinates.dual().vc_dimension, bounds.dual_dimension(1)) == (1, 3, 3)


def test_e14_one_threshold_makes_two_cells():
    threshold = FiniteClass([[0, 1]])
    assert threshold.cells == bounds.cells(1, threshold.dual().vc_dimension) == 2


def test_e15_points_on_which_all_concepts_agree_are_dropped():
    concepts = [[False, False, False], [True, False, False], [False, True, False]]
    assert worst_case(Branches(FiniteClass(concepts)), concepts) == 2


def test_e16_a_counterexample_is_compared_with_the_base_concept():
    learner, root, middle = Branches(path(4)), ((0,), True), ((1,), False)
    assert learner.update(Memory((root, ((2,), False))), middle) == Memory((root, middle))
    assert worst_case(learner, [[True, False, False, False]]) == 4


def test_e17_the_middle_of_a_path_rounds_up_the_tree():
    assert worst_case(Branches(path(2)), [[True, False]]) == 3


@pytest.mark.parametrize(("points", "queries"), [(1, 2), (2, 3), (3, 3)])
def test_e18_small_domains_need_more_than_the_squared_logarithm(points, queries):
    concepts = path(points)
    assert np.log2(points) ** 2 < worst_case(Branches(concepts), concepts.matrix.tolist()) == queries
    assert queries <= bounds.branches(points)
