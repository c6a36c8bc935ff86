"""Atoms and directions that a short rule may be made of. They are guesses: nothing here is trusted."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

from facetry.symbolic.algebra import nonnegative, remainder, zero
from facetry.symbolic.choices import choices_in
from facetry.symbolic.measures import cost
from facetry.symbolic.nodes import (
    Atom,
    Formula,
    Linear,
    Not,
    Quotient,
    Term,
    Terms,
    Variable,
    descendants,
)

#: With few variables, the sum and the difference of each two are worth a try.
_FEW_VARIABLES = 5


class Hints:
    """`directions` are forms whose bounds are left for the data to show; each has its cost."""

    def __init__(self, variables: list[Variable]) -> None:
        self.atoms: dict[Atom, float] = {}
        self.directions: dict[Terms, float] = {}
        #: The directions whose remainders are worth a look.
        self.periodic: dict[Terms, None] = {}
        numbers = [Linear.of(variable) for variable in variables if not variable.boolean]
        for form in numbers:
            self.periodic[self._add_direction(form)] = None
        for first, second in combinations(numbers, 2) if len(numbers) <= _FEW_VARIABLES else ():
            self._add_direction(first - second)
            self._add_direction(first + second)

    def add(self, formula: Formula) -> None:
        """Adds the atom of a literal; anything else is passed over."""
        atom = atom_of(formula)
        if atom is not None and atom not in self.atoms and not choices_in(atom):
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
        if atom is None:
            return ()
        if atom.form.terms not in self.directions:
            self.directions[atom.form.terms] = cost(atom)
        return atom.form.terms

    def _look_through_quotients(self, atom: Atom) -> None:
        unrounded = _unrounded(atom.form)
        self._add_direction(unrounded)
        for node in descendants(atom.parts):
            if isinstance(node, Quotient):
                for form in node.dividend, _unrounded(node.dividend):
                    if terms := self._add_direction(form):
                        self.periodic[terms] = None
        quotients = [part for part in atom.parts if isinstance(part, Quotient)]
        if atom.equation and len(quotients) == 1 and not unrounded.terms:
            modulus = atom.form.coefficient(quotients[0])
            for spelling in congruences(atom.form - Linear.of(quotients[0]) * modulus, abs(modulus)):
                self.add(spelling)


def atom_of(formula: Formula) -> Atom | None:
    """The atom that a literal asserts or denies."""
    atom = formula.operand if isinstance(formula, Not) else formula
    return atom if isinstance(atom, Atom) else None


def congruences(form: Linear, modulus: int) -> Iterator[Formula]:
    """Ways to say that the modulus divides the form: as it is, and with each coefficient turned into 1."""
    units = [pow(c, -1, modulus) for _, c in form.terms if math.gcd(c, modulus) == 1]
    for unit in dict.fromkeys([1, *units]):
        middle = (modulus - 1) // 2
        scaled = Linear.combine(
            [(Linear.of(t), (c * unit + middle) % modulus - middle) for t, c in form.terms]
        )
        sign = -1 if scaled.terms and scaled.terms[0][1] < 0 else 1
        yield zero(remainder(scaled * sign, modulus) - (-form.constant * unit * sign) % modulus)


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
