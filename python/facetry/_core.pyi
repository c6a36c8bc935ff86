from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "DEBUG_BUILD",
    "Cells",
    "Circuit",
    "Conjecturer",
    "Fit",
    "NestedSearch",
    "Points",
    "Prober",
    "TooComplex",
    "__version__",
    "cell_numbers",
    "cell_pairs",
    "determinant",
    "fit_formula",
    "fit_intervals",
    "fit_tree",
    "hyperplane_through",
    "label_points",
    "mean_lower_limit",
    "median_order",
    "minimize_linear",
    "null_space",
    "reduce_lattice",
    "separate",
    "split_columns",
    "structure_evidence",
]

__version__: str
DEBUG_BUILD: bool

def fit_formula(
    rows: Sequence[Sequence[bool]],
    labels: Sequence[bool],
    costs: Sequence[float],
    check: Callable[[], object] | None = None,
    quick: bool = False,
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

_Form: TypeAlias = tuple[Sequence[tuple[int, int]], int]

@final
class Circuit:
    def __new__(cls, inputs: int, gates: Sequence[tuple[str, Sequence[int], Sequence[_Form]]]) -> Circuit: ...
    def truths(
        self, points: Sequence[_Vector], wires: Sequence[int], check: _Check = None
    ) -> NDArray[np.bool_]: ...
    def crossing(
        self, near: _Vector, far: _Vector, wires: Sequence[int], check: _Check = None
    ) -> list[list[int]]: ...
    def search(
        self, sides: Sequence[tuple[int, int]], wire: int, effort: int, check: _Check = None
    ) -> tuple[bool, list[int] | None]: ...

@final
class Cells:
    def __new__(cls, values: Sequence[str] | NDArray[Any]) -> Cells: ...
    def __len__(self) -> int: ...
    def __getitem__(self, row: int | np.intp, /) -> str: ...
    def tolist(self) -> list[str]: ...
    def select(self, mask: NDArray[np.bool_]) -> Cells: ...
    def distinct(self) -> tuple[list[str], NDArray[np.intp]]: ...
    def numbers(self, comma: bool, unit: str) -> tuple[NDArray[np.float64], int]: ...
    def units(self, comma: bool, unit: str, places: int) -> NDArray[np.int64] | list[int]: ...

def split_columns(
    rows: Iterable[list[str]], width: int
) -> tuple[list[Cells], NDArray[np.uintp], NDArray[np.uintp]]: ...

_Slots: TypeAlias = Sequence[tuple[_Vector, bool] | None]

@final
class NestedSearch:
    MAX_DIMENSION: ClassVar[int]
    def __new__(cls, dimension: int, side: int, plain: bool, last_phase: int) -> NestedSearch: ...
    def hypothesis(self, phase: int, slots: _Slots, check: _Check = None) -> _Pair | None: ...
    def update(
        self, phase: int, slots: _Slots, check: _Check = None
    ) -> tuple[int, list[int | None]] | None: ...

@final
class Conjecturer:
    MAX_ATOMS: ClassVar[int]
    def __new__(
        cls, bounds: Sequence[tuple[int | None, int | None]], degree: int, seed: int
    ) -> Conjecturer: ...
    def tell(self, point: Sequence[int], label: bool) -> None: ...
    def propose(self, check: _Check = None) -> Any: ...
    def best(self) -> Any: ...

class TooComplex(Exception): ...

@final
class Prober:
    def __new__(
        cls,
        bounds: Sequence[tuple[int | None, int | None]],
        degree: int,
        seed: int,
        alone: bool,
        workers: int = 1,
        categories: Sequence[int] = ...,
        moduli: Sequence[int] = ...,
    ) -> Prober: ...
    def tell(self, point: Sequence[int], label: bool) -> None: ...
    def propose(
        self, ask: Callable[[list[tuple[int, ...]]], list[bool]], check: Callable[[], object] | None = None
    ) -> Any: ...
    def best(self) -> Any: ...

_Codes: TypeAlias = NDArray[np.int64] | tuple[Cells, bool, str] | Sequence[int]

@final
class Fit:
    @property
    def shape(self) -> Any: ...
    @property
    def values(self) -> NDArray[np.bool_]: ...
    @property
    def bits(self) -> float: ...
    @property
    def compression(self) -> float: ...
    @property
    def finished(self) -> bool: ...

@final
class Points:
    def __new__(cls, columns: Sequence[tuple[_Codes, int | None]], degree: int) -> Points: ...
    def twins(self) -> NDArray[np.intp]: ...
    def fit(
        self,
        labels: NDArray[np.bool_],
        training: NDArray[np.bool_],
        seed: int,
        *,
        allowed: int | None = None,
        effort: float = 1.0,
        seconds: float | None = None,
        starts: Sequence[Fit] = ...,
        check: _Check = None,
    ) -> Fit: ...

_Sum: TypeAlias = tuple[Sequence[tuple[int, Sequence[int]]], int]

def label_points(
    rows: int,
    columns: Sequence[tuple[NDArray[np.int64], int] | Sequence[int]],
    bounds: Sequence[tuple[int | None, int | None]],
    divisions: Sequence[tuple[_Sum, int, bool]],
    atoms: Sequence[tuple[_Sum, bool]],
    formula: Any,
) -> tuple[NDArray[np.bool_] | None, Any]: ...
def structure_evidence(
    columns: NDArray[np.uint64], labels: NDArray[np.bool_], permutations: int, seed: int
) -> NDArray[np.float64]: ...
def cell_numbers(cells: NDArray[np.uint64]) -> NDArray[np.intp]: ...
def cell_pairs(cells: NDArray[np.uint64]) -> NDArray[np.intp]: ...
def median_order(ranks: NDArray[np.uint64]) -> NDArray[np.intp]: ...
def fit_tree(
    columns: NDArray[np.float64], labels: NDArray[np.bool_], leaves: int, least_price: float
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.intp], NDArray[np.bool_], int]: ...
def fit_intervals(surplus: NDArray[np.int64], penalty: int) -> NDArray[np.bool_]: ...
def mean_lower_limit(values: list[float], level: float) -> float: ...
