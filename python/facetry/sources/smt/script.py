"""Finds the queries of an SMT-LIB script. Its commands are followed on paper, and never run."""

import re
from dataclasses import dataclass

from facetry.errors import InputError
from facetry.sources.smt.syntax import Expression, Group, Literal, Symbol, Text

_DIVISIBLE = re.compile(r"\(\s*_\s+divisible\s+(\d+)\s*\)")
_ASKING = {"check-sat", "check-sat-using", "check-sat-assuming", "apply"}
#: These ask about a term of their own, which is the query in a script that asserts nothing.
_ASKING_ABOUT = {"get-qe", "get-qe-disjunct", "elim-quantifiers", "simplify"}
_IGNORED = {
    *(
        "set-logic",
        "set-info",
        "set-option",
        "set-initial-value",
        "echo",
        "eval",
        "display",
        "help",
        "labels",
    ),
    *("maximize", "minimize", "assert-soft", "meta-info", "block-model", "block-model-values"),
}


@dataclass(frozen=True, eq=False)
class _Link:
    """A command in force, and those before it. Queries share their beginnings."""

    command: Group
    before: "_Link | None"
    #: Equal for chains that assert the same text, and 0 for those that assert nothing.
    claim: int


@dataclass(frozen=True)
class Query:
    """The declarations and definitions in force at one point of a script, and the terms it asserts."""

    text: Text
    commands: list[Group]

    def script(self) -> str:
        """These commands alone, with their terms as they were written but for one operator that Z3 lacks."""
        source = self.text.source
        lines = [f"(assert {source(c[-1])})" if c[0] == "assert" else source(c) for c in self.commands]
        script = "\n".join(lines)
        tests = [
            f"(define-fun |divisible {divisor}| ((x Int)) Bool (= (mod x {divisor}) 0))\n"
            for divisor in dict.fromkeys(_DIVISIBLE.findall(script))
        ]
        return "".join(tests) + _DIVISIBLE.sub(r"|divisible \1|", script)


def select_query(text: Text, number: int | None) -> Query:
    """The script's only query, or the one with this number, counting from 1."""
    script = _Script(text)
    queries = script.queries()
    if not queries:
        raise InputError(f"{text.origin} asserts nothing; expected SMT-LIB with at least one (assert ...)")
    if number is None:
        claims = {link.claim: link for _, link, _ in queries if link.claim}
        if len(claims) > 1:
            lines = ", ".join(str(text.line(place)) for place, _, _ in queries[:10])
            raise InputError(
                f"{text.origin} holds {len(queries)} queries that differ, at lines {lines}"
                f"{', ...' * (len(queries) > 10)}; choose one with --query N (query=N in Python)"
            )
        number = max(range(len(queries)), key=lambda index: queries[index][1].claim) + 1
    if not 1 <= number <= len(queries):
        raise InputError(f"there is no query {number}: those of {text.origin} run from 1 to {len(queries)}")
    _, last, lasting = queries[number - 1]
    commands = []
    link: _Link | None = last
    while link is not None:
        commands.append(link.command)
        link = link.before
    in_force = {
        command.start: command for command in [*lasting, *commands] if command.start < last.command.end
    }
    return Query(text, [in_force[start] for start in sorted(in_force)])


def condition(text: Text) -> Query:
    """A side condition: a script, or just terms."""
    terms = text.parse()
    if any(isinstance(term, Group) and term[:1] == ["assert"] for term in terms):
        return select_query(text, None)
    return Query(text, [_assertion(term) for term in terms])


def _assertion(term: Expression) -> Group:
    command = Group([Symbol("assert"), term])
    command.start, command.end = term.start, term.end
    return command


class _Script:
    """The assertion stack, as each command leaves it."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._claims: dict[tuple[int, str], int] = {}
        self._found: list[tuple[Expression, _Link, list[Group]]] = []
        self._clear()

    def _clear(self) -> None:
        self._top: _Link | None = None
        self._pushed: list[tuple[_Link | None, int]] = []
        self._unasked = False
        self._global = False
        self._lasting: list[Group] = []

    def queries(self) -> list[tuple[Expression, _Link, list[Group]]]:
        """Where each query is put, the commands in force there, and the declarations that outlive a pop."""
        for command in self._text.parse():
            if not (isinstance(command, Group) and command and isinstance(command[0], Symbol)):
                raise self._text.error(
                    command, f"expected a command such as (assert ...), not {self._text.brief(command)}"
                )
            if command[0] == "exit":
                break
            self._follow(command[0], command)
        self._ask_if_unasked()
        return self._found if self._claims else []

    def _follow(self, name: str, command: Group) -> None:
        if name == "assert":
            self._top, self._unasked = self._linked(command), True
        elif name.startswith(("declare-", "define-")):
            self._top = self._linked(command)
            if self._global:
                self._lasting.append(command)
        elif name in _ASKING:
            self._ask(command, self._assumptions(command))
        elif name in _ASKING_ABOUT:
            if self._top is None or not self._top.claim:
                self._ask(command, command[1:2])
        elif name == "push":
            self._pushed.append((self._top, self._levels(command)))
        elif name == "pop":
            self._pop(command)
        elif name == "reset":
            self._ask_if_unasked()
            self._clear()
        elif name == "reset-assertions":
            self._reset_assertions()
        elif name == "set-option" and command[1:2] in ([":global-declarations"], [":global-decls"]):
            self._global = command[-1] == "true"
        elif name == "include":
            raise self._text.error(command, "include is not followed; put that file's text in its place")
        elif name not in _IGNORED and not name.startswith("get-"):
            raise self._text.error(command, f"{self._text.brief(command[0])} is not an SMT-LIB command")

    def _linked(self, command: Group) -> _Link:
        claim = 0 if self._top is None else self._top.claim
        if command[0] == "assert":
            # A name may be defined anew after a pop, so the definitions are part of the claim.
            words = " ".join(self._text.source(part) for part in command[1:])
            claim = self._claims.setdefault((claim, words + self._definitions()), len(self._claims) + 1)
        return _Link(command, self._top, claim)

    def _definitions(self) -> str:
        """The commands since the last assertion."""
        link, words = self._top, []
        while link is not None and link.command[0] != "assert":
            words.append(self._text.source(link.command))
            link = link.before
        return "".join(words)

    def _assumptions(self, command: Group) -> list[Expression]:
        if command[0] != "check-sat-assuming":
            return command[1:] if command[0] == "check-sat" else []  # Z3 takes assumptions here too
        if len(command) != 2 or not isinstance(command[1], Group):
            raise self._text.error(command, "expected (check-sat-assuming (TERM ...))")
        return command[1]

    def _ask(self, command: Group, extra: list[Expression]) -> None:
        top = self._top
        for term in extra:
            self._top = self._linked(_assertion(term))
        if self._top is not None:
            self._found.append((command, self._top, self._lasting))
        self._top, self._unasked = top, False

    def _ask_if_unasked(self) -> None:
        if self._unasked and self._top is not None:
            self._ask(self._top.command, [])

    def _levels(self, command: Group) -> int:
        count = command[1] if len(command) > 1 else Literal("1")
        if len(command) > 2 or not (isinstance(count, Literal) and count.isdecimal() and len(count) < 20):
            raise self._text.error(command, f"expected ({command[0]} COUNT)")
        return int(count)

    def _pop(self, command: Group) -> None:
        levels = self._levels(command)
        while levels:
            if not self._pushed:
                raise self._text.error(command, "this pop goes back further than the pushes before it")
            top, count = self._pushed.pop()
            if count > levels:
                self._pushed.append((top, count - levels))
            self._top, levels = top, max(0, levels - count)
        asked = self._found[-1][1].command.end if self._found else -1
        self._unasked = self._top is not None and self._top.claim > 0 and self._top.command.start > asked

    def _reset_assertions(self) -> None:
        """Z3 keeps the declarations, and scripts written for it rely on that."""
        self._ask_if_unasked()
        link, kept = self._top, []
        while link is not None:
            kept += [link.command] if link.command[0] != "assert" else []
            link = link.before
        self._top, self._pushed = None, []
        for command in reversed(kept):
            self._top = self._linked(command)
