"""Rules as SMT-LIB. Decimals are `Real`; categories are `Int` if they are all integers, else `String`."""

import re
from typing import Any

from facetry import exact
from facetry.exact import Exact
from facetry.rules import terms
from facetry.rules.decision import Decision
from facetry.rules.exports.writer import Writer, distinct_names
from facetry.rules.terms import Division, Polynomial, dividend
from facetry.space import Boolean, Category, Number, Space, Variable

_SIMPLE = re.compile(r"(?!-\d)[A-Za-z~!$%^&*_+=<>?/-][A-Za-z0-9~!@$%^&*_+=<>.?/-]*")
_RESERVED = re.compile(
    r"[!_]|as|BINARY|DECIMAL|exists|forall|HEXADECIMAL|lambda|let|match|NUMERAL|par|STRING"
    r"|assert|echo|exit|pop|push|reset|(check|declare|define|get|reset|set)-.*"
)
#: Bars do not make a new symbol, so a variable cannot keep the name of an operator that the output uses.
_OPERATORS = "true false not and or xor ite = < <= > >= + - * / div mod to_int to_real is_int"


def _barless(name: str) -> str:
    """No symbol can hold `|` or a backslash; they become underscores."""
    return re.sub(r"[|\\]", "_", name)


def symbols(space: Space) -> list[str]:
    """Each variable's symbol."""
    names = distinct_names(space.names, list(map(_barless, space.names)), _OPERATORS.split())
    return [
        name if _SIMPLE.fullmatch(name) and not _RESERVED.fullmatch(name) else f"|{name}|" for name in names
    ]


def sort(variable: Variable) -> str:
    """The sort that a variable is declared with."""
    if isinstance(variable, Category):
        return "Int" if all(type(category) is int for category in variable.categories) else "String"
    return "Bool" if isinstance(variable, Boolean) else "Int" if variable.whole else "Real"


def _numeral(value: Exact, real: bool) -> str:
    digits = exact.text(abs(value)) + (".0" if real and value.denominator == 1 else "")
    return f"(- {digits})" if value < 0 else digits


def _string(text: str) -> str:
    escaped = re.sub(r"[^ -\[\]-~]", lambda match: f"\\u{{{ord(match[0]):x}}}", text)
    return '"' + escaped.replace('"', '""') + '"'


def _apply(operator: str, operands: list[str]) -> str:
    return operands[0] if len(operands) == 1 else f"({operator} {' '.join(operands)})"


class Term(Writer):
    """A Boolean term over the variables' names."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.names = symbols(space)

    def constant(self, value: bool) -> str:
        return str(value).lower()

    def flag(self, variable: int, value: bool) -> str:
        return self.names[variable] if value else f"(not {self.names[variable]})"

    def among(self, variable: int, categories: list[Any], inside: bool) -> str:
        whole = sort(self.space.variables[variable]) == "Int"
        values = [_numeral(category, False) if whole else _string(str(category)) for category in categories]
        test = _apply("or", [f"(= {self.names[variable]} {value})" for value in values])
        return test if inside else f"(not {test})"

    def compare(self, left: Polynomial, operator: str, right: Polynomial, constant: Exact) -> str:
        real = self.has_fractions(left + right)
        sides = f"{self._sum(left, real)} {self._sum(right, real) if right else _numeral(constant, real)}"
        return f"(not (= {sides}))" if operator == "!=" else f"({operator.replace('==', '=')} {sides})"

    def between(self, low: Exact, first: str, middle: Polynomial, second: str, high: Exact) -> str:
        lower = self.compare(middle, first.replace("<", ">"), (), low)
        return f"(and {lower} {self.compare(middle, second, (), high)})"

    def gate(self, name: str, operands: list[str]) -> str:
        return _apply(name, operands)

    def nested(self, text: str) -> str:
        return text

    def _sum(self, polynomial: Polynomial, real: bool) -> str:
        products = []
        for coefficient, monomial in polynomial:
            factors = [_numeral(coefficient, real)] if coefficient != 1 or not monomial else []
            products.append(_apply("*", factors + [self._term(term, real) for term in monomial]))
        return _apply("+", products)

    def _term(self, term: terms.Term, real: bool) -> str:
        if isinstance(term, Division):
            # For a positive divisor, SMT-LIB's `div` and `mod` round down.
            fractions = self.has_fractions(dividend(term))
            whole = (
                f"(to_int {self._sum(dividend(term), True)})"
                if fractions
                else self._sum(dividend(term), False)
            )
            text = f"({'div' if term.operator == '//' else 'mod'} {whole} {exact.text(term.divisor)})"
        else:
            text, kind = self.names[term], sort(self.space.variables[term])
            if kind == "Real":
                return text
            if kind == "Bool":
                text = f"(ite {text} 1 0)"
        return f"(to_real {text})" if real else text

    def domain(self, index: int) -> list[str]:
        """The conditions that keep a variable inside the space."""
        variable, name = self.space.variables[index], self.names[index]
        if not isinstance(variable, Number):
            return (
                [self.among(index, list(variable.categories), True)] if isinstance(variable, Category) else []
            )
        real, ends = not variable.whole, {">=": variable.low, "<=": variable.high}
        limits = [
            f"({op} {name} {_numeral(variable.value(end), real)})"
            for op, end in ends.items()
            if end is not None
        ]
        step, offset = _numeral(variable.step, real), _numeral(variable.offset, real)
        if variable.dense or variable.plain:
            return limits
        return [
            *limits,
            f"(is_int (/ (- {name} {offset}) {step}))" if real else f"(= (mod {name} {step}) {offset})",
        ]


def script(decision: Decision) -> str:
    """Declares the variables, asserts the domain on which the rule is known, and then asserts the rule.

    The rules of several labels are not asserted, but defined as `|label NAME|`.
    """
    space, shapes, assumption = decision
    writer = Term(space)
    lines = [
        f"(declare-const {name} {sort(v)})" for name, v in zip(writer.names, space.variables, strict=True)
    ]
    domain = [_apply("and", limits) for index in range(len(space)) if (limits := writer.domain(index))]
    domain += [] if assumption is None else [writer.write(*assumption)]
    if domain:
        lines += [
            "; The domain on which the rule is known:",
            *(f"(assert {limit})" for limit in domain),
            "; The rule:",
        ]
    if None in shapes:
        return "\n".join([*lines, f"(assert {writer.write(*shapes[None])})", ""])
    titles = [f"label {label}" for label in shapes]
    names = distinct_names(titles, list(map(_barless, titles)), [name.strip("|") for name in writer.names])
    for name, shape in zip(names, shapes.values(), strict=True):
        lines.append(f"(define-fun |{name}| () Bool {writer.write(*shape)})")
    return "\n".join([*lines, ""])
