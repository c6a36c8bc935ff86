"""`fit` beside CART, whose size is chosen by cross-validation: rule size, held-out accuracy and CPU time.

    uv run --group bench python benchmarks/tables.py real banknote.csv:class haberman.csv:status=2
    uv run --group bench python benchmarks/tables.py planted --flipped 0 0.01
    uv run --group bench python benchmarks/tables.py scale --rows 100000 1000000

A real table is PATH:LABEL, or PATH:LABEL=POSITIVE. Both learners get the same outer folds, and never see the
rows that they are scored on. Facetry's time includes its own cross-validation, as CART's does.
"""

import argparse
import tempfile
import time
from pathlib import Path

import facetry as ft
import numpy as np
import pandas as pd
from facetry import _core
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

FOLDS = 5
PRUNINGS = 30
FRESH_ROWS = 20_000

#: A planted rule has so many columns, a formula over its atoms, and so many columns in each atom.
PLANTED = {
    "plane": (6, lambda a: a[0], [4]),
    "wide plane": (12, lambda a: a[0], [10]),
    "wedge": (5, lambda a: a[0] & a[1], [2, 3]),
    "policy": (10, lambda a: a[0] & a[1] | a[2] & a[3], [1, 2, 1, 3]),
    "polytope": (4, lambda a: a[0] | a[1] | a[2] | a[3], [3, 3, 3, 3]),
    "parity": (4, lambda a: a[0] ^ a[1], [2, 3]),
    "switch": (8, lambda a: np.where(a[0], a[1], a[2]), [2, 3, 3]),
    "boxes": (10, lambda a: a[0] & a[1] & a[2] | a[3] & a[4] | a[5] & a[6] & a[7], [1] * 8),
}


def facetry(table: pd.DataFrame, label: str, fresh: pd.DataFrame, **options) -> tuple[int, np.ndarray]:
    """The number of distinct atoms, and the labels of the fresh rows."""
    result = ft.fit(table, label, **options)
    if not result.rules:
        return len(result.rule.atoms), result.rule.predict(fresh)
    atoms = {atom for rule in result.rules.values() for atom in rule.atoms}
    holds = [rule.predict(fresh) for rule in result.rules.values()]
    return len(atoms), np.array(list(result.rules))[np.argmax(holds, axis=0)]


def cart(table: pd.DataFrame, label: str, fresh: pd.DataFrame) -> tuple[int, np.ndarray]:
    """The number of splits, and the labels of the fresh rows. A tie goes to the smaller tree."""
    inputs, labels = pd.get_dummies(table.drop(columns=label)), table[label]
    tree = DecisionTreeClassifier(random_state=0)
    path = np.unique(tree.cost_complexity_pruning_path(inputs, labels).ccp_alphas.clip(0))
    between = np.sqrt(path * np.append(path[1:], 1))
    strengths = np.unique(np.quantile(between, 1 - np.linspace(0, 1, PRUNINGS) ** 2, method="nearest"))[::-1]
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    tree = GridSearchCV(tree, {"ccp_alpha": strengths}, cv=folds).fit(inputs, labels).best_estimator_
    fresh = pd.get_dummies(fresh).reindex(columns=inputs.columns, fill_value=False)
    return tree.get_n_leaves() - 1, tree.predict(fresh)


def score(learner, table, label, fresh, **options) -> tuple[int, float, float]:
    started = time.process_time()
    size, labels = learner(table, label, fresh.drop(columns=label), **options)
    return size, np.mean(labels == fresh[label].to_numpy()), time.process_time() - started


def report(name: str, *scores: list[tuple[int, float, float]]) -> None:
    means = (np.mean(each, axis=0) for each in scores if each)
    cells = (f"{size:.1f} | {accuracy:.2%} | {seconds:.1f}" for size, accuracy, seconds in means)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def real(options: argparse.Namespace) -> None:
    for argument in options.tables:
        path, _, outcome = argument.rpartition(":")
        label, _, positive = outcome.partition("=")
        table = pd.read_csv(path)
        if positive:
            table[label] = table[label].astype(str) == positive
        ours, theirs = [], []
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=options.seed)
        for training, tested in folds.split(table, table[label]):
            split = table.iloc[training], label, table.iloc[tested]
            ours.append(score(facetry, *split, degree=options.degree))
            theirs += [score(cart, *split)] if options.cart else []
        report(f"{Path(path).stem} | {len(table):,}", ours, theirs)


def plant(name: str, rows: int, flipped: float, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table with some labels flipped, and fresh rows with true labels."""
    rng = np.random.default_rng(seed)
    width, formula, supports = PLANTED[name]
    points = rng.integers(1000, size=(rows + FRESH_ROWS, width))
    while True:
        atoms = []
        for terms in supports:
            normal = rng.integers(1, 10, terms) * rng.choice([-1, 1], terms)
            levels = points[:, rng.choice(width, terms, replace=False)] @ normal
            atoms.append(levels >= np.quantile(levels, rng.uniform(0.3, 0.85)))
        labels = formula(atoms)
        # An atom that decides few rows is one that no table of this size could show.
        flips = ([atom ^ (at == flip) for at, atom in enumerate(atoms)] for flip in range(len(atoms)))
        if min(np.mean(formula(flip) != labels) for flip in flips) > 0.05:
            break
    labels[:rows] ^= rng.random(rows) < flipped
    table = pd.DataFrame(points).add_prefix("x").assign(label=labels)
    return table[:rows], table[rows:]


def planted(options: argparse.Namespace) -> None:
    for name in options.rules:
        for flipped in options.flipped:
            tables = [plant(name, options.rows, flipped, seed) for seed in options.seeds]
            ours = [score(facetry, table, "label", fresh) for table, fresh in tables]
            theirs = [score(cart, table, "label", fresh) for table, fresh in tables if options.cart]
            report(f"{name} | {len(PLANTED[name][2])} | {flipped:.0%}", ours, theirs)


def scale(options: argparse.Namespace) -> None:
    """From a CSV file, so that reading counts."""

    def from_file(_table, label, fresh):
        return facetry(path, label, fresh)

    for flipped in options.flipped:
        for rows in options.rows:
            table, fresh = plant("policy", rows, flipped, options.seed)
            with tempfile.TemporaryDirectory() as folder:
                table.to_csv(path := Path(folder, "table.csv"), index=False)
                report(f"{rows:,} | {flipped:.0%}", [score(from_file, table, "label", fresh)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--no-cart", dest="cart", action="store_false")
    suites = parser.add_subparsers(required=True)
    parsers = {run: suites.add_parser(run.__name__) for run in (real, planted, scale)}
    for run, suite in parsers.items():
        suite.set_defaults(run=run)
    parsers[real].add_argument("tables", nargs="+")
    parsers[real].add_argument("--degree", type=int, default=1)
    parsers[planted].add_argument("--rules", nargs="+", choices=PLANTED, default=PLANTED)
    parsers[planted].add_argument("--rows", type=int, default=2000)
    parsers[planted].add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parsers[scale].add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    for run in planted, scale:
        parsers[run].add_argument("--flipped", type=float, nargs="+", default=[0, 0.01])
    for run in real, scale:
        parsers[run].add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if _core.DEBUG_BUILD:
        parser.error("the core is a debug build")
    options.run(options)


if __name__ == "__main__":
    main()
