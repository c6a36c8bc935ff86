"""From a quantifier-free formula to the shortest equal one that the searches find."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from facetry.oracles.budget import Stop
from facetry.symbolic.algebra import all_of, conjuncts, independent
from facetry.symbolic.choices import unfolded
from facetry.symbolic.distilling import distil
from facetry.symbolic.guessing import guess
from facetry.symbolic.measures import leaves, size
from facetry.symbolic.merging import merge
from facetry.symbolic.nodes import Atom, Formula, Not, Product, Variable, atom_of, atoms_of, descendants
from facetry.symbolic.probing import probe
from facetry.symbolic.problem import Problem
from facetry.symbolic.pruning import prune, sift
from facetry.symbolic.ranges import joined
from facetry.symbolic.shapes import writable
from facetry.symbolic.solver import GaveUp, Solver
from facetry.symbolic.spelling import respelled

#: Past this many leaves, learning a short formula afresh is quicker than cutting this one down.
_LONG = 100
#: Past this many atoms, a formula that is still there after both is left as it is.
_HOPELESS = 400
_MAX_HINTS = 300
_MAX_PROBED_VARIABLES = 6
#: What a search may spend without finding anything, in the solver's units: at least, and more for each leaf.
_EFFORT, _EFFORT_PER_LEAF, _MAX_EFFORT = 200_000, 15_000, 200_000_000


class Shortener:
    """Finds ever shorter formulas that equal a target wherever the context holds."""

    def __init__(self, solver: Solver, context: Formula, degree: int, seed: int) -> None:
        self._solver, self._context, self._degree, self._seed = solver, context, degree, seed
        #: The target, and each formula that took its place.
        self.found: list[Formula] = []
        #: Whether one of the user's budgets ended a search.
        self.cut_short = False

    def shorten(self, target: Formula, original: Formula) -> Formula:
        """The shortest that is found. The original lends its atoms."""
        found = self.found
        found.append(target)
        with self._attempt(target):
            found.append(unfolded(target, self._solver))
            self._adopt(joined(found[-1]))
            if writable(found[-1]):
                self._adopt(sift(found[-1], self._context, self._solver))
        if _long(found[-1]):
            self._relearn()
        hinting = atoms_of(found[-1], original)
        with self._attempt(found[-1], times=8):
            self._adopt(prune(found[-1], self._context, self._solver))
            self._solver.budget.check()
        self._adopt(joined(respelled(found[-1])))
        denied = isinstance(found[-1], Not)
        parts = self._separated(~found[-1] if denied else found[-1])
        for index, (part, context) in enumerate(parts):
            own = [atom for atom in hinting if atom.free <= part.free | context.free]
            parts[index] = self._polished(part, context, own if len(own) <= _MAX_HINTS else ()), context
        whole = all_of([part for part, _ in parts])
        self._adopt(~whole if denied else whole)
        return found[-1]

    def _adopt(self, formula: Formula) -> None:
        last = self.found[-1]
        if formula is not last and (not writable(last) or (writable(formula) and size(formula) < size(last))):
            self.found.append(formula)

    @contextmanager
    def _attempt(self, formula: Formula, times: int = 1) -> Iterator[None]:
        """The enclosed search may give up, and has to once it has long been in vain."""
        effort = min(_MAX_EFFORT, times * (_EFFORT + _EFFORT_PER_LEAF * leaves(formula)))
        try:
            with self._solver.allowing(effort if writable(formula) else _MAX_EFFORT // 40):
                yield
        except Stop as stop:
            self.cut_short |= not isinstance(stop, GaveUp)

    def _search(self, problem: Problem, search: Callable[[Problem], None]) -> None:
        with self._attempt(problem.best):
            search(problem)

    def _relearn(self) -> None:
        """The solver is asked about the target itself if that is as quick, so that the proof need not ask."""
        first, last = self.found[0], self.found[-1]
        same = writable(first) and leaves(first) < 1.5 * leaves(last)
        problem = Problem(first if same else last, self._context, self._solver, self._seed)
        self._probe(problem)
        if _long(problem.best):
            self._search(problem, distil)
        self._adopt(problem.best)

    def _separated(self, formula: Formula) -> list[tuple[Formula, Formula]]:
        """Conjunctions that share no variable, even through the context, each with its part of that."""
        own, known = frozenset(conjuncts(formula)), frozenset(conjuncts(self._context))
        groups = independent(
            [*conjuncts(formula), *conjuncts(self._context)], formula.free | self._context.free
        )
        return [
            (all_of(filter(own.__contains__, group)), all_of(filter(known.__contains__, group)))
            for group in groups
        ]

    def _polished(self, formula: Formula, context: Formula, hinting: Sequence[Atom]) -> Formula:
        atom = atom_of(formula)
        plain = atom is not None and len(atom.parts) == 1 and isinstance(atom.parts[0], Variable)
        if plain or not formula.free or (writable(formula) and size(formula).atoms > _HOPELESS):
            return formula
        problem = Problem(formula, context, self._solver, self._seed, hinting)
        if crowded := _crowded(problem):
            self._probe(problem)
        self._search(problem, guess)
        self._search(problem, merge)
        if not crowded and (_degree_of(problem.best) > 1 or self._degree > 1):
            self._probe(problem)
        return problem.best

    def _probe(self, problem: Problem) -> None:
        if len(problem.variables) <= _MAX_PROBED_VARIABLES:
            self._search(problem, partial(probe, degree=1))
            degree = max(self._degree, _degree_of(problem.target) if _crowded(problem) else 1)
            if degree > 1:
                self._search(problem, partial(probe, degree=degree))


def _crowded(problem: Problem) -> bool:
    """More atoms than a box has sides may be steps along a boundary that none of them is."""
    return problem.size.atoms > 2 * len(problem.variables)


def _degree_of(formula: Formula) -> int:
    return max([len(node.parts) for node in descendants([formula]) if isinstance(node, Product)], default=1)


def _long(formula: Formula) -> bool:
    return leaves(formula) > _LONG or not writable(formula)
