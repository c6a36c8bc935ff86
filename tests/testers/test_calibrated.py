import itertools
import math

import facetry as ft
import numpy as np
import pandas as pd
import pytest
from facetry import _core, binomial
from scipy import stats
from untidy_rows import NULLS

from trees import SHAPES, Checkerboard, Coins, random_intervals, random_network, random_tree

TREE = random_tree(12, 2, "cubic", 4)


def rows(function, count, d=2, seed=0):
    x = np.random.default_rng(seed).random((count, d))
    return x, function.predict(x)


def within_level(mistakes, level=0.05):
    return stats.binom.sf(sum(mistakes) - 1, len(mistakes), level) > 0.001


@pytest.mark.parametrize("kind", NULLS)
def test_noise_is_seldom_called_structure(kind):
    rng = np.random.default_rng(1)
    runs = 10 if "columns" in kind else 100
    assert within_level(
        [ft.structure_test(*NULLS[kind](rng, 150), rng=rng).pvalue <= 0.05 for _ in range(runs)]
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_structure_shows_in_fewer_rows_than_leaves(shape):
    tree = random_tree(10**4, 2, shape, 0)
    assert sum(ft.structure_test(*rows(tree, 1500, seed=seed)).pvalue <= 0.05 for seed in range(10)) >= 8


@pytest.mark.parametrize(
    "distort",
    [lambda x: x * [1e-200, 1e200], lambda x: np.exp(40 * x), lambda x: (x * 2**20).astype(int) + 2**62],
)
def test_the_scale_of_a_feature_does_not_matter(distort):
    x, y = rows(TREE, 3000)
    assert ft.structure_test(distort(x[:200]), y[:200]).pvalue <= 0.01
    assert ft.tree_test(distort(x), y, leaves=24).verdict == "yes"


def test_an_interaction_shows_among_many_columns():
    x = np.random.default_rng(0).normal(size=(300, 25))
    assert ft.structure_test(x, x[:, 3] * x[:, 17] > 0).pvalue <= 0.01


def test_a_small_discrete_table_keeps_its_power():
    x = np.random.default_rng(0).integers(2, size=(400, 2))
    assert ft.structure_test(x, x[:, 0] ^ x[:, 1]).pvalue <= 0.01


def test_sentences_claim_no_more_than_is_proved():
    x, y = rows(Coins(0.5, 0), 200)
    assert "does not show that the labels are noise" in str(ft.structure_test(x, y))
    assert "Left out 5 duplicate rows" in str(ft.structure_test([*x, *x[:5]], [*y, *y[:5]]))
    assert ft.structure_test(x, [1] * 200).pvalue == 1
    verdict = ft.tree_test(x, y, leaves=1000)
    assert verdict.verdict == "undecided"
    assert "roughly" in str(verdict)


@pytest.mark.parametrize("parts", [(100,), (10, 10), (300, 2), (100, 1), (4, 4, 4)])
@pytest.mark.parametrize("tolerance", [0, 0.01])
def test_the_bound_holds_on_the_worst_members(parts, tolerance):
    board = Checkerboard(parts)
    bounds = [
        ft.size_bound(board, d=len(parts), tolerance=tolerance, rng=seed).at_least for seed in range(20)
    ]
    assert within_level([bound > board.size for bound in bounds])
    assert np.median(bounds) >= board.size / 8


@pytest.mark.parametrize("shape", SHAPES)
def test_the_bound_far_exceeds_the_calls(shape):
    bound = ft.size_bound(random_tree(10**5, 2, shape, 1), d=2, max_calls=2000)
    assert 8000 <= bound.at_least <= 10**5
    assert bound.calls <= 2000
    assert f"{bound.at_least:,} leaves" in str(bound)


def test_noise_counts_as_leaves_only_beyond_the_tolerance():
    class Noisy:
        def predict(self, points):
            return TREE.predict(points) ^ Coins(0.02, 0).predict(points)

    assert ft.size_bound(Noisy(), d=2, tolerance=0.02).at_least <= 12
    assert "noise" in str(ft.size_bound(Coins(0.5, 0), d=2))


@pytest.mark.parametrize("calls", [1, 2, 7, 30, 100, 555])
def test_no_test_overspends(calls):
    x, seen = rows(TREE, 500)[0], []

    def label(a, b):
        seen.append((a, b))
        return int(a * 40) % 2 == int(b * 40) % 2

    for source, options in ((label,), {"d": 2}), ((x, label), {}):
        for test, size in (ft.size_bound, {}), (ft.structure_test, {}), (ft.tree_test, {"leaves": 9}):
            seen.clear()
            test(*source, max_calls=calls, **options, **size)
            assert len(seen) <= calls


@pytest.mark.parametrize(
    ("test", "size", "member", "far", "d"),
    [
        (ft.tree_test, {"leaves": 16}, TREE, Checkerboard((40, 40)), 2),
        (ft.interval_test, {"intervals": 10}, random_intervals(10, 0), Checkerboard((200,)), 1),
        (ft.voting_test, {"units": 5}, random_network(5, 2, 1), Checkerboard((40, 40)), 2),
    ],
)
def test_yes_and_no_from_a_box_a_sample_and_a_pool(test, size, member, far, d):
    for function, expected in (member, "yes"), (far, "no"):
        x, y = rows(function, 20_000, d)
        for verdict in test(function, d=d, **size), test(x, y, **size), test(x, function, **size):
            assert verdict.verdict == expected
            assert str(verdict).startswith(expected.capitalize())


def test_a_grid_confirms_more_intervals_than_there_are_calls():
    # The target and the test share a seed here, as they easily do by accident.
    verdict = ft.interval_test(random_intervals(10**5, 0), intervals=10**7, max_calls=4000)
    assert verdict.verdict == "yes"


def test_a_function_just_beyond_the_tolerance_seldom_gets_a_yes():
    rng = np.random.default_rng(0)
    samples = rng.random((100, 600, 2))
    labels = (samples[..., 0] < 0.5) ^ (rng.random((100, 600)) < 0.101)
    verdicts = [
        ft.tree_test(x, y, leaves=2, tolerance=0.1).verdict for x, y in zip(samples, labels, strict=True)
    ]
    assert within_level([verdict == "yes" for verdict in verdicts])


def test_uniform_bounds_need_the_users_word_and_evenly_spread_rows():
    x, y = rows(Coins(0.5, 0), 3000, 1)
    assert ft.interval_test(x, y, intervals=20_000).verdict == "undecided"
    assert ft.interval_test(x, y, intervals=20_000, uniform=True).verdict == "no"
    with pytest.raises(ft.InputError, match="not spread evenly"):
        ft.interval_test(x / 3, y, intervals=20_000, uniform=True)


def test_a_bound_from_rows_never_exceeds_the_smallest_tree():
    def smallest(x, y):
        if len(set(y)) == 1:
            return 1
        sides = (x[:, axis] <= cut for axis in range(2) for cut in np.unique(x[:, axis])[:-1])
        return min((smallest(x[s], y[s]) + smallest(x[~s], y[~s]) for s in sides), default=math.inf)

    rng = np.random.default_rng(0)
    for _ in range(40):
        x, y = rng.integers(4, size=(7, 2)), rng.random(7) < 0.5
        assert min(2, smallest(x, y)) <= ft.size_bound(x, y).at_least <= smallest(x, y)


def test_a_space_with_categories_and_huge_ranges():
    space = {"kind": ["a", "b", "c"], "income": (0, 10**30), "member": bool}

    def rule(kind, income, member):
        return kind != "b" and (member or income > 4 * 10**29)

    assert ft.tree_test(rule, space=space, leaves=4).verdict == "yes"
    assert ft.size_bound(rule, space=space).at_least <= 4


def test_categories_alone_can_rule_a_size_out():
    space = {"kind": list("abc")}
    for tolerance in 0, 0.05:
        assert (
            ft.tree_test(lambda kind: kind == "a", space=space, leaves=1, tolerance=tolerance).verdict == "no"
        )
    assert ft.size_bound(lambda kind: kind == "b", space=space).at_least == 2


def test_a_frame_with_categories_and_text_labels():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"region": rng.choice(list("abcdef"), 2000), "age": rng.integers(90, size=2000)})
    labels = np.where(frame.region.isin(["a", "d"]) & (frame.age > 30), "good", "bad")
    assert ft.tree_test(frame, labels, leaves=3).verdict == "yes"
    assert ft.tree_test(frame, lambda region, age: region in "ad" and age > 30, leaves=3).verdict == "yes"


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[0.0], [math.nan]], [0, 1], "NaN in row 1, column 0"),
        (pd.DataFrame({"age": [1, None]}), [0, 1], "'age' has no value in row 1"),
        ([[0], [1]], [0, math.nan], "NaN in row 1"),
        ([[0], [1]], ["a", None], "label is missing"),
        ([[0], [1]], pd.Series([True, None], dtype="boolean"), "label is missing"),
        ([[0], [1]], np.ma.array([True, False], mask=[0, 1]), "masked"),
        ([[0], [1], [2]], [0, 1, 2], "more than two labels"),
        ([[0], [1], [2]], [0, 1], "3 rows but y has 2"),
        ([[0], [1, 2]], [0, 1], "differ in length"),
        ([], [], "at least one"),
    ],
)
def test_bad_rows_are_named(x, y, message):
    with pytest.raises(ft.InputError, match=message):
        ft.structure_test(x, y)


def test_the_planned_labels_suffice():
    plan, tree = ft.labels_needed(100), random_tree(50, 2, "cubic", 0)
    assert ft.structure_test(*rows(tree, plan.structure)).pvalue <= 0.05
    assert ft.tree_test(*rows(tree, plan.confirm), leaves=100).verdict == "yes"
    assert (
        ft.tree_test(
            random_tree(3000, 2, "cubic", 0), d=2, leaves=100, tolerance=0, max_calls=plan.refute
        ).verdict
        == "no"
    )


@pytest.mark.parametrize(("ones", "trials"), [(1, 10), (30, 100), (399, 400)])
def test_confidence_limits_agree_with_scipy(ones, trials):
    lower = stats.beta.ppf(0.05, ones, trials - ones + 1)
    assert binomial.lower_limit(ones, trials, 0.05) == pytest.approx(lower, abs=1e-6)
    assert _core.mean_lower_limit([1] * ones + [0] * (trials - ones), 0.05) == pytest.approx(lower, abs=1e-6)
    assert binomial.most_successes(trials, 0.1, 0.05) == stats.binom.ppf(0.95, trials, 0.1)


def test_the_limit_of_a_mean_is_a_quantile_under_random_weights():
    values = [0, 1, 1, 2, 7, 0.5]
    means = np.random.default_rng(0).dirichlet([1] * 7, 10**5) @ [*values, 0]
    assert _core.mean_lower_limit(values, 0.05) == pytest.approx(np.quantile(means, 0.05), rel=0.02)


def test_fitted_intervals_are_optimal():
    rng = np.random.default_rng(0)
    labellings = np.array(list(itertools.product([False, True], repeat=8)))
    for price in range(5):
        surplus = rng.integers(-4, 5, 8)
        costs = [price * np.diff(each).sum() - surplus[each].sum() for each in labellings]
        fitted = _core.fit_intervals(surplus, price)
        assert price * np.diff(fitted).sum() - surplus[fitted].sum() == min(costs)
