"""One case of a quantifier's shadow: a formula without its variables, true at a point where the body is."""

from collections.abc import Iterator

from facetry.symbolic.algebra import factors_of, number, replace, substituted
from facetry.symbolic.choices import made_at
from facetry.symbolic.definitions import Case, solutions
from facetry.symbolic.implicant import implicant
from facetry.symbolic.measures import degree_of
from facetry.symbolic.nodes import Formula, Linear, Product, Variable, age, atoms_of, descendants, evaluate
from facetry.symbolic.projection import project
from facetry.symbolic.solver import Point, Solver

#: So few cases are left as conjunctions, whose atoms are the plainer.
_FEW_CASES = 8
_MAX_TRIED_VALUES = 12


class Cases:
    """The cases that have been found for one quantifier."""

    def __init__(self, variables: list[Variable], body: Formula, solver: Solver) -> None:
        self._variables, self._body, self._solver = variables, body, solver
        self._solutions: set[Formula] = set()
        self.found: list[Case] = []

    def add(self, point: Point) -> Formula:
        """Finds a case that holds the point. When the same values serve twice, it is all that they serve."""
        linear = self._linear(point)
        variables = [variable for variable in self._variables if variable in linear.free]
        system = implicant(linear, variables, evaluate([linear], point))
        cube, witnesses = project(system, point, self._solver)
        case = Case(cube, replace(linear, witnesses))
        if len(self.found) >= _FEW_CASES:
            made = made_at([part for form in witnesses.values() for part in form.parts], point)
            solved = replace(linear, {v: substituted(form, made) for v, form in witnesses.items()})
            if solved in self._solutions:
                case = Case(solved, solved)
            self._solutions.add(solved)
        self.found.append(case)
        return case.formula

    def _linear(self, point: Point) -> Formula:
        """The body with values, right at the point, for the Booleans and for the variables in products."""
        body = replace(self._body, {v: number(point[v]) for v in self._variables if v.boolean})
        bound = frozenset(self._variables)
        while True:
            products = [node for node in descendants([body]) if isinstance(node, Product)]
            factors = {v for node in products for factor in factors_of(node) for v in factor.free & bound}
            if not factors:
                return body
            variable = min(factors, key=age)
            options = (replace(body, {variable: value}) for value in _values(variable, body, point))
            body = next(option for option in options if evaluate([option], point)[option])


def _values(variable: Variable, body: Formula, point: Point) -> Iterator[Linear]:
    """Values to try: the variable's bounds, which serve many points, and last its own at the point."""
    degree = degree_of(body)
    edges = [
        value + step
        for atom in atoms_of(body)
        for _, value in solutions(atom, frozenset([variable]), degree)
        for step in ((0,) if atom.equation else (0, -atom.form.coefficient(variable)))
    ]
    yield from sorted(edges, key=lambda value: not value.terms)[:_MAX_TRIED_VALUES]
    yield number(point[variable])
