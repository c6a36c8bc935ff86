"""`Rule.predict` beside the same rule written in numpy, on a million int64 rows.

    uv run python benchmarks/prediction.py

The numpy version is the rule's own text with `&`, `|` and `^`. Unlike `predict`, it checks no bounds.
Times are the least CPU time of several runs.
"""

import argparse
import ast
import time

import facetry as ft
import numpy as np
from facetry import _core
from facetry.rules import Division
from targets import FAMILIES, draw


class Vectorise(ast.NodeTransformer):
    """Rewrites a rule's text as someone would for arrays."""

    def visit_BoolOp(self, node):
        result, *rest = map(self.visit, node.values)
        for operand in rest:
            result = ast.BinOp(result, ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr(), operand)
        return result

    def visit_Compare(self, node):
        if len(node.ops) == 1:
            return node
        middle = ast.NamedExpr(ast.Name("middle", ast.Store()), node.comparators[0])  # computed once
        lower = ast.Compare(node.left, node.ops[:1], [middle])
        upper = ast.Compare(ast.Name("middle", ast.Load()), node.ops[1:], node.comparators[1:])
        return ast.BinOp(lower, ast.BitAnd(), upper)


def in_numpy(rule: ft.Rule):
    tree = ast.fix_missing_locations(Vectorise().visit(ast.parse(str(rule), mode="eval")))
    code = compile(tree, "rule", "eval")
    return lambda points: eval(code, dict(zip(rule.space, points.T, strict=True)))


def rules(seed: int):
    loans = ft.Space({"income": (0, 10**7), "debt": (0, 10**7)})
    atoms = [([(1, (0,))], ">=", 48250), ([(37, (0,)), (-100, (1,))], ">=", 125000)]
    yield "one threshold", ft.Rule.from_shape(loans, (atoms, 0))
    yield "loans", ft.Rule.from_shape(loans, (atoms, ("and", 0, 1)))
    periodic = [([(1, (Division("%", ((1, 0), (3, 1)), 0, 1000),))], ">=", 500), atoms[0]]
    yield "remainder", ft.Rule.from_shape(loans, (periodic, ("and", 0, 1)))
    for name in FAMILIES:
        target = draw(name, seed)
        shape = [(atom.terms, ">=", atom.bound) for atom in target.atoms], target.formula
        yield name, ft.Rule.from_shape(ft.Space.grid(target.d, target.n), shape)
    atoms = [([(2**40 + 1, (0,)), (-(2**40), (1,))], ">=", 0)]
    yield "past int64", ft.Rule.from_shape(ft.Space.grid(2, 2**60), (atoms, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--order", choices="CF", default="C", help="F stores each column in one piece")
    options = parser.parse_args()
    if _core.DEBUG_BUILD:
        parser.error("this is a debug build, whose times mean nothing; build with `uv sync`")
    print(f"{'rule':20}{'atoms':>6}{'numpy ms':>10}{'predict ms':>12}{'speed-up':>10}{'numpy wrong':>13}")
    for name, rule in rules(options.seed):
        (_, high), shape = rule.space.bounds[0], (options.rows, len(rule.space))
        points = np.random.default_rng(options.seed).integers(0, high, shape).copy(options.order)
        contenders, times, labels = (in_numpy(rule), rule.predict), [np.inf, np.inf], [None, None]
        for _ in range(7):
            for place, contender in enumerate(contenders):
                started = time.process_time()
                labels[place] = contender(points)
                times[place] = min(times[place], 1000 * (time.process_time() - started))
        differ = np.flatnonzero(labels[0] != labels[1])
        assert all(rule(*points[row]) == labels[1][row] for row in differ[:1000])
        print(
            f"{name:20}{len(rule.atoms):6}{times[0]:10.1f}{times[1]:12.1f}"
            f"{times[0] / times[1]:10.1f}{len(differ):13,}"
        )


if __name__ == "__main__":
    main()
