"""Families that are hard for probing: deep formulas, tiny boxes, very thin sets, and sheer size."""

from targets import FAMILIES, _inner_point, _normal, _plane, boxes, halfspace, parity, polytopes, rules


def nested(rng, d, n, m, weight):
    """A random and/or/xor tree that uses each atom once."""

    def tree(low: int, high: int):
        if high - low == 1:
            return low
        cut = rng.randint(low + 1, high - 1)
        return rng.choice(("and", "or", "xor")), tree(low, cut), tree(cut, high)

    return parity(rng, d, n, m, weight)[0], tree(0, m)


def thin(rng, d, n, width, weight):
    normal, point = _normal(rng, d, weight), _inner_point(rng, d, n)
    walls = [_plane(normal, point), _plane([-c for c in normal], point, width)]
    return [*walls, _plane(_normal(rng, d, 9), point, n // 8)], ("and", 0, 1, 2)


thin.unsampled = True

HARD_FAMILIES = {
    "nested-5d-10": (nested, 5, 2**16, (10, 10)),
    "tiny-6d": (polytopes, 6, 8, (1, 3, 4)),
    "tiny-3d": (polytopes, 3, 16, (2, 3, 5)),
    "slab-width-5": (thin, 3, 2**20, (5, 9)),
    "slab-steep": (thin, 3, 2**20, (5, 1000)),
    "equation-steep": (thin, 3, 2**20, (0, 1000)),
    "equation-8d": (thin, 8, 2**20, (0, 9)),
    "polygon-dense": (polytopes, 2, 2**10, (1, 5, 1000)),
    "halfspace-30-bit": (halfspace, 4, 2**40, (2**30,)),
    "polytope-2^60": (polytopes, 3, 2**60, (1, 6, 20)),
    "parity-6d-10": (parity, 6, 2**16, (10, 10)),
    "polytope-16d": (polytopes, 16, 2**20, (1, 4, 20)),
    "rules-12d-4x4": (rules, 12, 10**6, (4, 4)),
    "boxes-2d-8": (boxes, 2, 2**20, (6,)),
}
STANDARD_FAMILIES = list(FAMILIES)
FAMILIES.update(HARD_FAMILIES)
