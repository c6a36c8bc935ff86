"""Learns the function, model or program that the command line names."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from functools import partial
from typing import Any

from facetry.cli.examples import read_points
from facetry.errors import InputError
from facetry.learners.learn import learn
from facetry.learners.result import Result
from facetry.oracles.calling import Portable
from facetry.sources.code import declared_space, load_oracle
from facetry.sources.programs.program import CALL_TIMEOUT, Program
from facetry.sources.workers import processes
from facetry.space import Space


def _prepared(space: Any, given: dict[str, Any]) -> dict[str, Any]:
    if space is None:
        raise InputError("declare each variable, as in --var age=0..120")
    space = Space.of(space)
    points = [point for source in given.get("examples", ()) for point in read_points(source, space)]
    return given | {"space": space, "examples": points}


def learn_code(target: str, *, space: Space | None = None, jobs: int = 1, **given: Any) -> Result:
    """Learns a Python function or a saved model."""
    load_oracle(target)
    given = _prepared(declared_space(target) if space is None else space, given)
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))
        if jobs > 1:
            given["executor"] = stack.enter_context(processes(jobs))
        return learn(Portable(partial(load_oracle, target)), **given)


def learn_program(
    target: str | None,
    *,
    run: str,
    space: Space | None = None,
    stream: bool = False,
    call_timeout: float = CALL_TIMEOUT,
    jobs: int = 1,
    **given: Any,
) -> Result:
    """Learns a command."""
    if target is not None:
        raise InputError(
            f"{target} stands beside --run; quote a command with arguments: --run '{run} {target}'"
        )
    given = _prepared(space, given)
    # The program closes first, which frees the threads that wait for it.
    with ThreadPoolExecutor(jobs) as threads, Program(run, stream=stream, timeout=call_timeout) as program:
        return learn(program, executor=threads if jobs > 1 else None, **given)
