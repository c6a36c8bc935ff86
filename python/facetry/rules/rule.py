"""The immutable result of learning: an and/or/xor expression over comparisons."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from facetry import arguments, exact
from facetry.errors import FacetryError, InputError, InputTypeError, OutsideSpaceError
from facetry.rules import prediction, storage
from facetry.rules.decision import Decision, Seen
from facetry.rules.exports import html, python, smtlib, sql
from facetry.rules.exports.units import in_units
from facetry.rules.formulas import evaluate
from facetry.rules.normal import normalise
from facetry.rules.plots import require_matplotlib
from facetry.rules.terms import Comparison, Formula, Shape, Term, holds
from facetry.space import Codes, Space, SpaceLike
from facetry.space.columns import Scaled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Atom:
    """One comparison of a rule, in the user's names and units."""

    _space: Space
    _comparison: Comparison

    @property
    def coefficients(self) -> dict[str, int]:
        """The coefficient of each product of terms, such as `{"x": 3, "y**2": -1}`."""
        writer = python.Expression(self._space)
        measured = in_units(self._space, self._comparison.polynomial)
        return {writer.polynomial(((1, monomial),)): c for c, monomial in measured.polynomial}

    @property
    def relation(self) -> str:
        """`">="` or `"=="`."""
        return self._comparison.relation

    @property
    def bound(self) -> int | Decimal:
        """The constant on the right. For a category, its position in the variable's list."""
        bound = in_units(self._space, self._comparison.polynomial).value(self._comparison.bound)
        return bound if type(bound) is int else Decimal(exact.text(bound))

    def __str__(self) -> str:
        return python.Expression(self._space).write((self._comparison,), 0)

    def __repr__(self) -> str:
        return f"<Atom: {self}>"


@dataclass(frozen=True, repr=False)
class Rule:
    """A Boolean combination of comparisons, known on its space and under its assumption.

    Build one with `from_shape`, which puts `comparisons` and `formula` in normal form.
    """

    space: Space
    comparisons: tuple[Comparison, ...]
    formula: Formula
    assumption: "Rule | None" = None
    #: What `plot` marks.
    seen: Seen | None = field(default=None, compare=False)

    @classmethod
    def from_shape(cls, space: SpaceLike, shape: Shape, *, terms: Sequence[Term] | None = None) -> "Rule":
        """The rule that an engine's shape describes over the codes of `space`.

        An index in a monomial stands for that variable or, given `terms`, for that entry of `terms`.
        A monomial may also hold a `Division` itself.
        """
        space = Space.of(space)
        try:
            return cls(space, *normalise(space, shape, terms))
        except FacetryError:
            raise
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise InputError(
                f"the shape is {exact.shown(shape)}; expected (atoms, formula) over variables 0 to"
                f" {len(space) - 1}, such as ([([(1, (0,))], '>=', 5)], 0)"
            ) from error

    def assuming(self, assumption: "Rule | None") -> "Rule":
        """The same rule, known only where `assumption` holds."""
        if assumption is not None and (
            arguments.instance("the assumption", assumption, Rule).space != self.space
            or assumption.assumption
        ):
            raise InputError("an assumption must be a rule on the same space, with no assumption of its own")
        return replace(self, assumption=assumption)

    @property
    def shape(self) -> Shape:
        """The rule as the engines write it."""
        return self.comparisons, self.formula

    @property
    def _assumed(self) -> Shape | None:
        return None if self.assumption is None else self.assumption.shape

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The distinct comparisons. An equation is one, a negation adds none, and a range is two."""
        return tuple(Atom(self.space, comparison) for comparison in self.comparisons)

    def __call__(self, /, *point: Any, **named: Any) -> bool:
        """The label of one point, given in the space's order or by name."""
        if named:
            rest = self.space.names[len(point) :]
            if unknown := [name for name in named if name not in rest]:
                raise InputTypeError(
                    f"{unknown[0]} is given twice, or is not one of ({', '.join(self.space)})"
                )
            codes = self.space.encode(dict(zip(self.space.names, point, strict=False)) | named)
        else:
            packed = len(point) == 1 and hasattr(point[0], "__len__") and not isinstance(point[0], str)
            codes = self.space.encode(point[0] if packed else point)
        if self.assumption is not None and not self.assumption.holds_at(codes):
            raise OutsideSpaceError(f"{self.space.show(codes)} breaks the assumption {self.assumption}")
        return self.holds_at(codes)

    def holds_at(self, codes: Codes) -> bool:
        """The label of a point given as codes, unchecked."""
        return bool(evaluate(self.formula, [holds(comparison, codes) for comparison in self.comparisons]))

    def holds_on(self, codes: NDArray[Any]) -> NDArray[np.bool_]:
        """The labels of a (count, d) array of codes, unchecked."""
        return prediction.label_codes(self.shape, len(codes), [Scaled(column) for column in codes.T])

    def predict(self, points: Any) -> NDArray[np.bool_]:
        """The labels of rows, a (count, d) array or a data frame; exact at any magnitude."""
        return prediction.predict(self.space, self.shape, self._assumed, points)

    def to_python(self) -> str:
        """The source of a function `rule`, exact, that needs only the standard library."""
        return python.function(decision_of({None: self}))

    def to_smtlib(self, *, script: bool = False) -> str:
        """A Boolean term over the variables' names; with `script`, a file that also states the domain."""
        if script:
            return smtlib.script(decision_of({None: self}))
        return smtlib.Term(self.space).write(*self.shape)

    def to_sql(self) -> str:
        """A condition for SQLite or DuckDB that never overflows, and is NULL outside the space."""
        return sql.condition(decision_of({None: self}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes versioned JSON. An earlier file is replaced whole or not at all."""
        storage.write(path, decision_of({None: self}))

    @classmethod
    def load(cls, path: str | os.PathLike[str], label: Any = None) -> "Rule":
        """The rule that `save` wrote. From a file with a rule for each label, the rule of `label`."""
        rules, wanted = load_rules(path), None if label is None else str(label)
        if wanted not in rules:
            held = "one rule, with no label" if None in rules else f"rules for {exact.shown(list(rules))}"
            raise InputError(f"label is {exact.shown(label)}, but {path} holds {held}")
        return rules[wanted]

    def plot(
        self,
        x: str | None = None,
        y: str | None = None,
        *,
        at: Mapping[str, Any] | None = None,
        limits: Mapping[str, Any] | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draws where the rule holds, with the points that it was learned from. Needs the extra `plot`.

        Args:
            x, y: The variables on the axes; by default, those that the rule uses most.
            at: Values for other variables. Without them, telling slices are chosen and drawn side by side.
            limits: `(low, high)` for any variable, to zoom in.
            ax: Where to draw a single slice; by default, on a new figure, whose first axes are returned.
        """
        return plot_rules({None: self}, x, y, at=at, limits=limits, ax=ax)

    def _repr_html_(self) -> str:
        return html.fragment(decision_of({None: self}))

    def __str__(self) -> str:
        return python.Expression(self.space).write(*self.shape)

    def __repr__(self) -> str:
        return f"<Rule: {self}>"


def decision_of(rules: Mapping[Any, Rule]) -> Decision:
    """The rules of an outcome's labels, which share a space and an assumption; or `{None: rule}`."""
    first = next(iter(rules.values()))
    return Decision(first.space, {label: rule.shape for label, rule in rules.items()}, first._assumed)


def load_rules(path: str | os.PathLike[str]) -> dict[str | None, Rule]:
    """The rule of each label in a saved file."""
    space, shapes, assumed = storage.read(path)
    assumption = None if assumed is None else Rule.from_shape(space, assumed)
    return {label: Rule.from_shape(space, shape).assuming(assumption) for label, shape in shapes.items()}


def plot_rules(
    rules: Mapping[Any, Rule],
    x: str | None = None,
    y: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    limits: Mapping[str, Any] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """As `Rule.plot`, with a colour for each label."""
    require_matplotlib()
    from matplotlib import axes, pyplot

    from facetry.rules.plots.drawing import draw

    seen = [rule.seen for rule in rules.values()]
    canvas = pyplot.figure if ax is None else arguments.instance("ax", ax, axes.Axes)
    return draw(decision_of(rules), seen, (x, y), at or {}, limits or {}, canvas)
