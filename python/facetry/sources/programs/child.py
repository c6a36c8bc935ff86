"""One running copy of a program."""

import os
import select
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic, sleep

from facetry.errors import OracleError
from facetry.exact import shown
from facetry.sources.programs.guardian import Guardian

#: A label is short, so more output than this is a fault. Of the error output, this much is kept.
_MAX_OUTPUT = 65_536
_KEPT_ERRORS = 400
#: How often to look whether the program has ended, since a child of its own may hold its output open.
_POLL_SECONDS = 0.02


class Child:
    """It has a process group to itself, so that whatever it starts ends with it."""

    def __init__(self, command: Sequence[str], guardian: Guardian, *, fed: bool) -> None:
        self._name, self._guardian = command[0], guardian
        self._output = self._errors = b""
        self._group = guardian.lend()
        try:
            self._process = process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE if fed else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                process_group=self._group,
            )
        except OSError as error:
            raise OracleError(f"cannot start {self._name}: {error.strerror}") from None
        assert process.stdout is not None and process.stderr is not None
        self._stdout, self._open = process.stdout.fileno(), {process.stdout.fileno(), process.stderr.fileno()}
        self._poll = select.poll()
        for descriptor in self._open:
            self._poll.register(descriptor, select.POLLIN)
        try:
            guardian.watch(process.pid)  # some programs, such as `timeout`, found a group of their own
        except BaseException:
            self.close()
            raise

    def outcome(self, seconds: float) -> str:
        """The one line that it prints before it ends."""
        deadline = monotonic() + seconds
        while self._process.poll() is None:
            self._wait(deadline, f"did not end within {seconds:g} s")
        while self._read(0) and monotonic() < deadline:
            pass
        if self._process.returncode:
            raise self._fault(self._ending())
        return self._label()

    def reply(self, line: str, seconds: float) -> str:
        """The one line that it prints for this one."""
        assert self._process.stdin is not None
        deadline = monotonic() + seconds
        if self._read(0) and self._output.strip():
            raise self._fault(
                f"printed {shown(self._text())} unasked, but must print one line for each point"
            )
        with suppress(BrokenPipeError):  # the wait below reports how it ended
            self._process.stdin.write(os.fsencode(f"{line}\n"))
        while not (self._output.strip() and self._output.endswith(b"\n")):
            if self._process.poll() is not None and not self._read(0):
                raise self._fault(f"{self._ending()} without an answer")
            self._wait(deadline, f"printed no line within {seconds:g} s (does it flush after each answer?)")
        return self._label()

    def close(self) -> None:
        """Ends it, and whatever it started."""
        self._guardian.take_back(self._group)
        self._guardian.kill(self._process.pid)
        with self._process:
            pass

    def _wait(self, deadline: float, complaint: str) -> None:
        if monotonic() >= deadline:
            raise self._fault(complaint)
        if self._open:
            self._read(_POLL_SECONDS)
        else:
            sleep(_POLL_SECONDS / 200)  # it has closed its output, and is about to end

    def _read(self, seconds: float) -> bool:
        """Whether anything came."""
        events = self._poll.poll(seconds * 1000)
        for descriptor, _ in events:
            data = os.read(descriptor, _MAX_OUTPUT)
            if not data:
                self._poll.unregister(descriptor)
                self._open.remove(descriptor)
            elif descriptor != self._stdout:
                self._errors = (self._errors + data)[-_KEPT_ERRORS:]
            else:
                self._output += data
                if len(self._output) > _MAX_OUTPUT:
                    raise self._fault(f"printed over {_MAX_OUTPUT:,} bytes, but must print one label")
        return bool(events)

    def _text(self) -> str:
        return self._output.decode("utf-8-sig", "backslashreplace").strip()

    def _label(self) -> str:
        text, self._output = self._text(), b""
        if not text or "\n" in text:
            raise self._fault(f"printed {shown(text) if text else 'nothing'}, but must print one label")
        return text

    def _ending(self) -> str:
        status = self._process.returncode
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"ended with status {status}"

    def _fault(self, what: str) -> OracleError:
        said = self._errors.decode(errors="replace").strip().splitlines()[-1:]
        return OracleError("; it said: ".join([f"{self._name} {what}", *said]))
