import itertools
import math

import numpy as np
import pytest
from facetry.errors import InputError
from facetry.testers import kearns_ron as kr
from facetry.testers.cells import sample_pairs
from facetry.testers.kearns_ron.sample_sizes import block_size, examples_for_pairs
from sklearn.tree import DecisionTreeClassifier

from trees import Checkerboard, Coins, random_intervals, random_network, random_tree

FAIR, BIASED = Coins(0.5, 1), Coins(0.3, 1)


class Formula:
    def __init__(self, predict):
        self.predict = predict


def acceptance(tester, function, runs, **options):
    return np.mean([tester.run(function, rng=seed, **options).accepted for seed in range(runs)])


@pytest.mark.parametrize("queries", [False, True])
@pytest.mark.parametrize(
    ("tester", "member", "far", "runs"),
    [
        (kr.intervals(50, epsilon=0.2), random_intervals(50, 1), FAIR, 10),
        (kr.intervals(10**5, epsilon=0.2), Checkerboard((10**5 - 1,)), Checkerboard((10**7,)), 10),
        (kr.trees_on_one_grid(20, 2), random_tree(20, 2, "random", 1), Checkerboard((4000, 1)), 10),
        (kr.trees(30, 1), random_intervals(30, 2), FAIR, 2),
        (kr.trees(2, 2), Checkerboard((1, 2)), FAIR, 1),
        (kr.trees(30, 1, coin_share=0.3), random_intervals(30, 2), BIASED, 1),
        (kr.networks(21, 1), Checkerboard((22,)), FAIR, 1),
        (kr.networks(41, 2, coin_share=0.3), random_network(41, 2, 3, alternating=True), BIASED, 1),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_at_full_size_a_member_passes_and_a_far_function_fails(tester, member, far, runs, queries):
    for function, expected in (member, True), (far, False):
        decisions = [tester.run(function, queries=queries, rng=seed) for seed in range(runs)]
        assert np.mean([decision.accepted == expected for decision in decisions]) >= 2 / 3
        assert all(decision.covered for decision in decisions)
        assert decisions[0].calls == (tester.queries if queries else tester.examples)


@pytest.mark.parametrize("queries", [False, True])
def test_theorem_1_holds_at_both_edges(queries):
    tester = kr.intervals(20, epsilon=0.2)
    # Every switch halves a cell of the tester's 100, or just over a fifth of each cell is the minority.
    member = Formula(lambda x: np.minimum((x[:, 0] * 100 + 0.5) // 5, 19) % 2 == 1)
    far = Formula(lambda x: (x[:, 0] < 0.41) & (x[:, 0] * 10**6 % 2 < 1))
    assert acceptance(tester, member, 100, queries=queries) >= 2 / 3
    assert acceptance(tester, far, 100, queries=queries) <= 1 / 3


def test_without_the_fix_biased_coins_pass():
    assert kr.trees(30, 1).run(BIASED).accepted
    assert kr.networks(21, 1).run(BIASED).accepted


def test_with_the_fix_lopsided_members_still_pass():
    for cut in 0.02, 0.29:
        assert (
            kr.networks(1, 2, coin_share=0.3)
            .run(Formula(lambda x, c=cut: x[:, 1] < c), queries=True)
            .accepted
        )


def test_a_sample_past_the_budget_is_refused_before_any_call():
    tester = kr.trees(10**6, 2, c=4)
    with pytest.raises(InputError, match=f"needs {tester.examples:,} examples, but the budget is 10,000,000"):
        tester.run(lambda x, y: pytest.fail("called"))
    with pytest.raises(InputError, match=r"needs \d\.\d+e\+2\d\d\d queries"):
        kr.networks(10**30, 9).run(FAIR, queries=True)


def test_a_smaller_sample_is_not_covered():
    decision = kr.networks(41, 2).run(random_network(41, 2, 3), size=5000, queries=True)
    assert decision.accepted
    assert not decision.covered
    assert decision.calls <= 5000
    assert "does not cover" in str(decision)
    with pytest.raises(InputError, match="too small"):
        kr.trees(10**30, 10).run(FAIR, size=1000)


def test_labelled_rows_must_be_enough_and_uniform():
    tester, member = kr.intervals(50, epsilon=0.2), random_intervals(50, 1)
    x = np.random.default_rng(0).random((tester.examples, 1))
    assert tester.run(x, member.predict(x)).accepted
    assert not tester.run(x, FAIR.predict(x)).accepted
    with pytest.raises(InputError, match="distinct rows"):
        tester.run(x[1:], member.predict(x[1:]))
    with pytest.raises(InputError, match="needs uniform rows"):
        tester.run(x / 3, member.predict(x))


def test_examples_grow_as_a_square_root_and_queries_not_at_all():
    small, big = kr.intervals(10**6), kr.intervals(10**8)
    assert big.examples / small.examples == pytest.approx(10, rel=0.02)
    assert big.queries == small.queries


@pytest.mark.parametrize(("pairs", "cells"), [(50, 10**5), (500, 400), (300, 3)])
def test_the_stated_examples_hold_enough_pairs(pairs, cells):
    rng, size = np.random.default_rng(0), examples_for_pairs(pairs, cells, 0.05)
    blocks = np.arange(size) // block_size(cells)
    found = np.array([sample_pairs(rng.random((size, 1)), [cells], blocks).shape[1] for _ in range(60)])
    assert np.mean(found < pairs) <= 0.05
    assert found.mean() < 1.6 * pairs


@pytest.mark.parametrize(("d", "k"), [(1, 1), (2, 2), (2, 8), (3, 3), (4, 5)])
def test_lemma_4(d, k):
    rng, volume = np.random.default_rng(d), 1e-4
    for spread in 0.2, 1, 10:
        sides = volume ** rng.dirichlet([spread] * d, 500)
        rectangle = kr.fitting_rectangle(sides, k)
        assert rectangle.prod() >= volume ** (1 + (d - 1) / k) * (1 - 1e-9)
        assert (rectangle <= sides).all(axis=1).mean() >= k ** (1 - d)


def test_lemma_9_on_every_labelling_of_up_to_six_slices():
    for slices in range(1, 7):
        cuts = np.arange(1, slices) / slices
        points = np.column_stack([np.zeros(slices), np.arange(slices) / slices])
        for labels in itertools.product([False, True], repeat=slices):
            network = kr.slice_network(cuts, labels, axis=1)
            assert len(network.units) <= slices
            assert tuple(network.predict(points)) == tuple(network.predict(points + 0.5 / slices)) == labels


def test_amplification_turns_a_shaky_tester_into_a_sure_one():
    shaky = kr.equal_cells(16)
    sure = kr.amplified(shaky, 0.01)
    assert sure.examples == 47 * shaky.examples
    assert acceptance(shaky, FAIR, 200) > 0.15
    assert acceptance(sure, FAIR, 200) <= 0.02
    assert acceptance(sure, Checkerboard((16,)), 20) == 1
    queried = kr.amplified(kr.intervals(10), 0.05)
    assert queried.run(Checkerboard((10,)), queries=True).calls == queried.queries
    assert not queried.run(FAIR, queries=True).accepted


def test_proposition_10_in_both_forms():
    def learn(points, labels):
        return DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(points, labels)

    first = kr.from_learner(learn, 600, 2, epsilon=0.05, slack=0.1)
    second = kr.from_accurate_learner(learn, lambda error: math.ceil(30 / error), 2, epsilon=0.1)
    for tester in first, second:
        assert acceptance(tester, random_tree(5, 2, "cubic", 2), 6) >= 2 / 3
        assert acceptance(tester, Checkerboard((8, 8)), 6) == 0
    checks = [kr.from_accurate_learner(learn, lambda _: 1, 2, epsilon=e).examples for e in (0.01, 0.001)]
    assert checks[1] / checks[0] == pytest.approx(10, rel=0.01)


def test_theorem_11_at_full_size():
    learner, target = kr.weak_learner(kr.equal_cells(2)), Checkerboard((2,))
    hypothesis = learner.run(target)
    assert hypothesis.covered
    assert hypothesis.calls <= learner.examples
    assert hypothesis.at_least >= learner.advantage
    points = np.random.default_rng(5).random((20_000, 1))
    accuracy = np.mean(hypothesis.predict(points) == target.predict(points))
    assert accuracy - 0.5 == pytest.approx(hypothesis.advantage, abs=0.02)


def test_theorem_11_from_the_tester_of_theorem_1():
    tester = kr.intervals(2, epsilon=0.5)
    with pytest.raises(InputError, match="Theorem 11 needs"):
        kr.weak_learner(tester).run(FAIR)
    learner = kr.weak_learner(kr.PropertyTester("Short", "", "", 1, 8, tester.decide))
    hypothesis = learner.run(Checkerboard((2,)), size=3000)
    assert hypothesis.at_least > 0.05
    assert "does not cover" in str(hypothesis)
    assert learner.run(FAIR, size=3000).advantage < 0.05


@pytest.mark.parametrize("swapped", [False, True])
def test_theorem_12_in_both_cases(swapped):
    first, second = [Checkerboard((2,)), Checkerboard((4,))], [Checkerboard((8,)), Checkerboard((16,))]
    tester = kr.two_classes(first, 1, separation=0.5)
    assert all(acceptance(tester, function, 20) == 1 for function in first)
    assert all(acceptance(tester, function, 100) <= 1 / 3 for function in second)
    if swapped:
        first, second, decide = second, first, tester.decide
        tester = kr.PropertyTester("Swapped", "", "", 1, tester.examples, lambda *sample: ~decide(*sample))
    found = kr.dichotomy(tester, first, second)
    assert (found.side, found.members) == (1 + swapped, (0, 1))
    for target in (first, second)[found.side - 1]:
        assert found.learner.run(target, size=4000).at_least >= found.learner.advantage


def test_theorem_13():
    for s in 100, 10_000:
        sizes = [math.isqrt(s) // 2, 4 * math.isqrt(s)]
        few, many = results = kr.lower_bound_experiment(s, sizes, runs=1000)
        assert few.exact < few.bound < 1 / 3 < 0.9 < many.exact
        assert all(result.measured == pytest.approx(result.exact, abs=0.03) for result in results)


@pytest.mark.parametrize(
    "call",
    [
        lambda: kr.intervals(0),
        lambda: kr.intervals(5, epsilon=0),
        lambda: kr.trees(5, 2, c=0.5),
        lambda: kr.networks(5, 11),
        lambda: kr.intervals(10**20).run(FAIR, queries=True),
        lambda: kr.equal_cells(4).run(FAIR, queries=True),
        lambda: kr.fitting_rectangle([[0.5, 0]], 2),
        lambda: kr.slice_network([0.6, 0.3], [1, 0, 1]),
        lambda: kr.two_classes([], 1, separation=0.5),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(InputError):
        call()
