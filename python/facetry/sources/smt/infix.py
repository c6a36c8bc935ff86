"""Side conditions written as rules are printed, such as `0 <= x < 10 and y % 2 == 1`. They are never run."""

import ast
import warnings

from facetry.exact import text

_OPERATORS: dict[type, str] = {
    **{ast.And: "and", ast.Or: "or", ast.BitXor: "xor", ast.Not: "not", ast.USub: "-", ast.UAdd: "+"},
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Pow: "^", ast.FloorDiv: "div", ast.Mod: "mod"},
    **{ast.Eq: "=", ast.NotEq: "distinct", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}


def from_python(expression: str) -> str | None:
    """The SMT-LIB term that means the same, or None if this is no Python expression over integers."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about text that was never meant as Python
            return _term(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, RecursionError, MemoryError):
        return None


def _apply(operator: ast.AST, *operands: ast.expr) -> str:
    return f"({_OPERATORS[type(operator)]} {' '.join(map(_term, operands))})"


def _term(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(bool(value)):
            return str(value).lower()
        case ast.Constant(int(value)):
            return text(value)
        case ast.BoolOp(operator, operands):
            return _apply(operator, *operands)
        case ast.UnaryOp(operator, operand):
            return _apply(operator, operand)
        case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as operator, right):
            # The two languages round alike only for a positive divisor.
            floor = "(ite (> b 0) (div a b) (div (- a) (- b)))"
            result = floor if isinstance(operator, ast.FloorDiv) else f"(- a (* b {floor}))"
            return f"(let ((a {_term(left)}) (b {_term(right)})) {result})"
        case ast.BinOp(left, operator, right):
            return _apply(operator, left, right)
        case ast.Compare(left, operators, rights):
            return f"(and {' '.join(map(_apply, operators, [left, *rights], rights))})"
        case ast.Call(ast.Name("abs"), [operand], []):
            return f"(abs {_term(operand)})"
    raise ValueError("not arithmetic")
