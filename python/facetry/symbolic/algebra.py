"""Builds terms and formulas in normal form. Every rewriting here is an identity of the integers."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from facetry.symbolic.nodes import (
    FALSE,
    TRUE,
    And,
    Atom,
    Choice,
    Exists,
    Formula,
    Linear,
    Node,
    Not,
    Product,
    Quotient,
    Term,
    Variable,
    Xor,
    age,
    descendants,
    shared,
)


def number(value: int) -> Linear:
    """A constant."""
    return Linear((), value)


def quotient(form: Linear, divisor: int) -> Linear:
    """`form // divisor`, for a positive divisor."""
    whole = Linear(tuple([(term, c // divisor) for term, c in form.terms if c % divisor == 0]))
    rest = Linear(tuple([(term, c) for term, c in form.terms if c % divisor]), form.constant % divisor)
    whole += form.constant // divisor
    if not rest.terms:
        return whole
    if rest.terms[0][1] < 0:
        return whole - quotient(-rest + (divisor - 1), divisor)
    common = math.gcd(rest.content, divisor)
    return whole + Linear.of(shared(Quotient, rest.parts, rest.divided(common), divisor // common))


def remainder(form: Linear, divisor: int) -> Linear:
    """`form % divisor`, for a positive divisor."""
    return form - quotient(form, divisor) * divisor


def without_quotient(form: Linear, term: Quotient) -> Linear:
    """A form whose floor over the term's divisor is this one, in which the term's coefficient is 1 or -1."""
    sign = form.coefficient(term)
    rest = (form - Linear.of(term) * sign) * term.divisor
    return rest + term.dividend if sign > 0 else rest - term.dividend + (term.divisor - 1)


def remainders_in(form: Linear) -> tuple[Linear, list[tuple[Quotient, int]]]:
    """What is left of the form, and multiples of its quotients' remainders, where those are shorter."""
    remainders: list[tuple[Quotient, int]] = []
    tried: set[Term] = set()
    while quotients := [term for term in form.parts if isinstance(term, Quotient) and term not in tried]:
        tried.add(term := quotients[-1])
        times, rest = divmod(form.coefficient(term), term.divisor)
        shorter = form if rest else form + (term.dividend - Linear.of(term) * term.divisor) * times
        if len(shorter.terms) + 1 < len(form.terms):
            form = shorter
            remainders.append((term, -times))
    return form, remainders


def product(left: Linear, right: Linear) -> Linear:
    """`left * right`, multiplied out."""
    scaled = [(Linear(left.terms), right.constant), (right, left.constant)]
    for first, a in left.terms:
        for second, b in right.terms:
            factors = tuple(sorted(factors_of(first) + factors_of(second), key=age))
            scaled.append((Linear.of(shared(Product, factors, factors)), a * b))
    return Linear.combine(scaled)


def factors_of(term: Term) -> tuple[Any, ...]:
    """The factors of a product; any other term is its own."""
    return term.parts if isinstance(term, Product) else (term,)


def choice(condition: Formula, then: Linear, otherwise: Linear) -> Linear:
    """`then if condition else otherwise`."""
    if isinstance(condition, Not):
        condition, then, otherwise = ~condition, otherwise, then
    if condition is TRUE or then == otherwise:
        return then
    if then.terms == otherwise.terms:
        step = shared(Choice, [condition], condition, number(1), number(0))
        return otherwise + Linear.of(step) * (then.constant - otherwise.constant)
    return Linear.of(shared(Choice, [condition, *then.parts, *otherwise.parts], condition, then, otherwise))


def truth(value: bool) -> Formula:
    """A constant."""
    return TRUE if value else FALSE


def flag(variable: Variable) -> Formula:
    """A Boolean variable as a formula."""
    return nonnegative(Linear.of(variable) - 1)


def nonnegative(form: Linear) -> Formula:
    """`form >= 0`."""
    while form.terms:
        form = form.divided(form.content)
        quotients = [(term, c) for term, c in form.terms if isinstance(term, Quotient)]
        if len(quotients) != 1 or abs(quotients[0][1]) != 1:
            if form.terms[0][1] > 0:
                return _atom(form, False)
            return ~_atom(-form - 1, False)
        form = without_quotient(form, quotients[0][0])
    return truth(form.constant >= 0)


def zero(form: Linear) -> Formula:
    """`form == 0`."""
    if not form.terms or form.constant % form.content:
        return truth(form.constant == 0)
    return _atom(form.divided(form.content * (1 if form.terms[0][1] > 0 else -1)), True)


def _atom(form: Linear, equation: bool) -> Formula:
    term = form.terms[0][0]
    if len(form.terms) == 1 and isinstance(term, Choice) and not term.then.terms + term.otherwise.terms:
        values = [side.constant + form.constant for side in (term.then, term.otherwise)]
        return branch(term.condition, *[truth(value == 0 if equation else value >= 0) for value in values])
    return shared(Atom, form.parts, form, equation)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    """The operands of a conjunction; any other formula is its own."""
    return formula.parts if isinstance(formula, And) else (formula,)


def disjuncts(formula: Formula) -> list[Formula]:
    """The operands of a disjunction; any other formula is its own."""
    return [~part for part in conjuncts(~formula)]


def all_of(operands: Iterable[Formula]) -> Formula:
    """The conjunction."""
    parts = {part: None for operand in operands for part in conjuncts(operand)}
    if FALSE in parts or any(isinstance(part, Not) and part.operand in parts for part in parts):
        return FALSE
    return shared(And, parts, tuple(sorted(parts, key=age))) if len(parts) > 1 else next(iter(parts), TRUE)


def any_of(operands: Iterable[Formula]) -> Formula:
    """The disjunction."""
    return ~all_of([~operand for operand in operands])


def independent(formulas: Iterable[Formula], variables: frozenset[Variable]) -> list[list[Formula]]:
    """The formulas in groups that share none of the variables."""
    leaders: dict[Node, Node] = {}

    def leader(node: Node) -> Node:
        while (above := leaders.get(node, node)) is not node:
            leaders[node] = leaders.get(above, above)
            node = above
        return node

    distinct = list(dict.fromkeys(formulas))
    for formula in distinct:
        for variable in formula.free & variables:
            leaders[leader(variable)] = leader(formula)
    groups: dict[Node, list[Formula]] = {}
    for formula in distinct:
        groups.setdefault(leader(formula), []).append(formula)
    return list(groups.values())


def differ(left: Formula, right: Formula) -> Formula:
    """The exclusive or."""
    flipped = isinstance(left, Not) != isinstance(right, Not)
    left, right = sorted([~side if isinstance(side, Not) else side for side in (left, right)], key=age)
    plain = FALSE if left is right else ~right if left is TRUE else shared(Xor, [right], (left, right))
    return ~plain if flipped else plain


def branch(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    """`then if condition else otherwise`."""
    if then is otherwise:
        return then
    if then is ~otherwise:
        return differ(condition, otherwise)
    if TRUE in (then, otherwise):
        return any_of([condition, otherwise] if then is TRUE else [~condition, then])
    return any_of([all_of([condition, then]), all_of([~condition, otherwise])])


def exists(variables: Iterable[Variable], body: Formula) -> Formula:
    """Whether some values of the variables make the body true."""
    used = tuple([variable for variable in dict.fromkeys(variables) if variable in body.free])
    return shared(Exists, [body], used, body) if used else body


def substituted(form: Linear, new: Mapping[Any, Any]) -> Linear:
    """The form with some of its own terms replaced by forms."""
    scaled = [(new[term] if term in new else Linear.of(term), c) for term, c in form.terms]
    return Linear.combine(scaled, form.constant)


def rebuilt(node: Node, new: Mapping[Any, Any]) -> Any:
    """The node with some of its own parts replaced: a form for a term, else a formula."""
    match node:
        case Atom():
            return (zero if node.equation else nonnegative)(substituted(node.form, new))
        case Not():
            return ~new.get(node.operand, node.operand)
        case And():
            return all_of([new.get(part, part) for part in node.parts])
        case Xor():
            return differ(*[new.get(part, part) for part in node.parts])
        case Exists():
            return exists(node.variables, new.get(node.body, node.body))
        case Quotient():
            return quotient(substituted(node.dividend, new), node.divisor)
        case Choice():
            condition = new.get(node.condition, node.condition)
            return choice(condition, substituted(node.then, new), substituted(node.otherwise, new))
        case Product():
            result = number(1)
            for factor in factors_of(node):
                result = product(result, substituted(Linear.of(factor), new))
            return result
    assert isinstance(node, Variable)
    return Linear.of(node)


def rewritings(roots: Iterable[Node], given: Mapping[Any, Any]) -> dict[Any, Any]:
    """What each node under the roots becomes when the given ones are replaced, if it changes."""
    new = dict(given)
    for node in descendants(roots, lambda node: node not in given):
        if not new.keys().isdisjoint(node.parts):
            new[node] = rebuilt(node, new)
    return new


def replace(formula: Formula, given: Mapping[Any, Any]) -> Formula:
    """The formula with the given nodes replaced throughout."""
    result: Formula = rewritings([formula], given).get(formula, formula)
    return result
