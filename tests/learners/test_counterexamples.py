import itertools
import random
from decimal import Decimal

import facetry as ft
import numpy as np
import pytest
from other_teachers import Cvc5Teacher, GrudgingTeacher
from targets import Atom, Target, draw
from teachers import RandomTeacher, SolverTeacher, StingyTeacher


def enumerating(points, truth):
    """The teacher that answers with the first of these points that is wrong."""
    return lambda rule: next(((p, truth(*p)) for p in points if rule(*p) != truth(*p)), None)


def learned(target, teacher=SolverTeacher, **options):
    space = ft.Space.grid(target.d, target.n)
    return ft.learn(None, space, teacher=teacher(target), degree=target.degree, **options)


@pytest.mark.parametrize(
    "teacher", [SolverTeacher, RandomTeacher, StingyTeacher, Cvc5Teacher, GrudgingTeacher]
)
def test_a_corner_is_learned_under_every_teacher(teacher):
    atoms = Atom(((7, (0,)), (-3, (1,))), 123_456), Atom(((-2, (0,)), (-5, (1,))), -3_456_789)
    target = Target("corner", 2, 10**6, atoms, ("and", 0, 1))
    result = learned(target, teacher)
    assert result.status == "proved"
    assert str(result.rule) in {
        "7*x0 - 3*x1 >= 123456 and 2*x0 + 5*x1 <= 3456789",
        "2*x0 + 5*x1 <= 3456789 and 7*x0 - 3*x1 >= 123456",
    }
    assert result.queries.membership == 0
    assert result.queries.equivalence < 2 * target.bits


@pytest.mark.parametrize("bits", [20, 70, 200])
def test_queries_grow_with_the_bits_of_the_constants(bits):
    target = Target("half", 2, 2**bits, (Atom(((5, (0,)), (9, (1,))), 7**bits % 2 ** (bits + 3)),), 0)
    result = learned(target)
    assert (result.status, len(result.rule.atoms)) == ("proved", 1)
    assert result.queries.equivalence < 2 * target.bits


def test_an_equation_is_one_atom():
    result = learned(draw("equation-3d"))
    assert result.status == "proved"
    assert sorted(atom.relation for atom in result.rule.atoms) == ["==", ">="]


def test_degree_two_finds_a_disc():
    points = list(itertools.product(range(-20, 21), repeat=2))
    teacher = enumerating(points, lambda x, y: (x - 3) ** 2 + (y + 2) ** 2 <= 150)
    result = ft.learn(None, {"x": (-20, 20), "y": (-20, 20)}, teacher=teacher, degree=2)
    assert (result.status, len(result.rule.atoms)) == ("proved", 1)


@pytest.mark.parametrize("seed", range(12))
def test_every_hypothesis_agrees_with_arbitrary_labels(seed):
    rng = random.Random(seed)
    reach, width = rng.choice([2, 50, 2**70]), rng.randint(1, 4)
    ends = rng.choice([(-reach, reach), (None, None), (-reach, None)])
    learner, told = ft.Learner({f"x{i}": ends for i in range(width)}, degree=1 + seed % 3 // 2), {}
    for _ in range(20):
        point = tuple(rng.randint(-reach, reach) >> rng.choice([0, 0, 40]) for _ in range(width))
        learner.tell(point, told.setdefault(point, rng.random() < 0.5))
        rule = learner.hypothesis()
        assert {point: rule(*point) for point in told} == told


def test_examples_told_in_bulk_give_a_short_rule():
    target, learner = draw("halfspace-4d"), ft.Learner(ft.Space.grid(4, 2**20))
    points = np.random.default_rng(0).integers(0, 2**20, (3000, 4))
    for point in points[np.argsort(points[:, 0])]:
        learner.tell(point, target(point))
    rule = learner.hypothesis()
    assert len(rule.atoms) == 1
    assert (rule.predict(points) == target.predict(points)).all()


def test_points_are_in_the_users_values():
    space = {"rate": (0, 1, "0.05"), "member": bool, "plan": ["basic", "plus", "pro"]}
    points = list(itertools.product([Decimal(k) / 20 for k in range(21)], [False, True], space["plan"]))
    teacher = enumerating(points, lambda rate, member, plan: plan == "plus" or (member and rate > 0.42))
    result = ft.learn(None, space, teacher=teacher)
    assert result.status == "proved"
    assert result.rule(Decimal("0.45"), True, "pro") and not result.rule(Decimal("0.40"), True, "pro")


def test_the_learner_repeats_the_run_of_learn():
    target = draw("slab-3d")
    teacher, asked = SolverTeacher(target), []

    def recording(rule):
        asked.append((rule, teacher(rule)))
        return asked[-1][1]

    ft.learn(None, ft.Space.grid(3, target.n), teacher=recording, rng=5)
    learner = ft.Learner(ft.Space.grid(3, target.n), rng=5)
    for rule, answer in asked:
        assert learner.hypothesis() == rule
        if answer:
            learner.tell(*answer)


def test_a_contradiction_is_refused_and_changes_nothing():
    learner = ft.Learner({"x": (0, 9), "y": (0, 9)})
    learner.tell({"x": 3, "y": 4}, True)
    with pytest.raises(ft.InconsistentOracleError, match="x=3, y=4") as caught:
        learner.tell((3, 4), False)
    assert (caught.value.point, caught.value.answers) == ((3, 4), (True, False))
    assert learner.hypothesis()(3, 4)


@pytest.mark.parametrize(
    ("point", "label", "message"),
    [((10,), True, "not a point of the space"), ((1, 2), True, "a value for each"), ((1,), None, "label")],
)
def test_bad_examples_are_named(point, label, message):
    with pytest.raises(ft.InputError, match=message):
        ft.Learner({"x": (0, 9)}).tell(point, label)


def test_a_budget_stops_the_run_with_the_best_rule_so_far():
    result = learned(draw("polygon-6"), max_queries=10)
    assert (result.status, result.queries.equivalence) == ("stopped", 10)
    assert result.rule.atoms
