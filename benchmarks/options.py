"""The options that the learning benchmarks share."""

import argparse
from pathlib import Path

from facetry import _core
from hard_targets import STANDARD_FAMILIES
from targets import FAMILIES


def learning_parser(description: str) -> argparse.ArgumentParser:
    """A parser of the targets to draw, a prototype to run, and the caps on a run."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if _core.DEBUG_BUILD:
        parser.error("this is a debug build, whose times mean nothing; build with `uv sync`")
    add = parser.add_argument
    add("--seeds", nargs="+", type=int, default=[0], metavar="SEED")
    add("--families", nargs="+", choices=FAMILIES, default=STANDARD_FAMILIES, metavar="FAMILY")
    add("--prototype", type=Path, metavar="FILE", help="another learner to run")
    add("--max-queries", type=int, default=400, help="cap on equivalence queries")
    add("--cpu-limit", type=float, default=12, help="cap on a learner's CPU seconds")
    add("--teacher-limit", type=float, default=60, help="cap on a teacher's CPU seconds")
    return parser
