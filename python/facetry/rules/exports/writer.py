"""Words a rule as a person would: ranges, sets of categories, `x >= y`, round constants."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from facetry.exact import Exact
from facetry.rules.exports.units import in_units
from facetry.rules.formulas import literal
from facetry.rules.terms import Comparison, Formula, Polynomial, is_dense, span, variables_in
from facetry.space import Boolean, Category, Number, Space

_MIRRORED = {">=": "<=", "<=": ">=", ">": "<", "<": ">", "==": "==", "!=": "!="}
#: A strict comparison is preferred if its bound is a multiple of this: `x < 500`, not `x <= 499`.
_ROUND = 100


class _Side(NamedTuple):
    """`polynomial operator value` in users' units, and an equivalent that reads better alone."""

    polynomial: Polynomial
    operator: str
    value: Exact
    alone: tuple[str, Exact] | None = None


def distinct_names(names: Sequence[str], spelled: Sequence[str], reserved: Iterable[str] = ()) -> list[str]:
    """The spellings of names, with underscores added to those that clash. Unchanged names go first."""
    taken, chosen = set(reserved), list(spelled)
    for index in sorted(range(len(names)), key=lambda index: names[index] != spelled[index]):
        while chosen[index] in taken:
            chosen[index] += "_"
        taken.add(chosen[index])
    return chosen


def negated(polynomial: Polynomial) -> Polynomial:
    """Minus the polynomial."""
    return tuple([(-c, monomial) for c, monomial in polynomial])


def lone(polynomial: Polynomial) -> int | None:
    """The variable, if the polynomial is nothing more."""
    coefficient, monomial = polynomial[0]
    alone = len(polynomial) == len(monomial) == coefficient == 1
    return monomial[0] if alone and isinstance(monomial[0], int) else None


class Writer(ABC):
    """A language spells the parts; `write` chooses and assembles them."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @abstractmethod
    def constant(self, value: bool) -> str:
        """A rule that is always true or always false."""

    @abstractmethod
    def flag(self, variable: int, value: bool) -> str:
        """A Boolean variable has this value."""

    @abstractmethod
    def among(self, variable: int, categories: list[Any], inside: bool) -> str:
        """A categorical variable is, or is not, one of these."""

    @abstractmethod
    def compare(self, left: Polynomial, operator: str, right: Polynomial, constant: Exact) -> str:
        """`left operator right` or, if `right` is empty, `left operator constant`."""

    @abstractmethod
    def between(self, low: Exact, first: str, middle: Polynomial, second: str, high: Exact) -> str:
        """`low first middle second high`, each operator `<` or `<=`."""

    @abstractmethod
    def gate(self, name: str, operands: list[str]) -> str:
        """The `and`, `or` or `xor` of two or more operands."""

    def nested(self, text: str) -> str:
        """A gate as an operand of another."""
        return f"({text})"

    def has_fractions(self, polynomial: Polynomial) -> bool:
        """Whether a variable of the polynomial takes values that are not integers."""
        if self.space.plain:
            return False
        variables = (self.space.variables[index] for index in variables_in(polynomial))
        return any(isinstance(variable, Number) and not variable.whole for variable in variables)

    def write(self, comparisons: Sequence[Any], formula: Formula, inner: bool = False) -> str:
        """The text of a formula over normal comparisons."""
        if type(formula) is bool:
            return self.constant(formula)
        name, *operands = ("and", formula) if literal(formula) else formula
        groups: dict[Any, list[Any]] = {}
        for place, operand in enumerate(operands):
            leaf = literal(operand)
            if leaf is None:
                groups[place] = [self.write(comparisons, operand, inner=True)]
                continue
            comparison, asserted = comparisons[leaf[0]], leaf[1]
            index = lone(comparison.polynomial)
            variable = None if index is None else self.space.variables[index]
            if index is not None and isinstance(variable, Boolean):
                groups[place] = [self.flag(index, asserted)]
            elif isinstance(variable, Category):
                joins = name != "xor" and asserted == (name == "or")
                key = "category", index, asserted, joins or ~place
                groups.setdefault(key, []).append(variable.decode(comparison.bound))
            else:
                side = self._side(comparison, asserted)
                joins = name == "and" and comparison.relation == ">="
                groups.setdefault(("range", side.polynomial, joins or ~place), []).append(side)
        parts: list[str] = []
        for key, group in groups.items():
            if isinstance(key, int):
                parts += group
            else:
                parts += [self.among(key[1], group, key[2])] if key[0] == "category" else self._bounds(group)
        if len(parts) == 1:
            return parts[0]
        return self.nested(self.gate(name, parts)) if inner else self.gate(name, parts)

    def _side(self, comparison: Comparison, asserted: bool) -> _Side:
        polynomial, relation, bound = comparison
        measured = in_units(self.space, polynomial)
        shown, value = measured.polynomial, measured.value
        if relation == "==":
            return _Side(shown, "==" if asserted else "!=", value(bound))
        if is_dense(self.space, polynomial):
            operator = ">=" if asserted else "<"
            if shown[0][0] < 0:
                return _Side(negated(shown), _MIRRORED[operator], -value(bound))
            return _Side(shown, operator, value(bound))
        operator, inside, outside = (">=", bound, bound - 1) if asserted else ("<=", bound - 1, bound)
        alone = None
        if len(polynomial) == 1 and inside == span(self.space, polynomial)[asserted]:
            alone = "==", value(inside)
        elif outside % _ROUND == 0:
            alone = operator[0], value(outside)
        return _Side(shown, operator, value(inside), alone)

    def _bounds(self, sides: list[_Side]) -> list[str]:
        sides.sort(key=lambda side: side.operator, reverse=True)
        if [side.operator[0] for side in sides] == [">", "<"]:
            low, high = sides
            return [
                self.between(low.value, _MIRRORED[low.operator], low.polynomial, high.operator, high.value)
            ]
        return [self._comparison(side.polynomial, *(side.alone or side[1:3])) for side in sides]

    def _comparison(self, polynomial: Polynomial, operator: str, value: Exact) -> str:
        added = tuple([product for product in polynomial if product[0] > 0])
        taken = negated(tuple([product for product in polynomial if product[0] < 0]))
        if not taken:
            return self.compare(polynomial, operator, (), value)
        if value == 0:
            return self.compare(added, operator, taken, 0)
        if value < 0:
            added, taken, operator, value = taken, added, _MIRRORED[operator], -value
        return self.compare(added + negated(taken), operator, (), value)
