"""Calls a user's oracle in the way it expects. Nothing here caches or counts."""

import importlib
import importlib.util
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from facetry.errors import InputError, InputTypeError, OracleError, Undecided
from facetry.exact import shown
from facetry.oracles import values
from facetry.oracles.budget import Stop
from facetry.oracles.labels import Answer, Labels, NotALabel, plain
from facetry.oracles.watchdog import Overdue
from facetry.space import Codes, Space
from facetry.space.columns import Array, integer_array


def is_oracle(thing: Any) -> bool:
    """Whether it is a function, or has `predict`."""
    return callable(thing) or callable(getattr(thing, "predict", None))


class Portable(NamedTuple):
    """An oracle that each worker loads for itself, instead of being sent a copy."""

    load: Callable[[], Any]


class BlackBox:
    """An object with `predict`, or a function of one argument for each variable.

    Points are given as codes of the space. A space of variables declared `float` is the exception:
    its points are floats, and reach the oracle as they are.
    """

    def __init__(self, oracle: Any, space: Space, positive: Any = None) -> None:
        self._given = oracle
        self.oracle = oracle = oracle.load() if isinstance(oracle, Portable) else oracle
        self.space = space
        self.reader = Labels(positive)
        #: Whether many points cost less in one call than one by one.
        self.batched = callable(getattr(oracle, "predict", None)) and not isinstance(oracle, type)
        #: Whether it is a fitted model, for which a call costs much and a point little.
        self.estimator = self.batched and hasattr(oracle, "n_features_in_")
        self._raw = all(getattr(variable, "dense", False) for variable in space.variables)
        if self.batched:
            self._table = self._tabulator(getattr(oracle, "feature_names_in_", None))
        elif callable(oracle):
            self._function = _in_order(oracle, space.names)
        else:
            raise InputTypeError(
                f"the oracle must be a function or have a predict method, not {shown(oracle)}"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return BlackBox, (self._given, self.space, self.reader.positive)

    def answer(self, point: Codes) -> Answer:
        """What the oracle says at one point."""
        if self.batched:
            return self.answers((point,))[0]
        try:
            unchanged = self.space.plain or self._raw
            answer = self._function(*(point if unchanged else values.arguments(self.space, point)))
            return answer if type(answer) is bool else plain(answer)
        except Undecided:
            raise
        except Overdue as overdue:
            raise Stop(f"{overdue} while the oracle worked on {self._show(point)}") from None
        except (Exception, SystemExit) as error:
            raise self.fault(point, error) from (None if isinstance(error, NotALabel) else error)

    def answers(self, points: Sequence[Codes] | Array) -> list[Answer]:
        """What the oracle says at each point."""
        if not self.batched:
            return list(map(self.answer, points.tolist() if isinstance(points, np.ndarray) else points))
        returned = self._predicted(points)
        if isinstance(returned, np.ndarray) and returned.dtype.kind in "biuU":
            return returned.tolist()  # type: ignore[no-any-return]
        return self._each(plain, returned, points)

    def labels(self, points: Sequence[Codes] | Array) -> list[bool]:
        """Whether the answer at each point counts as true."""
        return self._each(self.reader.__getitem__, self.answers(points), points)

    def fault(self, point: Any, error: BaseException) -> OracleError:
        """The error for an answer that is no label, or for what the oracle raised."""
        if isinstance(error, NotALabel):
            what = f"returned {error}"
        elif isinstance(error, OracleError):
            what = f"failed: {error}"
        else:
            what = f"raised {type(error).__name__}: {error}"
        return OracleError(f"at {self._show(point)} the oracle {what}")

    def _each(self, read: Callable[[Any], Any], answers: Any, points: Sequence[Codes] | Array) -> list[Any]:
        done: list[Any] = []
        try:
            done += map(read, answers)
        except NotALabel as error:
            raise self.fault(points[len(done)], error) from None
        return done

    def _predicted(self, points: Sequence[Codes] | Array) -> list[Any] | Array:
        try:
            returned = self.oracle.predict(self._table(points))
            answers = returned if isinstance(returned, list) else np.asarray(returned).ravel()
        except Undecided:
            raise
        except Overdue as overdue:
            raise Stop(f"{overdue} while the oracle worked") from None
        except (Exception, SystemExit) as error:
            if len(points) == 1:
                raise self.fault(points[0], error) from error
            failure = error
        else:
            if len(answers) != len(points):
                raise OracleError(f"predict returned {len(answers)} values for {len(points)} points")
            return answers
        # Halve the batch until one point is to blame.
        self._predicted(points[: len(points) // 2])
        self._predicted(points[len(points) // 2 :])
        raise OracleError(
            f"the oracle raised {failure!r} on {len(points)} points from {self._show(points[0])} on,"
            " but on neither half"
        ) from failure

    def _tabulator(self, features: Any) -> Callable[[Any], Any]:
        """The function that turns points into what `predict` takes."""
        space = self.space
        if features is None:
            if space.plain or self._raw:
                return integer_array if space.plain else np.array
            return lambda points: values.matrix(space, points)
        if absent := [str(name) for name in features if name not in space]:
            raise InputError(f"the model was fitted on {', '.join(absent)}, which the space does not have")
        library = next((name for name in ("pandas", "polars") if importlib.util.find_spec(name)), None)
        if library is None:
            raise InputError(
                "the model was fitted on named columns, so it needs pandas or polars to be installed"
            )
        frame = importlib.import_module(library).DataFrame

        def tabulate(points: Any) -> Any:
            parts = np.asarray(points).T if self._raw else values.columns(space, points)
            by_name = dict(zip(space.names, parts, strict=True))
            return frame({str(name): by_name[name] for name in features})

        return tabulate

    def _show(self, point: Any) -> str:
        point = point.tolist() if isinstance(point, np.ndarray) else point
        return str(tuple(point)) if self._raw else self.space.show(point)


def _in_order(function: Callable[..., Any], names: Sequence[str]) -> Callable[..., Any]:
    """The function, taking its arguments in the order of `names`."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return function
    parameters = signature.parameters.values()
    positional = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    leading = positional[: len(names)]

    def accepts(*arguments: Any, **named: Any) -> bool:
        try:
            signature.bind(*arguments, **named)
        except TypeError:
            return False
        return True

    ordered = accepts(*names)
    if ordered and leading == list(names):
        return function
    if ordered and set(leading) == set(names):
        places = [names.index(name) for name in leading]
        return lambda *point: function(*[point[place] for place in places])
    if (not ordered or set(names) <= set(signature.parameters)) and accepts(**dict.fromkeys(names)):
        return lambda *point: function(**dict(zip(names, point, strict=True)))
    if ordered:
        return function
    raise InputTypeError(
        f"the oracle takes {signature}, but must take one argument for each of ({', '.join(names)})"
    )
