"""Projects a system of linear constraints along its bound variables, near one of its integer points.

This is Pugh's Omega test, steered by the point: where the exact shadow would split into cases, only the
point's own case is followed. Each step also says what value its variable takes, so the result comes with
witnesses, and the solver can check it without meeting a quantifier.
"""

import math
from collections.abc import Iterable
from functools import reduce
from itertools import permutations
from typing import NamedTuple

from facetry import _core
from facetry.symbolic.algebra import (
    all_of,
    choice,
    nonnegative,
    number,
    quotient,
    remainder,
    rewritings,
    substituted,
    zero,
)
from facetry.symbolic.implicant import Implicant
from facetry.symbolic.nodes import (
    Formula,
    Linear,
    Quotient,
    Term,
    Terms,
    Variable,
    evaluate,
)
from facetry.symbolic.solver import Point, Solver

#: Past this many pairs of bounds, a variable is set to its tightest bound instead, which adds no constraint.
_MAX_PAIRS = 64
#: Past this many constraints, those that the others imply are looked for.
_MANY_ROWS = 10


class Projection(NamedTuple):
    """Wherever `cube` holds, giving the bound variables the values of `witnesses` satisfies the system."""

    cube: Formula
    witnesses: dict[Variable, Linear]


class _Bounds(NamedTuple):
    """The rows that bound one variable from below and from above, each with its coefficient's size."""

    variable: Variable
    lower: list[tuple[int, Linear]]
    upper: list[tuple[int, Linear]]

    @property
    def cases(self) -> int:
        """At most how many cases the shadow splits into; zero if it is exact as it is."""
        lower, upper = ([(size, row) for size, row in side if size > 1] for side in (self.lower, self.upper))
        if all(not row.terms and row.constant >= 0 for row in _shadow(_Bounds(self.variable, lower, upper))):
            return 0
        return min(sum(size for size, _ in side) for side in (lower, upper))

    @property
    def growth(self) -> int:
        """How many more rows the shadow has."""
        return len(self.lower) * len(self.upper) - len(self.lower) - len(self.upper)


def project(system: Implicant, point: Point, solver: Solver) -> Projection:
    """A part of the system's shadow that holds the point. Only finitely many parts are ever given."""
    return _System(system, point, solver).project()


class _System:
    """Rows that are not negative and equations that are zero, all true at the point."""

    def __init__(self, system: Implicant, point: Point, solver: Solver) -> None:
        self._solver, self._point = solver, point
        self._bound: set[Term] = set(system.variables)
        self._variables = system.variables
        self._rows, self._equations, self._cube = system.inequalities, system.equations, system.others
        #: Run backwards, these assignments give the bound variables their values.
        self._assignments: list[tuple[Variable, Linear]] = []
        #: For a quotient that leaves no remainder: its divisor times it, without it.
        self._whole: dict[Term, tuple[int, Linear]] = {}

    def project(self) -> Projection:
        reduced = False
        while True:
            self._solver.budget.check()
            self._tidy()
            if self._equations:
                self._solve(min(self._equations, key=lambda row: min(abs(c) for _, c in self._along(row))))
                continue
            if not self._rows:
                return Projection(all_of(self._cube), self._witnesses())
            bounds = min(self._bounds(), key=lambda each: (each.cases, each.growth))
            if not bounds.cases:
                self._eliminate(bounds)
            elif self._follow_ray() or self._optimise(bounds.variable):
                continue
            elif not reduced:
                reduced = True
                self._reduce_columns()
            else:
                reduced = False
                self._split(bounds)

    def _along(self, row: Linear) -> Terms:
        return tuple([(term, c) for term, c in row.terms if term in self._bound])

    def _value(self, form: Linear) -> int:
        return int(form.value(evaluate(form.parts, self._point)))

    def _tidy(self) -> None:
        """Makes the bound coefficients coprime, keeps the tightest of parallel rows, and finds equations."""
        tightest: dict[Terms, int] = {}
        for row in self._rows:
            if along := self._along(row):
                row = quotient(row, math.gcd(*[c for _, c in along]))
                tightest[row.terms] = min(row.constant, tightest.get(row.terms, row.constant))
            else:
                self._cube.append(nonnegative(self._plain(row)))
        self._rows = []
        for terms, constant in tightest.items():
            row = Linear(terms, constant)
            if tightest.get((-row).terms) != -constant:
                self._rows.append(row)
            elif terms[0][1] > 0:
                self._equations.append(row)
        self._cube += [zero(self._plain(row)) for row in self._equations if not self._along(row)]
        self._equations = [row for row in self._equations if self._along(row)]

    def _plain(self, row: Linear) -> Linear:
        """A positive multiple of the row, without the quotients that leave no remainder."""
        for term, (divisor, multiple) in reversed(self._whole.items()):
            if coefficient := row.coefficient(term):
                row = (row - Linear.of(term) * coefficient) * divisor + multiple * coefficient
        return row

    def _assign(self, variable: Term, form: Linear) -> None:
        """Writes `form` for the variable. Where the form holds the variable, that is its new meaning."""
        assert isinstance(variable, Variable)
        new = {variable: form}
        self._rows = [substituted(row, new) if row.coefficient(variable) else row for row in self._rows]
        self._equations = [substituted(row, new) for row in self._equations]
        self._assignments.append((variable, form))

    def _shear(self, variable: Term, other: Term, factor: int) -> None:
        """Adds `factor` times the variable's column to the other's. The integer points stay the same."""
        self._assign(variable, Linear.of(variable) + Linear.of(other) * factor)
        self._point[variable] -= factor * self._point[other]

    def _solve(self, equation: Linear) -> None:
        place = self._equations.index(equation)
        while True:
            (variable, coefficient), *rest = sorted(self._along(equation), key=lambda pair: abs(pair[1]))
            if abs(coefficient) == 1 or not rest:
                break
            for other, c in rest:
                self._shear(variable, other, -_nearest(c, coefficient))
            equation = self._equations[place]
        del self._equations[place]
        divisor = abs(coefficient)
        multiple = (Linear.of(variable) * coefficient - equation) * (coefficient // divisor)
        value = quotient(multiple, divisor)
        self._cube.append(zero(remainder(multiple, divisor)))
        for term, c in value.terms:
            if isinstance(term, Quotient) and not multiple.coefficient(term):
                self._whole[term] = divisor, (multiple - (value - Linear.of(term) * c) * divisor) * c
        self._assign(variable, value)

    def _bounds(self) -> list[_Bounds]:
        found: dict[Term, _Bounds] = {}
        for row in self._rows:
            for variable, c in self._along(row):
                assert isinstance(variable, Variable)
                bounds = found.setdefault(variable, _Bounds(variable, [], []))
                (bounds.lower if c > 0 else bounds.upper).append((abs(c), row))
        return list(found.values())

    def _eliminate(self, bounds: _Bounds) -> None:
        """Fourier and Motzkin's step, with the margin of Pugh's dark shadow, so that an integer fits."""
        variable, lower, upper = bounds
        if len(lower) * len(upper) > _MAX_PAIRS:
            self._pin(bounds)
            return
        self._rows = [row for row in self._rows if not row.coefficient(variable)] + _shadow(bounds)
        sign, side = (1, lower) if lower and (len(lower) <= len(upper) or not upper) else (-1, upper)
        limits = [-quotient(row - Linear.of(variable) * (sign * size), size) for size, row in side]
        self._assignments.append((variable, reduce(_larger, limits) * sign))
        if len(self._rows) > _MANY_ROWS and bounds.growth > 0:
            self._drop_implied()

    def _drop_implied(self) -> None:
        """Drops the rows that the others imply even over the rationals."""
        self._tidy()
        terms = list({term: None for row in self._rows for term in row.parts})
        normals = {row: [row.coefficient(term) for term in terms] for row in self._rows}
        for row in self._rows[::-1]:
            normal = normals.pop(row)
            limits = [-other.constant for other in normals]
            least, weights = _core.minimize_linear(
                normal, list(normals.values()), limits, self._solver.budget.check
            )
            implied = least and weights and _dot(normal, least[0]) > (-row.constant - 1) * least[1]
            if not implied:
                normals[row] = normal
        self._rows = [row for row in self._rows if row in normals]

    def _split(self, bounds: _Bounds) -> None:
        """Follows the point's case of a shadow that is not exact."""
        constants = {row.terms: row.constant for row in self._rows}
        slabs = [
            (row.constant + constants[(-row).terms], row) for row in self._rows if (-row).terms in constants
        ]
        width, slab = min(slabs, key=lambda pair: pair[0], default=(math.inf, None))
        if all(self._value(row) >= 0 for row in _shadow(bounds)):
            self._eliminate(bounds)
        elif slab is not None and width + 1 < bounds.cases:
            self._equations.append(slab - self._value(slab))
        else:
            self._pin(bounds)

    def _pin(self, bounds: _Bounds) -> None:
        """Slides the point to the variable's tightest bound, and keeps the slack that is left."""
        side = min(bounds.lower, bounds.upper, key=lambda rows: sum(size for size, _ in rows))
        size, row = min(side, key=lambda pair: (self._value(pair[1]) // pair[0], pair[0]))
        steps, slack = divmod(self._value(row), size)
        self._point[bounds.variable] -= steps if side is bounds.lower else -steps
        self._equations.append(row - slack)

    def _follow_ray(self) -> bool:
        """Makes a variable of a direction in which no row falls, if there is one. It is then free to go."""
        variables = [bounds.variable for bounds in self._bounds()]
        normals = [[row.coefficient(variable) for variable in variables] for row in self._rows]
        total = [sum(column) for column in zip(*normals, strict=True)]
        check = self._solver.budget.check
        rising, _ = _core.minimize_linear(total, [*normals, total], [0] * len(normals) + [1], check)
        rays = [rising[0]] if rising else _core.null_space(normals, check)
        if not rays:
            return False
        ray = dict(zip(variables, rays[0], strict=True))
        while len(ray := {variable: entry for variable, entry in ray.items() if entry}) > 1:
            least = min(ray, key=lambda variable: abs(ray[variable]))
            for variable in ray:
                if variable is not least:
                    factor = _nearest(ray[variable], ray[least])
                    self._shear(variable, least, factor)
                    ray[variable] -= factor * ray[least]
        return True

    def _optimise(self, variable: Variable) -> bool:
        """If the free terms all pull the variable's rows one way, the best values suit them everywhere."""
        linked: dict[Term, None] = {variable: None}
        rows: list[Linear] = []
        while len(rows) < len(rows := [row for row in self._rows if any(t in linked for t in row.parts)]):
            linked |= {term: None for row in rows for term, _ in self._along(row)}
        goals = {self._along(row) for row in rows if self._along(row) != row.terms}
        if len(goals) > 1:
            return False
        values: Point = {term: self._point[term] for term in linked}
        for goal in goals:
            closed = all_of([nonnegative(row) for row in rows if self._along(row) == row.terms])
            values = self._solver.lowest(-Linear(goal), values, closed)
        for term in linked:
            self._assign(term, number(values[term]))
        return True

    def _reduce_columns(self) -> None:
        """Shears the variables for as long as that makes their coefficients smaller."""
        columns = {b.variable: [row.coefficient(b.variable) for row in self._rows] for b in self._bounds()}
        shorter = True
        while shorter:
            self._solver.budget.check()
            shorter = False
            for variable, other in permutations(columns, 2):
                step, old = columns[variable], columns[other]
                factor = -_nearest(_dot(step, old), _dot(step, step))
                new = [entry + factor * move for entry, move in zip(old, step, strict=True)]
                if _dot(new, new) < _dot(old, old):
                    self._shear(variable, other, factor)
                    columns[other], shorter = new, True

    def _witnesses(self) -> dict[Variable, Linear]:
        values = dict.fromkeys(self._variables, number(0))
        for variable, form in reversed(self._assignments):
            values[variable] = substituted(form, rewritings(form.parts, values))
        return values


def _shadow(bounds: _Bounds) -> list[Linear]:
    return [low * b + high * a - (a - 1) * (b - 1) for a, low in bounds.lower for b, high in bounds.upper]


def _larger(left: Linear, right: Linear) -> Linear:
    return choice(nonnegative(left - right), left, right)


def _nearest(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def _dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum([a * b for a, b in zip(left, right, strict=True)])
