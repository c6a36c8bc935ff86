"""Teachers with other habits than Z3's."""

import cvc5
import numpy as np
from facetry import Undecided
from teachers import SOLVER_TIMEOUT_MS, Box, Point, RandomTeacher, SolverTeacher

STEPS = 64  # points tried at a time along a segment


class Cvc5Teacher(SolverTeacher):
    """Answers with whichever counterexample cvc5 finds."""

    def _solve(self, hypothesis, box: Box) -> Point | None:
        terms = cvc5.TermManager()
        solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
        solver.setOption("produce-models", "true")
        solver.setOption("tlimit-per", str(SOLVER_TIMEOUT_MS))
        script = "".join(
            f"(declare-const x{i} Int)(assert (<= {low} x{i} {high}))" for i, (low, high) in enumerate(box)
        )
        script = (
            f"(set-logic QF_LIA){script}(assert (xor {self._target.to_smtlib()} {hypothesis.to_smtlib()}))"
        )
        parser = cvc5.InputParser(solver, symbols)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
        while not (command := parser.nextCommand()).isNull():
            command.invoke(solver, symbols)
        outcome = solver.checkSat()
        if outcome.isUnknown():
            raise Undecided(str(outcome.getUnknownExplanation()))
        if outcome.isUnsat():
            return None
        return tuple(solver.getValue(x).getIntegerValue() for x in symbols.getDeclaredTerms())


class GrudgingTeacher(RandomTeacher):
    """Answers with the least informative point that it can find, one that barely refutes the hypothesis.

    Of the counterexamples in a sample it takes the nearest to an earlier answer of the same label, and moves
    it towards that answer for as long as it stays a counterexample.
    """

    def __init__(self, target, seed: int = 0) -> None:
        super().__init__(target, seed)
        self._told: tuple[list[Point], list[Point]] = [], []

    def _choose(self, hypothesis) -> Point | None:
        sample = self._rng.integers(0, self._target.n, (500, self._target.d), endpoint=True)
        wrong = self._wrong(hypothesis, sample)
        if not len(wrong):
            if (point := super()._choose(hypothesis)) is None:
                return None
            wrong = np.array([point])
        labels, pairs = self._target.predict(wrong), []
        for label in (False, True):
            if self._told[label] and len(mine := wrong[labels == label]):
                distances = np.linalg.norm(mine[:, None] - np.array(self._told[label]), axis=2)
                new, old = np.unravel_index(distances.argmin(), distances.shape)
                pairs.append((distances[new, old], self._told[label][old], tuple(mine[new].tolist())))
        point = self._first_wrong(hypothesis, *min(pairs)[1:]) if pairs else tuple(wrong[0].tolist())
        self._told[self._target(point)].append(point)
        return point

    def _first_wrong(self, hypothesis, right: Point, wrong: Point) -> Point:
        """A counterexample on the way from `right` to `wrong` that has a neighbour which is none."""
        near, far = np.array(right, object), np.array(wrong, object)
        while abs(far - near).max() > 1:
            path = near + np.arange(STEPS + 1)[:, None] * (far - near) // STEPS
            points = path.astype(np.int64)
            step = np.argmax(np.asarray(hypothesis.predict(points), bool) != self._target.predict(points))
            if step == 0:  # the hypothesis has forgotten an example
                return tuple(near)
            near, far = path[step - 1], path[step]
        return tuple(far)


OTHER_TEACHERS = {"cvc5": Cvc5Teacher, "grudging": GrudgingTeacher}
