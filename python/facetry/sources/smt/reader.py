"""Turns the commands of one query into a formula."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from gmpy2 import mpz

from facetry.errors import InputError
from facetry.rules.terms import Span
from facetry.sources.smt.operators import OPERATORS, Operator, Unsupported, Value, by_cases, indexed
from facetry.sources.smt.script import Query, select_query
from facetry.sources.smt.syntax import Expression, Group, Literal, Symbol, Text
from facetry.symbolic import algebra
from facetry.symbolic.boxes import box
from facetry.symbolic.nodes import FALSE, TRUE, Formula, Linear, Recursion, Variable, unwind

#: Definitions that call each other can double a formula's size with each line.
MAX_EXPANSIONS = 200_000

_INTEGER = re.compile(r"-?[0-9]+")
_SUPPORTED = "only Int and Bool are supported"
_SORTS = {"I": "Int", "B": "Bool"}
_THEORIES = {
    r"/|to_real|to_int|is_int|-?\d+\.\d*|real\..*|sin|cos|tan|exp|sqrt": "real numbers",
    r"select|store|const|lambda": "arrays",
    r"#[xb].*|.*bv.*|concat|extract|repeat|(sign|zero)_extend|rotate_.*|iand": "bit-vectors",
    r'".*|(str|seq|re)\..*': "strings",
    r"fp(\..*)?|to_fp": "floating-point numbers",
    r"(set|bag|rel)\..*": "sets",
    r"is|match|tuple.*": "datatypes",
}

#: The values of the names that `let`, quantifiers and parameters bind, innermost last.
Scope = dict[str, list[Value]]


@dataclass
class _Definition:
    """A `define-fun`. It is read when it is used, so an unused one may hold anything."""

    text: Text
    command: Group
    parameters: list[Any]
    sort: Expression
    body: Expression
    #: None while a call is being read, which is how one that calls itself is caught.
    calls: dict[tuple[Value, ...], Value | None] = field(default_factory=dict)


def _sort_of(value: Value) -> str:
    return "Int" if isinstance(value, Linear) else "Bool"


def _value_of(variable: Variable) -> Value:
    return algebra.flag(variable) if variable.boolean else Linear.of(variable)


class Reader:
    """The variables that a query declares, in order, and the conjunction of its assertions."""

    def __init__(
        self, query: Query, known: Sequence[Variable] = (), sides: Mapping[str, Span] | None = None
    ) -> None:
        self._known, self._sides = iter(known), sides or {}
        self._assertions: list[Formula] = []
        self._text = query.text
        self._sorts = {"Int": "Int", "Bool": "Bool"}
        #: A string is the reason why the name cannot be used.
        self._names: dict[str, Value | _Definition | str] = {"true": TRUE, "false": FALSE}
        self._refusals: dict[str, str] = {}
        self._expansions = 0
        self.variables: dict[str, Variable] = {}
        self.formula = self.extend(query)

    def extend(self, query: Query) -> Formula:
        """Reads more commands over the same names, and gives the conjunction of their assertions."""
        self._text = query.text
        for meaning in self._names.values():
            if isinstance(meaning, _Definition):
                meaning.calls.clear()  # their divisions may rest on bounds that the last query asserted
        assertions = self._assertions = []
        for command in query.commands:
            if command[0] != "assert":
                self._declare(command)
            elif len(command) != 2:
                raise self._text.error(command, "assert takes one term")
            else:
                assertions.append(unwind(self._of_sort("Bool", command[1], {})))
        return algebra.all_of(assertions)

    def _declare(self, command: Group) -> None:
        match command:
            case ["declare-const", Symbol() as name, sort] | ["declare-fun", Symbol() as name, [], sort]:
                self._declare_variable(name, sort)
            case ["declare-fun", Symbol() as name, Group(), _]:
                self._define(name, "is an uninterpreted function; only variables are supported")
            case ["define-const", Symbol() as name, sort, body]:
                self._define(name, _Definition(self._text, command, [], sort, body))
            case ["define-fun", Symbol() as name, Group() as parameters, sort, body]:
                self._define(name, _Definition(self._text, command, self._pairs(parameters), sort, body))
            case ["define-fun-rec", Symbol() as name, *_]:
                self._define(name, "is a recursive function, which is not supported")
            case ["define-funs-rec", Group() as functions, _]:
                self._refuse_all(
                    [each[:1] for each in functions], "is a recursive function, which is not supported"
                )
            case ["declare-datatype" | "declare-datatypes" | "declare-codatatypes", _, *rest]:
                self._refuse_all(rest, f"belongs to a datatype; {_SUPPORTED}")
            case ["define-sort", Symbol() as name, [], Symbol() as sort] if sort in self._sorts:
                self._sorts[name] = self._sorts[sort]
            case ["declare-const" | "declare-fun" | "define-const" | "define-fun" as kind, *_]:
                parts = "NAME" + " (...)" * str(kind).endswith("fun") + " SORT" + " TERM" * ("fine" in kind)
                raise self._text.error(command, f"expected ({kind} {parts})")

    def _declare_variable(self, name: Symbol, sort: Expression) -> None:
        known = self._sort(sort)
        if known is None:
            self._define(name, f"has the sort {self._text.brief(sort)}; {_SUPPORTED}")
        elif name not in self.variables or self.variables[name].boolean != (known == "Bool"):
            variable = next(self._known, None) or Variable(str(name), known == "Bool")
            self._define(name, _value_of(variable))
            self.variables[str(name)] = variable

    def _refuse_all(self, expressions: list[Any], reason: str) -> None:
        """Notes why the names in a declaration cannot be used, unless they mean something already."""
        while expressions:
            if isinstance(expression := expressions.pop(), Symbol):
                self._refusals[expression] = reason
            elif isinstance(expression, list):
                expressions += expression

    def _define(self, name: Symbol, meaning: Value | _Definition | str) -> None:
        if name in self._names:
            raise self._text.error(name, f"{self._text.brief(name)} is already declared")
        self._names[name] = meaning

    def _sort(self, sort: Expression) -> str | None:
        return self._sorts.get(sort) if isinstance(sort, Symbol) else None

    def _usable_sort(self, name: Expression, sort: Expression) -> str:
        if known := self._sort(sort):
            return known
        raise self._text.error(
            name, f"{self._text.brief(name)} has the sort {self._text.brief(sort)}; {_SUPPORTED}"
        )

    def _pairs(self, group: Group) -> list[Any]:
        for pair in group:
            if not (isinstance(pair, Group) and len(pair) == 2 and isinstance(pair[0], Symbol)):
                raise self._text.error(pair, f"expected (NAME ...), not {self._text.brief(pair)}")
        if len({pair[0] for pair in group}) < len(group):
            raise self._text.error(group, f"{self._text.brief(group)} binds one name twice")
        return group

    def _of_sort(self, sort: str, expression: Expression, scope: Scope) -> Recursion[Any]:
        value = yield self._term(expression, scope)
        self._expect(sort, value, expression)
        return value

    def _expect(self, sort: str, value: Value, place: Expression) -> None:
        if _sort_of(value) != sort:
            raise self._text.error(
                place, f"{self._text.brief(place)} is {_sort_of(value)}, where {sort} is expected"
            )

    def _term(self, expression: Expression, scope: Scope) -> Recursion[Any]:
        if not isinstance(expression, Group):
            known = self._leaf(expression, scope)
            return (yield self._call(known, expression, [], [])) if isinstance(known, _Definition) else known
        if not expression:
            raise self._text.error(expression, "() is not a term")
        self._text.step()
        head, *operands = expression
        if head == "_":
            raise self._unknown(expression)
        if head in ("let", "forall", "exists", "!", "as"):
            return (yield self._special(expression, scope))
        meaning = self._meaning(head, operands)
        if head in ("and", "or") and isinstance(meaning, Operator):
            operands = _flattened(expression)
        values = []
        for operand in operands:
            leaf = None if isinstance(operand, Group) else self._leaf(operand, scope)
            values.append(leaf if isinstance(leaf, Linear | Formula) else (yield self._term(operand, scope)))
        if isinstance(meaning, _Definition):
            return (yield self._call(meaning, expression, operands, values))
        value = self._apply(meaning, expression, operands, values)
        self._text.step(len(value.terms if isinstance(value, Linear) else value.parts))
        return value

    def _leaf(self, token: Symbol | Literal, scope: Scope) -> Value | _Definition:
        if isinstance(token, Symbol):
            meaning = scope[token][-1] if scope.get(token) else self._names.get(token)
            if meaning is not None and not isinstance(meaning, str):
                return meaning
        if _INTEGER.fullmatch(token) and self._text.content[token.start] != "|":
            return algebra.number(int(mpz(str(token))))
        raise self._unknown(token)

    def _meaning(self, head: Expression, operands: list[Expression]) -> Operator | _Definition:
        meaning: object = None
        match head:
            case Symbol():
                meaning = self._names.get(head)
                if meaning is None or isinstance(meaning, Linear | Formula):
                    meaning = OPERATORS.get(head)
            case ["_", Symbol() as name, *indices] if indices:
                if all(isinstance(index, str) and _INTEGER.fullmatch(index) for index in indices):
                    meaning = indexed(name, *[int(mpz(str(index))) for index in indices])
        if isinstance(meaning, Operator | _Definition):
            return meaning
        # An operator of another theory is best explained by the variable that it is applied to.
        unusable = [
            name for name in operands if isinstance(name, Symbol) and isinstance(self._names.get(name), str)
        ]
        raise self._unknown(unusable[0] if unusable and str(head) not in self._names else head)

    def _unknown(self, place: Expression) -> InputError:
        name = str(place[1] if isinstance(place, Group) and len(place) > 1 else place)
        reason = self._names.get(name, self._refusals.get(name))
        if reason is None:
            theories = [
                theory for pattern, theory in _THEORIES.items() if re.fullmatch(pattern, name, re.DOTALL)
            ]
            reason = (
                f"belongs to the theory of {theories[0]}; {_SUPPORTED}" if theories else "is not declared"
            )
        return self._text.error(
            place, f"{self._text.brief(place)} {reason if isinstance(reason, str) else 'is not a function'}"
        )

    def _apply(
        self, operator: Operator, place: Group, operands: Sequence[Expression], values: list[Any]
    ) -> Value:
        letters = operator.sorts.removesuffix("*")
        repeats = letters != operator.sorts
        least = len(letters) - repeats
        if len(values) < least or (len(values) > least and not repeats):
            count = f"{'at least ' * repeats}{least} operand{'s' * (least != 1)}"
            raise self._text.error(place, f"{self._text.brief(place[0])} takes {count}, not {len(values)}")
        if letters[-1] == "=" or {type(value) is Linear for value in values} != {letters[0] == "I"}:
            for index, (operand, value) in enumerate(zip(operands, values, strict=True)):
                letter = letters[min(index, len(letters) - 1)]
                sort = _sort_of(values[letters.index("=")]) if letter == "=" else _SORTS[letter]
                self._expect(sort, value, operand)
        try:
            if place[0] in ("div", "mod", "rem") and len(values) == 2 and values[1].terms:
                return by_cases(operator, values[0], values[1], self._range(values[1]))
            return operator.apply(*values)
        except Unsupported as problem:
            raise self._text.error(place, f"{self._text.brief(place)} {problem}") from None

    def _range(self, form: Linear) -> range:
        """The values that the given bounds and the assertions so far leave a form; none if unbounded."""
        least = most = form.constant
        for term, c in form.terms:
            if not isinstance(term, Variable) or self.variables.get(term.name) is not term:
                return range(0)
            sides = [*box([term], *self._assertions), self._sides.get(term.name, (None, None))]
            lows, highs = ([end for end in ends if end is not None] for ends in zip(*sides, strict=True))
            if not lows or not highs:
                return range(0)
            ends = c * max(lows), c * min(highs)
            least, most = least + min(ends), most + max(ends)
        return range(least, most + 1)

    def _call(
        self, definition: _Definition, place: Expression, operands: Sequence[Expression], values: list[Any]
    ) -> Recursion[Any]:
        name = str(definition.command[1])
        if len(values) != len(definition.parameters):
            raise self._text.error(
                place, f"{name} takes {len(definition.parameters)} operands, not {len(values)}"
            )
        for (parameter, sort), operand, value in zip(definition.parameters, operands, values, strict=True):
            self._expect(self._usable_sort(parameter, sort), value, operand)
        key = tuple(values)
        if key not in definition.calls:
            self._expansions += 1
            if self._expansions > MAX_EXPANSIONS:
                raise self._text.error(
                    place, f"definitions expand more often than the limit of {MAX_EXPANSIONS:,}"
                )
            definition.calls[key] = None
            scope = {
                parameter: [value]
                for (parameter, _), value in zip(definition.parameters, values, strict=True)
            }
            caller, self._text = self._text, definition.text
            sort = self._usable_sort(definition.command[1], definition.sort)
            definition.calls[key] = yield self._of_sort(sort, definition.body, scope)
            self._text = caller
        if definition.calls[key] is None:
            raise self._text.error(place, f"{name} is a recursive function, which is not supported")
        return definition.calls[key]

    def _special(self, expression: Group, scope: Scope) -> Recursion[Any]:
        match expression:
            case ["let", Group() as pairs, body]:
                bound = {}
                for name, term in self._pairs(pairs):
                    bound[name] = yield self._term(term, scope)
                return (yield self._within(bound, body, scope))
            case ["forall" | "exists" as kind, Group() as pairs, body]:
                variables = [
                    Variable(str(n), self._usable_sort(n, s) == "Bool") for n, s in self._pairs(pairs)
                ]
                inner = yield self._within({v.name: _value_of(v) for v in variables}, body, scope)
                self._expect("Bool", inner, body)
                return (
                    algebra.exists(variables, inner)
                    if kind == "exists"
                    else ~algebra.exists(variables, ~inner)
                )
            case ["!", term, *attributes]:
                value = yield self._term(term, scope)
                for keyword, name in pairwise(attributes):
                    if keyword == ":named" and isinstance(name, Symbol) and not any(scope.values()):
                        self._define(name, value)
                return value
            case ["as", Symbol() as name, sort]:
                return (yield self._of_sort(self._usable_sort(name, sort), name, scope))
        raise self._text.error(
            expression, f"this {expression[0]} is malformed: {self._text.brief(expression)}"
        )

    def _within(self, bound: dict[str, Value], body: Expression, scope: Scope) -> Recursion[Any]:
        for name, value in bound.items():
            scope.setdefault(name, []).append(value)
        result = yield self._term(body, scope)
        for name in bound:
            scope[name].pop()
        return result


def read_over(script: str, variables: Sequence[Variable]) -> Formula:
    """What a script asserts, given the variables that it declares, in order."""
    return Reader(select_query(Text(script, "the rule"), None), variables).formula


def _flattened(expression: Group) -> list[Expression]:
    """The operands of a chain of one operator, which would take quadratic time to join pair by pair."""
    operands, pending = [], expression[:0:-1]
    while pending:
        operand = pending.pop()
        if isinstance(operand, Group) and operand[:1] == expression[:1]:
            pending += operand[:0:-1]
        else:
            operands.append(operand)
    return operands
