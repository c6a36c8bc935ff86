"""Formulas as terms of Z3."""

import weakref
from collections.abc import Sequence
from typing import Any

import z3
from gmpy2 import mpz

from facetry.symbolic.nodes import (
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
    Variable,
    Xor,
    descendants,
)


def new_context(**options: int) -> Any:
    """A Z3 context whose objects Python may collect while another thread works in it."""
    context = z3.Context(**options)
    z3.Z3_enable_concurrent_dec_ref(context.ref())
    return context


def _release(context: Any, terms: list[Any]) -> None:
    """A context that is deleted with its terms still held takes time quadratic in their depth."""
    for term in terms:
        z3.Z3_dec_ref(context.ref(), term)


class Translation:
    """Formulas as terms of one Z3 context."""

    def __init__(self) -> None:
        self.context = new_context()
        self._handle = self.context.ref()
        self._integers = z3.IntSort(self.context)
        self._terms: dict[Node, Any] = {}
        self._numerals: dict[int, Any] = {}
        self._held: list[Any] = []
        weakref.finalize(self, _release, self.context, self._held)

    def __call__(self, root: Node) -> Any:
        if root not in self._terms:
            for node in descendants([root], lambda node: node not in self._terms):
                self._terms[node] = self._build(node)
        return self._terms[root]

    def __len__(self) -> int:
        return len(self._terms)

    def expression(self, node: Node) -> Any:
        """The node as an object of Z3's Python interface."""
        return (z3.BoolRef if isinstance(node, Formula) else z3.ExprRef)(self(node), self.context)

    def _make(self, constructor: Any, *operands: Any) -> Any:
        term = constructor(self._handle, *operands)
        z3.Z3_inc_ref(self._handle, term)
        self._held.append(term)
        return term

    def _join(self, constructor: Any, operands: Sequence[Any]) -> Any:
        return self._make(constructor, len(operands), (z3.Ast * len(operands))(*operands))

    def _numeral(self, value: int) -> Any:
        if value not in self._numerals:
            self._numerals[value] = self._make(z3.Z3_mk_numeral, str(mpz(value)), self._integers.ast)
        return self._numerals[value]

    def _sum(self, form: Linear) -> Any:
        addends = [
            self._terms[term] if c == 1 else self._join(z3.Z3_mk_mul, [self._numeral(c), self._terms[term]])
            for term, c in form.terms
        ]
        if form.constant or not addends:
            addends.append(self._numeral(form.constant))
        return addends[0] if len(addends) == 1 else self._join(z3.Z3_mk_add, addends)

    def _build(self, node: Node) -> Any:
        parts = [self._terms[part] for part in node.parts]
        match node:
            case Atom() if node.flag:
                return parts[0]
            case Atom():
                sides = self._sum(Linear(node.form.terms)), self._numeral(-node.form.constant)
                return self._make(z3.Z3_mk_eq if node.equation else z3.Z3_mk_ge, *sides)
            case Not():
                return self._make(z3.Z3_mk_not, *parts)
            case And():
                return self._join(z3.Z3_mk_and, parts) if parts else self._make(z3.Z3_mk_true)
            case Xor():
                return self._make(z3.Z3_mk_xor, *parts)
            case Quotient():
                return self._make(z3.Z3_mk_div, self._sum(node.dividend), self._numeral(node.divisor))
            case Choice():
                return self._make(z3.Z3_mk_ite, parts[0], self._sum(node.then), self._sum(node.otherwise))
            case Product():
                return self._join(z3.Z3_mk_mul, parts)
            case Exists():
                bound = (z3.Ast * len(node.variables))(
                    *[self._terms[variable] for variable in node.variables]
                )
                return self._make(z3.Z3_mk_exists_const, 1, len(bound), bound, 0, None, *parts)
        assert isinstance(node, Variable)
        sort = z3.BoolSort(self.context) if node.boolean else self._integers
        name = "".join(c if c.isascii() and c.isalnum() else "_" for c in node.name)
        symbol = z3.Z3_mk_string_symbol(self._handle, f"v{len(self._terms)}_{name}")
        return self._make(z3.Z3_mk_const, symbol, sort.ast)

    def value(self, model: Any, variable: Variable) -> int:
        """A variable's value in a model."""
        result = (z3.Ast * 1)()
        z3.Z3_model_eval(self._handle, model.model, self(variable), True, result)
        if variable.boolean:
            return int(z3.Z3_get_bool_value(self._handle, result[0]) == z3.Z3_L_TRUE)
        return int(mpz(z3.Z3_get_numeral_string(self._handle, result[0])))
