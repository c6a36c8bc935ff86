"""Facetry turns a yes/no function of a few numbers into its exact rule."""

from facetry._core import __version__

__all__ = ["__version__"]
