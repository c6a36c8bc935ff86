"""Rules as Python: an expression to read, and a function to run."""

import itertools
import keyword
import re
import unicodedata
from typing import Any

from facetry import exact
from facetry.exact import Exact
from facetry.rules.decision import Decision, plain_label
from facetry.rules.exports.writer import Writer, distinct_names
from facetry.rules.terms import Monomial, Polynomial, Term, dividend
from facetry.space import Boolean, Category, Number, Space, Variable

#: Python refuses decimal literals of more than 4300 digits.
_LONGEST_DECIMAL = 10**4000


def _is_identifier(name: str) -> bool:
    """Python reads identifiers in NFKC form, so any other spelling would name another variable."""
    usable = name.isidentifier() and not keyword.iskeyword(name) and name != "__debug__"
    return usable and unicodedata.is_normalized("NFKC", name)


class Expression(Writer):
    """The text of `str(rule)`. A name that is no identifier is written `row['the name']`."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        (row,) = distinct_names(["row"], ["row"], space.names)
        self.names = [name if _is_identifier(name) else f"{row}[{name!r}]" for name in space.names]

    def constant(self, value: bool) -> str:
        return str(value)

    def flag(self, variable: int, value: bool) -> str:
        return self.names[variable] if value else f"not {self.names[variable]}"

    def among(self, variable: int, categories: list[Any], inside: bool) -> str:
        if len(categories) == 1:
            return f"{self.names[variable]} {'==' if inside else '!='} {categories[0]!r}"
        return f"{self.names[variable]} {'in' if inside else 'not in'} {tuple(categories)!r}"

    def compare(self, left: Polynomial, operator: str, right: Polynomial, constant: Exact) -> str:
        return (
            f"{self.polynomial(left)} {operator} {self.polynomial(right) if right else self.number(constant)}"
        )

    def between(self, low: Exact, first: str, middle: Polynomial, second: str, high: Exact) -> str:
        return f"{self.number(low)} {first} {self.polynomial(middle)} {second} {self.number(high)}"

    def gate(self, name: str, operands: list[str]) -> str:
        if name != "xor":
            return f" {name} ".join(operands)
        return " ^ ".join(text if isinstance(text, _Bracketed) else f"({text})" for text in operands)

    def nested(self, text: str) -> str:
        return _Bracketed(f"({text})")

    def number(self, value: Exact) -> str:
        """A constant."""
        return hex(value) if type(value) is int and abs(value) > _LONGEST_DECIMAL else exact.text(value)

    def polynomial(self, polynomial: Polynomial) -> str:
        """A sum of products."""
        text = ""
        for coefficient, monomial in polynomial:
            factors = [self.number(abs(coefficient))] if abs(coefficient) != 1 or not monomial else []
            # `%` and `//` bind no tighter than `*`, and less tightly than a leading minus.
            bare = not factors and len(monomial) == 1 and (coefficient > 0 or bool(text))
            product = "*".join(factors + self._powers(monomial, bare))
            text += (
                f" {'-' if coefficient < 0 else '+'} {product}" if text else "-" * (coefficient < 0) + product
            )
        return text

    def _powers(self, monomial: Monomial, bare: bool) -> list[str]:
        counts = [(term, len(list(repeats))) for term, repeats in itertools.groupby(monomial)]
        return [self._term(term, bare) + (f"**{count}" if count > 1 else "") for term, count in counts]

    def _term(self, term: Term, bare: bool) -> str:
        if isinstance(term, int):
            return self.names[term]
        text = f"{self.dividend(dividend(term))} {term.operator} {self.number(term.divisor)}"
        return text if bare else f"({text})"

    def dividend(self, polynomial: Polynomial) -> str:
        """The left operand of `%` or `//`."""
        text = self.polynomial(polynomial)
        return text if text in self.names else f"({text})"


class _Bracketed(str):
    """Text that needs no further brackets."""


_HELPERS = {
    "_number": '''def _number(name, value, low=None, high=None, step=None, offset=0):
    """The exact value of an argument. A float stands for the decimal that prints it."""
    try:
        if isinstance(value, int) or getattr(value, "is_integer", bool)():
            number = Decimal(int(value))
        elif hasattr(value, "denominator"):
            top, bottom = int(value.numerator), int(value.denominator)
            with localcontext(prec=(top * bottom).bit_length() + 1, traps=[Inexact]):
                number = Decimal(top) / bottom
        else:
            number = Decimal(str(value))
        inside = (low is None or low <= number) and (high is None or number <= high)
        if number.is_finite() and inside and (step is None or (number - offset) % step == 0):
            return int(number) if number == int(number) else number
    except ArithmeticError:
        pass
    raise ValueError(f"the rule is not known where {name} is {value!r}")
''',
    "_choice": '''def _choice(name, value, choices):
    """The listed choice that an argument equals."""
    try:
        return choices[choices.index(value)]
    except (TypeError, ValueError):
        raise ValueError(f"the rule is not known where {name} is {value!r}") from None
''',
}
_IMPORTS = "from decimal import MAX_PREC, Decimal, Inexact, localcontext\n"
_RESERVED = (*_HELPERS, "MAX_PREC", "Decimal", "localcontext", "int", "ValueError")


class _Body(Expression):
    """The expression inside the exported function, where fractions are exact decimals."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.names = distinct_names(space.names, [_identifier(name) for name in space.names], _RESERVED)

    def number(self, value: Exact) -> str:
        return super().number(value) if value.denominator == 1 else f'Decimal("{exact.text(value)}")'

    def dividend(self, polynomial: Polynomial) -> str:
        # A decimal's `%` and `//` round towards zero. The dividend is whole, so make it an integer.
        if self.has_fractions(polynomial):
            return f"int({self.polynomial(polynomial)})"
        return super().dividend(polynomial)

    def check(self, parameter: str, variable: Variable) -> str:
        """The statement that refuses a value outside the space."""
        if isinstance(variable, Boolean | Category):
            choices = [variable.decode(code) for code in range(variable.high + 1)]
            return f"{parameter} = _choice({variable.name!r}, {parameter}, {choices!r})"
        ends = {"low": variable.low, "high": variable.high}
        limits = {role: variable.value(code) for role, code in ends.items() if code is not None}
        if not variable.dense:
            limits |= {"step": variable.step} | ({"offset": variable.offset} if variable.offset else {})
        options = "".join(f", {role}={self.number(value)}" for role, value in limits.items())
        return f"{parameter} = _number({variable.name!r}, {parameter}{options})"


def _identifier(name: str) -> str:
    spelled = re.sub(r"\W", "_", unicodedata.normalize("NFKC", name))
    candidates = (name, spelled, f"{spelled}_", f"_{spelled}")
    return next((candidate for candidate in candidates if _is_identifier(candidate)), "value")


def function(decision: Decision) -> str:
    """The source of a module that defines `rule`, with a parameter for each variable."""
    space, shapes, assumption = decision
    body = _Body(space)
    lines = [body.check(*pair) for pair in zip(body.names, space.variables, strict=True)]
    if assumption is not None:
        lines += [
            f"if not ({body.write(*assumption)}):",
            '    raise ValueError("the rule\'s assumption does not hold")',
        ]
    for label, shape in shapes.items():
        test = body.write(*shape)
        lines += (
            [f"return {test}"] if label is None else [f"if {test}:", f"    return {plain_label(label)!r}"]
        )
    source = f"def rule({', '.join(body.names)}):\n    with localcontext(prec=MAX_PREC):\n"
    source += "".join(f"        {line}\n" for line in lines)
    kinds = {"_number" if isinstance(variable, Number) else "_choice" for variable in space.variables}
    return "\n\n".join([_IMPORTS, source, *(helper for name, helper in _HELPERS.items() if name in kinds)])
