"""`facetry learn pricing.py:approve` and `facetry learn --run ./legacy`."""

import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from functools import partial
from typing import Any

import click

from facetry.cli import options
from facetry.cli.examples import read_points
from facetry.cli.inputs.kind import Input
from facetry.errors import InputError
from facetry.learners import Result, learn
from facetry.oracles.calling import Portable
from facetry.sources.code import declared_space, load_oracle, names_code
from facetry.sources.programs.program import CALL_TIMEOUT, Program, command_words
from facetry.sources.workers import processes
from facetry.space import Space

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


def _prepared(space: Any, given: dict[str, Any]) -> dict[str, Any]:
    if space is None:
        raise InputError("declare each variable, as in --var age=0..120")
    space = Space.of(space)
    points = [point for source in given.get("examples", ()) for point in read_points(source, space)]
    return given | {"space": space, "examples": points}


def _run_code(target: str, *, space: Space | None = None, jobs: int = 1, **given: Any) -> Result:
    load_oracle(target)
    given = _prepared(declared_space(target) if space is None else space, given)
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))
        if jobs > 1:
            given["executor"] = stack.enter_context(processes(jobs))
        return learn(Portable(partial(load_oracle, target)), **given)


def _run_program(
    target: str | None,
    *,
    run: str,
    space: Space | None = None,
    stream: bool = False,
    call_timeout: float = CALL_TIMEOUT,
    jobs: int = 1,
    **given: Any,
) -> Result:
    if target is not None:
        raise InputError(
            f"{target} stands beside --run; quote a command with arguments: --run '{run} {target}'"
        )
    given = _prepared(space, given)
    # The program closes first, which frees the threads that wait for it.
    with ThreadPoolExecutor(jobs) as threads, Program(run, stream=stream, timeout=call_timeout) as program:
        return learn(program, executor=threads if jobs > 1 else None, **given)


def _names_code(target: str | None, _given: Mapping[str, Any]) -> bool:
    return target is not None and names_code(target)


def _names_program(_target: str | None, given: Mapping[str, Any]) -> bool:
    return "run" in given


def _code_files(target: str, given: Mapping[str, Any]) -> list[str]:
    return [target, target.rpartition(":")[0], *given.get("examples", ())]


def _program_files(_target: str | None, given: Mapping[str, Any]) -> list[str]:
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
            help=f"The command's time limit for one point (default {CALL_TIMEOUT}).",
        ),
    ],
    accepts=_names_program,
    run=_run_program,
    reads=_program_files,
)
