"""The theorems' bounds, corrected and with their constants. docs/composition.md derives them."""

import math


def cells(hypotheses: int, dual_dimension: int) -> int:
    """Claim 2, by Sauer's lemma: the most cells that this many hypotheses make."""
    return sum(math.comb(hypotheses, size) for size in range(dual_dimension + 1))


def dual_dimension(vc_dimension: int) -> int:
    """Claim 1: the highest VC dimension of the dual of a class."""
    return (2 << vc_dimension) - 1


def states(queries: int, parts: int, capacity: int, phases: int) -> int:
    """Theorem 1: the most memories in the pool, for `parts` concepts that each take `queries`."""
    return int((4 * queries * parts + 1) ** capacity * phases)


def composition(queries: int, parts: int, capacity: int, phases: int, dual_dimension: int) -> int:
    """Theorem 1: the most equivalence queries for a function of `parts` such concepts."""
    return cells(states(queries, parts, capacity, phases), dual_dimension) + queries * parts + 1


def one_corner(d: int, n: int) -> int:
    """Claims 7 and 8: the most equivalence queries of ALG on {0..n}^d, whatever the answers."""
    n = max(n, 2)
    entry = max(n, n * n * (d - 1))
    digits: list[int] = []
    for level in range(d):
        free = d - level
        squared_denominator = free**free * (entry**free * (level + 1) << (sum(digits) + level)) ** 2
        digits.append(squared_denominator.bit_length())
    return math.prod(digits)


def nested_search(d: int, n: int) -> int:
    """Theorem 3: the most equivalence queries of ALG2 on {0..n}^d."""
    return 2 + (2 << d) * one_corner(d, n)


def branches(points: int) -> int:
    """Theorem 7: the most equivalence queries for a class of VC dimension 1."""
    return 1 + points.bit_length() * (points.bit_length() + 1)
