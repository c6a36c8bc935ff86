import random
import time

import facetry as ft
import pytest
from facetry.learners.composition import Halfspaces, alone, bounds
from small_grids import learn_table, points_of, sign_patterns, table_of, worst_case
from targets import Target, halfspace
from teachers import TEACHERS

midpoints = pytest.mark.parametrize("midpoint", ["dyadic", "plain"])


def test_the_plain_midpoint_gives_the_test_vector():
    space = ft.Space.grid(2, 4)
    learner, asked = Halfspaces(space, midpoint="plain"), []
    memory = learner.initial()
    while True:
        [([(a, _), (b, _)], _, bound)], _ = learner.hypothesis(memory)
        asked.append((a, b, bound))
        wrong = [(x, y) for x, y in points_of(space) if (a * x + b * y >= bound) != (x - y >= -1)]
        if not wrong:
            break
        memory = learner.update(memory, (wrong[0], wrong[0][0] - wrong[0][1] >= -1))
    assert asked == [
        (0, 0, 1), (0, 0, 0), (-2, -2, -7), (6, -22, -35), (-12, 2, -21), (-76, -34, -203),
        (3652, -14478, -26187), (2, 2, 8), (2, -2, 1), (-34, -190, -465), (6, -23, -31), (12, 2, 27),
        (4, -10, -23), (360, -371, -483),
    ]  # fmt: skip
    result = learn_table(space, table_of(space, lambda x, y: x - y >= -1), alone(learner))
    assert result.queries.equivalence == len(asked)


@pytest.mark.parametrize(
    ("d", "n", "count", "plain_worst"),
    [(1, 16, 34, 18), (1, 32, 66, 22), (2, 1, 14, 13), (2, 2, 58, 40), (2, 3, 174, 91), (3, 1, 104, 101)],
)
def test_every_halfspace_is_learned_from_every_sequence_of_counterexamples(d, n, count, plain_worst):
    space = ft.Space.grid(d, n)
    tables = sign_patterns(points_of(space), 2 * n)
    assert len(tables) == count
    plain, dyadic = (worst_case(Halfspaces(space, midpoint=kind), tables) for kind in ("plain", "dyadic"))
    assert dyadic <= plain == plain_worst <= bounds.nested_search(d, n)


@midpoints
def test_every_quadratic_on_a_line_is_learned_by_the_lift(midpoint):
    space = ft.Space({"x": (-3, 5)})
    tables = sign_patterns([(x, x * x) for [x] in points_of(space)], 12)
    assert len(tables) == 74
    method = alone(Halfspaces(space, degree=2, midpoint=midpoint))
    assert all(learn_table(space, t, method, pick).status == "proved" for t in tables for pick in (0, -1))


def test_a_disc_is_learned_by_the_lift():
    space = ft.Space.grid(2, 12)
    table = table_of(space, lambda x, y: (x - 5) ** 2 + (y - 7) ** 2 <= 17)
    result = learn_table(space, table, "nested-search", degree=2)
    assert (result.status, len(result.rule.atoms)) == ("proved", 1)
    assert 5 < result.storage.examples <= 5 * 6


@pytest.mark.parametrize("teacher", TEACHERS)
@pytest.mark.parametrize(("d", "most"), [(1, 19), (2, 200)])
def test_large_grids_take_few_queries(teacher, d, most):
    atoms, formula = halfspace(random.Random(d), d, 2**16, 100)
    ask = TEACHERS[teacher](Target("halfspace", d, 2**16, tuple(atoms), formula))
    result = ft.learn(None, ft.Space.grid(d, 2**16), teacher=ask, method="nested-search")
    assert result.status == "proved"
    assert result.queries.equivalence == ask.queries <= most
    assert f"Most examples stored: {result.storage.examples}." in result.evidence


def test_huge_and_negative_ranges():
    edge = -(10**40) + 12345

    def teacher(rule):
        return next((((x,), x < edge) for x in (edge - 1, edge) if rule(x) != (x < edge)), None)

    result = ft.learn(None, {"x": (-(10**50), 10**45)}, teacher=teacher, method="nested-search")
    assert (result.rule.atoms[0].bound, result.status) == (edge, "proved")


def test_an_oracle_on_unequal_ranges_of_every_kind():
    space = {"price": (-2, 3, "0.25"), "member": bool, "age": (18, 21)}
    result = ft.learn(
        lambda price, member, age: 4 * price - 5 * member + age > 20, space, method="nested-search"
    )
    assert (result.status, len(result.rule.atoms)) == ("proved", 1)


def test_given_examples_save_queries():
    space = ft.Space.grid(1, 1000)
    examples = [((700,), True), ((699,), False)]
    result = learn_table(space, table_of(space, lambda x: x >= 700), "nested-search", examples=examples)
    assert (str(result.rule), result.queries.equivalence) == ("x0 >= 700", 1)


@midpoints
def test_answers_that_fit_no_halfspace_are_reported(midpoint):
    space = ft.Space.grid(2, 2)
    halfspaces = sign_patterns(points_of(space), 4)
    method = alone(Halfspaces(space, midpoint=midpoint))
    for code in range(0, 512, 5):
        table = tuple(bool(code >> place & 1) for place in range(9))
        result = learn_table(space, table, method)
        assert (
            (result.status == "stopped")
            == ("fit no halfspace" in result.evidence)
            == (table not in halfspaces)
        )


def test_the_time_limit_holds_in_the_most_dimensions():
    start = time.monotonic()
    result = ft.learn(
        lambda *x: sum(x) % 2 == 0, ft.Space.grid(16, 2**30), method="nested-search", timeout=0.3
    )
    assert "time limit" in result.evidence and time.monotonic() - start < 20


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        ({"x": (0, 5), "y": (0, None)}, {}, "y is unbounded"),
        (ft.Space.grid(6, 5), {"degree": 2}, "27 monomials"),
        ({"x": (0, 5)}, {"midpoint": "middle"}, "expected 'dyadic' or 'plain'"),
        ({"x": (0, 5)}, {"guess": 4}, "below 4"),
    ],
)
def test_bad_arguments_are_named(space, options, message):
    with pytest.raises(ft.InputError, match=message):
        Halfspaces(space, **options)
