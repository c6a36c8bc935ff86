"""Finds the function or model that `file.py:name`, `package.module:name` or a saved model's path names."""

import importlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from facetry.errors import InputError, MissingExtraError
from facetry.exact import shown
from facetry.oracles.calling import is_oracle

_MODEL_SUFFIXES = (".joblib", ".pkl", ".pickle")
_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"


def names_code(reference: str) -> bool:
    """Whether the text is meant as a reference to Python code or to a saved model."""
    if reference.lower().endswith((".py", *_MODEL_SUFFIXES)):
        return True
    return (
        bool(re.fullmatch(rf".*\.py:[^/\\]*|{_DOTTED}:{_DOTTED}", reference)) and not Path(reference).exists()
    )


def load_oracle(reference: str) -> Any:
    """The function, or the object with `predict`. Loading runs the user's code, once in each process."""
    if reference.lower().endswith(_MODEL_SUFFIXES):
        oracle = _saved_model(_existing(reference))
    else:
        place, name = _split(reference)
        module = _module(place)
        try:
            oracle = reduce(getattr, name.split("."), module)
        except AttributeError:
            wish = f"{place} defines no {name!r}" if name else f"name a function, as in {place}:NAME"
            raise InputError(f"{wish}; it defines {_offered(module)}") from None
    if not is_oracle(oracle):
        raise InputError(f"{reference} is {shown(oracle)}, but must be a function or have a predict method")
    return oracle


def declared_space(reference: str) -> Any:
    """The `SPACE` that stands beside the function, or None."""
    if reference.lower().endswith(_MODEL_SUFFIXES):
        return None
    return getattr(_module(_split(reference)[0]), "SPACE", None)


def _split(reference: str) -> tuple[str, str]:
    place, _, name = (reference, "", "") if reference.lower().endswith(".py") else reference.rpartition(":")
    return place, name


def _offered(module: ModuleType) -> str:
    names = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and (
            hasattr(value, "predict")
            or (callable(value) and getattr(value, "__module__", "") == module.__name__)
        )
    ]
    return ", ".join(names[:20]) or "no function"


def _module(place: str) -> ModuleType:
    if place.lower().endswith(".py"):
        return _file(_existing(place))
    with _running(place, Path.cwd()):
        return importlib.import_module(place)


@cache
def _file(path: Path) -> ModuleType:
    root, parts = path.parent, [path.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    # The file may be named as a module that is in use, such as `select.py`.
    name = ".".join(parts)
    module = ModuleType(f"{name}_" if name in sys.modules else name)
    module.__file__, module.__package__ = str(path), ".".join(parts[:-1])
    sys.modules[module.__name__] = module
    with _running(str(path), root, path.parent):
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


@cache
def _saved_model(path: Path) -> Any:
    try:
        import joblib
    except ImportError:
        raise MissingExtraError("a saved model", "scikit-learn", "models") from None
    with _running(str(path), path.parent):
        return joblib.load(path)


def _existing(place: str) -> Path:
    if not Path(place).is_file():
        raise InputError(f"cannot read {place}: there is no such file")
    return Path(place).resolve()


@contextmanager
def _running(place: str, *folders: Path) -> Iterator[None]:
    """Lets the user's code import its neighbours, and keeps it from our arguments and our output."""
    sys.path[:0] = [str(folder) for folder in folders if str(folder) not in sys.path]
    arguments, sys.argv = sys.argv, [place]
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [
            f" at line {at.lineno}"
            for at in traceback.extract_tb(error.__traceback__)
            if at.filename == place
        ]
        raise InputError(
            f"loading {place} raised {type(error).__name__}{''.join(lines[-1:])}: {error}"
        ) from error
    finally:
        sys.argv = arguments
