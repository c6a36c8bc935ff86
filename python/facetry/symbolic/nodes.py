"""Terms and formulas as a graph in which equal nodes are one object. `algebra` builds them.

Nothing here recurses, since tools write formulas that nest thousands deep.
"""

import itertools
import math
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping
from functools import reduce
from operator import and_, attrgetter
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
N = TypeVar("N", bound="Node")
#: Each node's value at one point. Formulas may instead have numpy columns of truth values.
Values: TypeAlias = Mapping["Node", Any]
Terms: TypeAlias = tuple[tuple["Term", int], ...]
#: A recursive function written as a generator: it yields each inner call and is sent that call's result.
Recursion: TypeAlias = Generator[Any, Any, T]

_serials = itertools.count()
age, _quantified = attrgetter("serial"), attrgetter("quantified")


class Node:
    """A term or a formula. Its parts are older than itself."""

    __slots__ = ("free", "parts", "quantified", "serial", "users")

    def __init__(self, parts: Iterable["Node"]) -> None:
        self.parts = tuple(parts)
        self.serial = next(_serials)
        sets = [part.free for part in self.parts]
        self.free: frozenset[Variable] = sets[0] if len(sets) == 1 else frozenset().union(*sets)
        self.quantified: bool = any(map(_quantified, self.parts))
        self.users: dict[Hashable, Any] = {}

    def value(self, values: Values) -> Any:
        """This node's value, given those of its parts."""
        raise NotImplementedError


def shared(kind: Callable[..., N], parts: Iterable[Node], *fields: Hashable) -> N:
    """The one node with these fields. Its youngest part remembers it, so no table outlives a run."""
    users, key = max(parts, key=age).users, (kind, *fields)
    node: N | None = users.get(key)
    if node is None:
        node = users[key] = kind(*fields)
    return node


class Term(Node):
    """An integer-valued node."""

    __slots__ = ()


class Linear:
    """A constant plus multiples of terms, oldest term first."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: Terms = (), constant: int = 0) -> None:
        self.terms = terms
        self.constant = constant

    @classmethod
    def of(cls, term: Term) -> "Linear":
        """The term by itself."""
        return cls(((term, 1),))

    @classmethod
    def combine(cls, scaled: Iterable[tuple["Linear", int]], constant: int = 0) -> "Linear":
        """The sum of each form times its factor."""
        sums: dict[Term, int] = {}
        for form, factor in scaled:
            constant += factor * form.constant
            for term, coefficient in form.terms:
                sums[term] = sums.get(term, 0) + factor * coefficient
        return cls(tuple([(term, sums[term]) for term in sorted(sums, key=age) if sums[term]]), constant)

    @property
    def parts(self) -> list[Term]:
        """The terms, without their coefficients."""
        return [term for term, _ in self.terms]

    @property
    def content(self) -> int:
        """The greatest common divisor of the coefficients."""
        return math.gcd(*[coefficient for _, coefficient in self.terms])

    def coefficient(self, term: Term) -> int:
        """The coefficient of a term; zero if it does not occur."""
        for other, coefficient in self.terms:
            if other is term:
                return coefficient
        return 0

    def divided(self, divisor: int) -> "Linear":
        """The floor of the form over a divisor of its content."""
        return Linear(tuple([(term, c // divisor) for term, c in self.terms]), self.constant // divisor)

    def value(self, values: Values) -> Any:
        """The form's value, given those of its terms."""
        return sum([coefficient * values[term] for term, coefficient in self.terms], self.constant)

    def __add__(self, other: "Linear | int") -> "Linear":
        if isinstance(other, int):
            return Linear(self.terms, self.constant + other)
        return Linear.combine([(self, 1), (other, 1)])

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self + -other

    def __neg__(self) -> "Linear":
        return self * -1

    def __mul__(self, factor: int) -> "Linear":
        terms = tuple([(term, c * factor) for term, c in self.terms]) if factor else ()
        return Linear(terms, self.constant * factor)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear) and self.terms == other.terms and self.constant == other.constant

    def __hash__(self) -> int:
        return hash((self.terms, self.constant))


class Variable(Term):
    """An unknown integer. A Boolean one is 0 or 1, and occurs only in the atom `variable >= 1`."""

    __slots__ = ("boolean", "name")

    def __init__(self, name: str, boolean: bool = False) -> None:
        super().__init__(())
        self.name, self.boolean, self.free = name, boolean, frozenset([self])

    def value(self, values: Values) -> Any:
        return values[self]


class Quotient(Term):
    """A form over a constant above 1, rounded down. A remainder is the form less a multiple of this."""

    __slots__ = ("dividend", "divisor")

    def __init__(self, dividend: Linear, divisor: int) -> None:
        super().__init__(dividend.parts)
        self.dividend, self.divisor = dividend, divisor

    def value(self, values: Values) -> Any:
        return self.dividend.value(values) // self.divisor


class Product(Term):
    """Two or more terms multiplied."""

    __slots__ = ()

    def value(self, values: Values) -> Any:
        return math.prod([values[factor] for factor in self.parts])


class Choice(Term):
    """One form where a condition holds, and another elsewhere."""

    __slots__ = ("condition", "otherwise", "then")

    def __init__(self, condition: "Formula", then: Linear, otherwise: Linear) -> None:
        super().__init__([condition, *then.parts, *otherwise.parts])
        self.condition, self.then, self.otherwise = condition, then, otherwise

    @property
    def flag(self) -> Variable | None:
        """The Boolean variable that this counts as 1 or 0, if that is all it does."""
        counts = len(self.parts) == 1 and isinstance(self.condition, Atom)
        return self.condition.flag if counts else None  # type: ignore[attr-defined]

    def value(self, values: Values) -> Any:
        return (self.then if values[self.condition] else self.otherwise).value(values)


class Formula(Node):
    """A Boolean-valued node. There is no disjunction: it is a negated `And`."""

    __slots__ = ()

    def __invert__(self) -> "Formula":
        return shared(Not, [self], self)


class Atom(Formula):
    """`form >= 0` or `form == 0`, with coprime coefficients of which the first is positive."""

    __slots__ = ("cost", "equation", "form")

    def __init__(self, form: Linear, equation: bool) -> None:
        super().__init__(form.parts)
        self.form, self.equation = form, equation
        #: Kept for `measures.cost`.
        self.cost: float | None = None

    @property
    def flag(self) -> Variable | None:
        """The Boolean variable that this atom stands for, if it does."""
        term = self.parts[0]
        return term if isinstance(term, Variable) and term.boolean else None

    def value(self, values: Values) -> Any:
        total = self.form.value(values)
        return total == 0 if self.equation else total >= 0


class Not(Formula):
    """The negation of a formula that is not itself one."""

    __slots__ = ("operand",)

    def __init__(self, operand: Formula) -> None:
        super().__init__([operand])
        self.operand = operand

    def __invert__(self) -> Formula:
        return self.operand

    def value(self, values: Values) -> Any:
        return values[self.operand] ^ True


class And(Formula):
    """A conjunction, oldest operand first."""

    __slots__ = ()
    parts: tuple[Formula, ...]

    def value(self, values: Values) -> Any:
        return reduce(and_, [values[part] for part in self.parts], True)


class Xor(Formula):
    """Exactly one of two formulas."""

    __slots__ = ()
    parts: tuple[Formula, ...]

    def value(self, values: Values) -> Any:
        return values[self.parts[0]] ^ values[self.parts[1]]


class Exists(Formula):
    """Some values of the variables make the body true."""

    __slots__ = ("body", "variables")

    def __init__(self, variables: tuple[Variable, ...], body: Formula) -> None:
        super().__init__([body])
        self.variables, self.body = variables, body
        self.free, self.quantified = body.free.difference(variables), True


TRUE: Formula = And(())
FALSE = ~TRUE


def descendants(roots: Iterable[Node], wanted: Callable[[Node], object] = bool) -> list[Node]:
    """The wanted nodes that the roots reach through wanted nodes, each after its parts."""
    found = {root for root in roots if wanted(root)}
    pending = list(found)
    while pending:
        for part in pending.pop().parts:
            if part not in found and wanted(part):
                found.add(part)
                pending.append(part)
    return sorted(found, key=age)


def atom_of(formula: Formula) -> Atom | None:
    """The atom that a literal asserts or denies."""
    atom = formula.operand if isinstance(formula, Not) else formula
    return atom if isinstance(atom, Atom) else None


def atoms_of(*formulas: Formula) -> list[Atom]:
    """The distinct atoms, oldest first."""
    return [node for node in descendants(formulas) if isinstance(node, Atom)]


def evaluate(roots: Iterable[Node], values: dict[Node, Any]) -> dict[Node, Any]:
    """Extends `values`, which holds the free variables, to every node under the quantifier-free roots."""
    for node in descendants(roots, lambda node: node not in values):
        values[node] = node.value(values)
    return values


def unwind(call: Recursion[T]) -> T:
    """Runs a recursion on the heap, so that Python's stack does not limit its depth."""
    stack: list[Recursion[Any]] = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result  # type: ignore[no-any-return]
