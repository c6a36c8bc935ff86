"""Decision lists: each label in turn gets a rule for the rows that the earlier rules left.

Exactly one label's rule then holds at any point. A yes/no label is a list of one rule.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.learners.fitting.points import allowed_errors
from facetry.rules.formulas import gate, literal, negation, substitute
from facetry.rules.terms import Formula, Shape

Atom: TypeAlias = tuple[list[tuple[int, tuple[int, ...]]], str, int]

#: The labels are put in order by a brief search on a few rows.
ORDERING_EFFORT = 0.02
REORDERING_EFFORT = 0.004
ORDERING_ROWS = 3000


@dataclass(frozen=True, eq=False)
class DecisionList:
    """A row gets the label of the first fit that holds, or else the last label of `order`."""

    order: list[int]
    fits: dict[int, _core.Fit]
    #: The label that the list gives each row of the table.
    predictions: NDArray[np.intp]

    @property
    def finished(self) -> bool:
        """False if time ran out."""
        return all(fit.finished for fit in self.fits.values())

    def shapes(self) -> dict[int, Shape]:
        """Where the list gives each label."""
        atoms: list[Atom] = []
        formulas: dict[int, Formula] = {}
        earlier: Formula = False
        for label in self.order:
            own: Formula = label == self.order[-1]
            if label in self.fits:
                added, own = self.fits[label].shape
                atoms += [atom for atom in added if atom not in atoms]
                own = substitute(own, [atoms.index(atom) for atom in added].__getitem__)
            formulas[label], earlier = gate("and", [negation(earlier), own]), gate("or", [earlier, own])
        return {label: (atoms, _without_implied(formula, atoms)) for label, formula in formulas.items()}


@dataclass(frozen=True, eq=False)
class ListSearch:
    """Fits lists to the same rows and labels."""

    points: _core.Points
    labels: NDArray[np.intp]
    #: How many labels there are; with two, 1 means true.
    count: int
    tolerance: float | None
    check: Callable[[], object] | None = None
    #: Scales the work of each search.
    effort: float = 1

    def fit(
        self, training: NDArray[np.bool_], seed: int, deadline: float, starts: Sequence[DecisionList] = ()
    ) -> DecisionList:
        """A list for the training rows. It is the best so far if `monotonic()` reaches the deadline."""
        order = starts[0].order if starts else self._order(training, seed, deadline)
        allowed = None if self.tolerance is None else allowed_errors(self.tolerance, int(training.sum()))
        fits, predictions = {}, np.full(len(training), order[-1])
        unclaimed, open_rows = np.ones_like(training), training.copy()
        for place, label in enumerate(order[:-1]):
            wanted, left = self.labels == label, len(order) - 1 - place
            if not open_rows.any():
                break
            fits[label] = self.points.fit(
                wanted,
                open_rows,
                seed,
                allowed=None if allowed is None else max(allowed, 0) // left,
                effort=self.effort,
                seconds=(deadline - monotonic()) / left,
                starts=[start.fits[label] for start in starts if label in start.fits],
                check=self.check,
            )
            holds = fits[label].values
            if allowed is not None:
                allowed -= int((open_rows & (holds != wanted)).sum())
            predictions[unclaimed & holds] = label
            unclaimed &= ~holds
            open_rows &= ~holds & ~wanted
        return DecisionList(order, fits, predictions)

    def _order(self, training: NDArray[np.bool_], seed: int, deadline: float) -> list[int]:
        """Each label is the one that takes fewest bits to tell from those left, so bands peel off in turn."""
        if self.count == 2:
            return [1, 0]
        few = training & (np.random.default_rng(seed).random(len(training)) * training.sum() < ORDERING_ROWS)
        ordered_by = monotonic() + (deadline - monotonic()) / 4
        order: list[int] = []
        briefs: dict[int, _core.Fit] = {}
        left = list(range(self.count))
        while len(left) > 1 and few.any():
            for label in left:
                briefs[label] = self.points.fit(
                    self.labels == label,
                    few,
                    seed,
                    effort=REORDERING_EFFORT if order else ORDERING_EFFORT,
                    seconds=(ordered_by - monotonic()) / len(left),
                    starts=[briefs[label]] if order else [],
                    check=self.check,
                )
            # A rare label that no rule explains is cheap too, but should get what the others leave.
            order.append(min(left, key=lambda label: (briefs[label].compression > 0.5, briefs[label].bits)))
            left.remove(order[-1])
            few &= self.labels != order[-1]
        return order + left


def _without_implied(formula: Formula, atoms: Sequence[Atom]) -> Formula:
    """An equivalent formula, without the thresholds that a sibling on the same polynomial settles."""
    if type(formula) is not tuple or formula[0] not in ("and", "or"):
        return formula
    name, *operands = formula
    for place in range(len(operands)):
        if leaf := literal(operands[place]):
            known, value = leaf[0], leaf[1] == (name == "and")
            settled = [_implied(atoms[known], value, atom, index) for index, atom in enumerate(atoms)]
            operands = [
                other if at == place else substitute(other, settled.__getitem__)
                for at, other in enumerate(operands)
            ]
    shorter = gate(name, [_without_implied(operand, atoms) for operand in operands])
    return formula if shorter == formula else _without_implied(shorter, atoms)


def _implied(known: Atom, value: bool, atom: Atom, index: int) -> Formula:
    """What `atom` is where `known` has this value: True, False, or still the atom at `index`."""
    (terms, relation, bound), (other_terms, other_relation, other_bound) = known, atom
    if known == atom:
        return value
    if other_terms == [(-c, monomial) for c, monomial in terms] and relation == other_relation == ">=":
        # `other` says that the polynomial is at most `-other_bound`.
        return not value if value == (bound > -other_bound) else index
    if other_terms != terms:
        return index
    if relation == "==":
        return (other_relation == ">=" and bound >= other_bound) if value else index
    if other_relation == "==":
        return False if value == (bound > other_bound) else index
    return value if value == (bound > other_bound) else index
