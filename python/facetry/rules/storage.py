"""Rules as versioned JSON. Numbers are text, because many JSON readers round long ones."""

import json
import os
import re
from typing import Any, TypeVar

from gmpy2 import mpz

from facetry import exact
from facetry.errors import FacetryError, InputError
from facetry.exact import Exact, shown
from facetry.files import path_of, replacing
from facetry.rules.decision import Decision
from facetry.rules.exports.python import Expression
from facetry.rules.terms import MAX_DEPTH, Division, Formula, Shape, Term
from facetry.space import Boolean, Category, Number, Space, Variable

FORMAT = "facetry-rule"
VERSION = 1
MAX_BYTES = 2**26

_Kind = TypeVar("_Kind")


def write(path: str | os.PathLike[str], decision: Decision) -> None:
    """Saves the rules, with their labels as text."""
    space, shapes, assumption = decision
    document = {
        "format": FORMAT,
        "version": VERSION,
        "variables": [{"name": variable.name, **_domain_json(variable)} for variable in space.variables],
        "assumption": None if assumption is None else _shape_json(space, assumption),
        "rules": [
            {"label": None if label is None else str(label), **_shape_json(space, shape)}
            for label, shape in shapes.items()
        ],
    }
    with replacing(path) as file:
        file.write(f"{_laid_out(document)}\n".encode(errors="backslashreplace"))


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each variable and atom, so that two files compare well."""
    inner = indent + "  "
    if isinstance(value, dict) and not {"name", "relation"} & value.keys():
        lines, ends = [f'"{key}": {_laid_out(entry, inner)}' for key, entry in value.items()], "{}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        lines, ends = [_laid_out(entry, inner) for entry in value], "[]"
    else:
        return json.dumps(value, ensure_ascii=False)
    return ends[0] + ",".join(f"\n{inner}{line}" for line in lines) + f"\n{indent}{ends[1]}"


def _shape_json(space: Space, shape: Shape) -> dict[str, Any]:
    def term(given: Term) -> Any:
        if isinstance(given, int):
            return space.names[given]
        return {
            "operator": given.operator,
            "sum": [[exact.text(c), term(inner)] for c, inner in given.form],
            "constant": exact.text(given.constant),
            "divisor": exact.text(given.divisor),
        }

    atoms = [
        {
            "sum": [[exact.text(c), *map(term, monomial)] for c, monomial in products],
            "relation": relation,
            "bound": exact.text(bound),
        }
        for products, relation, bound in shape[0]
    ]
    return {"comment": Expression(space).write(*shape), "atoms": atoms, "formula": shape[1]}


def _domain_json(variable: Variable) -> dict[str, Any]:
    if isinstance(variable, Boolean):
        return {"type": "boolean"}
    if isinstance(variable, Category):
        return {"type": "category", "categories": variable.categories}
    ends = {"low": variable.low, "high": variable.high}
    return {
        "type": "real" if variable.dense else "stepped",
        "step": exact.text(variable.step),
        "offset": exact.text(variable.offset),
        **{role: None if end is None else exact.text(variable.value(end)) for role, end in ends.items()},
    }


def read(path: str | os.PathLike[str]) -> Decision:
    """The rule of each label in a saved file. Raises `InputError` for anything else."""
    path = path_of("path", path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        return _decision(json.loads(data))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except FacetryError as error:
        raise InputError(f"cannot load {path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot load {path}: it is not the JSON of a saved rule ({error})") from None


def _decision(document: Any) -> Decision:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("it is not a file that Rule.save or `facetry learn --save` wrote")
    if (version := _field(document, "version", int)) != VERSION:
        raise InputError(f"it has version {version} of the format, and this Facetry reads version {VERSION}")
    listed, entries = _field(document, "variables", list), _field(document, "rules", list)
    space = Space({_field(variable, "name", str): _domain(variable) for variable in listed})
    if len(space) < len(listed):
        raise InputError("two variables have the same name")
    reader, assumption = _ShapeReader(space), _optional(document, "assumption", dict)
    shapes = {_optional(entry, "label", str): reader.shape(entry) for entry in entries}
    if not shapes or len(shapes) < len(entries) or (None in shapes and len(shapes) > 1):
        raise InputError("it must hold one rule, or rules with different labels")
    return Decision(space, shapes, None if assumption is None else reader.shape(assumption))


def _of_kind(value: Any, role: str, kind: type[_Kind]) -> _Kind:
    if type(value) is not kind:
        raise InputError(f"{role} is {shown(value)}; expected a value of type {kind.__name__}")
    return value


def _entry(parent: Any, key: str) -> Any:
    if not isinstance(parent, dict) or key not in parent:
        raise InputError(f"{key!r} is missing from {shown(parent)}")
    return parent[key]


def _field(parent: Any, key: str, kind: type[_Kind]) -> _Kind:
    return _of_kind(_entry(parent, key), repr(key), kind)


def _optional(parent: Any, key: str, kind: type[_Kind]) -> _Kind | None:
    return None if _entry(parent, key) is None else _field(parent, key, kind)


def _integer(text: Any) -> int:
    if not isinstance(text, str) or not re.fullmatch("-?[0-9]+", text):
        raise InputError(f"expected an integer in quotes, not {shown(text)}")
    return int(mpz(text, 10))


def _decimal(text: str) -> Exact:
    if (value := exact.number(text)) is None:
        raise InputError(f"expected a decimal number, not {shown(text)}")
    return value


def _domain(variable: Any) -> Any:
    kind = _field(variable, "type", str)
    if kind == "boolean":
        return bool
    if kind == "category":
        return _field(variable, "categories", list)
    if kind not in ("stepped", "real"):
        raise InputError(f"a variable has the unknown type {shown(kind)}")
    step, offset = (_decimal(_field(variable, key, str)) for key in ("step", "offset"))
    if step <= 0:
        raise InputError(f"the step of {variable['name']} is not positive")
    ends = [_optional(variable, key, str) for key in ("low", "high")]
    codes = [None if end is None else exact.ratio(_decimal(end) - offset, step) for end in ends]
    closed = [code for code in codes if code is not None]
    if any(type(code) is not int or kind == "real" for code in closed) or closed != sorted(closed):
        raise InputError(f"the ends of {variable['name']} do not fit its type, step and offset")
    return Number(variable["name"], codes[0], codes[1], step, offset, dense=kind == "real")


class _ShapeReader:
    def __init__(self, space: Space) -> None:
        self._indices = {name: index for index, name in enumerate(space.names)}

    def shape(self, entry: Any) -> Shape:
        atoms = [
            (self._sum(atom, 0), _field(atom, "relation", str), _integer(_entry(atom, "bound")))
            for atom in _field(entry, "atoms", list)
        ]
        return atoms, self._formula(_entry(entry, "formula"), len(atoms), 0)

    def _sum(self, parent: Any, depth: int) -> list[tuple[int, list[Term]]]:
        products = [_of_kind(product, "a product", list) for product in _field(parent, "sum", list)]
        if any(len(product) < 2 for product in products):
            raise InputError("a product needs a coefficient and a term")
        return [(_integer(c), [self._term(term, depth) for term in terms]) for c, *terms in products]

    def _term(self, entry: Any, depth: int) -> Term:
        if isinstance(entry, str):
            if entry not in self._indices:
                raise InputError(f"the rule uses {shown(entry)}, which is not among its variables")
            return self._indices[entry]
        operator, products = _entry(entry, "operator"), self._sum(entry, _deeper(depth))
        if operator not in ("//", "%") or any(len(terms) > 1 for _, terms in products):
            raise InputError("a term must be a variable, or the // or % of a linear form")
        constant, divisor = (_integer(_entry(entry, key)) for key in ("constant", "divisor"))
        return Division(operator, tuple((c, term) for c, (term,) in products), constant, divisor)

    def _formula(self, entry: Any, atoms: int, depth: int) -> Formula:
        match entry:
            case bool():
                return entry
            case int() if 0 <= entry < atoms:
                return entry
            case ["not", _] | ["and" | "or" | "xor", _, *_]:
                return entry[0], *(self._formula(operand, atoms, _deeper(depth)) for operand in entry[1:])
        raise InputError(f"{shown(entry)} is not a formula over {atoms} atoms")


def _deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise InputError(f"the rule is nested deeper than the limit of {MAX_DEPTH} levels")
    return depth + 1
