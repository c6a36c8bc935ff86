"""What `facetry learn` needs to know about a kind of input."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from facetry.learners.result import Result


@dataclass(frozen=True)
class Input:
    """The functions get the command's argument, and only those options that the user gave."""

    #: Completes "--label does not apply to ...".
    noun: str
    #: The arguments of a typical command, for the help.
    example: str
    options: Sequence[click.Option]
    accepts: Callable[[str | None, Mapping[str, Any]], bool]
    #: Called as `run(target, **options)`.
    run: Callable[..., "Result"]
    #: The files that a run may read, and that no output must replace.
    reads: Callable[[Any, Mapping[str, Any]], Sequence[str]] = lambda target, _given: [target]
