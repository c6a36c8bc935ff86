"""Rules as a SQL condition that means the same in SQLite and DuckDB, and is NULL outside the space."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from facetry import exact
from facetry.errors import InputError
from facetry.exact import FLOAT_DIGITS, Exact, shown
from facetry.rules.decision import Decision, plain_label
from facetry.rules.exports import sql_integers as integers
from facetry.rules.exports.sql_integers import WORD, Integer
from facetry.rules.exports.writer import Writer, lone, negated
from facetry.rules.normal import normalise
from facetry.rules.terms import Division, Polynomial, Term, dividend, is_dense, variables_in
from facetry.space import Boolean, Category, Number, Space, Variable

#: With more digits after the point, SQLite may read a literal as a neighbour of its nearest double.
_LITERAL_PLACES = 4
#: A fitted rule settles ties exactly on values with up to this many more places than it was fitted on.
_EXTRA_PLACES = 4

_Products = list[tuple[Exact, Sequence[Integer]]]


def condition(decision: Decision) -> str:
    """The rule inside a `CASE` for each stage of checks: only `CASE` fixes the order of evaluation."""
    space, shapes, assumption = decision
    _check_names(space)
    space = Space({name: _storable(variable) for name, variable in space.items()})
    writer = _Condition(space)
    stages = [
        " AND ".join(_within(variable) for variable in space.variables),
        " AND ".join(
            test for v in space.variables if isinstance(v, Number) and not v.dense for test in _on_step(v)
        ),
        "" if assumption is None else writer.write(*normalise(space, assumption, None)),
    ]
    tests = {label: writer.write(*normalise(space, shape, None)) for label, shape in shapes.items()}
    rule = tests[None] if None in tests else _first_label(tests)
    stages = [stage for stage in stages if stage]
    lines = [f"{'  ' * depth}CASE WHEN {stage} THEN" for depth, stage in enumerate(stages)]
    return "\n".join([*lines, "  " * len(stages) + rule, " ".join(["END"] * len(stages))]).rstrip()


def _first_label(tests: dict[Any, str]) -> str:
    numeric = not any(isinstance(plain_label(label), str) for label in tests)
    labels = [_literal(exact.number(label)) if numeric else _quoted(str(label), "'") for label in tests]
    cases = [f"WHEN {test} THEN {label}" for test, label in zip(tests.values(), labels, strict=True)]
    return f"CASE {' '.join(cases)} END"


def _check_names(space: Space) -> None:
    seen: dict[bytes, str] = {}
    for name in space.names:
        if (other := seen.setdefault(name.encode(errors="replace").lower(), name)) != name:
            raise InputError(f"SQL ignores case, so it cannot tell {shown(other)} from {shown(name)}")


def _quoted(text: str, mark: str = '"') -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot spell {shown(text)}, which holds a null character")
    return mark + text.replace(mark, 2 * mark) + mark


def _storable(variable: Variable) -> Variable:
    """The variable with its open ends at the last values that a column holds exactly."""
    if not isinstance(variable, Number) or variable.dense:
        return variable
    most = exact.ratio(10**FLOAT_DIGITS - 1, 10**variable.places) if variable.places else WORD - 1
    least = -most if variable.places else -WORD
    low, high = (
        -int((variable.offset - least) // variable.step),
        int((most - variable.offset) // variable.step),
    )
    if any(end is not None and not low <= end <= high for end in (variable.low, variable.high)):
        limit = f"decimals of {FLOAT_DIGITS} digits" if variable.places else "integers of 64 bits"
        raise InputError(
            f"{variable.name} is {variable}, but SQL is exact only on {limit};"
            " narrow the space, or export the rule as Python"
        )
    return replace(
        variable,
        low=low if variable.low is None else variable.low,
        high=high if variable.high is None else variable.high,
    )


def _literal(value: Exact) -> str:
    places = exact.decimal_places(value) or 0
    return (
        exact.text(value) if places <= _LITERAL_PLACES else f"({exact.text(value * 10**places)}/1e{places})"
    )


def _is_one_of(variable: Category, categories: Sequence[Any], inside: bool = True) -> str:
    column, kinds = _quoted(variable.name), {isinstance(c, str) for c in variable.categories}
    if True in kinds:
        values = [_quoted(str(category), "'") for category in categories]
        column = f"CAST({column} AS TEXT)" if False in kinds else column
    else:
        values = [_literal(exact.number(category)) for category in categories]
    if len(values) == 1:
        return f"{column} {'=' if inside else '<>'} {values[0]}"
    return f"{column} {'IN' if inside else 'NOT IN'} ({', '.join(values)})"


def _within(variable: Variable) -> str:
    """A test that no value can make fail with an error."""
    if isinstance(variable, Category):
        return _is_one_of(variable, variable.categories)
    if isinstance(variable, Boolean):
        return f"{_quoted(variable.name)} IN (0, 1)"
    ends = ["-1e308", "1e308"] if variable.dense else map(_literal, _ends(variable))
    # Without the plus sign, SQLite would compare a column of text with the digits of the bounds.
    return f"+{_quoted(variable.name)} BETWEEN {' AND '.join(ends)}"


def _ends(variable: Number) -> list[Exact]:
    return [variable.value(variable.low), variable.value(variable.high)]


def _units(variable: Number) -> Integer:
    """The value times `10**places`."""
    column, places = _quoted(variable.name), variable.places
    low, high = (int(end * 10**places) for end in _ends(variable))
    return Integer(f"CAST({f'ROUND({column}*1e{places})' if places else column} AS BIGINT)", low, high)


def _on_step(variable: Number) -> list[str]:
    """The tests that a value within the bounds is on the step."""
    column, units, places = _quoted(variable.name), _units(variable), variable.places
    if places > _LITERAL_PLACES:
        tests = [f"{column} IN (ROUND({column}, {places}), {units.text}/1e{places})"]
    else:
        tests = [f"{column} = {f'ROUND({column}, {places})' if places else units.text}"]
    step, offset = int(variable.step * 10**places), int(variable.offset * 10**places)
    return tests if step == 1 else [*tests, f"{integers.remainder([(1, [units])], step).text} = {offset}"]


def _cleared(products: _Products, constant: Exact) -> tuple[integers.Sum, int, int]:
    """The products and the constant times the least number that makes them whole, and that number."""
    common = math.lcm(constant.denominator, *(c.denominator for c, _ in products))
    return [(int(c * common), factors) for c, factors in products], int(constant * common), int(common)


def _in_integers(variables: Sequence[Variable], polynomial: Polynomial) -> _Products:
    """The polynomial as rational multiples of products of integer expressions."""
    sums: dict[tuple[Integer, ...], Exact] = {}
    for coefficient, monomial in polynomial:
        for choice in itertools.product(*(_term(variables, term) for term in monomial)):
            factors = tuple(factor for _, part in choice for factor in part)
            sums[factors] = sums.get(factors, 0) + coefficient * math.prod(c for c, _ in choice)
    return [(c, factors) for factors, c in sums.items() if c]


def _term(variables: Sequence[Variable], term: Term) -> _Products:
    if isinstance(term, Division):
        divided = _in_integers(variables, dividend(term))
        products, modulus, common = _cleared(divided, term.divisor)
        left = [integers.remainder(products, modulus)]
        if term.operator == "%":
            return [(exact.ratio(1, common), left)]
        # A quotient is the dividend less the remainder, over the divisor.
        return [(exact.ratio(c, modulus), factors) for c, factors in [*products, (-1, left)]]
    variable = variables[term]
    if isinstance(variable, Number):
        return [(exact.ratio(1, 10**variable.places), [_units(variable)])]
    return [(1, [Integer(f"CAST({_quoted(variable.name)} AS BIGINT)", 0, 1)])]


def _exactly(variables: Sequence[Variable], polynomial: Polynomial, operator: str, constant: Exact) -> str:
    products, bound, _ = _cleared(_in_integers(variables, polynomial), constant)
    bound -= sum(c for c, factors in products if not factors)
    varying = [product for product in products if product[1]] or [(0, ())]
    return integers.compare(varying, operator, bound)


class _Condition(Writer):
    """The rule itself, for values that passed the checks."""

    def constant(self, value: bool) -> str:
        return f"1 = {int(value)}"  # in SQLite, TRUE may be the name of a column

    def flag(self, variable: int, value: bool) -> str:
        return f"{_quoted(self.space.names[variable])} = {int(value)}"

    def among(self, variable: int, categories: list[Any], inside: bool) -> str:
        category = self.space.variables[variable]
        assert isinstance(category, Category)
        return _is_one_of(category, categories, inside)

    def compare(self, left: Polynomial, operator: str, right: Polynomial, constant: Exact) -> str:
        polynomial = left + negated(right)
        index, dense = lone(polynomial), is_dense(self.space, polynomial)
        # Decimals this short keep their order as doubles.
        short = abs(constant) * 10 ** (exact.decimal_places(constant) or 0) < 10**FLOAT_DIGITS
        if index is not None and (short or not dense) and -WORD <= constant < WORD:
            return f"{_quoted(self.space.names[index])} {integers.spelled(operator)} {_literal(constant)}"
        if dense:
            return self._filtered(polynomial, operator, constant)
        return _exactly(self.space.variables, polynomial, operator, constant)

    def between(self, low: Exact, first: str, middle: Polynomial, second: str, high: Exact) -> str:
        lower = self.compare(middle, first.replace("<", ">"), (), low)
        return f"{lower} AND {self.compare(middle, second, (), high)}"

    def gate(self, name: str, operands: list[str]) -> str:
        if name == "xor":
            return reduce(lambda left, right: f"({left}) <> ({right})", operands)
        return f" {name.upper()} ".join(operands)

    def _filtered(self, polynomial: Polynomial, operator: str, constant: Exact) -> str:
        """Doubles decide where their rounding cannot matter, integers on short decimals, else nothing."""
        if any(not isinstance(term, int) for _, monomial in polynomial for term in monomial):
            raise InputError("SQL cannot mix // or % with a variable that takes any number")
        doubles: dict[Term, str] = {
            index: f"CAST({_quoted(name)} AS DOUBLE)" for index, name in enumerate(self.space.names)
        }
        signed = [(c, [doubles[term] for term in monomial]) for c, monomial in (*polynomial, (-constant, ()))]
        sizes = ["*".join([f"{exact.text(abs(c))}e0", *factors]) for c, factors in signed]
        total = " ".join(
            f"{'-' if c < 0 else '+'} {size}" for (c, _), size in zip(signed, sizes, strict=True)
        )
        total = total.removeprefix("+ ")
        # Each input and operation is off by less than 1e-15 of its size, or by an underflow.
        roundings = len(signed) + 2 * max(len(factors) for _, factors in signed)
        error = f"{roundings}e-15*({' + '.join(f'ABS({size})' for size in sizes)}) + 1e-200"
        cases = [f"WHEN ABS({total}) BETWEEN {error} AND 1e308 THEN {total} {integers.spelled(operator)} 0"]
        for extra in (0, _EXTRA_PLACES):
            variables, stepped = list(self.space.variables), []
            for index in dict.fromkeys(variables_in(polynomial)):
                if isinstance(variable := variables[index], Number) and variable.dense:
                    step = exact.ratio(1, 10 ** min(variable.places + extra, FLOAT_DIGITS))
                    variables[index] = _storable(Number(variable.name, step=step))
                    stepped.append(variables[index])
            within = " AND ".join(map(_within, stepped))
            on_step = " AND ".join(test for v in stepped if isinstance(v, Number) for test in _on_step(v))
            answer = _exactly(variables, polynomial, operator, constant)
            cases.append(f"WHEN CASE WHEN {within} THEN {on_step} END THEN {answer}")
        return f"CASE {' '.join(cases)} END"
