from collections.abc import Callable, Sequence
from typing import Any

__version__: str
DEBUG_BUILD: bool

def fit_formula(
    rows: Sequence[Sequence[bool]],
    labels: Sequence[bool],
    costs: Sequence[float],
    check: Callable[[], object] | None = None,
) -> Any: ...
