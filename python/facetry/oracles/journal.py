"""A file of the oracle's answers, from which a killed run resumes.

It is JSON, a value to a line: a header, then `[codes, answer]` for each point. Lines are only ever added.
A signature, `{"oracle": fingerprint, "seal": seal}`, says which oracle gave the answers below it.
A line that a kill cut short is no JSON value, so it is passed over and its point asked again.
"""

import json
import os
from time import monotonic
from typing import Any

from facetry import exact
from facetry.errors import InputError
from facetry.exact import shown
from facetry.files import path_of
from facetry.oracles.labels import Answer
from facetry.space import Category, Codes, Space

FORMAT = "facetry journal"
VERSION = 1
#: Every answer outlives the process at once, and the machine after at most this many seconds of asking.
_SYNC_SECONDS = 0.05
_OPENING = json.dumps({"format": FORMAT})[:-1].encode()


class Journal:
    """Open from construction until `close`."""

    def __init__(self, path: Any, space: Space, fingerprint: str, seal: str | None = None) -> None:
        self.path = path_of("journal", path)
        #: What earlier runs were told.
        self.recorded: dict[Codes, Answer] = {}
        #: The points whose answers this very oracle is not known to have given.
        self.doubted: set[Codes] = set()
        #: Whether the oracle's code has changed since it gave some of the answers.
        self.code_changed = False
        self._space = space
        self._header = {"format": FORMAT, "version": VERSION, "space": _described(space)}
        self._signature = {"oracle": fingerprint, "seal": seal}
        self._last_signature: dict[str, Any] = {}
        self._synced = 0.0
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"the journal {self.path} is not an ordinary file")
        try:
            self._file = self.path.open("a+b", buffering=0)
        except OSError as error:
            raise self._failure("open", error) from None
        try:
            self._resume()
        except BaseException:
            self._file.close()
            raise

    def record(self, point: Codes, answer: Answer) -> None:
        """Adds an answer."""
        if self._last_signature != self._signature:
            self._write(json.dumps(self._signature))
            self._last_signature = self._signature
        written = exact.text(answer) if type(answer) is int else json.dumps(answer)
        self._write(f"[[{', '.join(map(exact.text, point))}], {written}]")

    def close(self) -> None:
        """Sends the last answers to the disk."""
        try:
            with self._file:
                os.fsync(self._file.fileno())
        except OSError as error:
            raise self._failure("write", error) from None

    def _resume(self) -> None:
        self._file.seek(0)
        start = self._file.read(len(_OPENING))
        if not _OPENING.startswith(start):
            raise InputError(
                f"{self.path} is not a journal; name a journal, or a file that does not exist yet"
            )
        lines = (start + self._file.read()).split(b"\n")
        headers = 0
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line, parse_int=_integer)
            except (ValueError, RecursionError):
                continue
            if isinstance(entry, dict) and "format" in entry:
                self._check(entry)
                headers += 1
            elif isinstance(entry, dict) and "oracle" in entry:
                self._last_signature = entry
            elif headers and self._is_record(entry):
                self._recall(tuple(entry[0]), entry[1])
            else:
                raise InputError(f"line {number} of the journal {self.path} is damaged")
        if not headers:
            self._file.truncate(0)
            self._write(json.dumps(self._header))
        elif lines[-1]:
            self._write("")

    def _recall(self, point: Codes, answer: Answer) -> None:
        if point not in self.recorded:
            self.recorded[point] = answer
            self.code_changed |= self._last_signature.get("oracle") != self._signature["oracle"]
            if self._signature["seal"] is None or self._last_signature != self._signature:
                self.doubted.add(point)

    def _check(self, header: dict[str, Any]) -> None:
        if header.get("version") != VERSION:
            raise InputError(
                f"the journal {self.path} has version {shown(header.get('version'))},"
                f" but this Facetry reads version {VERSION}"
            )
        if header != self._header:
            raise InputError(
                f"the journal {self.path} is of another space: {header.get('space')},"
                f" not {self._header['space']}; use a new file"
            )

    def _is_record(self, entry: Any) -> bool:
        match entry:
            case [list(codes), bool() | int() | float() | str()]:
                return len(codes) == len(self._space) and all(type(code) is int for code in codes)
        return False

    def _write(self, line: str) -> None:
        data = f"{line}\n".encode()
        try:
            while data:
                data = data[self._file.write(data) :]
            if monotonic() - self._synced >= _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = monotonic()
        except OSError as error:
            raise self._failure("write", error) from None

    def _failure(self, verb: str, error: OSError) -> InputError:
        return InputError(f"cannot {verb} the journal {self.path}: {error.strerror or error}")


def _described(space: Space) -> list[str]:
    """Text that fixes what each code means. `str` would shorten a long list of categories."""
    return [
        f"{v.name} is one of {list(v.categories)}" if isinstance(v, Category) else f"{v.name} is {v}"
        for v in space.variables
    ]


def _integer(digits: str) -> Any:
    """`int` refuses very long text."""
    return int(digits) if len(digits) < 100 else exact.number(digits)
