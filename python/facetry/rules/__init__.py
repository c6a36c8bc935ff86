"""Rules: their terms, their normal form, and the languages they are written in."""

from facetry.rules.rule import Atom, Rule
from facetry.rules.terms import Division, Formula, Shape, Term

__all__ = ["Atom", "Division", "Formula", "Rule", "Shape", "Term"]
