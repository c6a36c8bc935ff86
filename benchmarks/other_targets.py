"""Families with other shapes, ranges and dimensions than the standard ones."""

import itertools

from hard_targets import nested
from targets import Atom, _facets, _inner_point, _normal, _plane, _union, boxes, discs, halfspace, polytopes


def clauses(rng, d, n, count, m, weight):
    """A conjunction of disjunctions: the space with holes cut out."""
    atoms, (_, *terms) = polytopes(rng, d, n, count, m, weight)
    outside = [Atom(tuple((-c, mono) for c, mono in atom.terms), 1 - atom.bound) for atom in atoms]
    return outside, ("and", *(("or", *term[1:]) for term in terms))


def majority(rng, d, n, m, weight):
    """Most of m halfspaces: no formula uses each atom once."""
    atoms = [halfspace(rng, d, n, weight)[0][0] for _ in range(m)]
    return atoms, ("or", *(("and", *chosen) for chosen in itertools.combinations(range(m), m // 2 + 1)))


def octagons(rng, d, n, count, m):
    """Constraints `±x ± y >= c`, as program invariants have."""
    return _union([_facets(rng, d, n, m, 1, lambda: rng.randint(1, 2)) for _ in range(count)])


def decisions(rng, d, n, m, weight):
    """A decision list, whose verdicts alternate."""
    formula = m - 1
    for atom in reversed(range(m - 1)):
        formula = ("and", "or")[atom % 2], atom, formula
    return [halfspace(rng, d, n, weight)[0][0] for _ in range(m)], formula


def stripes(rng, d, n, count, weight):
    """Parallel bands."""
    normal = _normal(rng, d, weight)
    levels = sorted(_plane(normal, _inner_point(rng, d, n)).bound for _ in range(2 * count))
    up, down = (_plane([sign * c for c in normal], [0] * d).terms for sign in (1, -1))
    return _union(
        [[Atom(up, low), Atom(down, -high)] for low, high in zip(levels[::2], levels[1::2], strict=True)]
    )


def cut_disc(rng, d, n, weight):
    """An ellipse, cut by a line."""
    return [*discs(rng, d, n, 1)[0], *halfspace(rng, d, n, weight)[0]], ("and", 0, 1)


OTHER_FAMILIES = {  # name: (builder, d, n, arguments)
    "intervals-1d-2": (boxes, 1, 10**12, (2,)),
    "halfspace-12d": (halfspace, 12, 10**4, (5,)),
    "holes-2d-2x3": (clauses, 2, 10**9, (2, 3, 50)),
    "majority-3d-3": (majority, 3, 10**5, (3, 15)),
    "octagons-5d-2x3": (octagons, 5, 10**7, (2, 3)),
    "decisions-3d-5": (decisions, 3, 2**30, (5, 8)),
    "stripes-4d-2": (stripes, 4, 10**8, (2, 20)),
    "nested-2d-6": (nested, 2, 2**40, (6, 20)),
    "small-4d-4": (polytopes, 4, 100, (1, 4, 6)),
    "cut-disc": (cut_disc, 2, 500, (9,)),
}
