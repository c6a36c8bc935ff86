"""From a quantifier-free formula to the shortest equal one that the searches find."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from facetry.oracles.budget import Stop
from facetry.symbolic.algebra import all_of, conjuncts, independent
from facetry.symbolic.balancing import balanced
from facetry.symbolic.choices import unfolded
from facetry.symbolic.distilling import distil
from facetry.symbolic.guessing import guess
from facetry.symbolic.measures import degree_of, leaves, size
from facetry.symbolic.merging import merge
from facetry.symbolic.nodes import Atom, Choice, Formula, Not, Variable, atom_of, atoms_of, descendants
from facetry.symbolic.probing import looks_straight, probe, walls
from facetry.symbolic.problem import Problem
from facetry.symbolic.pruning import prune, sift
from facetry.symbolic.ranges import joined
from facetry.symbolic.shapes import MAX_LEAVES, writable
from facetry.symbolic.solver import THOROUGH, GaveUp, Solver
from facetry.symbolic.spelling import respelled

#: Past this many leaves, learning a short formula afresh is quicker than cutting this one down.
_LONG = 100
#: Past this many atoms, a formula that is still there after both is left as it is.
_HOPELESS = 400
_MAX_HINTS = 300
_MAX_REFITTED_ATOMS = 24
_MAX_PROBED_VARIABLES = 6
#: What a search may spend without finding anything, in the solver's units: at least, and more for each leaf.
_EFFORT, _EFFORT_PER_LEAF, _MAX_EFFORT = 200_000, 15_000, 100_000_000
_CUTTING_EFFORT, _PROBING_EFFORT = 5_000_000, 150_000
#: The share of a time limit that cutting down a long formula leaves for proving the result.
_CHECKING_SHARE = 0.3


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
        found, budget = self.found, self._solver.budget
        found.append(target)
        with self._attempt():
            plain = unfolded(target, self._solver)
            found.append(plain if writable(plain) else balanced(plain))
        checked = _long(found[-1])
        with budget.holding_back(_CHECKING_SHARE * checked, queries=0):
            hinting = self._cut_down(original)
        if checked and not self._check():
            return found[-1]
        denied = isinstance(found[-1], Not)
        parts = self._separated(~found[-1] if denied else found[-1])
        for index, (part, context) in enumerate(parts):
            own = [atom for atom in hinting if atom.free <= part.free | context.free]
            parts[index] = self._polished(part, context, own if len(own) <= _MAX_HINTS else ()), context
        whole = all_of([part for part, _ in parts])
        self._adopt(~whole if denied else whole)
        # Splitting by a Boolean shows what the rest makes redundant, but can take three atoms for one.
        weighs = any(isinstance(node, Choice) and node.flag for node in descendants([target]))
        return self.consider([target]) if weighs and not _long(found[-1]) else found[-1]

    def _cut_down(self, original: Formula) -> list[Atom]:
        """The searches that suit any length. Gives the atoms that are worth a look afterwards."""
        found = self.found
        with self._attempt():
            self._adopt(joined(found[-1]))
            if writable(found[-1]):
                self._adopt(sift(found[-1], self._context, self._solver))
        if _long(found[-1]):
            self._relearn()
        hinting = atoms_of(found[-1], original)
        with self._attempt():
            if leaves(found[-1]) <= MAX_LEAVES:
                self._adopt(prune(found[-1], self._context, self._solver))
            self._solver.budget.check()
        self._adopt(joined(respelled(found[-1])))
        return hinting

    def _check(self) -> bool:
        """Proves what a long target has become, or goes back to it: a long rule is better than none."""
        first, last = self.found[0], self.found[-1]
        try:
            for halves in (first, ~last), (~first, last):
                self._solver.possible(self._context, *halves, rounds=THOROUGH)
        except Stop as stop:
            self.cut_short |= not isinstance(stop, GaveUp)
            if len(self.found) > 1 and writable(self.found[1]):
                del self.found[2:]
            return False
        return True

    def consider(self, hints: Iterable[Formula]) -> Formula:
        """The shortest, after cutting down formulas that are said to equal the target."""
        with self._attempt():
            for hint in hints:
                problem = Problem(self.found[-1], self._context, self._solver, self._seed)
                hint = joined(respelled(unfolded(hint, self._solver, keep_flags=True)))
                if leaves(hint) <= _LONG + 4 * problem.size.leaves:
                    hint = prune(hint, self._context, self._solver)
                if problem.improves(hint) and problem.offer(hint) is None:
                    self.found.append(hint)
        return self.found[-1]

    def _adopt(self, formula: Formula) -> None:
        last = self.found[-1]
        if formula is not last and (not writable(last) or (writable(formula) and size(formula) < size(last))):
            self.found.append(formula)

    @contextmanager
    def _attempt(self, effort: int = _CUTTING_EFFORT) -> Iterator[None]:
        """The enclosed search may give up, and has to once it has long been in vain."""
        try:
            with self._solver.allowing(effort):
                yield
        except Stop as stop:
            self.cut_short |= not isinstance(stop, GaveUp)

    def _search(self, problem: Problem, search: Callable[[Problem], None], most: int = _MAX_EFFORT) -> None:
        effort = _EFFORT + _EFFORT_PER_LEAF * problem.size.leaves
        with self._attempt(min(most, effort if writable(problem.best) else _CUTTING_EFFORT)):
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
        if problem.size.atoms <= _MAX_REFITTED_ATOMS:
            self._search(problem, Problem.refit)
        straight = False
        with self._attempt():
            straight = not crowded and degree_of(problem.best) > 1 and looks_straight(problem)
        if straight or (not crowded and self._degree > degree_of(problem.best)):
            self._probe(problem)
        return problem.best

    def _probe(self, problem: Problem) -> None:
        flags = sum([variable.boolean for variable in problem.variables])
        if len(problem.variables) <= _MAX_PROBED_VARIABLES and flags <= 1:
            effort = _PROBING_EFFORT * (len(problem.variables) + 1)
            self._search(problem, partial(probe, degree=1), effort)
            degree = max(self._degree, degree_of(problem.target) if _crowded(problem) else 1)
            if degree > 1:
                self._search(problem, partial(probe, degree=degree), effort * degree)


def _crowded(problem: Problem) -> bool:
    """Many atoms over few variables may be steps along a boundary that none of them is."""
    count = len(problem.variables)
    return count <= _MAX_PROBED_VARIABLES and problem.size.atoms - len(walls(problem.best)) > max(
        3, count + 1
    )


def _long(formula: Formula) -> bool:
    return leaves(formula) > _LONG or not writable(formula)
