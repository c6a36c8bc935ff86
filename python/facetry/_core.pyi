from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias

__version__: str
DEBUG_BUILD: bool

def fit_formula(
    rows: Sequence[Sequence[bool]],
    labels: Sequence[bool],
    costs: Sequence[float],
    check: Callable[[], object] | None = None,
) -> Any: ...

_Vector: TypeAlias = Sequence[SupportsIndex]
_Check: TypeAlias = Callable[[], object] | None
_Pair: TypeAlias = tuple[list[int], int]
_Weights: TypeAlias = list[tuple[int, int]]

def determinant(rows: Sequence[_Vector], check: _Check = None) -> int: ...
def null_space(rows: Sequence[_Vector], check: _Check = None) -> list[list[int]]: ...
def reduce_lattice(rows: Sequence[_Vector], check: _Check = None) -> list[list[int]]: ...
def hyperplane_through(points: Sequence[_Vector], check: _Check = None) -> _Pair | None: ...
def minimize_linear(
    objective: _Vector, normals: Sequence[_Vector], bounds: _Vector, check: _Check = None
) -> tuple[_Pair | None, _Weights | None]: ...
def separate(
    points: Sequence[_Vector], labels: Sequence[bool], strict: bool = True, check: _Check = None
) -> tuple[_Pair | None, _Weights | None]: ...
