"""Boolean formulas as nested tuples, kept flat, with negations on the leaves and constants folded away."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_, xor
from typing import Any

from facetry.rules.terms import Formula

_OPERATORS = {"and": and_, "or": or_, "xor": xor}


def literal(formula: Formula) -> tuple[int, bool] | None:
    """The atom of a leaf and whether the leaf asserts it; None for a gate or a constant."""
    if type(formula) is int:
        return formula, True
    return (formula[1], False) if type(formula) is tuple and formula[0] == "not" else None


def negation(formula: Formula) -> Formula:
    """The formula that is true where this one is false."""
    if type(formula) is bool:
        return not formula
    if type(formula) is int:
        return "not", formula
    name, *operands = formula
    if name == "not":
        return operands[0]
    if name == "xor":
        return name, *operands[:-1], negation(operands[-1])
    return "or" if name == "and" else "and", *map(negation, operands)


def gate(name: str, operands: Iterable[Formula]) -> Formula:
    """The `and`, `or` or `xor` of the operands."""
    flat: list[Formula] = []
    for operand in operands:
        flat += operand[1:] if type(operand) is tuple and operand[0] == name else (operand,)
    constants = [operand for operand in flat if type(operand) is bool]
    rest = [operand for operand in flat if type(operand) is not bool]
    if name == "xor":
        odd: dict[Formula, None] = {}
        flipped = sum(constants) % 2 == 1
        for operand in rest:
            if negation(operand) in odd:
                operand, flipped = negation(operand), not flipped
            if odd.pop(operand, True):
                odd[operand] = None
        parity = _joined(name, list(odd), False)
        return negation(parity) if flipped else parity
    deciding = name == "or"
    distinct = dict.fromkeys(rest)
    if deciding in constants or any(("not", operand) in distinct for operand in rest if type(operand) is int):
        return deciding
    return _joined(name, list(distinct), not deciding)


def _joined(name: str, operands: list[Formula], empty: bool) -> Formula:
    return (name, *operands) if len(operands) > 1 else operands[0] if operands else empty


def substitute(
    formula: Formula, leaf: Callable[[int], Formula], join: Callable[..., Formula] = gate
) -> Formula:
    """The formula with each atom replaced by `leaf(atom)`, and each gate rebuilt by `join`."""
    if type(formula) is bool:
        return formula
    if type(formula) is int:
        return leaf(formula)
    if formula[0] == "not":
        return negation(substitute(formula[1], leaf, join))
    return join(formula[0], [substitute(operand, leaf, join) for operand in formula[1:]])


def leaves(formula: Formula) -> Iterator[int]:
    """The index of each atom, as often as it occurs."""
    if type(formula) is int:
        yield formula
    elif type(formula) is tuple:
        for operand in formula[1:]:
            yield from leaves(operand)


def evaluate(formula: Formula, signs: Sequence[Any]) -> Any:
    """The formula's value, given that of each atom."""
    if type(formula) is bool:
        return formula
    if type(formula) is int:
        return signs[formula]
    if formula[0] == "not":
        return signs[formula[1]] ^ True
    return reduce(_OPERATORS[formula[0]], [evaluate(operand, signs) for operand in formula[1:]])
