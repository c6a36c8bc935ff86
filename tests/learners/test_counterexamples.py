import itertools
import random
import runpy
from decimal import Decimal
from pathlib import Path

import facetry as ft
import numpy as np
import pytest
import z3
from facetry.learners.engine import Setting
from facetry.learners.revision import Revision
from facetry.oracles.budget import Budget
from facetry.oracles.checks import Acceptance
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


def verified(space, truth, **options):
    """Learns with Z3 as the teacher, over ranges that may have no ends."""
    context = z3.Context()
    names = {name: z3.Int(name, context) for name in space}
    target = truth(*names.values())

    def teacher(rule):
        solver = z3.Solver(ctx=context)
        solver.add(
            z3.parse_smt2_string(f"(assert {rule.to_smtlib()})", decls=names, ctx=context)[0] != target
        )
        solver.add(*(names[name] >= low for name, (low, _) in space.items() if low is not None))
        solver.add(*(names[name] <= high for name, (_, high) in space.items() if high is not None))
        if (outcome := solver.check()) == z3.unsat:
            return None
        assert outcome == z3.sat
        model = solver.model()
        return [model.eval(x, True).as_long() for x in names.values()], z3.is_true(model.eval(target, True))

    return ft.learn(None, space, teacher=teacher, max_queries=200, **options)


@pytest.mark.parametrize(
    ("truth", "atoms"),
    [
        (lambda x, y: z3.And(3 * x + 5 * y >= 1_234_567, x - 2 * y <= -(10**30)), 2),
        (lambda x, y: 3 * x != 2 * y + 1_000_001, 1),
        (lambda x, y: z3.Or(x == y + 1234, 2 * x + 3 * y == 9_000_001), 2),
    ],
)
def test_unbounded_variables(truth, atoms):
    result = verified({"x": (None, None), "y": (None, None)}, truth)
    assert (result.status, len(result.rule.atoms)) == ("proved", atoms)


def test_an_equation_of_degree_two_takes_a_query_for_each_monomial():
    points = [(flag, x, x * x + 3 + miss) for x in range(-40, 41) for miss in (0, 1, -1) for flag in (0, 1)]
    teacher = enumerating(points, lambda _, x, y: y == x * x + 3)
    result = ft.learn(None, {"flag": (0, 1), "x": (-40, 40), "y": (0, 2000)}, teacher=teacher, degree=2)
    assert [str(atom) for atom in result.rule.atoms] == ["y - x**2 == 3"]
    assert result.queries.equivalence <= 10


def test_a_teacher_that_only_ever_moves_by_one_cannot_slow_the_search():
    threshold = 10**40 + 12_345

    def creeping(rule):
        """Answers next to the rule's own bound."""
        bounds = [atom.bound + step for atom in rule.atoms for step in (-1, 0, 1)]
        wrong = (x for x in [*bounds, threshold - 1, threshold] if rule(x) != (x >= threshold))
        return next((((x,), x >= threshold) for x in wrong), None)

    learner = ft.Learner({"x": (None, None)})
    learner.tell((0,), False)
    learner.tell((10**60,), True)
    for _ in range(2 * (10**60).bit_length()):
        if (answer := creeping(learner.hypothesis())) is None:
            break
        learner.tell(*answer)
    assert [atom.bound for atom in learner.hypothesis().atoms] == [threshold]


def test_the_example_finds_the_precondition_where_a_tree_does_not():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "precondition.py"))
    rule, rounds = example["with_facetry"]()
    assert len(rule.atoms) == 3
    assert rule(340_403, 0) and not rule(340_404, 0)
    assert example["with_a_tree"](rounds) is None


def test_the_best_rule_is_short_and_right_while_hypotheses_are_long():
    target = draw("polytope-3d-6")
    teacher, learner, told, longer = RandomTeacher(target), ft.Learner(ft.Space.grid(3, target.n)), {}, 0
    for _ in range(50):
        rule, best = learner.hypothesis(), learner.best()
        assert all(rule(*point) == best(*point) == label for point, label in told.items())
        longer += len(rule.atoms) > len(best.atoms)
        point, told[point] = teacher(rule)
        learner.tell(point, told[point])
    assert longer


def test_a_label_that_the_teacher_avoids_is_drawn_out():
    learner, rng = ft.Learner(ft.Space.grid(2, 10**6)), random.Random(0)
    for point, label in [
        ((1000, 2000), True),
        ((9000, 500), True),
        ((700, 8000), True),
        ((5000, 5000), False),
    ]:
        learner.tell(point, label)
    rules = []
    while len(rules) < 30:
        rules.append(rule := learner.hypothesis())
        near = ((5000 + rng.randint(-r, r), 5000 + rng.randint(-r, r)) for r in range(4999, 0, -1))
        if (point := next((p for p in near if p != (5000, 5000) and not rule(*p)), None)) is None:
            break
        learner.tell(point, True)
    assert str(rules[-1]) == "x0 != 5000 or x1 != 5000"
    assert len(rules) <= 12


def test_an_accidental_flat_with_long_coefficients_is_never_asked_about():
    learner = ft.Learner(ft.Space.grid(4, 2**16))
    for point in [(0, 0, 17334, 7), (65536, 0, 42018, 9649), (32237, 11, 29476, 29188)]:
        learner.tell(point, True)
        assert not any(atom.relation == "==" and "*" in str(atom) for atom in learner.hypothesis().atoms)


def test_a_bound_next_to_an_example_is_not_reached_by_halving():
    threshold, learner = 2**200 - 5, ft.Learner({"x": (0, 2**201)})
    learner.tell((0,), False)
    learner.tell((2**200,), True)
    for _ in range(40):
        rule = learner.hypothesis()
        # Near the rule's bound but not on it, so that the answers do not look like corners.
        inside = [atom.bound + (threshold - atom.bound) // 50 for atom in rule.atoms]
        wrong = (x for x in [*inside, threshold - 1, threshold, 2**201] if rule(x) != (x >= threshold))
        if (x := next(wrong, None)) is None:
            break
        learner.tell((x,), x >= threshold)
    assert [atom.bound for atom in learner.hypothesis().atoms] == [threshold]


def test_an_accepted_rule_is_shortened_if_the_teacher_agrees():
    space, x, y = ft.Space.grid(2, 10**6), (1, (0,)), (1, (1,))
    atoms = [([x], ">=", 1000), ([y], ">=", 2000), ([x, y], ">=", 2500)]
    accepted = ft.Rule.from_shape(space, (atoms, ("and", 0, 1, 2)))

    def undecided(_):
        raise ft.Undecided

    def revised(check):
        revision = Revision(Setting(space, 1, 0, False, False), check, Budget())
        return revision.shortened(accepted, {(5000, 5000): True, (0, 5000): False, (5000, 0): False})

    assert sorted(map(str, revised(lambda _: Acceptance("proved", "")).atoms)) == ["x0 >= 1000", "x1 >= 2000"]
    assert revised(undecided) is accepted


def test_a_hypothesis_stands_until_it_is_refuted():
    target, rng, kept = draw("polytope-3d-6"), random.Random(0), 0
    teacher, learner = RandomTeacher(target), ft.Learner(ft.Space.grid(3, target.n))
    for _ in range(50):
        rule, best = learner.hypothesis(), learner.best()
        points = ([rng.randint(0, target.n) for _ in range(3)] for _ in range(100))
        if point := next((p for p in points if rule(*p) == target(p) != best(*p)), None):
            learner.tell(point, target(point))
            assert learner.hypothesis() == rule
            assert learner.best()(*point) == target(point)
            kept += 1
        learner.tell(*teacher(rule))
    assert kept


def test_ctrl_c_after_an_acceptance_keeps_the_accepted_rule(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    target = draw("slab-3d")
    monkeypatch.setattr(Revision, "shortened", interrupted)
    with pytest.raises(KeyboardInterrupt) as caught:
        learned(target)
    assert caught.value.result.status == "proved"
    assert SolverTeacher(target)(caught.value.result.rule) is None
