"""What is exported, saved and drawn: one yes/no rule, or a rule for each label of an outcome."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from facetry.rules.terms import Shape
from facetry.space import Codes, Space

#: A rule keeps this many of the points that it was learned from; more would only blot a picture.
MOST_SEEN = 3000


class Seen(NamedTuple):
    """Some of the labelled points that a rule was learned from. They are drawn, and never saved."""

    points: tuple[Codes, ...]
    labels: tuple[bool, ...]
    total: int
    noun: str


class Decision(NamedTuple):
    """Shapes over one space. A yes/no rule has the single label None."""

    space: Space
    shapes: Mapping[Any, Shape]
    assumption: Shape | None


def plain_label(label: Any) -> str | int | float:
    """The label as something that every language can spell."""
    return label if type(label) in (str, int, float, bool) else str(label)
