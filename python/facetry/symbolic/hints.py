"""Atoms and directions that a short rule may be made of. They are guesses: nothing here is trusted."""

import math
from collections.abc import Iterable
from itertools import combinations, islice, product

from facetry.symbolic.algebra import nonnegative, zero
from facetry.symbolic.choices import choices_in
from facetry.symbolic.measures import cost
from facetry.symbolic.nodes import (
    Atom,
    Formula,
    Linear,
    Quotient,
    Term,
    Terms,
    Variable,
    age,
    atom_of,
    descendants,
)
from facetry.symbolic.shapes import writable
from facetry.symbolic.spelling import plainest

#: With few variables, the sum and the difference of each two are worth a try.
_FEW_VARIABLES = 5
_MAX_MODULI = 8
_MAX_CYCLES = 96


class Hints:
    """`directions` are forms whose bounds are left for the data to show; each has its cost."""

    def __init__(self, variables: list[Variable]) -> None:
        self.atoms: dict[Atom, float] = {}
        self.directions: dict[Terms, float] = {}
        #: The directions whose remainders are worth a look.
        self.periodic: dict[Terms, None] = {}
        self._moduli: dict[int, None] = {}
        self._divided: set[Variable] = set()
        self._pairs: list[Terms] = []
        numbers = [Linear.of(variable) for variable in variables if not variable.boolean]
        for form in numbers:
            self.periodic[self._add_direction(form)] = None
        for first, second in combinations(numbers, 2) if len(numbers) <= _FEW_VARIABLES else ():
            self._pairs += [self._add_direction(first - second), self._add_direction(first + second)]

    def cycles(self) -> list[tuple[Terms, int]]:
        """Directions with moduli, whose remainders may keep to a window."""
        seen = list(islice(self._moduli, _MAX_MODULI))
        moduli = dict.fromkeys([*seen, math.lcm(*seen), *[math.lcm(*pair) for pair in combinations(seen, 2)]])
        total = tuple([(variable, 1) for variable in sorted(self._divided, key=age) if not variable.boolean])
        directions = [
            terms
            for terms in dict.fromkeys([*self.periodic, *self._pairs, total])
            if terms and all(term.free <= self._divided for term, _ in terms)
        ]
        return [(terms, modulus) for modulus, terms in islice(product(moduli, directions), _MAX_CYCLES)]

    def add(self, formula: Formula) -> None:
        """Adds the atom of a literal; anything else is passed over."""
        atom = atom_of(formula)
        if atom is not None and atom not in self.atoms and writable(atom):
            self.atoms[atom] = cost(atom)
            if not atom.flag:
                self._add_direction(atom.form)

    def add_with_kin(self, atoms: Iterable[Atom]) -> None:
        """Adds the atoms, and the plainer ones that they suggest."""
        for atom in atoms:
            if atom in self.atoms or choices_in(atom):
                continue
            self.add(atom)
            if atom.flag:
                continue
            for form in atom.form, atom.form + 1:
                if not atom.equation and all(atom_of(nonnegative(form - k)) in self.atoms for k in (0, 1)):
                    self.add(zero(form))
            if any(isinstance(part, Quotient) for part in atom.parts):
                self._look_through_quotients(atom)

    def add_equations(self, equations: list[Linear]) -> None:
        """Adds forms that are zero throughout a set, and the plainest spelling of each direction on it."""
        for equation in equations:
            self.add(zero(_plainest(equation, [other for other in equations if other is not equation])))
        for terms in list(self.directions) if equations else ():
            self._add_direction(_plainest(Linear(terms), equations))

    def _add_direction(self, form: Linear) -> Terms:
        atom = atom_of(zero(Linear(form.terms)))
        if atom is None or not writable(atom):
            return ()
        if atom.form.terms not in self.directions:
            self.directions[atom.form.terms] = cost(atom)
        return atom.form.terms

    def _look_through_quotients(self, atom: Atom) -> None:
        self._add_direction(_unrounded(atom.form))
        self.add(spelled := plainest(atom))
        for node in descendants([atom, spelled]):
            if isinstance(node, Quotient):
                self._moduli[node.divisor] = None
                self._divided |= node.free
                for form in node.dividend, _unrounded(node.dividend):
                    if terms := self._add_direction(form):
                        self.periodic[terms] = None


def _unrounded(form: Linear) -> Linear:
    """A positive multiple of the form, were its divisions exact."""
    while quotients := [(term, c) for term, c in form.terms if isinstance(term, Quotient)]:
        term, coefficient = quotients[-1]
        form = (form - Linear.of(term) * coefficient) * term.divisor + term.dividend * coefficient
    return form


def _plainest(form: Linear, equations: list[Linear]) -> Linear:
    """The form after using the equations to cancel terms, for as long as that makes it cheaper."""

    def price(candidate: Linear) -> float:
        atom = atom_of(zero(Linear(candidate.terms)))
        return math.inf if atom is None else cost(atom)

    def without(term: Term, equation: Linear) -> Linear:
        return form * equation.coefficient(term) - equation * form.coefficient(term)

    while True:
        options = [
            without(t, equation) for equation in equations for t in equation.parts if form.coefficient(t)
        ]
        best = min([form, *options], key=price)
        if best is form:
            return form
        form = best
