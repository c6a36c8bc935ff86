"""The plainest way to write a comparison that holds quotients."""

import math
from collections.abc import Iterator
from typing import Any

from facetry.symbolic.algebra import (
    nonnegative,
    quotient,
    remainder,
    remainders_in,
    replace,
    truth,
    without_quotient,
    zero,
)
from facetry.symbolic.measures import size
from facetry.symbolic.nodes import Atom, Formula, Linear, Node, Quotient, atom_of, atoms_of, descendants


def window(form: Linear, modulus: int, start: int, length: int) -> Formula:
    """That the form, less `start`, leaves a remainder below `length`."""
    if not 0 < length < modulus:
        return truth(length > 0)
    if length == modulus - 1 > 1:
        return ~window(form, modulus, start - 1, 1)
    start -= form.constant
    units = [pow(c, -1, modulus) for _, c in form.terms if length == 1 and math.gcd(c, modulus) == 1]
    options = [_window(Linear(form.terms) * unit, modulus, start * unit, length) for unit in {1, *units}]
    return min(options, key=size)


def _window(form: Linear, modulus: int, start: int, length: int) -> Formula:
    middle = (modulus - 1) // 2
    form = Linear.combine([(Linear.of(term), (c + middle) % modulus - middle) for term, c in form.terms])
    if form.terms and form.terms[0][1] < 0:
        form, start = -form, 1 - start - length
    start %= modulus
    if length == 1:
        return zero(remainder(form, modulus) - start)
    if start + length == modulus:
        return nonnegative(remainder(form, modulus) - start)
    return ~nonnegative(remainder(form - start, modulus) - length)


def respelled(formula: Formula) -> Formula:
    """The same formula, with each atom in its cheapest spelling."""
    return replace(formula, {atom: new for atom in atoms_of(formula) if (new := plainest(atom)) is not atom})


def plainest(atom: Atom) -> Formula:
    """The cheapest literal, or the constant, that a few identities make of the atom."""
    found: list[Formula] = [atom]
    if any(isinstance(part, Quotient) for part in atom.parts):
        for step in _flattened, _unrounded, _as_window:
            for literal in list(found):
                if (inner := atom_of(literal)) is not None:
                    found += [new if literal is inner else ~new for new in step(inner)]
    return min(found, key=size) if len(found) > 1 else atom


def _flattened(atom: Atom) -> Iterator[Formula]:
    """`(a // m + b) // k` is `(a + m*b) // (m*k)`."""
    result: Formula = atom
    while new := {node: flat for node in descendants([result]) if (flat := _flat(node)) is not None}:
        innermost = next(iter(new))
        result = replace(result, {innermost: new[innermost]})
    yield result


def _flat(node: Node) -> Any:
    if isinstance(node, Quotient):
        for term, c in node.dividend.terms:
            if isinstance(term, Quotient) and abs(c) == 1:
                return quotient(without_quotient(node.dividend, term), term.divisor * node.divisor)
    return None


def _unrounded(atom: Atom) -> Iterator[Formula]:
    """Multiplying one quotient out can make a remainder of another."""
    for term, c in () if atom.equation else atom.form.terms:
        if isinstance(term, Quotient) and abs(c) == 1:
            yield nonnegative(without_quotient(atom.form, term))


def _as_window(atom: Atom) -> Iterator[Formula]:
    rest, remainders = remainders_in(atom.form)
    if not rest.terms and len(remainders) == 1 and abs(sign := remainders[0][1]) == 1:
        term, edge = remainders[0][0], -rest.constant * sign
        low = max(edge, 0) if atom.equation or sign > 0 else 0
        high = min(edge, term.divisor - 1) if atom.equation or sign < 0 else term.divisor - 1
        yield window(term.dividend, term.divisor, low, high - low + 1)
