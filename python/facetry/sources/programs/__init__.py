"""An external program as an oracle."""

from facetry.sources.programs.program import Program

__all__ = ["Program"]
