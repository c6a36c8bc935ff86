"""The exceptions that Facetry raises."""

from typing import Any


class FacetryError(Exception):
    """The root of every error that Facetry raises."""


class InputError(FacetryError, ValueError):
    """An argument or a file has a value that cannot be used."""


class InputTypeError(FacetryError, TypeError):
    """An argument is of the wrong kind."""


class OutsideSpaceError(InputError):
    """A value is missing, out of range, off the step or of an unknown category, or breaks an assumption.

    Among many points, `index` is the position of the one at fault.
    """

    def __init__(self, reason: str, index: int | None = None) -> None:
        super().__init__(reason if index is None else f"at index {index}, {reason}")
        self.reason = reason
        self.index = index


class MissingExtraError(FacetryError, ImportError):
    """A feature needs a library that the plain install leaves out."""

    def __init__(self, feature: str, library: str, extra: str) -> None:
        super().__init__(feature, library, extra)

    def __str__(self) -> str:
        feature, library, extra = self.args
        return f"{feature} needs {library}: install it, or the extra facetry[{extra}]"


class OracleError(FacetryError):
    """The oracle raised an exception, or answered with something that is not a label."""


class InconsistentOracleError(OracleError):
    """One point got two different labels.

    The usual causes are randomness, state kept between calls, and a teacher that checks another
    function than the oracle computes. `point` is in the user's values; `answers` holds both labels.
    """

    def __init__(self, message: str, point: tuple[Any, ...] = (), answers: tuple[Any, ...] = ()) -> None:
        super().__init__(message)
        self.point = point
        self.answers = answers


class TeacherError(FacetryError):
    """The teacher raised an exception, or answered with something that is not a counterexample."""


class Undecided(FacetryError):
    """Raised by a teacher that can neither accept a rule nor refute it. The run ends as `stopped`."""
