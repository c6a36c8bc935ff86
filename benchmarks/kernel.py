"""Times the exact kernel beside the same routines on gmpy2, both called from Python on lists of ints."""

import argparse
import math
import random
import statistics
import time

import gmpy2_kernel as rival
from facetry import _core
from gmpy2 import mpq


def matrix(rng, rows, columns, bits):
    return [[rng.randrange(-(2**bits), 2**bits) for _ in range(columns)] for _ in range(rows)]


def square(rng, size, bits):
    return (matrix(rng, size, size, bits),)


def wide(rng, rows, columns, bits):
    return (matrix(rng, rows, columns, bits),)


def program(rng, count, dimension, bits):
    """An objective, and inequalities that the origin satisfies."""
    objective, *normals = matrix(rng, count + 1, dimension, bits)
    return objective, normals, [-rng.randrange(2**bits, 2 ** (bits + 1)) for _ in normals]


def labelled(rng, count, dimension, bits):
    """Points on two sides of a plane. Every other time, one label is flipped."""
    normal, *points = matrix(rng, count + 1, dimension, bits)
    labels = [rival.dot(normal, point) >= 0 for point in points]
    labels[0] ^= rng.random() < 0.5
    return points, labels


def knapsack(rng, size, bits):
    return ([[int(i == j) for j in range(size)] + [rng.getrandbits(bits)] for i in range(size)],)


def minimum(objective, normals, bounds):
    (numerators, denominator), weights = _core.minimize_linear(objective, normals, bounds)
    return -math.inf if weights is None else mpq(rival.dot(objective, numerators), denominator)


def is_separable(points, labels):
    return _core.separate(points, labels)[0] is not None


def volume(rows):
    return rival.determinant([[rival.dot(a, b) for a in rows] for b in rows])


def itself(answer):
    return answer


# Name, input maker, its sizes, the two routines, and what of their answers must agree.
CASES = [
    ("determinant (size, bits)", square, [(4, 12), (8, 32), (16, 32), (8, 256)],
     _core.determinant, rival.determinant, itself),
    ("null space (rows, columns, bits)", wide, [(2, 4, 16), (5, 8, 20), (10, 12, 32), (5, 8, 256)],
     _core.null_space, rival.null_space, itself),
    ("hyperplane (d, bits)", square, [(3, 16), (6, 20), (10, 32), (6, 256)],
     _core.hyperplane_through, rival.hyperplane_through, itself),
    ("linear program (rows, d, bits)", program, [(12, 3, 16), (200, 4, 20), (1000, 10, 20), (200, 4, 256)],
     minimum, rival.minimize_linear, itself),
    ("separation (points, d, bits)", labelled,
     [(30, 2, 16), (200, 4, 20), (10_000, 3, 32), (1000, 10, 20), (1000, 3, 256)],
     is_separable, rival.is_separable, itself),
    ("lattice (size, bits)", knapsack, [(4, 40), (8, 60), (16, 60), (8, 256)],
     _core.reduce_lattice, rival.reduce_lattice, volume),
]  # fmt: skip


def seconds_per_call(routine, inputs):
    """CPU time, over at least 10 ms."""
    start, calls, rounds = time.process_time(), 0, 1
    while (spent := time.process_time() - start) < 0.01:
        for arguments in inputs * rounds:
            routine(*arguments)
        calls += len(inputs) * rounds
        rounds *= 2
    return spent / calls


def race(routines, inputs):
    """The least of nine times for each. They take turns, so that they meet the same load."""
    passes = [[seconds_per_call(routine, inputs) for routine in routines] for _ in range(9)]
    return map(min, zip(*passes, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    rng = random.Random(parser.parse_args().seed)
    if _core.DEBUG_BUILD:
        parser.error("this is a debug build")
    print(f"{'':52}{'Facetry µs':>12}{'gmpy2 µs':>12}{'ratio':>8}")
    ratios = []
    for name, make, sizes, ours, theirs, essence in CASES:
        for size in sizes:
            inputs = [make(rng, *size) for _ in range(8)]
            if any(essence(ours(*arguments)) != essence(theirs(*arguments)) for arguments in inputs):
                raise SystemExit(f"the answers differ on {name} = {size}")
            fast, slow = race((ours, theirs), inputs)
            ratios.append(slow / fast)
            print(f"{f'{name} = {size}':52}{fast * 1e6:12.1f}{slow * 1e6:12.1f}{ratios[-1]:8.1f}")
    print(f"{'geometric mean':76}{statistics.geometric_mean(ratios):8.1f}")


if __name__ == "__main__":
    main()
