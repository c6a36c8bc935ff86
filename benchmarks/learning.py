"""Facetry beside its rivals on the seeded targets: exactness, rule size, queries and CPU time.

    uv run --group bench python benchmarks/learning.py --seeds 1 2 3 --rivals svm_tree_probing

CPU time is the learner's own: the process's, less what the oracle and the teacher took.
"""

import argparse
import contextlib
import importlib.util
import itertools
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import facetry as ft
from hard_targets import HARD_FAMILIES
from options import learning_parser
from targets import Target, draw
from teachers import TEACHERS, RandomTeacher

RIVALS = ("svm_tree_probing", "svm_tree", "template", "cart")
NO_TEACHER = "none"


class OverBudget(Exception):
    """A run reached one of the caps that every learner shares."""


class Meter:
    """The oracle and the teacher of one run. It counts and times them, and enforces the caps."""

    def __init__(self, target: Target, teacher: str, seed: int, options: argparse.Namespace) -> None:
        self.target, self.seed, self.options = target, seed, options
        self.teacher = None if teacher == NO_TEACHER else TEACHERS[teacher](target, seed)
        self.calls = 0
        self.undecided = False
        self.hypothesis = None  # the final rule of a run that has no teacher
        self._oracle_seconds = 0.0
        self._started = time.process_time()

    @property
    def cpu_seconds(self) -> float:
        others = self._oracle_seconds + (self.teacher.cpu_seconds if self.teacher else 0)
        return time.process_time() - self._started - others

    def oracle(self, *point: int) -> bool:
        started = time.process_time()
        self.calls += 1
        label = self.target(point)
        self._oracle_seconds += time.process_time() - started
        return label

    def predict(self, points) -> list[bool]:
        """The oracle as a sealed box, whose constants Facetry cannot read."""
        return [self.oracle(*point) for point in points.tolist()]

    def check_budget(self) -> None:
        if self.teacher.queries >= self.options.max_queries or self.cpu_seconds > self.options.cpu_limit:
            raise OverBudget
        if self.teacher.cpu_seconds > self.options.teacher_limit:
            raise ft.Undecided

    def __call__(self, hypothesis):
        try:
            self.check_budget()
            return self.teacher(hypothesis)
        except ft.Undecided:
            self.undecided = True
            raise


#: Runs to the end, and returns the atoms of its last rule, or None if it gave up.
Learner = Callable[[Meter], int | None]


def facetry(meter: Meter) -> int | None:
    target, options = meter.target, meter.options
    result = ft.learn(
        None if options.no_oracle else meter,
        ft.Space.grid(target.d, target.n),
        teacher=meter if meter.teacher else None,
        degree=target.degree,
        rng=meter.seed,
        timeout=options.cpu_limit + options.teacher_limit,
        progress=False,
    )
    meter.hypothesis = result.rule
    return None if result.status == "stopped" else len(result.rule.atoms)


def rival(name: str) -> Learner:
    import rivals  # scikit-learn is needed only for these

    def learner(meter: Meter) -> int:
        known = {}

        def oracle(point) -> bool:  # a repeated point is free, as it is for Facetry
            if point not in known:
                known[point] = meter.oracle(*point)
            return known[point]

        target = meter.target
        return rivals.RIVALS[name](meter, target.d, target.n, target.degree, oracle).size

    return learner


def load_prototype(path: Path):
    """The file as a module."""
    spec = importlib.util.spec_from_file_location("prototype", path)
    module = sys.modules["prototype"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def prototype(path: Path) -> Learner:
    """A file whose `Learner(oracle, d, n, degree, seed)` has `learn(teacher)` and `rule`."""
    module = load_prototype(path)

    def learner(meter: Meter) -> int | None:
        def oracle(point) -> bool:
            if meter.calls % 100 == 0:
                meter.check_budget()
            return meter.oracle(*point)

        target = meter.target
        other = module.Learner(oracle, target.d, target.n, target.degree, meter.seed)
        return len(other.rule.atoms) if other.learn(meter) else None

    return learner


@dataclass(frozen=True)
class Run:
    exact: bool
    undecided: bool  # the teacher gave up, which is no failure of the learner
    atoms: int
    m: int
    queries: int
    calls: int
    bits: float
    cpu_seconds: float


def measure(learner: Learner, target: Target, teacher: str, seed: int, options: argparse.Namespace) -> Run:
    meter, atoms = Meter(target, teacher, seed, options), None
    with contextlib.suppress(OverBudget, ft.Undecided):
        atoms = learner(meter)
    cpu_seconds, undecided = meter.cpu_seconds, meter.undecided
    exact = atoms is not None
    if exact and meter.teacher is None:
        try:
            exact = RandomTeacher(target, seed)(meter.hypothesis) is None
        except ft.Undecided:
            exact, undecided = False, True
    queries = meter.teacher.queries if meter.teacher else 0
    return Run(
        exact, undecided, atoms or 0, len(target.atoms), queries, meter.calls, target.bits, cpu_seconds
    )


HEADER = (
    f"{'family':19}{'learner':18}{'exact':>9}{'atoms<=m':>9}{'EQs<=m+2':>9}{'atoms':>7}{'m':>6}"
    f"{'EQs':>8}{'calls':>8}{'calls/bit':>10}{'CPU ms':>10}"
)


def row(family: str, name: str, runs: list[Run]) -> str:
    """Counts of runs, then means. Atoms are averaged over exact runs, everything else over all."""
    exact = [run for run in runs if run.exact]
    short, quick = sum(run.atoms <= run.m for run in exact), sum(run.queries <= run.m + 2 for run in exact)

    def mean(field: str, among: list[Run] = runs) -> float:
        return sum(getattr(run, field) for run in among) / len(among) if among else float("nan")

    undecided = sum(run.undecided for run in runs)
    return (
        f"{family:19}{name:18}{f'{len(exact)}/{len(runs)}':>9}{short:9}{quick:9}{mean('atoms', exact):7.1f}"
        f"{mean('m'):6.1f}{mean('queries'):8.2f}{mean('calls'):8.0f}{mean('calls') / mean('bits'):10.2f}"
        f"{1000 * mean('cpu_seconds'):10.1f}{f'  (teacher undecided: {undecided})' if undecided else ''}"
    )


def parse_options() -> argparse.Namespace:
    parser = learning_parser(__doc__)
    add = parser.add_argument
    add("--hard", action="store_const", const=list(HARD_FAMILIES), dest="families", help="the hard families")
    add("--teachers", nargs="+", choices=[*TEACHERS, NO_TEACHER], default=list(TEACHERS))
    add("--rivals", nargs="*", choices=RIVALS, help="by default, the strongest for the kind of query")
    add("--no-oracle", action="store_true", help="Facetry learns from counterexamples alone")
    add("--runs", action="store_true", help="also print each run")
    options = parser.parse_args()
    if options.rivals is None:
        options.rivals = ["svm_tree" if options.no_oracle else "svm_tree_probing"]
    if NO_TEACHER in options.teachers and (options.rivals or options.prototype or options.no_oracle):
        parser.error("only Facetry with an oracle runs without a teacher; pass --rivals with no names")
    return options


def main() -> None:
    options = parse_options()
    learners = {"facetry": facetry} | {name: rival(name) for name in options.rivals}
    if options.prototype:
        learners["prototype"] = prototype(options.prototype)
    totals = defaultdict(list)
    print(HEADER)
    for family in options.families:
        targets = {seed: draw(family, seed) for seed in options.seeds}
        for name, learner in learners.items():
            runs = []
            for seed, teacher in itertools.product(options.seeds, options.teachers):
                runs.append(measure(learner, targets[seed], teacher, seed, options))
                if options.runs:
                    print(row(f"  {seed} {teacher}", name, runs[-1:]), flush=True)
            print(row(family, name, runs), flush=True)
            totals[name] += runs
    print()
    for name, runs in totals.items():
        print(row("all", name, runs))


if __name__ == "__main__":
    main()
