"""What the searches for a shorter formula share: the target, the data and the best answer so far."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from facetry import _core
from facetry.symbolic.algebra import all_of, any_of, differ, truth
from facetry.symbolic.choices import atoms_at, choices_in
from facetry.symbolic.hints import Hints
from facetry.symbolic.measures import Size, cost, leaves, size
from facetry.symbolic.nodes import FALSE, Atom, Formula, Linear, age, atoms_of
from facetry.symbolic.samples import Samples
from facetry.symbolic.shapes import writable
from facetry.symbolic.solver import THOROUGH, GaveUp, Point, Solver

#: The size of a formula that a rule cannot say, so that any which it can is better.
UNWRITABLE = Size(10**9, 10**9, 0)


class Problem:
    """To find a short formula that equals the quantifier-free `target` wherever `context` holds."""

    def __init__(
        self, target: Formula, context: Formula, solver: Solver, seed: int, hinting: Sequence[Atom] = ()
    ) -> None:
        self.target, self.context, self.solver, self.seed = target, context, solver, seed
        self.variables = sorted(target.free | context.free, key=age)
        self.samples = Samples(self.variables, target, context, solver.budget, seed)
        self.atoms, self._hinting = atoms_of(target), hinting
        #: Proved equal to the target.
        self.best = target
        self.size = size(target) if writable(target) else UNWRITABLE
        self.has_choices = self.size is UNWRITABLE and any(choices_in(atom) for atom in self.atoms)
        coefficient = max([abs(c) for atom in self.atoms for _, c in atom.form.terms], default=1)
        constant = max([abs(atom.form.constant) for atom in self.atoms], default=0)
        #: Well past any bound that the target's constants are likely to make.
        self.far = (constant + 1024) * (coefficient + 1) ** 2 * 1024

    @cached_property
    def hints(self) -> Hints:
        """What the target and the hinting atoms suggest."""
        hints, known = Hints(self.variables), frozenset(self.variables)
        hints.add_with_kin([*self.atoms, *[atom for atom in self._hinting if atom.free <= known]])
        return hints

    def add(self, found: Point) -> Point:
        """Records a point that the solver found, and gives it with a value for every variable."""
        row = self.samples.row(found)
        self.samples.add(row)
        return self.samples.point(row)

    def fit(self, costs: Mapping[Atom, float], quick: bool = True) -> Formula:
        """A short formula over these atoms that gives every point its label."""
        columns: dict[bytes, tuple[Atom, Any]] = {}
        for atom in sorted(costs, key=costs.__getitem__):
            signs = self.samples.signs(atom)
            if signs.any() and not signs.all():
                columns.setdefault((signs ^ signs[0]).tobytes(), (atom, signs))
        atoms, labels = [atom for atom, _ in columns.values()], self.samples.labels.tolist()
        rows = np.array([signs for _, signs in columns.values()]).reshape(len(atoms), len(labels)).T
        table = dict(zip(map(tuple, rows.tolist()), labels, strict=True))
        if [table[row] for row in map(tuple, rows.tolist())] != labels:
            raise GaveUp("the atoms cannot tell the labels apart")
        check = self.solver.budget.check
        shape = _core.fit_formula(
            list(table), list(table.values()), [costs[atom] for atom in atoms], check, quick
        )
        result = formula_of(shape, atoms)
        self.solver.charge(len(table) * (len(atoms) // 4 + leaves(result) ** 2 // (8 if quick else 1)))
        return result

    def refit(self) -> None:
        """Looks harder for an arrangement of the best formula's atoms that repeats fewer of them."""
        while self.size is not UNWRITABLE and self.size.atoms < self.size.leaves:
            candidate = self.fit({atom: cost(atom) for atom in atoms_of(self.best)}, quick=False)
            if not self.improves(candidate) or self.offer(candidate) is None:
                return

    def atoms_at(self, point: Point) -> list[Atom]:
        """The atoms that the target's choices come to at a point."""
        return atoms_at(self.target, point) if self.has_choices else []

    def improves(self, candidate: Formula) -> bool:
        """Whether the candidate is shorter than the best. Fewer atoms do not excuse repeating them often."""
        new = size(candidate)
        return new < self.size and new.leaves <= max(self.size.leaves, 2 * new.atoms) and writable(candidate)

    def offer(self, candidate: Formula) -> Point | None:
        """Gives a point at which the candidate is wrong. If there is none, keeps it if it is the best."""
        self.solver.budget.take_query()
        wrong = self.solver.find(self.context, self.target, ~candidate, rounds=THOROUGH)
        if wrong is None:
            wrong = self.solver.find(self.context, ~self.target, candidate, rounds=THOROUGH)
        if wrong is not None:
            return self.add(wrong)
        if self.improves(candidate):
            self.best, self.size = candidate, size(candidate)
            self.solver.renew()
        return None

    def push(self, form: Linear, start: Point, guess: Formula) -> None:
        """Records the point that is least along the form of those, like `start`, that refute the guess."""
        wrong = differ(self.target, guess)
        self.add(self.solver.lowest(form, start, self.context, wrong, enough=-self.far * 1024))


def formula_of(shape: Any, atoms: Sequence[Formula]) -> Formula:
    """The formula that the core writes as nested tuples."""
    if isinstance(shape, int):
        return truth(shape) if isinstance(shape, bool) else atoms[shape]
    operands = [formula_of(operand, atoms) for operand in shape[1:]]
    if shape[0] == "xor":
        result = FALSE
        for operand in operands:
            result = differ(result, operand)
        return result
    return any_of(operands) if shape[0] == "or" else all_of(operands) if shape[0] == "and" else ~operands[0]
