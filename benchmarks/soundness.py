"""Random small targets through every engine, source and export, against brute force.

    uv run python benchmarks/soundness.py --count 10000

A fault is a `proved` rule, or an export of it, that differs from the target at some point.
"""

import argparse
import collections
import itertools
import random
import sqlite3
import sys
import tempfile
from pathlib import Path

import facetry as ft
import z3

WAYS = (
    "oracle",
    "oracle and teacher",
    "teacher",
    "formula",
    "quantified formula",
    "table",
    "composition",
    "nested-search",
)
SECONDS = 20


def _number(value):
    return str(value) if value >= 0 else f"(- {-value})"


def _atom(rng, names, points, plain):
    """A comparison that is tight at some point, as Python and as SMT-LIB."""
    used = rng.sample(range(len(names)), rng.randint(1, len(names)))
    weights = {index: rng.choice([-7, -3, -2, -1, 1, 1, 1, 2, 5]) for index in used}
    python = " + ".join(f"{c} * {names[index]}" for index, c in weights.items())
    smtlib = f"(+ 0 {' '.join(f'(* {_number(c)} {names[index]})' for index, c in weights.items())})"
    if not plain and rng.random() < 0.2:
        (sign, word), divisor = rng.choice([("%", "mod"), ("//", "div")]), rng.randint(2, 5)
        python, smtlib = f"({python}) {sign} {divisor}", f"({word} {smtlib} {divisor})"
    bound = eval(python, dict(zip(names, rng.choice(points), strict=True)))
    relation = rng.choice([">=", "<"] if plain else [">=", "<", "<=", "=="])
    return f"({python} {relation} {bound})", f"({relation.replace('==', '=')} {smtlib} {_number(bound)})"


def _formula(rng, names, points, leaves, plain):
    if leaves == 1:
        return _atom(rng, names, points, plain)
    cut, (sign, word) = rng.randint(1, leaves - 1), rng.choice([("and", "and"), ("or", "or"), ("^", "xor")])
    (a, b), (c, d) = (_formula(rng, names, points, count, plain) for count in (cut, leaves - cut))
    return f"({a} {sign} {c})", f"({word} {b} {d})"


def _learned(way, rng, ranges, labels, smtlib):
    def oracle(*point):
        return labels[point]

    def teacher(rule):
        wrong = [point for point, label in labels.items() if rule(*point) != label]
        return (point := rng.choice(wrong), labels[point]) if wrong else None

    if way == "table":
        rows = [(*ranges, "label"), *((*point, label) for point, label in labels.items())]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "rows.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
            return ft.fit(Path(folder, "rows.csv"), label="label") if len(set(labels.values())) > 1 else None
    if "formula" in way:
        if way == "quantified formula":
            name = rng.choice(list(ranges))
            split = f"(= {name} (+ (* 3 q) r)) (<= 0 r 2)"
            smtlib = f"(exists ((q Int) (r Int)) (and {split} (let (({name} (+ r q q q))) {smtlib})))"
        script = "".join(f"(declare-const {name} Int)" for name in ranges) + f"(assert {smtlib})"
        return ft.simplify(script, space=ranges, timeout=SECONDS)
    options = {"rng": rng.randrange(2**32), "timeout": SECONDS, "progress": False}
    if way in ("composition", "nested-search"):
        return ft.learn(None, ranges, teacher=teacher, method=way, **options)
    return ft.learn(
        oracle if "oracle" in way else None, ranges, teacher=teacher if "teacher" in way else None, **options
    )


def _exports(rule, points):
    """The labels of the points under each form of the rule."""
    names, namespace = list(rule.space), {}
    yield "predict", rule.predict(points).tolist()
    yield "text", [eval(str(rule), dict(zip(names, point, strict=True))) for point in points]
    exec(rule.to_python(), namespace)
    yield "python", [namespace["rule"](*point) for point in points]
    with tempfile.TemporaryDirectory() as folder:
        rule.save(Path(folder, "rule.json"))
        yield "json", ft.Rule.load(Path(folder, "rule.json")).predict(points).tolist()
    if all(abs(value) < 2**40 for point in points for value in point):
        database = sqlite3.connect(":memory:")
        database.execute(f"create table points ({', '.join(f'{name} integer' for name in names)})")
        database.executemany(f"insert into points values ({', '.join('?' * len(names))})", points)
        yield (
            "sql",
            [row[0] for row in database.execute(f"select {rule.to_sql()} from points order by rowid")],
        )
        database.close()
    variables = {name: z3.Int(name) for name in names}
    (term,) = z3.parse_smt2_string(f"(assert {rule.to_smtlib()})", decls=variables)
    values = (
        [(variable, z3.IntVal(value)) for variable, value in zip(variables.values(), point, strict=True)]
        for point in points[:6]
    )
    yield "smtlib", [z3.is_true(z3.simplify(z3.substitute(term, *pairs))) for pairs in values]


def trial(seed):
    """The way that was tried, its status, and the forms of its rule that were wrong."""
    rng, way = random.Random(seed), WAYS[seed % len(WAYS)]
    paper = way in ("composition", "nested-search")
    widths = rng.choice(
        [[12], [3, 3]] if paper else [[200], [9, 12], [60, 3], [4, 5, 3], [1, 1, 40], [3, 2, 2, 3]]
    )
    lows = [rng.choice([0, 0, -5, 1000, -(10**25)]) for _ in widths]
    ranges = {name: (low, low + width) for name, low, width in zip("abcd", lows, widths, strict=False)}
    points = list(itertools.product(*(range(low, high + 1) for low, high in ranges.values())))
    rng.shuffle(points)
    leaves = 1 if way == "nested-search" else rng.randint(1, 2 if paper else 4)
    python, smtlib = _formula(rng, list(ranges), points, leaves, paper)
    target = eval(f"lambda {', '.join(ranges)}: {python}")
    labels = {point: target(*point) for point in points}
    result = _learned(way, rng, ranges, labels, smtlib)
    if result is None:
        return way, "skipped", []
    # A rule that is not proved may be wrong, but its exports must still agree with it.
    truth = list(labels.values()) if result.status == "proved" else [result.rule(*point) for point in points]
    forms = _exports(result.rule, points)
    return way, result.status, [form for form, found in forms if found != truth[: len(found)]]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=10_000)
    options = parser.parse_args()
    tally, faults = collections.Counter(), 0
    for seed in range(options.first, options.first + options.count):
        try:
            way, status, wrong = trial(seed)
        except Exception as error:
            way, status, wrong = WAYS[seed % len(WAYS)], "raised", [repr(error)]
        tally[way, status] += 1
        if wrong or status == "stopped":
            faults += bool(wrong)
            print(f"seed {seed}, {way}, {status}: {', '.join(wrong)}", flush=True)
    for (way, status), count in sorted(tally.items()):
        print(f"{way:20}{status:10}{count:7,}")
    print(f"{faults} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
