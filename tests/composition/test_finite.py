import random
from itertools import combinations, product

import facetry as ft
import numpy as np
import pytest
from facetry.learners.composition import Branches, FiniteClass, alone, bounds, composed
from small_grids import learn_table, table_of, worst_case


def vc_by_brute_force(matrix):
    subsets = (s for size in range(matrix.shape[1] + 1) for s in combinations(range(matrix.shape[1]), size))
    return max(len(s) for s in subsets if len({tuple(row[list(s)]) for row in matrix}) == 2 ** len(s))


def branches_of(parents):
    """The empty set and every branch of a forest, in which node i + 1 hangs from `parents[i]`."""
    rows = [np.zeros(len(parents), dtype=bool)]
    for node, parent in enumerate(parents):
        rows.append(rows[parent] | (np.arange(len(parents)) == node))
    return np.array(rows)


def test_dimensions_and_cells_agree_with_brute_force_and_obey_their_bounds():
    rng = np.random.default_rng(0)
    for _ in range(150):
        matrix = rng.random((rng.integers(1, 30), rng.integers(1, 7))) < rng.random()
        concepts = FiniteClass(matrix)
        dual = concepts.dual().vc_dimension
        assert concepts.vc_dimension == vc_by_brute_force(matrix)
        assert dual <= bounds.dual_dimension(concepts.vc_dimension)
        assert len(set(map(tuple, matrix.T))) == concepts.cells <= bounds.cells(len(concepts), dual)
        assert table_of(concepts.space, concepts[-1]) == tuple(matrix[-1])


@pytest.mark.parametrize("size", [1, 2, 3])
def test_every_class_on_a_few_points_is_learned_or_refused(size):
    rows = list(product([False, True], repeat=size))
    for chosen in (c for count in range(1, len(rows) + 1) for c in combinations(rows, count)):
        concepts = FiniteClass(chosen)
        if concepts.vc_dimension <= 1:
            assert worst_case(Branches(concepts), chosen) <= bounds.branches(size)
        else:
            with pytest.raises(ft.InputError, match="shatters"):
                Branches(concepts)


def test_every_small_forest_is_learned_from_every_sequence_of_counterexamples():
    for parents in product(*map(range, range(1, 6))):
        matrix = branches_of(parents) ^ np.array([True, False, False, True, False])
        assert worst_case(Branches(FiniteClass(matrix)), matrix.tolist()) <= 5


@pytest.mark.parametrize("reach", [1, 3, 40])
def test_larger_forests_stay_within_the_bound(reach):
    rng = random.Random(reach)
    matrix = branches_of([max(0, node + 1 - rng.randint(1, reach)) for node in range(40)])
    matrix = np.random.default_rng(0).permutation(matrix[:, [*range(40), 5, 5, 17]])
    assert worst_case(Branches(FiniteClass(matrix)), matrix.tolist()) <= bounds.branches(43)


def test_any_other_target_is_reported_alone_and_learned_by_composition():
    concepts = FiniteClass(branches_of([0, 1, 1, 2, 0, 4]))
    members, learner = set(map(tuple, concepts.matrix.tolist())), Branches(concepts)
    for pick, truth in enumerate(product([False, True], repeat=6)):
        assert (learn_table(concepts.space, truth, alone(learner), pick).status == "proved") == (
            truth in members
        )
        for pool in ("reachable", "full"):
            assert learn_table(concepts.space, truth, composed(learner, pool=pool), pick).status == "proved"


@pytest.mark.parametrize("concepts", [[], [[]], [0, 1], [[0, 2]], [[0, 1], [1]], [["a"]], None])
def test_a_bad_matrix_is_refused(concepts):
    with pytest.raises(ft.InputError, match="concepts"):
        FiniteClass(concepts)
