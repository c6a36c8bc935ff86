"""The `facetry` command. Each command has a file here, and each kind of input to `learn` one in `inputs`.

Those files import the rest of the package only inside functions, so a command loads just what it runs.
"""

import click

from facetry import __version__
from facetry.cli.apply import apply
from facetry.cli.group import Commands
from facetry.cli.learn import learn
from facetry.cli.test import complexity


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="facetry")
def main() -> None:
    """Turn a yes/no function of a few numbers into its exact rule.

    The result goes to standard output; progress and evidence go to standard error.
    The exit status is 1 if a budget stopped the run, 2 for bad input, and otherwise 0.
    """


main.add_command(learn)
main.add_command(apply)
main.add_command(complexity)
