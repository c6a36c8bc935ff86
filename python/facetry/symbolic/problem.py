"""What the searches for a shorter formula share: the target, the data and the best answer so far."""

from facetry.symbolic.algebra import differ
from facetry.symbolic.choices import atoms_at, choices_in
from facetry.symbolic.hints import Hints
from facetry.symbolic.measures import Size, size
from facetry.symbolic.nodes import Formula, Linear, age, atoms_of
from facetry.symbolic.samples import Samples
from facetry.symbolic.solver import Point, Solver


class Problem:
    """To find a short formula that equals the quantifier-free `target` wherever `context` holds."""

    def __init__(self, target: Formula, context: Formula, solver: Solver, *hinting: Formula) -> None:
        self.target, self.context, self.solver = target, context, solver
        self.variables = sorted(target.free | context.free, key=age)
        self.samples = Samples(self.variables, target, context, solver.budget)
        own, known = atoms_of(target), frozenset(self.variables)
        self._has_choices = any(choices_in(atom) for atom in own)
        self.hints = Hints(self.variables)
        self.hints.add_with_kin([*own, *[atom for atom in atoms_of(*hinting) if atom.free <= known]])
        #: Proved equal to the target. While it holds a choice, any formula that holds none is better.
        self.best = target
        self.size = Size(10**9, 10**9, 0) if self._has_choices else size(target)
        coefficient = max([abs(c) for atom in own for _, c in atom.form.terms], default=1)
        constant = max([abs(atom.form.constant) for atom in own], default=0)
        #: Well past any bound that the target's constants are likely to make.
        self.far = (constant + 1024) * (coefficient + 1) ** 2 * 1024

    def add(self, found: Point) -> Point:
        """Records a point that the solver found."""
        point = self.samples.add(found)
        if self._has_choices:
            self.hints.add_with_kin(atoms_at(self.target, point))
        return point

    def improves(self, candidate: Formula) -> bool:
        """Whether the candidate is shorter than the best. Fewer atoms do not excuse repeating them often."""
        new = size(candidate)
        return new < self.size and new.leaves <= max(self.size.leaves, 2 * new.atoms)

    def offer(self, candidate: Formula) -> Point | None:
        """Gives a point at which the candidate is wrong. If there is none, keeps it if it is the best."""
        self.solver.budget.take_query()
        wrong = self.solver.find(self.context, self.target, ~candidate)
        if wrong is None:
            wrong = self.solver.find(self.context, ~self.target, candidate)
        if wrong is not None:
            return self.add(wrong)
        if self.improves(candidate):
            self.best, self.size = candidate, size(candidate)
        return None

    def push(self, form: Linear, start: Point, guess: Formula) -> None:
        """Records the point that is least along the form of those, like `start`, that refute the guess."""
        wrong = differ(self.target, guess)
        self.add(self.solver.lowest(form, start, self.context, wrong, enough=-self.far * 1024))
