"""The composition paper's learners: queries and stored examples beside the corrected theorems' bounds.

    uv run python benchmarks/composition.py --plot growth.png

Queries and CPU time are medians over the seeds, and stored examples a maximum. CPU time is the
learner's own: the process's, less what the teacher took.
"""

import argparse
import math
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

import facetry as ft
import numpy as np
from composition_teachers import HuggingTeacher, UniformTeacher, timed
from facetry import _core
from facetry.learners.composition import Branches, FiniteClass, Halfspaces, alone, bounds, composed
from targets import Atom, Target, halfspace, parity


@dataclass(frozen=True)
class Line:
    """A learner, and what its theorem promises."""

    name: str
    #: From the space to the `method` of `ft.learn(None, ...)`.
    method: Callable
    #: From the target to the most queries and the most stored examples. None promises nothing.
    bounds: Callable = lambda _target: (None, None)
    #: The largest log2(n) at which it runs without `--all`.
    quick_up_to: float = math.inf


@dataclass(frozen=True)
class Panel:
    """A kind of target, and the learners that are set on it."""

    title: str
    #: From a random generator and n to a target.
    draw: Callable
    teacher: Callable
    exponents: tuple[int, ...]
    lines: tuple[Line, ...]


def one_halfspace(d, rng, n):
    atoms, formula = halfspace(rng, d, n, n)
    return Target("halfspace", d, n, tuple(atoms), formula)


def xor_of_halfplanes(parts, rng, n):
    atoms, formula = parity(rng, 2, n, parts, n)
    return Target("parity", 2, n, tuple(atoms), formula)


def xor_of_thresholds(parts, rng, n):
    atoms = tuple(Atom(((1, (0,)),), edge) for edge in rng.sample(range(1, n + 1), parts))
    return Target("parity", 1, n, atoms, ("xor", *range(parts)))


def quadratic(rng, n):
    """An interval, as one inequality of degree 2."""
    low, high = sorted(rng.sample(range(n + 1), 2))
    return Target("quadratic", 1, n, (Atom(((-1, (0, 0)), (low + high, (0,))), low * high),), 0)


def thresholds(space):
    """The learner for VC dimension 1, given every threshold as a table."""
    return Branches(FiniteClass(~np.tri(space.size, space.size, -1, dtype=bool), *space.names))


def theorem_3(target):
    d = math.comb(target.d + target.degree, target.degree) - 1
    return bounds.nested_search(d, target.n**target.degree), d * (d + 1)


def theorem_1(target):
    d, queries = target.d, bounds.one_corner(target.d, target.n)
    return bounds.composition(queries, len(target.atoms), d * (d + 1), 2**d, d), None


def theorem_7(target):
    return bounds.branches(target.n + 1), 2


def corollary_8(target):
    return bounds.composition(bounds.branches(target.n + 1), len(target.atoms), 2, 1, 1), None


def plain_alone(degree, space):
    return alone(Halfspaces(space, degree=degree, midpoint="plain"))


def plain_composed(space):
    corners = (Halfspaces(space, midpoint="plain", guess=2 * corner) for corner in range(2 ** len(space)))
    return composed(*corners, unseen="false")


#: Learners from outside the paper, which are set on every kind of target.
OTHERS = (Line("auto", lambda _: "auto"),)


def searches(plain_up_to=math.inf, degree=1):
    return (
        Line("nested-search", lambda _: "nested-search", theorem_3),
        Line("plain midpoint", partial(plain_alone, degree), theorem_3, plain_up_to),
        *OTHERS,
    )


def compositions(plain_up_to):
    return (
        Line("composition", lambda _: "composition", theorem_1),
        Line("plain, cells listed", plain_composed, theorem_1, plain_up_to),
        *OTHERS,
    )


WIDE = (4, 8, 16, 32)
PANELS = {
    "d1": Panel("a halfspace, d = 1", partial(one_halfspace, 1), HuggingTeacher, WIDE, searches()),
    "d2": Panel("a halfspace, d = 2", partial(one_halfspace, 2), HuggingTeacher, WIDE, searches(16)),
    "d3": Panel("a halfspace, d = 3", partial(one_halfspace, 3), HuggingTeacher, (4, 8, 16), searches(8)),
    "lift": Panel("a quadratic, d = 1", quadratic, UniformTeacher, (4, 8, 12), searches(degree=2)),
    "xor1": Panel(
        "an XOR of 16 thresholds", partial(xor_of_thresholds, 16), UniformTeacher, (6, 8, 12, 16),
        compositions(8),
    ),
    "xor2": Panel(
        "an XOR of 2 halfplanes", partial(xor_of_halfplanes, 2), UniformTeacher, (2, 3, 4, 6, 8),
        compositions(3),
    ),
    "vc1": Panel(
        "a threshold, from a table", partial(xor_of_thresholds, 1), UniformTeacher, (4, 8, 12),
        (Line("branches", lambda space: alone(thresholds(space)), theorem_7), *OTHERS),
    ),
    "vc1-xor": Panel(
        "an XOR of 4 thresholds, from a table", partial(xor_of_thresholds, 4), UniformTeacher, (4, 8, 12),
        (Line("composed branches", lambda space: composed(thresholds(space)), corollary_8), *OTHERS),
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Summary:
    """The runs of one learner at one n."""

    proved: int
    queries: float
    most_queries: int
    query_bound: int | None
    stored: int | None
    storage_bound: int | None
    states: int | None
    seconds: float
    most_seconds: float


def run(panel, line, target, seed, timeout):
    """The result, and the learner's CPU seconds."""
    space = ft.Space.grid(target.d, target.n)
    teacher, spent = timed(panel.teacher(target, seed))
    start = time.process_time()
    method = line.method(space)
    result = ft.learn(
        None, space, teacher=teacher, method=method, degree=target.degree, timeout=timeout, progress=False
    )
    return result, time.process_time() - start - spent[0]


def measure(panel, line, exponent, seeds, timeout):
    targets = {seed: panel.draw(random.Random(seed), 2**exponent) for seed in seeds}
    results, seconds = zip(*(run(panel, line, targets[seed], seed, timeout) for seed in seeds), strict=True)
    queries = [result.queries.equivalence for result in results]
    held = [result.storage for result in results if result.storage]
    query_bound, storage_bound = line.bounds(targets[seeds[0]])
    summary = Summary(
        sum(result.status == "proved" for result in results),
        statistics.median(queries),
        max(queries),
        query_bound,
        max((storage.examples for storage in held), default=None),
        storage_bound,
        max((storage.states for storage in held), default=None),
        statistics.median(seconds),
        max(seconds),
    )
    if max(queries) > (query_bound or math.inf) or (storage_bound and summary.stored > storage_bound):
        raise SystemExit(f"{line.name} broke its bound on {panel.title}, n = 2^{exponent}: {summary}")
    return summary


def count(value):
    return "-" if value is None else f"{value:,}" if value < 10**7 else f"{Decimal(value):.1e}"


def print_row(name, *cells):
    print(f"{name:22}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def plot(measured, path):
    """A polynomial in log n is a straight line on these axes, with its degree for a slope."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullLocator

    columns = min(len(measured), 4)
    rows = math.ceil(len(measured) / columns)
    figure = Figure(figsize=(3.4 * columns, 3.3 * rows), layout="constrained")
    for place, (panel, lines) in enumerate(measured.items(), 1):
        axes = figure.add_subplot(rows, columns, place, xscale="log", yscale="log", xlabel="log₂ n")
        for line, summaries in lines.items():
            proved = {exponent: summary for exponent, summary in summaries.items() if summary.proved}
            colour = "C2" if line in OTHERS else f"C{panel.lines.index(line)}"
            axes.plot([*proved], [s.queries for s in proved.values()], "o-", color=colour, label=line.name)
        promised = {
            exponent: summary.query_bound
            for line, summaries in lines.items()
            for exponent, summary in summaries.items()
            if line not in OTHERS
        }
        title, least, most = panel.title, min(promised.values()), max(promised.values())
        if most < 100 * axes.get_ylim()[1]:
            axes.plot([*promised], [*promised.values()], "--", color="grey", label="bound")
        else:  # Drawn, it would flatten the measured lines.
            title += f"\n(bound: {count(least)} to {count(most)})"
        low, high = axes.get_ylim()
        axes.set_ylim(low, high * (high / low) ** 0.3)
        axes.set_xticks(panel.exponents, map(str, panel.exponents))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set_title(title, fontsize="medium")
        axes.legend(loc="upper left", fontsize="small", frameon=False)
    figure.supylabel("equivalence queries (median)")
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--seeds", nargs="+", type=int, default=[0, 1, 2, 3, 4], metavar="SEED")
    add("--panels", nargs="+", choices=PANELS, default=list(PANELS))
    add("--exponents", nargs="+", type=int, metavar="LOG_N", help="of each panel's sizes, only these")
    add("--all", action="store_true", help="also the paper's slow variants at the larger sizes")
    add("--timeout", type=float, default=120, help="seconds for one run, the teacher's included")
    add("--plot", type=Path, metavar="FILE", help="where to save the growth plot")
    options = parser.parse_args()
    if _core.DEBUG_BUILD:
        parser.error("this is a debug build, whose times mean nothing; build with `uv sync`")
    measured = {}
    for panel in (PANELS[name] for name in options.panels):
        print(f"\n{panel.title} ({panel.teacher.__name__})")
        print_row(
            "", "log2 n", "proved", "queries", "most", "bound", "stored", "bound", "states", "CPU s", "most"
        )
        for line in panel.lines:
            for exponent in sorted({*panel.exponents} & {*(options.exponents or panel.exponents)}):
                if exponent > line.quick_up_to and not options.all:
                    continue
                s = measure(panel, line, exponent, options.seeds, options.timeout)
                measured.setdefault(panel, {}).setdefault(line, {})[exponent] = s
                counts = s.queries, s.most_queries, s.query_bound, s.stored, s.storage_bound, s.states
                times = f"{s.seconds:.3f}", f"{s.most_seconds:.3f}"
                print_row(
                    line.name, exponent, f"{s.proved}/{len(options.seeds)}", *map(count, counts), *times
                )
    if options.plot and measured:
        plot(measured, options.plot)


if __name__ == "__main__":
    main()
