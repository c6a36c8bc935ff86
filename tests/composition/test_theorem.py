import random
from itertools import product

import facetry as ft
import pytest
from composition_teachers import UniformTeacher
from facetry.learners.composition import Halfspaces, Memory, alone, bounds, composed, table, unseen
from small_grids import Singletons, learn_table, points_of, table_of
from targets import Atom, Target


def every_function(space):
    return product([False, True], repeat=space.size)


@pytest.mark.parametrize(("d", "n"), [(1, 3), (1, 5), (1, 8), (2, 2)])
def test_every_function_is_learned_within_the_count_of_cells_and_conflicts(d, n):
    space = ft.Space.grid(d, n)
    for pick, truth in enumerate(every_function(space)):
        result = learn_table(space, truth, "composition", pick)
        held = result.storage
        assert result.status == "proved"
        assert result.queries.equivalence <= held.cells + held.conflicts + 1
        assert held.cells <= bounds.cells(held.hypotheses, d)


@pytest.mark.parametrize("pool", ["reachable", "full"])
@pytest.mark.parametrize("midpoint", ["dyadic", "plain"])
def test_every_function_is_learned_with_the_papers_hypothesis(pool, midpoint):
    space = ft.Space.grid(1, 4)
    method = composed(Halfspaces(space, midpoint=midpoint), pool=pool, unseen="false")
    assert all(learn_table(space, truth, method).status == "proved" for truth in every_function(space))


@pytest.mark.parametrize("parts", [1, 16, 25])
def test_a_parity_of_thresholds_comes_back_with_one_atom_each(parts):
    n = 2**16 if parts <= 16 else 200
    edges = random.Random(parts).sample(range(1, n + 1), parts)
    target = Target("parity", 1, n, tuple(Atom(((1, (0,)),), edge) for edge in edges), ("xor", *range(parts)))
    result = ft.learn(None, ft.Space.grid(1, n), teacher=UniformTeacher(target), method="composition")
    assert result.status == "proved" and len(result.rule.atoms) <= parts
    assert result.queries.equivalence < 300
    assert result.storage.conflicts <= parts * bounds.one_corner(1, n)


@pytest.mark.parametrize(
    ("space", "degree", "function"),
    [
        (ft.Space.grid(2, 30), 1, lambda x, y: (3 * x + 2 * y >= 70) ^ (x - 2 * y >= -9) ^ (y > 24)),
        (ft.Space.grid(3, 3), 1, lambda x, y, z: x + y >= z + 2 and y < 3),
        (ft.Space({"x": (-20, 20)}), 2, lambda x: (x * x < 200) ^ ((x - 3) ** 2 < 30)),
        (ft.Space.grid(2, 5), 2, lambda x, y: 2 < (x - 2) ** 2 + (y - 3) ** 2 < 9),
    ],
)
def test_functions_of_halfspaces_and_of_polynomials(space, degree, function):
    assert learn_table(space, table_of(space, function), "composition", 7, degree=degree).status == "proved"


def test_states_with_one_hypothesis_are_all_kept():
    space = ft.Space.grid(1, 7)
    learners = [Halfspaces(space, midpoint="plain", guess=guess) for guess in (0, 2)]
    result = learn_table(space, table_of(space, lambda x: x >= 3), composed(*learners, unseen="false"), -1)
    assert result.status == "proved" and result.storage.states > 2 * result.storage.hypotheses


def test_a_class_of_ones_own_alone_composed_and_mixed():
    space = ft.Space.grid(1, 500)
    assert (
        str(learn_table(space, table_of(space, lambda x: x == 9), alone(Singletons(space))).rule) == "x0 == 9"
    )
    result = learn_table(space, table_of(space, lambda x: x not in (9, 77, 400)), composed(Singletons(space)))
    assert sorted(atom.bound for atom in result.rule.atoms) == [9, 77, 400]
    mixed = composed(Singletons(space), Halfspaces(space))
    assert learn_table(space, table_of(space, lambda x: x == 9 or x > 300), mixed).status == "proved"


@pytest.mark.parametrize("pool", ["reachable", "full"])
def test_a_target_outside_the_composed_class_is_reported(pool):
    space = ft.Space.grid(2, 1)
    result = learn_table(space, table_of(space, lambda _, y: y), composed(Singletons(space), pool=pool))
    assert result.status == "stopped" and "in no concept" in result.evidence


@pytest.mark.parametrize("pool", ["reachable", "full"])
def test_the_pool_stops_at_its_budget(pool):
    space = ft.Space.grid(2, 16)
    truth = [(x + y) % 2 == 0 for x, y in points_of(space)]
    result = learn_table(space, truth, composed(pool=pool, max_states=200))
    assert (result.status, result.storage.states) == ("stopped", 200)
    assert "max_states=200" in result.evidence


@pytest.mark.parametrize(
    ("module", "limit", "reason"), [(table, "MAX_SIGNS", "too large"), (unseen, "MAX_LITERALS", "too many")]
)
def test_the_table_stops_at_its_budget(monkeypatch, module, limit, reason):
    monkeypatch.setattr(module, limit, 50)
    space = ft.Space.grid(1, 40)
    result = learn_table(space, table_of(space, lambda x: x % 2), composed(unseen="false"))
    assert result.status == "stopped" and reason in result.evidence


@pytest.mark.parametrize("method", [alone, composed])
@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"hypothesis": lambda *_: bool}, "Mine.hypothesis returned"),
        ({"hypothesis": lambda *_: ([([(1, (3,))], ">=", 2)], 0)}, "over variables 0 to 0"),
        ({"update": lambda _, __, example: (example,)}, "a Memory with a tuple"),
        ({"update": lambda _, __, example: Memory([example])}, "a Memory with a tuple"),
        ({"update": lambda _, __, example: Memory((example, example))}, "its capacity is 1"),
        ({"__init__": lambda *_: None}, "must call super"),
    ],
)
def test_mistakes_in_a_class_of_ones_own_are_named(method, mistake, message):
    space = ft.Space.grid(1, 9)
    with pytest.raises(ft.FacetryError, match=message):
        ft.learn(lambda x: x == 4, space, method=method(type("Mine", (Singletons,), mistake)(space)))


def test_a_learner_that_goes_in_circles_is_stopped():
    class Forgetful(Singletons):
        def update(self, memory, example):
            return Memory((example,))

    space = ft.Space.grid(1, 9)
    with pytest.raises(ft.InputError, match="goes in circles"):
        learn_table(space, table_of(space, lambda x: x in (2, 7)), alone(Forgetful(space)))


def test_bad_arguments_are_named():
    space = ft.Space.grid(1, 3)
    with pytest.raises(ft.InputError, match="expected 'reachable' or 'full'"):
        composed(pool="all")
    with pytest.raises(ft.InputTypeError, match="an instance of SpaceBoundedLearner"):
        ft.learn(bool, space, method=composed(Singletons))
    with pytest.raises(ft.InputTypeError, match="must be called"):
        ft.learn(bool, space, method=composed)
    with pytest.raises(ft.InputError, match="the learner's space"):
        ft.learn(bool, space, method=alone(Singletons(ft.Space.grid(1, 4))))
