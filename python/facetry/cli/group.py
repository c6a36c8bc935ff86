"""Turns whatever ends a command early into one line and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from facetry.errors import FacetryError

STOPPED = 1
BAD_INPUT = 2
#: What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


class Commands(click.Group):
    """A group whose commands just raise `FacetryError`, and never show a traceback for it."""

    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        with _reporting():
            return super().make_context(*arguments, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        with _reporting():
            return super().invoke(ctx)


@contextmanager
def _reporting() -> Iterator[None]:
    if sys.stdout is None:
        _fail("Error: standard output is closed", BAD_INPUT)
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _drop_output()
        sys.exit(PIPE_CLOSED)
    except FacetryError as error:
        _fail(f"Error: {error}", BAD_INPUT)
    except OSError as error:
        if error.filename is None:
            _drop_output()
        _fail(f"Error: {error.filename or 'input or output failed'}: {error.strerror or error}", BAD_INPUT)
    except MemoryError:
        _fail("Error: out of memory", BAD_INPUT)


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):  # the status must get through even if the message cannot
        click.echo(message, err=True)
    sys.exit(status)


def _drop_output() -> None:
    """Python flushes standard output once more as it exits, and would report the same failure again."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
