"""Named variables, and the map between users' values and the integer codes that the engines see."""

from facetry.space.space import Codes, Space, SpaceLike
from facetry.space.variables import Boolean, Category, Number, Variable

__all__ = ["Boolean", "Category", "Codes", "Number", "Space", "SpaceLike", "Variable"]
