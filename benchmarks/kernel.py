"""Times the exact kernel beside the same routines on gmpy2, both called from Python on lists of ints."""

import argparse
import random
import statistics
import time

import gmpy2_kernel as rival
from facetry import _core


def matrix(rng, rows, columns, bits):
    return [[rng.randrange(-(2**bits), 2**bits) for _ in range(columns)] for _ in range(rows)]


def square(rng, size, bits):
    return (matrix(rng, size, size, bits),)


def labelled(rng, count, dimension, bits):
    """Points on two sides of a plane. Every other time, one label is flipped."""
    normal, *points = matrix(rng, count + 1, dimension, bits)
    labels = [rival.dot(normal, point) >= 0 for point in points]
    labels[0] ^= rng.random() < 0.5
    return points, labels


def knapsack(rng, size, bits):
    return ([[int(i == j) for j in range(size)] + [rng.getrandbits(bits)] for i in range(size)],)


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
    ("hyperplane (d, bits)", square, [(3, 16), (6, 20), (10, 32), (6, 256)],
     _core.hyperplane_through, rival.hyperplane_through, itself),
    ("separation (points, d, bits)", labelled,
     [(30, 2, 16), (200, 4, 20), (10_000, 3, 32), (1000, 10, 20), (1000, 3, 256)],
     is_separable, rival.is_separable, itself),
    ("lattice (size, bits)", knapsack, [(4, 40), (8, 60), (16, 60), (8, 256)],
     _core.reduce_lattice, rival.reduce_lattice, volume),
]  # fmt: skip


def seconds_per_call(routine, inputs):
    """The least CPU time of five passes, each of at least 20 ms."""
    times = []
    for _ in range(5):
        start, calls = time.process_time(), 0
        while (spent := time.process_time() - start) < 0.02:
            for arguments in inputs:
                routine(*arguments)
            calls += len(inputs)
        times.append(spent / calls)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    rng = random.Random(parser.parse_args().seed)
    if _core.DEBUG_BUILD:
        parser.error("this is a debug build")
    print(f"{'':48}{'Facetry µs':>12}{'gmpy2 µs':>12}{'ratio':>8}")
    ratios = []
    for name, make, sizes, ours, theirs, essence in CASES:
        for size in sizes:
            inputs = [make(rng, *size) for _ in range(8)]
            if any(essence(ours(*arguments)) != essence(theirs(*arguments)) for arguments in inputs):
                raise SystemExit(f"the answers differ on {name} = {size}")
            fast, slow = seconds_per_call(ours, inputs), seconds_per_call(theirs, inputs)
            ratios.append(slow / fast)
            print(f"{f'{name} = {size}':48}{fast * 1e6:12.1f}{slow * 1e6:12.1f}{ratios[-1]:8.1f}")
    print(f"{'geometric mean':72}{statistics.geometric_mean(ratios):8.1f}")


if __name__ == "__main__":
    main()
