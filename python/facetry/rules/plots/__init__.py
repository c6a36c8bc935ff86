"""Pictures of rules. `view` chooses what to show, exactly and in codes; `drawing` alone knows matplotlib."""

import importlib.util

from facetry.errors import MissingExtraError


def require_matplotlib() -> None:
    """Raises an error that names the extra, without the cost of an import."""
    if importlib.util.find_spec("matplotlib") is None:
        raise MissingExtraError("a plot", "matplotlib", "plot")
