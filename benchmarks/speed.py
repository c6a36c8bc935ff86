"""Times each feature through Python and the command line, and measures how learning grows.

    uv run --group bench python benchmarks/speed.py --seed 7

Times are CPU seconds. Each row runs in a process of its own, so the command line's includes its start-up,
and the baseline beside them is plain Python or Z3 doing the least that the job needs. The rivals proper
are in each feature's own benchmark.
"""

import argparse
import csv
import functools
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import facetry as ft
import learning
import targets
import z3


def _target(seed, d, bits, atoms):
    """Polytopes of four facets each."""
    found, formula = targets.polytopes(random.Random(seed), d, 2**bits, max(1, atoms // 4), min(atoms, 4), 20)
    return targets.Target("speed", d, 2**bits, tuple(found), formula)


def _apart(job, *arguments):
    """The job's value, its CPU seconds and its peak megabytes."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_timed, job, *arguments).result()


def _timed(job, *arguments):
    started = time.process_time()
    value = job(*arguments)
    return value, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _command(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "facetry", *map(str, arguments)], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _quietly(function, *arguments, **options):
    function(*arguments, **options)


def _solve(path):
    z3.Then("qe", "ctx-solver-simplify")(z3.And(z3.parse_smt2_file(str(path))))


def _read(path):
    with open(path, newline="") as file:
        return len(list(csv.reader(file)))


def _function(path):
    namespace = {}
    exec(path.read_text(), namespace)
    return namespace["f"], namespace["SPACE"]


def _learn(path):
    return ft.learn(*_function(path)).queries.membership


def _call(path, count):
    function, space = _function(path)
    for _ in range(count):
        function(*(random.randint(*ends) for ends in space.values()))


def _source(target):
    def text(node):
        if isinstance(node, int):
            atom = target.atoms[node]
            return f"{' + '.join(f'{c} * x{i}' for c, (i,) in atom.terms)} >= {atom.bound}"
        return f"({f' {node[0]} '.join(map(text, node[1:]))})"

    space = {f"x{i}": (0, target.n) for i in range(target.d)}
    return f"SPACE = {space}\ndef f({', '.join(space)}):\n    return {text(target.formula)}\n"


def interfaces(seed, folder):
    print(f"{'feature':28}{'Python':>8}{'command':>9}{'baseline':>10}")

    def row(name, python, command, baseline, meaning):
        print(f"{name:28}{python:8.2f}{command:9.2f}{baseline:10.2f}  {meaning}", flush=True)

    for d, atoms in (2, 4), (6, 16):
        target, script, code = _target(seed, d, 20, atoms), folder / "query.smt2", folder / "box.py"
        declarations = "".join(f"(declare-const x{i} Int)" for i in range(d))
        shifted = f"(exists ((t Int)) (and (<= 0 t 9) (let ((x0 (+ x0 t))) {target.to_smtlib()})))"
        script.write_text(f"{declarations}(assert {shifted if atoms == 4 else target.to_smtlib()})")
        row(
            f"formula, {atoms} atoms",
            _apart(_quietly, ft.simplify, script)[1],
            _command("learn", script),
            _apart(_solve, script)[1],
            "Z3's elimination",
        )
        code.write_text(_source(target))
        calls, seconds, _ = _apart(_learn, code)
        row(
            f"function, {atoms} atoms",
            seconds,
            _command("learn", f"{code}:f"),
            _apart(_call, code, calls)[1],
            f"its {calls:,} calls",
        )
    target, rng = _target(seed, 3, 16, 2), random.Random(seed)
    for count in 1_000, 100_000:
        table, rule = folder / "rows.csv", folder / "rule.json"
        points = [[rng.randint(0, target.n) for _ in range(3)] for _ in range(count)]
        table.write_text("a,b,c,y\n" + "".join(f"{a},{b},{c},{target((a, b, c))}\n" for a, b, c in points))
        reading = _apart(_read, table)[1], "reading the file"
        row(
            f"fit, {count:,} rows",
            _apart(_quietly, ft.fit, table, "y")[1],
            _command("learn", table, "--label", "y", "--save", rule),
            *reading,
        )
        row(
            f"apply, {count:,} rows",
            _timed(ft.Rule.load(rule).predict, points)[1],
            _command("apply", rule, table),
            *reading,
        )
        test = functools.partial(ft.tree_test, points, list(map(target, points)), leaves=32)
        row(
            f"tree test, {count:,} rows",
            _timed(test)[1],
            _command("test", table, "--label", "y", "--leaves", 32),
            *reading,
        )


def _grow(seed, d, bits, atoms):
    target = _target(seed, d, bits, atoms)
    caps = argparse.Namespace(max_queries=1000, cpu_limit=120, teacher_limit=120, no_oracle=False)
    return learning.measure(learning.facetry, target, "solver", seed, caps)


def growth(seed):
    print(
        f"\n{'variables':>9}{'log n':>7}{'atoms':>7}{'found':>7}{'calls':>8}{'queries':>9}{'CPU':>7}{'MB':>6}"
    )
    sizes = [(3, bits, 4) for bits in (16, 64, 256)] + [(d, 20, 4) for d in (2, 4, 8, 16)]
    for d, bits, atoms in sizes + [(4, 20, atoms) for atoms in (16, 32, 64)]:
        run, _, megabytes = _apart(_grow, seed, d, bits, atoms)
        counts = f"{d:9}{bits:7}{atoms:7}{run.atoms:7}{run.calls:8,}{run.queries:9}"
        print(
            f"{counts}{run.cpu_seconds:7.2f}{megabytes:6.0f}  {'exact' if run.exact else 'stopped'}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as folder:
        interfaces(seed, Path(folder))
    growth(seed)


if __name__ == "__main__":
    main()
