import itertools
import random

import everyday
import facetry as ft
import hard_targets
import pytest
import soundness
from facetry import _core
from random_rules import all_codes
from targets import draw
from teachers import TEACHERS


def learned(family, teacher="solver", seed=0, **options):
    target = draw(family, seed)
    space = ft.Space.grid(target.d, target.n)
    check = TEACHERS[teacher](target, seed)
    return target, ft.learn(
        lambda *point: target(point), space, teacher=check, degree=target.degree, rng=seed, **options
    )


@pytest.mark.parametrize(
    ("family", "teacher"), list(zip(hard_targets.STANDARD_FAMILIES, itertools.cycle(TEACHERS)))
)
def test_each_family_is_learned_with_no_spare_atom(family, teacher):
    target, result = learned(family, teacher)
    assert result.status == "proved"
    assert len(result.rule.atoms) <= len(target.atoms)
    assert result.queries.membership <= 5 * target.bits


@pytest.mark.parametrize(
    "family", ["nested-5d-10", "tiny-6d", "slab-width-5", "equation-steep", "polytope-2^60"]
)
def test_hard_families_are_learned_with_no_spare_atom(family):
    target, result = learned(family)
    assert result.status == "proved"
    assert len(result.rule.atoms) <= len(target.atoms)


@pytest.mark.parametrize("name", everyday.CASES)
def test_everyday_rules_come_back_as_short_as_they_were_written(name):
    space, _, atoms = everyday.CASES[name]
    result = ft.learn(everyday.oracle(name), space, teacher=everyday.teacher(name))
    assert result.status == "proved"
    assert len(result.rule.atoms) <= atoms


@pytest.mark.parametrize("name", ["loan", "regional-limits", "leap-year", "stripes", "uneven", "huge"])
def test_without_a_teacher_the_rule_is_still_exact(name):
    result = ft.learn(everyday.oracle(name), everyday.CASES[name][0])
    assert result.status == "sampled"
    assert everyday.teacher(name)(result.rule) is None


@pytest.mark.parametrize(
    "name", ["even-sum", "half-pages", "fizz-buzz", "checksum", "stripes", "shifts", "round-sums"]
)
def test_periods_are_found_with_no_code_to_read(name):
    class Opaque:
        def predict(self, points):
            return [everyday.oracle(name)(*point) for point in points.tolist()]

    space, _, atoms = everyday.CASES[name]
    result = ft.learn(Opaque(), space, teacher=everyday.teacher(name))
    assert result.status == "proved"
    assert len(result.rule.atoms) <= atoms


@pytest.mark.parametrize("seed", range(4))
def test_a_period_is_found_whichever_of_its_edges_is_met(seed):
    result = ft.learn(
        everyday.oracle("round-sums"), everyday.PAIR, rng=seed, examples=[(500_000, 7)], max_calls=5000
    )
    assert everyday.teacher("round-sums")(result.rule) is None


@pytest.mark.parametrize(("family", "seed"), list(itertools.product(["slab-3d", "slab-steep"], range(3))))
def test_a_slab_is_grown_from_points_that_are_close_together(family, seed):
    target, result = learned(family, "stingy", seed, max_calls=1000)
    assert result.status == "proved"
    assert len(result.rule.atoms) <= len(target.atoms)


def test_real_weights_over_a_category_and_a_flag_take_one_plane_a_category():
    class Model:
        def predict(self, points):
            shifts = {"north": 0.31, "south": -0.47}
            return [
                0.0123457 * age + 1.7320508e-5 * income + 0.2718282 * member + shifts[region] > 2.236068
                for age, income, region, member in points.tolist()
            ]

    space = {"age": (18, 90), "income": (0, 200_000), "region": ["north", "south"], "member": bool}
    assert len(ft.learn(Model(), space).rule.atoms) == 3


@pytest.mark.parametrize("seed", [21209, 22737])
def test_thin_sets_are_not_merged_for_ever_once_every_point_is_known(seed):
    assert soundness.trial(seed) == ("oracle and teacher", "proved", [])


def test_one_example_reveals_an_equation():
    def on_the_line(x, y, z):
        return 3 * x - 7 * y + 2 * z == 1_000

    result = ft.learn(on_the_line, dict.fromkeys("xyz", (0, 10**6)), examples=[(300_000, 200_000, 250_500)])
    assert str(result.rule) == "3*x + 2*z - 7*y == 1000"


def test_a_cubic_is_learned_by_the_lift():
    result = ft.learn(lambda x, y: x**3 >= 5 * y * y + 40, {"x": (0, 60), "y": (-100, 100)}, degree=3)
    assert result.status == "proved"
    assert len(result.rule.atoms) == 1


def test_idle_workers_get_wider_batches():
    target, batches = draw("polytope-3d-6"), []

    def ask(points):
        batches.append(len(points))
        return [target(point) for point in points]

    rounds = []
    for workers in (1, 8):
        batches.clear()
        _core.Prober([(0, target.n)] * target.d, 1, 0, False, workers).propose(ask)
        rounds.append(len(batches))
    assert 2.5 * rounds[1] < rounds[0]


@pytest.mark.parametrize("seed", range(12))
def test_arbitrary_labels_on_a_small_space_are_fitted_exactly(seed):
    rng = random.Random(seed)
    domains = [(0, 1), (-2, 3), (10**20, 10**20 + 9), (5, 5), (0, 40), bool, ["a", "b", "c"]]
    space = ft.Space(
        {name: rng.choice(domains[:4] + domains[5:] if name != "x" else domains) for name in "xy"}
    )
    labels = {space.decode(codes): rng.random() < 0.3 for codes in all_codes(space)}
    result = ft.learn(lambda *point: labels[point], space, tolerance=0, rng=seed)
    assert result.status == "proved"
    assert all(result.rule(*point) == label for point, label in labels.items())
