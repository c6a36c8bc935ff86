"""The exact kernel against gmpy2 and Z3."""

import random
from itertools import product

import gmpy2_kernel as reference
import numpy as np
import pytest
import z3
from facetry import _core
from gmpy2 import mpq, mpz
from gmpy2_kernel import dot

magnitudes = pytest.mark.parametrize("bits", [0, 20, 31, 62, 63, 64, 127, 300, 1100])


def matrix(rng, rows, columns, bits):
    """Often degenerate, or so nearly that floats cannot tell."""
    noise = rng.choice([0, 1, 2**bits]) if bits else 0
    return [
        [(rng.randint(-2, 2) << bits) + rng.randint(-noise, noise) for _ in range(columns)]
        for _ in range(rows)
    ]


def combination(weights, rows):
    assert all(weight > 0 for _, weight in weights)
    return [sum(weight * rows[i][j] for i, weight in weights) for j in range(len(rows[0]))]


def lines(vectors):
    return sorted(max(vector, [-x for x in vector]) for vector in vectors)


def satisfiable(*constraints):
    solver = z3.SimpleSolver()
    solver.add(*constraints)
    verdict = solver.check()
    assert verdict != z3.unknown
    return verdict == z3.sat


@magnitudes
def test_elimination_agrees_with_gmpy2(bits):
    rng = random.Random(bits)
    for size in [1, 2, 3, 4, 7] * 12:
        rows = matrix(rng, size, size, bits)
        assert _core.determinant(rows) == reference.determinant(rows)
        assert _core.hyperplane_through(rows) == reference.hyperplane_through(rows)
        vectors = _core.null_space(rows)
        assert bool(vectors) == (reference.determinant(rows) == 0)
        assert not any(dot(row, vector) for row in rows for vector in vectors)
        fewer = rows[: rng.randint(1, size)]
        assert lines(_core.null_space(fewer)) == lines(reference.null_space(fewer))


@magnitudes
def test_linear_programs_agree_with_z3(bits):
    rng = random.Random(bits)
    for size in [1, 2, 3] * 6:
        objective, *normals = matrix(rng, rng.randint(2, 8), size, bits)
        [bounds] = matrix(rng, 1, len(normals), bits)
        x = z3.RealVector("x", size)
        system = [dot(normal, x) >= bound for normal, bound in zip(normals, bounds, strict=True)]
        point, weights = _core.minimize_linear(objective, normals, bounds)
        assert (point is not None) == satisfiable(*system)
        if point is None:
            assert not any(combination(weights, normals))
            assert sum(weight * bounds[i] for i, weight in weights) > 0
            continue
        numerators, denominator = point
        assert all(dot(a, numerators) >= b * denominator for a, b in zip(normals, bounds, strict=True))
        if weights is None:
            assert satisfiable(dot(objective, x) < 0, *(dot(normal, x) >= 0 for normal in normals))
        else:
            assert not satisfiable(dot(objective, x) * denominator < dot(objective, numerators), *system)


@magnitudes
@pytest.mark.parametrize("strict", [True, False])
def test_separation_agrees_with_z3(bits, strict):
    rng = random.Random(bits)
    for size in [1, 2, 3] * 4:
        points = matrix(rng, rng.randint(1, 8), size, bits)
        labels = [rng.random() < 0.5 for _ in points]
        rows = [[x if label else -x for x in (*p, -1)] for p, label in zip(points, labels, strict=True)]
        plane = z3.RealVector("w", size + 1)
        sides = [dot(row, plane) > 0 if strict else dot(row, plane) >= 0 for row in rows]
        witness, certificate = _core.separate(points, labels, strict)
        assert (witness is not None) == satisfiable(z3.Or([w != 0 for w in plane[:-1]]), *sides)
        if witness is None:
            assert certificate and not any(combination(certificate, rows))
        else:
            normal, offset = witness
            assert any(normal) and all(dot(row, [*normal, offset]) >= strict for row in rows)


@magnitudes
def test_many_points_that_hug_a_plane(bits):
    rng = random.Random(bits)
    points = [[x, y, 3 * x - 7 * y + rng.randint(0, 1)] for x, y in matrix(rng, 400, 2, bits)]
    labels = [z > 3 * x - 7 * y for x, y, z in points]
    (normal, offset), _ = _core.separate(points, labels)
    assert [dot(normal, point) > offset for point in points] == labels
    labels[-1] ^= True
    assert (_core.separate(points, labels)[0] is not None) == reference.is_separable(points, labels)


@magnitudes
def test_lattices_are_reduced_and_unchanged(bits):
    rng = random.Random(bits)
    for size in [1, 2, 3, 5] * 2:
        rows = matrix(rng, size, size, bits)
        if not (volume := reference.determinant(rows)):
            continue
        basis = _core.reduce_lattice(rows)
        assert abs(reference.determinant(basis)) == abs(volume)
        for vector in basis:  # By Cramer's rule, an integer combination of the rows.
            minors = (reference.determinant([*rows[:i], vector, *rows[i + 1 :]]) for i in range(size))
            assert all(minor % volume == 0 for minor in minors)
        axes = []
        for vector in basis:
            links = [mpq(dot(vector, axis), dot(axis, axis)) for axis in axes]
            axis = [x - dot(links, [axis[j] for axis in axes]) for j, x in enumerate(vector)]
            assert all(2 * abs(link) <= 1 for link in links)
            assert not axes or dot(axis, axis) >= (mpq(49, 50) - links[-1] ** 2) * dot(axes[-1], axes[-1])
            axes.append(axis)


def test_integers_cross_the_boundary_unchanged():
    for value in (sign * 2**bits + step for bits in range(200) for sign in (1, -1) for step in (-1, 0, 1)):
        assert _core.determinant([[value]]) == _core.determinant([(mpz(value),)]) == value


def test_neighbours_of_any_length_and_type_cross_the_boundary_unchanged():
    values = [0, -5, 2**64, -(2**65), 2**96, -(2**104), 2**700, mpz(2) ** 90, np.int64(7), True]
    for a, b in product(values, repeat=2):
        assert _core.determinant([[a, b], (1, 3)]) == 3 * int(a) - int(b)
    with pytest.raises(TypeError):
        _core.determinant([[2**90, 0.5], [1, 3]])


def test_check_ends_a_long_elimination():
    def check():
        raise TimeoutError

    rng = random.Random(0)
    with pytest.raises(TimeoutError):
        _core.determinant([[rng.getrandbits(3000) for _ in range(60)] for _ in range(60)], check)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: _core.determinant([[1, 2]]), "row 0 has 2 entries; expected 1"),
        (lambda: _core.hyperplane_through([]), "at least one row"),
        (lambda: _core.reduce_lattice([[1], [1, 2]]), "row 1 has 2 entries"),
        (lambda: _core.separate([[1]], []), "1 points have 0 labels"),
        (lambda: _core.minimize_linear([1], [[1]], []), "1 normals have 0 bounds"),
    ],
)
def test_bad_shapes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
