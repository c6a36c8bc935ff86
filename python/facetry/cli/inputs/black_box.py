"""`facetry learn pricing.py:approve` and `facetry learn --run ./legacy`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from facetry.cli import options
from facetry.cli.inputs.kind import Input

if TYPE_CHECKING:
    from facetry.learners.result import Result

_MAX_JOBS = 256

_SHARED = [
    options.VAR,
    options.TIMEOUT,
    options.MAX_QUERIES,
    options.MAX_CALLS,
    options.DEGREE,
    options.SEED,
    options.POSITIVE,
    options.TOLERANCE,
    click.Option(
        ["--examples"],
        multiple=True,
        metavar="POINTS",
        help="Points known to matter: a table with a column for each variable, or one point as x=1,y=2.",
    ),
    click.Option(["--journal"], type=options.OUTPUT, help="Keep each answer here, and resume from it."),
    click.Option(
        ["--trust-journal"],
        is_flag=True,
        help="The oracle is unchanged, so the journal's answers are evidence.",
    ),
    click.Option(["--jobs"], type=click.IntRange(1, _MAX_JOBS), metavar="N", help="Ask N points at a time."),
]


def _run_code(target: str, **given: Any) -> "Result":
    from facetry.cli.black_boxes import learn_code

    return learn_code(target, **given)


def _run_program(target: str | None, **given: Any) -> "Result":
    from facetry.cli.black_boxes import learn_program

    return learn_program(target, **given)


def _names_code(target: str | None, _given: Mapping[str, Any]) -> bool:
    from facetry.sources.code import names_code

    return target is not None and names_code(target)


def _names_program(_target: str | None, given: Mapping[str, Any]) -> bool:
    return "run" in given


def _code_files(target: str, given: Mapping[str, Any]) -> list[str]:
    return [target, target.rpartition(":")[0], *given.get("examples", ())]


def _program_files(_target: str | None, given: Mapping[str, Any]) -> list[str]:
    from facetry.sources.programs.program import command_words

    return [*command_words(given["run"]), *given.get("examples", ())]


CODE = Input(
    noun="a function or a model",
    example="pricing.py:approve --var income=0..10_000_000 --var debt=0..10_000_000",
    options=_SHARED,
    accepts=_names_code,
    run=_run_code,
    reads=_code_files,
)
PROGRAM = Input(
    noun="a program",
    example="--run ./legacy --var age=0..120 --var income=0..1000000",
    options=[
        *_SHARED,
        click.Option(["--run"], metavar="COMMAND", help="Run this with each point's values as arguments."),
        click.Option(
            ["--stream"], is_flag=True, help="Start the command once, and send a line for each point."
        ),
        click.Option(
            ["--call-timeout"],
            type=float,
            metavar="SECONDS",
            help="The command's time limit for one point (default 30).",
        ),
    ],
    accepts=_names_program,
    run=_run_program,
    reads=_program_files,
)
