"""The kinds of input that `facetry learn` takes. Each is a file with an `Input`, listed here."""

from facetry.cli.inputs.black_box import CODE, PROGRAM
from facetry.cli.inputs.formula import FORMULA
from facetry.cli.inputs.kind import Input
from facetry.cli.inputs.table import TABLE

#: The first that accepts the arguments gets them.
INPUTS: list[Input] = [PROGRAM, CODE, TABLE, FORMULA]
