"""Facetry beside Z3 and cvc5 on SMT-LIB formulas: atoms and CPU seconds.

    uv run python benchmarks/formulas.py CORPUS_FOLDER --seeds 0 30

Every run is a process of its own under one CPU limit, and its time leaves out the imports. Z3's score is the
better of `qe` and `qe2`. A result counts if it has no quantifier and Z3 does not refute that it equals the
known answer; for a file that states none, the rule that Facetry proved stands in.
"""

import argparse
import math
import multiprocessing
import re
import resource
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import facetry as ft
import facetry.sources.smt.run
import z3
from facetry.sources.smt.script import select_query
from facetry.sources.smt.syntax import Text
from formula_families import FAMILIES, draw
from formula_rivals import RIVALS

_CONNECTIVES = {z3.Z3_OP_AND, z3.Z3_OP_OR, z3.Z3_OP_NOT, z3.Z3_OP_IMPLIES, z3.Z3_OP_TRUE, z3.Z3_OP_FALSE}
_CHECK_EFFORT = 3_000_000


class Score(NamedTuple):
    atoms: float = math.inf
    seconds: float = math.inf

    def __str__(self) -> str:
        return "-" if self.atoms == math.inf else f"{self.atoms} in {self.seconds:.2f}"


def ours(script: str) -> Iterator[str]:
    result = ft.simplify(script)
    if result.status == "proved":
        yield result.rule.to_smtlib(script=True)


def results(simplifier, script: str, limit: int) -> list[tuple[str, float]]:
    """What the simplifier yields within the limit, and when."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work():
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        try:
            for result in simplifier(script):
                sender.send((result, time.process_time()))
        except (z3.Z3Exception, RuntimeError):
            pass  # a rival that refuses a formula has no result

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    sender.close()
    found = []
    try:
        while True:
            found.append(receiver.recv())
    except (EOFError, OSError):
        process.join()
    return found


def count_atoms(formula) -> float:
    """Distinct comparisons and Boolean variables; infinite if a quantifier is left."""
    seen, pending, count = set(), [formula], 0
    while pending:
        if (term := pending.pop()).get_id() in seen:
            continue
        if z3.is_quantifier(term):
            return math.inf
        seen.add(term.get_id())
        pending += (parts := term.children())
        count += (
            z3.is_bool(term) and term.decl().kind() not in _CONNECTIVES and not any(map(z3.is_bool, parts))
        )
    return count


def parsed(script: str):
    return z3.And(z3.parse_smt2_string(script))


def score(found: list[tuple[str, float]], reference) -> Score:
    """The shortest result that stands."""
    for each, script in sorted((Score(count_atoms(parsed(text)), at), text) for text, at in found):
        solver = z3.Solver()
        solver.set(rlimit=_CHECK_EFFORT)
        if each.atoms < math.inf and (
            reference is None or solver.check(parsed(script) != reference) != z3.sat
        ):
            return each
    return Score()


def compete(name: str, text: str, answer: str | None, options: argparse.Namespace) -> dict[str, Score]:
    script = select_query(Text(text, name), None).script()  # Z3's parser rejects some other commands
    found = results(ours, text, options.limit)
    known = answer and z3.parse_smt2_string(f"{script}(assert {answer})")[-1]
    reference = known if answer else parsed(found[0][0]) if found else None
    scores = {
        "known": Score(count_atoms(known) if answer else math.inf, 0),
        "facetry": score(found, reference),
    }
    if found and scores["facetry"] == Score():
        raise AssertionError(f"{name}: the proved rule is wrong")
    if not options.alone:
        rivals = {
            key: score(results(rival, script, options.limit), reference) for key, rival in RIVALS.items()
        }
        scores |= {"z3": min(rivals["qe"], rivals["qe2"]), "cvc5": rivals["cvc5"]}
    cells = "".join(f"  {tool} {each!s:<14}" for tool, each in scores.items() if tool != "known")
    print(f"{name[-40:]:<40} known {str(scores['known']).split()[0]:<4}{cells}", flush=True)
    return scores


def summary(group: str, rows: list[dict[str, Score]]) -> str:
    """For each rival, atoms are totalled over the formulas that both it and Facetry solved."""
    own = [row for row in rows if row["facetry"].atoms < math.inf]
    known = [row for row in rows if row["known"].atoms < math.inf]
    short = sum(row["facetry"].atoms <= row["known"].atoms for row in known)
    seconds = [row["facetry"].seconds for row in rows]
    line = f"{group:<11}{len(own)}/{len(rows)} proved, {short} of {len(known)} as short as known"
    line += f", median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
    for rival in [tool for tool in rows[0] if tool not in ("known", "facetry")]:
        solved = [row for row in rows if row[rival].atoms < math.inf]
        both = [row for row in solved if row in own]
        atoms = [sum(row[tool].atoms for row in both) for tool in ("facetry", rival)]
        shorter = sum(row[rival].atoms < row["facetry"].atoms for row in solved)
        quick = [row["facetry"].seconds < 1 for row in solved if row[rival].seconds < 1]
        line += f"\n{'':<11}{rival}: {len(solved)} solved, {shorter} shorter"
        line += f"; atoms {atoms[0]} against its {atoms[1]}"
        line += f"; of its {len(quick)} under 1 s, {sum(quick)} are ours too"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", nargs="*", type=Path, help="folders of .smt2 files")
    parser.add_argument("--families", nargs="*", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 30), metavar=("FIRST", "END"))
    parser.add_argument("--limit", type=int, default=20, help="CPU seconds for each run")
    parser.add_argument("--alone", action="store_true", help="leave the rivals out")
    options = parser.parse_args()
    if facetry._core.DEBUG_BUILD:
        parser.error("this is a debug build")
    groups: dict[str, list[dict[str, Score]]] = {}
    for path in sorted(path for folder in options.corpus for path in folder.rglob("*.smt2")):
        text = path.read_text(encoding="utf-8")
        answer = re.search(r"^; ANSWER: (.*)", text, re.MULTILINE)
        groups.setdefault(path.parent.name, []).append(
            compete(path.stem, text, answer and answer[1], options)
        )
    for family in options.families:
        seeds = range(*options.seeds)
        groups[family] = [compete(f"{family} {seed}", *draw(family, seed), options) for seed in seeds]
    if len(options.families) > 1:
        groups["generated"] = [row for family in options.families for row in groups[family]]
    print("", *[summary(group, rows) for group, rows in groups.items()], sep="\n")


if __name__ == "__main__":
    main()
