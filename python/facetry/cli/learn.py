"""`facetry learn`: hands its arguments to the kind of input that accepts them, and shows the result."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from facetry.cli import options
from facetry.cli.group import STOPPED
from facetry.cli.inputs import INPUTS
from facetry.cli.inputs.kind import Input
from facetry.errors import InputError

_OPTIONS = list(dict.fromkeys(option for kind in INPUTS for option in kind.options))
_EXAMPLES = "\n".join(f"  facetry learn {kind.example}" for kind in INPUTS)


def _picture(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """A long run must not end on a picture that cannot be made."""
    if path is not None:
        from facetry.rules.plots import require_matplotlib

        require_matplotlib()
        from facetry.rules.plots.drawing import file_format

        file_format(path)
    return path


_OUTPUTS = [
    click.Option(
        ["--format", "form"],
        type=click.Choice(["text", "json", "smtlib", "python", "sql"], case_sensitive=False),
        default="text",
        help="How to print the rule (default text).",
    ),
    click.Option(["--save"], type=options.OUTPUT, help="Save the rule as JSON, for `facetry apply`."),
    click.Option(
        ["--plot"], type=options.OUTPUT, callback=_picture, help="Draw the rule, as PNG, SVG or PDF."
    ),
]


@click.command(params=[*_OPTIONS, *_OUTPUTS], epilog=f"\b\nExamples:\n{_EXAMPLES}", no_args_is_help=True)
@click.argument("target", required=False)
def learn(target: str | None, form: str, save: Path | None, plot: Path | None, **settings: Any) -> None:
    """Find the rule of TARGET, and say how sure it is."""
    from facetry.cli import output

    given = options.given(settings)
    kind = _kind(target, given)
    _check_outputs(kind.reads(target, given), given | {"save": save, "plot": plot})
    try:
        result = kind.run(target, **given)
    except (KeyboardInterrupt, InputError) as ending:
        if best := getattr(ending, "result", None):
            output.show(best, form, save, None)
        raise
    output.show(result, form, save, plot)
    if result.status == "stopped":
        raise click.exceptions.Exit(STOPPED)


def _kind(target: str | None, given: dict[str, Any]) -> Input:
    kind = next((kind for kind in INPUTS if kind.accepts(target, given)), None)
    if kind is None:
        raise click.UsageError("Say what to learn from, as in: facetry learn query.smt2")
    for option in _OPTIONS:
        if option.name in given and option not in kind.options:
            raise InputError(f"{option.opts[0]} does not apply to {kind.noun}")
    return kind


def _check_outputs(inputs: Sequence[str], given: dict[str, Any]) -> None:
    """A long run must not end on a file that cannot be written, or by overwriting its own input."""
    taken = set(map(os.path.realpath, inputs))
    for path in given.values():
        if isinstance(path, Path):
            if not path.parent.is_dir():
                raise InputError(f"the folder of {path} does not exist")
            if os.path.realpath(path) in taken:
                raise InputError(f"{path} is named twice, and would be overwritten")
            taken.add(os.path.realpath(path))
