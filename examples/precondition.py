"""Finds the weakest precondition of a routine by guessing and verifying, with Z3 as the verifier.

    python examples/precondition.py

The routine packs video and audio packets into a buffer, whose size depends on their mix. The allocator adds
padding that the caller cannot control. For which counts can the buffer never overflow? A decision tree gets
the same verifier, and keeps adding steps to a staircase that would need over a million of them.
"""

import itertools
from collections import Counter

import facetry as ft
import z3

SPACE = {"video": (0, 10**7), "audio": (0, 10**7)}
video, audio, padding = z3.Ints("video audio padding")

used = 188 * video + 24 * audio + padding
capacity = z3.If(video > 2 * audio + 1000, 64_000_000, 256_000_000)
overflows = z3.And(padding >= 0, padding < 4096, used > capacity)


def verify(guess):
    """None if the guess is right, else an input that it gets wrong, and whether that input is safe."""
    too_weak = z3.And(guess, overflows)
    too_strong = z3.And(z3.Not(guess), z3.ForAll(padding, z3.Not(overflows)))
    for flaw, safe in ((too_weak, False), (too_strong, True)):
        solver = z3.Solver()
        solver.add(flaw, *(z3.And(low <= z3.Int(x), z3.Int(x) <= high) for x, (low, high) in SPACE.items()))
        outcome = solver.check()
        if outcome == z3.unknown:
            raise ft.Undecided(solver.reason_unknown())
        if outcome == z3.sat:
            return tuple(
                solver.model().eval(x, model_completion=True).as_long() for x in (video, audio)
            ), safe
    return None


def with_facetry():
    """The precondition, and the rounds that it took."""
    learner, rounds = ft.Learner(SPACE), 0
    while True:
        rule, rounds = learner.hypothesis(), rounds + 1
        guess = z3.parse_smt2_string(f"(assert {rule.to_smtlib()})", decls={"video": video, "audio": audio})[
            0
        ]
        if (counterexample := verify(guess)) is None:
            return rule, rounds
        learner.tell(*counterexample)


def tree(examples):
    """A decision tree over single variables that fits the examples, grown by Gini impurity."""
    if len({label for _, label in examples}) < 2:
        return z3.BoolVal(any(label for _, label in examples))
    splits = []
    for axis in range(2):
        ordered = sorted((point[axis], label) for point, label in examples)
        below, above = Counter(), Counter(label for _, label in ordered)
        for (value, label), (following, _) in itertools.pairwise(ordered):
            below[label] += 1
            above[label] -= 1
            if value < following:
                impurity = sum(side[True] * side[False] / side.total() for side in (below, above))
                splits.append((impurity, axis, (value + following) // 2))
    _, axis, cut = min(splits)
    branches = ([e for e in examples if (e[0][axis] <= cut) == side] for side in (True, False))
    return z3.If((video, audio)[axis] <= cut, *map(tree, branches))


def with_a_tree(limit):
    """The rounds that a decision tree takes, or None if it is still wrong after `limit`."""
    examples = []
    for rounds in range(1, limit + 1):
        if (counterexample := verify(tree(examples))) is None:
            return rounds
        examples.append(counterexample)
    return None


if __name__ == "__main__":
    rule, rounds = with_facetry()
    print(f"Facetry: proved in {rounds} rounds\n  {rule}")
    limit = 3 * rounds
    needed = with_a_tree(limit)
    print(f"Decision tree: {f'proved in {needed}' if needed else f'still wrong after {limit}'} rounds")
