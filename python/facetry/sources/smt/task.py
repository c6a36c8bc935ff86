"""Reads the arguments of `simplify` into one task."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import z3

from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.files import decoded, path_of
from facetry.rules import Rule
from facetry.sources.smt.infix import from_python
from facetry.sources.smt.reader import Reader
from facetry.sources.smt.script import Query, condition, select_query
from facetry.sources.smt.syntax import MAX_CHARACTERS, Text
from facetry.space import Boolean, Number, Space, SpaceLike
from facetry.symbolic.algebra import all_of, exists, nonnegative
from facetry.symbolic.boxes import rows_of
from facetry.symbolic.nodes import Formula, Variable


@dataclass(frozen=True)
class Task:
    """A formula over a space's variables, which matters only within `bounds` and under `assumption`."""

    space: Space
    variables: list[Variable]
    formula: Formula
    bounds: Formula
    assumption: Formula
    #: The input as it was written: the query, then the side conditions.
    queries: list[Query]
    eliminated: Space


def read_task(
    source: Any,
    space: SpaceLike | None,
    assuming: Any,
    eliminate: Any,
    number: int | None,
    check: Callable[[], None] = lambda: None,
) -> Task:
    """Side conditions on an eliminated variable restrict the values that it may take."""
    text = _formula_text(source)
    text.check = check
    query = select_query(text, number)
    given = Space.of({} if space is None else space)
    plain = {name.strip("|"): v for name, v in given.items() if isinstance(v, Number) and v.plain}
    reader = Reader(query, sides={name: (v.low, v.high) for name, v in plain.items()})
    conditions = [condition(_condition_text(each)) for each in _listed(assuming)]
    assumption = all_of([reader.extend(each) for each in conditions])
    variables = reader.variables
    if _from_z3(source):  # Z3 prints declarations in no useful order
        used = dict.fromkeys(
            word.strip("|") for word in re.findall(r"\|[^|]*\||[^\s()]+", _assertions(query))
        )
        variables = {name: variables[name] for name in [*used, *variables] if name in variables}
    domains = _domains(variables, given)
    gone = dict.fromkeys(_known(str(name), variables, "eliminate") for name in _listed(eliminate))
    eliminated = Space({name: domains[name] for name in gone})
    kept = Space({name: domain for name, domain in domains.items() if name not in gone})
    hidden = [variables[name] for name in gone]
    restriction = all_of([assumption, _within(eliminated, variables)])
    restricts = not assumption.free.isdisjoint(hidden)
    formula = all_of([restriction if restricts else _within(eliminated, variables), reader.formula])
    return Task(
        kept,
        [variables[name] for name in kept],
        exists(hidden, formula),
        _within(kept, variables),
        exists(hidden, restriction) if restricts else assumption,
        [query, *conditions],
        eliminated,
    )


def _assertions(query: Query) -> str:
    return " ".join(query.text.source(command[-1]) for command in query.commands if command[0] == "assert")


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def _from_z3(source: Any) -> bool:
    if isinstance(source, list | tuple):
        return all(map(z3.is_expr, source))
    return isinstance(source, z3.ExprRef | z3.AstVector | z3.Goal | z3.Solver)


def _z3_text(source: Any, origin: str) -> Text:
    terms = source.assertions() if isinstance(source, z3.Solver) else source
    terms = [terms] if z3.is_expr(terms) else [terms[index] for index in range(len(terms))]
    solver = z3.Solver(ctx=terms[0].ctx if terms else None)
    for term in terms:
        if not z3.is_bool(term):
            raise InputTypeError(f"{origin} has the sort {term.sort()}; expected Bool")
        solver.add(term)
    return Text(solver.sexpr() + "(assert true)", origin)


def _formula_text(source: Any) -> Text:
    if _from_z3(source):
        return _z3_text(source, "the Z3 expression")
    if isinstance(source, bytes):
        return _decoded(source, "the formula")
    if not isinstance(source, str | os.PathLike):
        raise InputTypeError(
            f"the formula must be a path, SMT-LIB text or a Z3 expression, not {shown(source)}"
        )
    if isinstance(source, str) and re.search(r"^\W*[(;]|\n|^\s*$", source) and not os.path.exists(source):
        return Text(source.removeprefix("\ufeff"), "the formula")
    try:
        with path_of("the formula", source).open("rb") as file:
            content = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {shown(os.fspath(source))}: {error.strerror or error}") from None
    return _decoded(content, os.fspath(source))


def _decoded(content: bytes, origin: str) -> Text:
    if len(content) > MAX_CHARACTERS:
        raise InputError(f"{origin} is longer than the limit of {MAX_CHARACTERS:,} bytes")
    return Text(decoded(content, origin)[0], origin)


def _condition_text(given: Any) -> Text:
    origin = "the assumption"
    if z3.is_expr(given):
        return _z3_text(given, origin)
    if isinstance(given, Rule):
        return Text(given.to_smtlib(), origin)
    if not isinstance(given, str):
        raise InputTypeError(f"{origin} must be text, a Z3 expression or a Rule, not {shown(given)}")
    term = from_python(given)
    if term is None and not re.match(r"\s*([(;|]|\S+\s*$)", given):
        raise InputError(f"{origin} {shown(given)} is neither like 'x > 0 and y == 2*x' nor like '(> x 0)'")
    return Text(term or given, origin)


def _known(name: str, variables: dict[str, Variable], purpose: str) -> str:
    bare = name[1:-1] if name.startswith("|") and name.endswith("|") else name
    if bare not in variables:
        raise InputError(f"cannot {purpose} {name}: the formula's variables are {shown(list(variables))}")
    return bare


def _domains(variables: dict[str, Variable], given: Space) -> dict[str, Any]:
    domains: dict[str, Any] = {
        name: bool if variable.boolean else int for name, variable in variables.items()
    }
    for name, domain in given.items():
        name = _known(name, variables, "bound")
        fits = (
            isinstance(domain, Boolean)
            if variables[name].boolean
            else isinstance(domain, Number) and domain.plain
        )
        if not fits:
            sort = "a Bool" if variables[name].boolean else "an Int, which takes a range of integers"
            raise InputError(
                f"{name} cannot be {domain}: in the formula it is {sort}. Use an assumption instead"
            )
        domains[name] = domain
    return domains


def _within(space: Space, variables: dict[str, Variable]) -> Formula:
    sides = {variables[name]: (v.low, v.high) for name, v in space.items() if isinstance(v, Number)}
    return all_of(map(nonnegative, rows_of(list(sides), sides.values())))
