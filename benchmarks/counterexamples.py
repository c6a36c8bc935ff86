"""Learning from counterexamples alone, beside the best rival: queries, rule size and CPU time.

    uv run --group bench python benchmarks/counterexamples.py --seeds 101 102 103
    uv run --group bench python benchmarks/counterexamples.py --other-families --teachers cvc5 grudging
    uv run --group bench python benchmarks/counterexamples.py --ranges 20 64 256

Equivalence queries (EQs) include the accepted one, and are capped for the rivals only. CPU time is the
learner's own. An unsolved run counts at the queries and the time that it had spent, which flatters it.
"""

import argparse
import functools
import itertools
import json
import random
import statistics
from dataclasses import asdict, replace
from pathlib import Path

import learning
from learning import Meter, Run
from options import learning_parser
from other_targets import OTHER_FAMILIES
from other_teachers import OTHER_TEACHERS
from targets import FAMILIES, Target, draw
from teachers import TEACHERS

Case = tuple[str, int, str]  # family, seed, teacher
Runs = dict[Case, Run]


def prototype(path: Path) -> learning.Learner:
    """A file whose `learn(teacher, d, n, degree)` returns a rule, and then whether it was accepted."""
    module = learning.load_prototype(path)

    def learner(meter: Meter) -> int | None:
        rule, accepted, *_ = module.learn(meter, meter.target.d, meter.target.n, meter.target.degree)
        return len(rule.atoms) if accepted else None

    return learner


def stretched(target: Target, bits: int, seed: int) -> Target:
    """The same linear shape on {0..2^bits}^d, with constants that are random to the last bit."""
    rng, n = random.Random(seed), 2**bits
    bounds = ((atom.bound * n + rng.randrange(n)) // target.n for atom in target.atoms)
    atoms = (replace(atom, bound=bound) for atom, bound in zip(target.atoms, bounds, strict=True))
    return replace(target, n=n, atoms=tuple(atoms))


@functools.cache
def target_of(family: str, seed: int) -> Target:
    name, _, bits = family.partition(" at 2^")
    return stretched(draw(name, seed), int(bits), seed) if bits else draw(name, seed)


class Record:
    """Runs kept in a file, one JSON object a line, so that a long benchmark can be taken up again."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path and path.exists() else []
        self._runs = {tuple(entry["key"]): Run(**entry["run"]) for entry in map(json.loads, lines)}

    def run(self, name: str, learner: learning.Learner, case: Case, options: argparse.Namespace) -> Run:
        (family, seed, teacher), key = case, (name, *case)
        if key not in self._runs:
            self._runs[key] = learning.measure(learner, target_of(family, seed), teacher, seed, options)
            if self._path and name != "facetry":
                with self._path.open("a") as file:
                    print(json.dumps({"key": key, "run": asdict(self._runs[key])}), file=file)
        return self._runs[key]


HEADER = f"{'':26}learner      solved atoms<=m    EQs EQs/bit   CPU s  worst  ms/EQ"


def row(title: str, name: str, runs: list[Run]) -> str:
    solved, undecided = [run for run in runs if run.exact], sum(run.undecided for run in runs)
    queries, seconds = sum(run.queries for run in runs), [run.cpu_seconds for run in runs]
    return (
        f"{title:26}{name:10}{f'{len(solved)}/{len(runs)}':>9}{sum(run.atoms <= run.m for run in solved):9}"
        f"{queries / len(runs):7.0f}{queries / sum(run.bits for run in runs):8.2f}"
        f"{statistics.mean(seconds):8.2f}{max(seconds):7.2f}{1000 * sum(seconds) / queries:7.1f}"
        f"{f'  (teacher undecided: {undecided})' if undecided else ''}"
    )


def compared(ours: Runs, theirs: Runs, cases: list[Case]) -> str:
    def queries(several: bool) -> str:
        ratios = [ours[c].queries / theirs[c].queries for c in cases if (ours[c].m > 1) == several]
        return f"{statistics.geometric_mean(ratios):.2f}" if ratios else "-"

    seconds = sum(ours[c].cpu_seconds for c in cases) / sum(theirs[c].cpu_seconds for c in cases)
    return (
        f"EQs {queries(True)} on several atoms, {queries(False)} on one (geometric means); CPU {seconds:.2f}"
    )


def parse_options() -> argparse.Namespace:
    parser = learning_parser(__doc__)
    add = parser.add_argument
    add("--other-families", dest="families", action="store_const", const=list(OTHER_FAMILIES))
    add("--ranges", nargs="+", type=int, metavar="BITS", help="stretch linear families to these ranges")
    add("--teachers", nargs="+", choices=TEACHERS, default=["solver", "random", "stingy"])
    add("--rivals", nargs="*", choices=["svm_tree", "template", "cart"], default=["svm_tree"])
    add("--record", type=Path, metavar="FILE", help="keep the other learners' runs here, and reuse them")
    parser.set_defaults(no_oracle=True)
    options = parser.parse_args()
    if options.ranges:
        options.families = [f"{name} at 2^{bits}" for name in options.families for bits in options.ranges]
    return options


def main() -> None:
    FAMILIES.update(OTHER_FAMILIES)
    TEACHERS.update(OTHER_TEACHERS)
    options = parse_options()
    uncapped = argparse.Namespace(**vars(options) | {"max_queries": 10_000})
    learners = {"facetry": learning.facetry} | {name: learning.rival(name) for name in options.rivals}
    if options.prototype:
        learners["prototype"] = prototype(options.prototype)
    record, runs = Record(options.record), {name: {} for name in learners}
    print(HEADER)
    for family, (name, learner) in itertools.product(options.families, learners.items()):
        cases = list(itertools.product([family], options.seeds, options.teachers))
        caps = options if name in options.rivals else uncapped
        runs[name] |= {case: record.run(name, learner, case, caps) for case in cases}
        print(row(family, name, [runs[name][case] for case in cases]), flush=True)
    for teacher in [*options.teachers, "all"]:
        cases = [case for case in runs["facetry"] if teacher in (case[2], "all")]
        print()
        for name in learners:
            print(row(teacher, name, [runs[name][case] for case in cases]))
        for name in list(learners)[1:]:
            print(f"  over {name}: {compared(runs['facetry'], runs[name], cases)}")


if __name__ == "__main__":
    main()
