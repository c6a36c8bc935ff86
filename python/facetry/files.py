"""Users' files: their names, their encodings, and writing that a crash or a full disk cannot spoil."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from facetry.errors import InputError, InputTypeError
from facetry.exact import shown


def path_of(name: str, given: object) -> Path:
    """The argument as a path."""
    if not isinstance(given, str | os.PathLike):
        raise InputTypeError(f"{name} must be the path of a file, not {shown(given)}")
    if "\0" in (path := os.fsdecode(given)):
        raise InputError(f"{name} is {shown(path)}, but no path holds a null character")
    return Path(path)


def decoded(content: bytes, origin: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import charset_normalizer

    match = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252", "ascii"]).best()
    if match is None:
        raise InputError(f"{origin} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(match), "utf-8-sig" if match.encoding == "utf_8" else match.encoding


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    target = Path(os.path.realpath(path_of("path", path)))
    draft = target.parent / f".facetry-{secrets.token_hex(8)}.tmp"
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must stay what it is
            with open(path, "wb") as stream:
                yield stream
            return
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if os.path.exists(draft):
            draft.unlink()
