"""The normal form of a rule: each comparison has one spelling, shared with its negation."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from facetry.errors import InputError
from facetry.rules.formulas import evaluate, gate, leaves, literal, negation, substitute
from facetry.rules.terms import (
    Comparison,
    Division,
    Formula,
    Monomial,
    Polynomial,
    Shape,
    Term,
    dividend,
    is_dense,
    span,
    term_value,
    variables_in,
)
from facetry.space import Category, Space

Products: TypeAlias = Iterable[tuple[Any, Sequence[Term]]]


def normalise(
    space: Space, shape: Shape, terms: Sequence[Term] | None
) -> tuple[tuple[Comparison, ...], Formula]:
    """The distinct comparisons of a shape in the order of their use, and its formula over them."""
    atoms, formula = shape
    builder = _Builder(space)
    built: dict[int, Formula] = {}
    for index in dict.fromkeys(leaves(formula)):
        products, relation, bound = atoms[index]
        if relation not in (">=", "=="):
            raise InputError(f"an atom's relation is {relation!r}; expected '>=' or '=='")
        if terms is not None:
            products = [
                (c, [terms[t] if isinstance(t, int) else t for t in monomial]) for c, monomial in products
            ]
        built[index] = builder.compare(products, relation, int(bound))
    formula = builder.shorten(substitute(formula, built.__getitem__))
    place = {index: position for position, index in enumerate(dict.fromkeys(leaves(formula)))}
    return tuple(builder.comparisons[index] for index in place), _renumbered(formula, place)


def _renumbered(formula: Formula, place: dict[int, int]) -> Formula:
    return substitute(formula, place.__getitem__, lambda name, operands: (name, *operands))


def _term_order(term: Term) -> tuple[Any, ...]:
    if isinstance(term, Division):
        form = tuple((_term_order(inner), coefficient) for coefficient, inner in term.form)
        return 1, form, term.constant, term.divisor, term.operator
    return 0, term


def _monomial_order(product: tuple[int, Monomial]) -> tuple[Any, ...]:
    return -len(product[1]), [_term_order(term) for term in product[1]]


def collect(products: Products) -> tuple[Polynomial, Any]:
    """Like monomials added up, highest degree first and then in the space's order; and the constant."""
    sums: dict[Monomial, Any] = {}
    for coefficient, factors in products:
        monomial = tuple(sorted(factors, key=_term_order) if len(factors) > 1 else factors)
        sums[monomial] = sums.get(monomial, 0) + coefficient
    constant = sums.pop((), 0)
    return tuple(sorted([(c, monomial) for monomial, c in sums.items() if c], key=_monomial_order)), constant


class _Builder:
    """Numbers the distinct comparisons of one rule."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._categorical = {i: v for i, v in enumerate(space.variables) if isinstance(v, Category)}
        self._indices: dict[Comparison, int] = {}
        self._uses: Counter[int] = Counter()
        self.comparisons: list[Comparison] = []

    def compare(self, products: Products, relation: str, bound: int) -> Formula:
        """A formula over normal comparisons that means the same as this one."""
        polynomial, constant = _reduced(products, {})
        bound -= constant
        low, high = span(self._space, polynomial)
        if high is not None and bound > high:
            return False
        if low is not None and (bound < low or bound == low == high):
            return relation == ">=" or bound == low
        if self._categorical:
            for variable in variables_in(polynomial):
                if variable in self._categorical:
                    return self._by_category(variable, Comparison(polynomial, relation, bound))
        if is_dense(self._space, polynomial):
            return self._dense(polynomial, relation, bound)
        if relation == ">=":
            return True if bound == low else self._at_least(polynomial, bound)
        if bound == high:
            return self._at_least(polynomial, bound)
        if bound == low:
            return negation(self._at_least(polynomial, bound + 1))
        divisor = math.gcd(*(c for c, _ in polynomial)) * (1 if polynomial[0][0] > 0 else -1)
        return False if bound % divisor else self._leaf(_divided(polynomial, divisor), "==", bound // divisor)

    def _at_least(self, polynomial: Polynomial, bound: int) -> Formula:
        divisor = math.gcd(*(c for c, _ in polynomial))
        bound = -(-bound // divisor)
        if polynomial[0][0] > 0:
            return self._leaf(_divided(polynomial, divisor), ">=", bound)
        return "not", self._leaf(_divided(polynomial, -divisor), ">=", 1 - bound)

    def _dense(self, polynomial: Polynomial, relation: str, bound: int) -> Formula:
        """Between the integers a bound cannot be rounded, and `<=` is not the negation of any `>=`."""
        divisions = (t for _, monomial in polynomial for t in monomial if isinstance(t, Division))
        if any(is_dense(self._space, dividend(division)) for division in divisions):
            raise InputError("// and % need variables with a step, not ones that take any number")
        divisor = math.gcd(bound, *(c for c, _ in polynomial))
        if relation == "==" and polynomial[0][0] < 0:
            divisor = -divisor
        return self._leaf(_divided(polynomial, divisor), relation, bound // divisor)

    def _leaf(self, polynomial: Polynomial, relation: str, bound: int) -> int:
        comparison = Comparison(polynomial, relation, bound)
        index = self._indices.setdefault(comparison, len(self.comparisons))
        if index == len(self.comparisons):
            self.comparisons.append(comparison)
        return index

    def _by_category(self, variable: int, comparison: Comparison) -> Formula:
        """Categories have no arithmetic, so a comparison that does some becomes a list of cases."""
        polynomial, relation, bound = comparison
        cases: dict[tuple[type, Formula], set[int]] = {}
        for code in range(self._categorical[variable].high + 1):
            rest, constant = _reduced(polynomial, {variable: code})
            case = self.compare(rest, relation, bound - constant)
            cases.setdefault((type(case), case), set()).add(code)  # the type tells True from atom 1
        return gate(
            "or", [gate("and", [self._among(variable, codes), case]) for (_, case), codes in cases.items()]
        )

    def _among(self, variable: int, codes: set[int]) -> Formula:
        others = set(range(self._categorical[variable].high + 1)) - codes
        if len(codes) > len(others) or (len(codes) == len(others) and 0 in codes):
            return negation(self._among(variable, others))
        return gate("or", [self._leaf(((1, (variable,)),), "==", code) for code in sorted(codes)])

    def shorten(self, formula: Formula) -> Formula:
        """Joins sibling tests of one category, and sibling bounds that leave a single value."""
        self._uses = Counter(leaves(formula))
        return substitute(formula, lambda index: index, self._join)

    def _join(self, name: str, operands: list[Formula]) -> Formula:
        joined = gate(name, operands)
        if type(joined) is not tuple or joined[0] != name:
            return joined
        operands = self._with_equations(name, list(joined[1:]))
        return gate(name, self._with_category_sets(name, operands) if self._categorical else operands)

    def _with_equations(self, name: str, operands: list[Formula]) -> list[Formula]:
        places = {
            leaf[0]: (place, leaf[1]) for place, operand in enumerate(operands) if (leaf := literal(operand))
        }
        for lower in list(places):
            polynomial, relation, bound = self.comparisons[lower]
            # Between the integers, "at most" is an atom of its own and no negation of "at least one more".
            dense = is_dense(self._space, polynomial)
            limit = (_divided(polynomial, -1), ">=", -bound) if dense else (polynomial, ">=", bound + 1)
            upper = self._indices.get(Comparison(*limit), -1)
            if relation != ">=" or lower not in places or upper not in places or polynomial[0][0] < 0:
                continue
            (first, lower_sign), (second, upper_sign) = places[lower], places[upper]
            upper_sign ^= dense
            equal = lower_sign == upper_sign if name == "xor" else name == "and"
            encloses = name == "xor" or (lower_sign, upper_sign) == (equal, not equal)
            if encloses and 1 in (self._uses[lower], self._uses[upper]):  # else it would be one atom more
                equation = self._leaf(polynomial, "==", bound)
                operands[first], operands[second] = equation if equal else ("not", equation), name == "and"
                del places[lower], places[upper]
        return operands

    def _with_category_sets(self, name: str, operands: list[Formula]) -> list[Formula]:
        groups: dict[int, list[Formula]] = {}
        for place, operand in enumerate(operands):
            tested = {
                v for index in leaves(operand) for v in variables_in(self.comparisons[index].polynomial)
            }
            alone = len(tested) == 1 and tested <= self._categorical.keys()
            groups.setdefault(tested.pop() if alone else ~place, []).append(operand)
        return [group[0] if key < 0 else self._as_set(key, (name, *group)) for key, group in groups.items()]

    def _as_set(self, variable: int, formula: Formula) -> Formula:
        codes = range(self._categorical[variable].high + 1)
        signs = ([comparison.bound == code for comparison in self.comparisons] for code in codes)
        return self._among(
            variable, {code for code, row in zip(codes, signs, strict=True) if evaluate(formula, row)}
        )


def _divided(polynomial: Polynomial, divisor: int) -> Polynomial:
    return polynomial if divisor == 1 else tuple([(c // divisor, monomial) for c, monomial in polynomial])


def _reduced(products: Products, pinned: Mapping[int, int]) -> tuple[Polynomial, int]:
    """As `collect`, also inside divisions, with some variables set to a code."""
    reduced = []
    for coefficient, monomial in products:
        product, factors = int(coefficient), []
        for term in monomial:
            if isinstance(term, Division):
                if term.divisor <= 0:
                    raise InputError(f"a divisor is {term.divisor}; expected a positive integer")
                form, constant = _reduced(dividend(term), pinned)
                term = term._replace(form=tuple((c, inner) for c, (inner,) in form), constant=constant)
                known = not form
            else:
                known = term in pinned
            if known:
                product *= term_value(term, pinned)
            else:
                factors.append(term)
        reduced.append((product, factors))
    return collect(reduced)
