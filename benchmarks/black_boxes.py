"""Black boxes: known cases, several workers, fitted models, programs, and the honesty of sampled bounds."""

import argparse
import ast
import random
import runpy
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import facetry as ft
import numpy as np
import pandas as pd
import targets
import teachers
import z3
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier


def condition(node, variables):
    """A Python condition as a Z3 term."""
    if isinstance(node, ast.BoolOp):
        return (z3.And if isinstance(node.op, ast.And) else z3.Or)(
            *(condition(v, variables) for v in node.values)
        )
    return eval(ast.unparse(node), variables)


def equivalent(rule, answer, space):
    variables = {name: z3.Int(name) for name in space}
    solver = z3.Solver()
    solver.add(
        *(z3.And(low <= variables[name], variables[name] <= high) for name, (low, high) in space.items())
    )
    (learned,) = z3.parse_smt2_string(f"(assert {rule.to_smtlib()})", decls=variables)
    return solver.check(learned != condition(answer, variables)) == z3.unsat


def cases(arguments):
    """Each file in the folder defines `f`, `SPACE` and `ANSWER`, a condition or None."""
    for path in sorted(arguments.folder.glob("*.py")):
        outcomes, calls = [], []
        for seed in arguments.seeds:
            case = runpy.run_path(str(path))
            try:
                result = ft.learn(case["f"], case["SPACE"], rng=seed)
            except ft.FacetryError as error:
                outcomes.append(type(error).__name__)
                continue
            calls.append(result.queries.membership)
            if case["ANSWER"] is None:
                outcomes.append(result.status)
                continue
            answer = ast.parse(case["ANSWER"], mode="eval").body
            atoms = sum(isinstance(node, ast.Compare) for node in ast.walk(answer))
            right = equivalent(result.rule, answer, case["SPACE"])
            outcomes.append(
                "WRONG" if not right else "LONGER" if len(result.rule.atoms) > atoms else "exact and short"
            )
        tally = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in sorted(set(outcomes)))
        print(f"{path.stem:20} {tally}" + (f"; median {np.median(calls):,.0f} calls" if calls else ""))


def workers(arguments):
    """An oracle that sleeps for 50 ms, on a target of 4 variables and 6 atoms."""
    for seed in arguments.seeds:
        target = targets.draw("polytopes-4d-2x3", seed)

        def slow(*point, target=target):
            time.sleep(0.05)
            return target(point)

        for taught in (False, True):
            figures = []
            for count in (1, 8):
                teacher = teachers.SolverTeacher(target, seed) if taught else None
                started = time.perf_counter()
                with ThreadPoolExecutor(count) as pool:
                    result = ft.learn(
                        slow, ft.Space.grid(target.d, target.n), teacher=teacher, executor=pool, rng=seed
                    )
                figures.append(time.perf_counter() - started)
                print(
                    f"seed {seed}, {count} workers: {figures[-1]:5.1f} s,"
                    f" {result.queries.membership:,} calls, {len(result.rule.atoms)} atoms, {result.status}"
                )
            print(
                f"  {figures[0] / figures[1]:.1f} times sooner {'with' if taught else 'without'} a teacher",
                flush=True,
            )


def applicants(rng, count):
    return pd.DataFrame(
        {
            "age": rng.integers(18, 91, count),
            "income": rng.integers(0, 200_001, count),
            "debt": rng.integers(0, 5_000_001, count) / 100,
            "region": rng.choice(["north", "south", "east"], count),
            "member": rng.random(count) < 0.5,
        }
    )


def pipeline(model):
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), ["region"]), remainder=StandardScaler()), model
    )


def models(arguments):
    """Pipelines fitted to noisy rows, beside a cross-validated CART fitted to 6,000 of their answers."""
    space = {
        "age": (18, 90),
        "income": (0, 200_000),
        "debt": (0, 50_000, "0.01"),
        "region": ["north", "south", "east"],
        "member": bool,
    }
    for seed in arguments.seeds:
        rng = np.random.default_rng([seed, 1])
        rows, asked, fresh = applicants(rng, 2000), applicants(rng, 6000), applicants(rng, 50_000)
        solvent = (rows.income - 3 * rows.debt > 20_000) & ((rows.age > 25) | rows.member)
        labels = (solvent | ((rows.region == "south") & (rows.age > 70))) ^ (rng.random(len(rows)) < 0.05)
        for estimator in (
            DecisionTreeClassifier(max_depth=4, random_state=seed),
            LogisticRegression(),
            HistGradientBoostingClassifier(random_state=seed),
            RandomForestClassifier(random_state=seed),
        ):
            model = pipeline(estimator).fit(rows, labels)
            truth, name = model.predict(fresh), type(estimator).__name__
            sizes = {"max_leaf_nodes": [2**power for power in range(1, 9)]}
            cart = pipeline(GridSearchCV(DecisionTreeClassifier(random_state=seed), sizes))
            agreement = np.mean(cart.fit(asked, model.predict(asked)).predict(fresh) == truth)
            print(f"{name}: CART has {cart[-1].best_estimator_.get_n_leaves() - 1} splits, {agreement:.2%}")
            for tolerance in (None, 0.05):
                started = time.process_time()
                result = ft.learn(model, space, tolerance=tolerance, rng=seed)
                print(
                    f"  tolerance {tolerance}: {result.status}, {time.process_time() - started:.1f} s,"
                    f" {result.queries.membership:,} calls, {len(result.rule.atoms)} atoms,"
                    f" {np.mean(result.rule.predict(fresh) == truth):.2%}",
                    flush=True,
                )


def programs(arguments):
    """A shell script, started for each point or once."""
    scripts = {
        False: "echo $((3 * $1 + $2 > 5000))",
        True: "while read a b; do echo $((3 * a + b > 5000)); done",
    }
    for stream, script in scripts.items():
        started = time.perf_counter()
        with ft.Program(["sh", "-c", script, "sh"], stream=stream) as program:
            calls = ft.learn(program, ft.Space.grid(2, 9999), rng=arguments.seeds[0]).queries.membership
        print(f"stream={stream}: {calls:,} calls in {time.perf_counter() - started:.2f} s")


class Speckled:
    """A threshold, with the other label at a share of the points, chosen by a hash."""

    def __init__(self, share, seed):
        self.limit, self.salt = int(share * 2**64), random.Random(seed).getrandbits(63)

    def predict(self, points):
        mixed = (points[:, 0] * 10**6 + points[:, 1]).astype(np.uint64) + np.uint64(self.salt)
        for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(multiplier)
        return (points[:, 0] >= 400_000) != (mixed < self.limit)


class Memoriser:
    """An engine that keeps the threshold and lists its exceptions, so that sample follows sample."""

    def __init__(self, setting):
        self.atoms, self.exceptions = [([(1, (0,))], ">=", 400_000)], []

    def tell(self, point, label):
        self.exceptions.append(len(self.atoms))
        self.atoms.append(([(10**6, (0,)), (1, (1,))], "==", 10**6 * point[0] + point[1]))

    def best(self):
        return self.atoms, ("xor", 0, *self.exceptions) if self.exceptions else 0

    def propose(self, ask, check):
        return self.best()


def bounds(arguments):
    """How often a run states a bound that its rule's true error reaches. It may in 5% of runs."""
    space = ft.Space.grid(2, 10**6 - 1)
    points = np.random.default_rng(0).integers(0, 10**6, (200_000, 2))
    for name, share, seeds, options in (
        ("sampled check", 0.00201, arguments.seeds, {"method": Memoriser, "max_queries": 8}),
        ("approximation", 0.03, arguments.seeds[::25], {"tolerance": 0.05, "max_calls": 2000}),
    ):
        stated = broken = 0
        for seed in seeds:
            result = ft.learn(Speckled(share, seed), space, rng=seed, **options)
            if result.error_bound is not None:
                astray = np.mean(result.rule.predict(points) != (points[:, 0] >= 400_000))
                stated += 1
                broken += share + astray * (1 - 2 * share) >= result.error_bound
        print(f"{name}: {len(seeds)} runs, {stated} bounds stated, {broken} broken", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    for run, runs in (cases, 20), (workers, 1), (models, 1), (programs, 1), (bounds, 1000):
        part = parts.add_parser(run.__name__, help=run.__doc__.replace("%", "%%"))
        part.add_argument("--seed", type=int, default=0, help="the first seed")
        part.add_argument("--runs", type=int, default=runs)
        if run is cases:
            part.add_argument("folder", type=Path)
        part.set_defaults(run=run)
    arguments = parser.parse_args()
    arguments.seeds = range(arguments.seed, arguments.seed + arguments.runs)
    arguments.run(arguments)


if __name__ == "__main__":
    main()
