"""Measures the testers: false verdicts, labels needed, size bounds, speed, and the reductions."""

import argparse
import math
import resource
import time
from functools import cache
from pathlib import Path

import facetry as ft
import numpy as np
from facetry import _core
from facetry.testers import kearns_ron
from scipy.spatial import KDTree
from scipy.stats import norm
from untidy_rows import NULLS

from trees import SHAPES, Checkerboard, random_tree

LEVEL = 0.05
POWER = 0.9
SIZES = (10**3, 10**4, 10**5, 10**6)


@cache
def forest(leaves, d, shape, seed):
    return [random_tree(leaves, d, shape, seed + index) for index in range(3)]


def validity(options, rng):
    """The share of false verdicts, which must not exceed the level."""
    for kind, draw in NULLS.items():
        runs = options.runs // 5 if "columns" in kind else options.runs
        wrong = sum(ft.structure_test(*draw(rng, 200), rng=rng).pvalue <= LEVEL for _ in range(runs))
        print(f"structure_test, {kind}: {wrong} of {runs}")


def worst_members(options, rng):
    """The share of bounds above the true size, on the trees that have the most corners."""
    for parts in (1000,), (1000, 1), (32, 32), (1000, 1000):
        board = Checkerboard(parts)
        bounds = [ft.size_bound(board, d=len(parts), max_calls=500, rng=rng) for _ in range(options.runs)]
        ratios = np.array([bound.at_least for bound in bounds]) / board.size
        print(f"size_bound, {parts}: {(ratios > 1).sum()} of {options.runs}; median {np.median(ratios):.2f}")
    for parts in (20, 1), (6, 6):
        board = Checkerboard(parts)
        samples = (rng.random((300, 2)) for _ in range(options.runs))
        verdicts = [
            ft.tree_test(
                x, board.predict(x) ^ (rng.random(300) < 0.05), leaves=board.size, uniform=True, rng=rng
            )
            for x in samples
        ]
        wrong = sum(verdict.verdict == "no" for verdict in verdicts)
        print(f"tree_test, rows of {parts} with noise at the tolerance: {wrong} of {options.runs} say no")
    samples = (rng.random((600, 2)) for _ in range(options.runs))
    verdicts = [
        ft.tree_test(x, (x[:, 0] < 0.5) ^ (rng.random(600) < 0.051), leaves=2, rng=rng) for x in samples
    ]
    wrong = sum(verdict.verdict == "yes" for verdict in verdicts)
    print(f"tree_test, noise just past the tolerance: {wrong} of {options.runs} say yes")


def by_grids(x, y, rng):
    return ft.structure_test(x, y, rng=rng).pvalue <= LEVEL


def by_neighbours(x, y, _rng):
    """Leave-one-out agreement with the nearest neighbour, against its normal law under permutation."""
    nearest = KDTree(x).query(x, k=2)[1][:, 1]
    scores = (y - y.mean()) / y.std()
    mutual = np.count_nonzero(nearest[nearest] == np.arange(len(y)))
    return (scores @ scores[nearest] + 1) / math.sqrt(len(y) + mutual) >= norm.isf(LEVEL)


def most_rows(leaves):
    return 60 * math.sqrt(leaves)


def labels_for_power(test, trees, runs, rng):
    """Climbs to five detections in a row, then homes in on the power by stochastic approximation.

    If the power at the most rows that are tried is plainly too low, the answer is infinity.
    """

    def detects(rows):
        x = rng.random((round(rows), 2))
        return test(x, trees[rng.integers(len(trees))].predict(x), rng)

    rows, most = 4 * math.sqrt(trees[0].size), most_rows(trees[0].size)
    while rows < most and not all(detects(rows) for _ in range(5)):
        rows *= 1.3
    if rows >= most and sum(detects(most) for _ in range(20)) < 15:
        return math.inf
    for run in range(runs):
        rows *= math.exp(3 / (run + 12) * (POWER - detects(rows)))
        if rows > 1.5 * most:
            return math.inf
    return round(rows)


def power(options, rng):
    """The labels that tell a random tree in the plane from noise nine times in ten."""
    needed = {}
    for leaves in reversed(SIZES):
        for shape in SHAPES:
            trees = forest(leaves, 2, shape, options.seed)
            ours = labels_for_power(by_grids, trees, options.runs // 4, rng)
            rival = labels_for_power(by_neighbours, trees, options.runs // 4, rng)
            needed[shape, leaves] = ours, rival
            theirs = f"{rival:,}" if rival < math.inf else f"over {most_rows(leaves):,.0f}"
            print(f"{leaves:,} leaves, {shape}: {ours:,} labels; 1-NN {theirs}")
    if options.plot:
        plot(needed, options.plot)


def plot(needed, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    panels = figure.subplots(1, len(SHAPES), sharey=True)
    for axes, shape in zip(panels, SHAPES, strict=True):
        ours, rival = zip(*(needed[shape, leaves] for leaves in SIZES), strict=True)
        axes.loglog(SIZES, SIZES, ":", color="grey", label="one label a leaf")
        axes.loglog(SIZES, rival, "s--", color="tab:orange", label="1-nearest neighbour")
        beyond = [
            most_rows(leaves) if rows == math.inf else math.nan
            for leaves, rows in zip(SIZES, rival, strict=True)
        ]
        axes.loglog(SIZES, beyond, "^", color="tab:orange", label="1-NN needs more than this")
        axes.loglog(SIZES, ours, "o-", color="tab:blue", label="structure_test")
        axes.set(title=f"{shape} trees", xlabel="leaves")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("labels for 90% power")
    figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)


def bounds(options, rng):
    """The leaves certified for a tree that has a million."""
    for d, calls in (2, 2000), (1, 500), (3, 4000), (5, 16_000):
        for shape in SHAPES[: 2 + (d > 1)]:
            trees = forest(10**6, d, shape, options.seed)
            runs = range(options.runs // (30 if d == 2 else 200))
            found = [ft.size_bound(f, d=d, max_calls=calls, rng=rng).at_least for f in trees for _ in runs]
            low, median, high = np.quantile(found, (0.1, 0.5, 0.9))
            print(f"d={d}, {calls:,} calls, {shape}: median {median:,.0f} ({low:,.0f} to {high:,.0f})")
        forest.cache_clear()


def speed(_options, rng):
    """The CPU time of a whole structure test. The peak memory is the process's, so run this part alone."""
    for rows, d in (10**3, 2), (10**4, 2), (10**5, 2), (10**6, 2), (10**4, 20):
        x, y, seconds = rng.random((rows, d)), rng.random(rows) < 0.5, []
        for _ in range(5 if rows * d <= 10**5 else 1):
            start = time.process_time()
            ft.structure_test(x, y, rng=rng)
            seconds.append(time.process_time() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{rows:,} rows, {d} columns: {min(seconds):.3f} s, peak {peak:.0f} MB")


def paper(_options, rng):
    """The advantages that the reductions reach, and the lower bound."""
    for cells, size in (2, None), (4, 20_000), (16, 20_000):
        learner = kearns_ron.weak_learner(kearns_ron.equal_cells(cells))
        print(f"{cells} intervals: {learner} {learner.run(Checkerboard((cells,)), size=size, rng=rng)}")
    first, second = [Checkerboard((2,)), Checkerboard((4,))], [Checkerboard((8,)), Checkerboard((16,))]
    found = kearns_ron.dichotomy(kearns_ron.two_classes(first, 1, separation=0.5), first, second, rng=rng)
    print(found, found.learner.run((first, second)[found.side - 1][found.members[0]], rng=rng))
    print(*kearns_ron.lower_bound_experiment(10**4, [25, 50, 100, 200, 400], rng=rng), sep="\n")


PARTS = {part.__name__: part for part in (speed, validity, worst_members, power, bounds, paper)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, help="where the part `power` saves its picture")
    arguments = parser.parse_args()
    if _core.DEBUG_BUILD:
        parser.error("the extension is a debug build")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments, np.random.default_rng([arguments.seed, *name.encode()]))
