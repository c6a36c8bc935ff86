"""SMT-LIB text as nested lists that remember where they stood."""

import re
from collections.abc import Callable
from typing import TypeAlias

from facetry.errors import InputError

MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 100_000
_STEPS_PER_CHECK = 4096

_TOKEN = re.compile(
    r"""(?P<open>\() | (?P<close>\)) | (?P<comment>;[^\n\r]*) | \|(?P<quoted>[^|]*)\|
      | (?P<literal>"[^"]*(?:""[^"]*)*" | [\d\#:][^\s()|";]*) | (?P<symbol>[^\s()|";]+)
      | (?P<unclosed>["|])""",
    re.VERBOSE,
)


class Symbol(str):
    """A name, without its bars."""

    start: int
    end: int


class Literal(str):
    """A number, a string or a keyword, as written."""

    start: int
    end: int


class Group(list["Expression"]):
    """What stands between a pair of parentheses."""

    start: int
    end: int


Expression: TypeAlias = Symbol | Literal | Group


class Text:
    """A piece of SMT-LIB, and the name that messages give it."""

    def __init__(self, content: str, origin: str) -> None:
        if len(content) > MAX_CHARACTERS:
            raise InputError(f"{origin} is longer than the limit of {MAX_CHARACTERS:,} characters")
        self.content, self.origin = content, origin
        #: Called now and then while a long text is read, and may raise to end the reading.
        self.check: Callable[[], None] = lambda: None
        self._steps = 0

    def step(self, count: int = 1) -> None:
        """Counts small pieces of reading."""
        self._steps += count
        if self._steps >= _STEPS_PER_CHECK:
            self._steps = 0
            self.check()

    def line(self, place: Expression) -> int:
        """The line on which an expression starts."""
        return self.content.count("\n", 0, place.start) + 1

    def source(self, place: Expression) -> str:
        """An expression as it was written."""
        return self.content[place.start : place.end]

    def brief(self, place: Expression) -> str:
        """An expression as a message quotes it."""
        words = " ".join(self.source(place)[:400].split())
        shown = "".join(character if character.isprintable() else "?" for character in words)
        return shown if len(shown) <= 60 else f"{shown[:57]}..."

    def error(self, place: Expression, problem: str) -> InputError:
        """An error that names the line."""
        return InputError(f"{self.origin}, line {self.line(place)}: {problem}")

    def parse(self) -> Group:
        """The expressions at the top level."""
        current = Group()
        outer: list[Group] = []
        for match in _TOKEN.finditer(self.content):
            kind = match.lastgroup or ""
            if kind == "comment":
                continue
            if kind == "close" and outer:
                current.end = match.end()
                current = outer.pop()
                continue
            item = Group() if kind == "open" else (Literal if kind == "literal" else Symbol)(match[kind])
            item.start, item.end = match.span()
            current.append(item)
            if isinstance(item, Group):
                self.step()
                outer.append(current)
                current = item
                if len(outer) > MAX_DEPTH:
                    raise self.error(item, f"parentheses nest deeper than the limit of {MAX_DEPTH:,}")
            elif kind in ("close", "unclosed"):
                raise self.error(item, f"this {item} has no partner")
        if outer:
            raise self.error([*outer, current][1], "the ( that starts this command is never closed")
        return current
