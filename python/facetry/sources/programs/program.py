"""`Program`: a command that is called like a function."""

import math
import os
import shlex
import shutil
import weakref
from collections.abc import Sequence
from contextlib import closing
from decimal import Decimal
from functools import partial
from typing import Any, Self

from facetry import arguments, exact
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.sources.programs.child import Child
from facetry.sources.programs.guardian import Guardian

CALL_TIMEOUT = 30


class Program:
    """An oracle that runs a program, without a shell, and reads the one label that it prints.

    A crash or a timeout is an error, never a label. Booleans are passed as 1 and 0. Nothing that the program
    starts outlives `close`, this object or this process. Threads may call it at the same time.

    Args:
        command: The program and its first arguments: a list, a path, or text that is split as a shell would.
        stream: Start it once and write a line of values for each point, instead of starting it for each
            point with the values as arguments. It must then print a line for each, and flush.
        timeout: The most seconds for one point.
    """

    def __init__(self, command: Any, *, stream: bool = False, timeout: float | None = CALL_TIMEOUT) -> None:
        if os.name != "posix":
            raise InputError("programs can be run only on Linux, macOS and other POSIX systems")
        self._command, self._stream = command_words(command), stream
        seconds = arguments.seconds("the time limit of a call", timeout)
        self._timeout = math.inf if seconds is None else seconds
        self._guardian = Guardian()
        self._idle: list[Child] = []
        self._finalizer = weakref.finalize(self, _end, self._guardian, self._idle, os.getpid())

    def __call__(self, *values: Any) -> str:
        if not self._finalizer.alive:
            raise InputError("the program is closed")
        words = list(map(_written, values))
        if not self._stream:
            with closing(Child([*self._command, *words], self._guardian, fed=False)) as child:
                return child.outcome(self._timeout)
        if any("\n" in word for word in words):
            raise InputError("a value with a line break cannot be sent as part of a line")
        try:
            child = self._idle.pop()
        except IndexError:
            child = Child(self._command, self._guardian, fed=True)
        try:
            label = child.reply(" ".join(map(_quoted, words)), self._timeout)
        except BaseException:
            child.close()
            raise
        self._idle.append(child)
        return label

    @property
    def fingerprint(self) -> str:
        """The command, and the size and age of each file that it names. A journal keeps a digest of it."""
        files = [os.stat(word) for word in self._command if os.path.isfile(word)]
        return repr((self._command, [(file.st_size, file.st_mtime_ns) for file in files]))

    def close(self) -> None:
        """Ends every copy of the program."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Program, stream=self._stream, timeout=self._timeout), (self._command,)

    def __repr__(self) -> str:
        return f"<Program: {shlex.join(self._command)}>"


def _end(guardian: Guardian, idle: list[Child], owner: int) -> None:
    if os.getpid() == owner:  # a forked child has only a copy
        while idle:
            idle.pop().close()
        guardian.close()


def command_words(command: Any) -> list[str]:
    """The program and its first arguments."""
    words: Sequence[Any]
    if isinstance(command, os.PathLike) or (isinstance(command, str) and os.path.isfile(command)):
        words = [command]
    elif isinstance(command, str):
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise InputError(f"cannot split the command {shown(command)}: {error}") from None
    elif isinstance(command, list | tuple):
        words = command
    else:
        raise InputTypeError(f"a command is text, a path or a list of arguments, not {shown(command)}")
    if not words:
        raise InputError("the command is empty")
    name, *rest = map(str, words)
    # A path object drops the ./ that keeps a name from being looked up in PATH.
    found = shutil.which(os.path.abspath(name) if isinstance(words[0], os.PathLike) else name)
    if found is None:
        runnable = os.path.isfile(name) and os.access(name, os.X_OK)
        cause = (
            f"it is not in PATH; write ./{name}"
            if runnable
            else "it is not executable; put its interpreter first"
            if os.path.isfile(name)
            else "there is no such program"
        )
        raise InputError(f"cannot run {name}: {cause}")
    return [found, *rest]


def _written(value: Any) -> str:
    if isinstance(value, int):
        return exact.text(int(value))
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _quoted(word: str) -> str:
    """As it is wherever splitting at spaces gives it back, else as a shell would quote it."""
    return word if word.split() == [word] else shlex.quote(word)
