"""What the oracle's answers amount to: yes and no, or several values that each get a rule."""

from facetry.errors import OracleError
from facetry.exact import shown
from facetry.oracles.calling import BlackBox
from facetry.oracles.labels import MAX_VALUES, Answer, NotALabel
from facetry.space import Codes


class SeveralValues(Exception):
    """The outcome has turned out not to be yes or no, so work that took it to be starts again."""


class Outcome:
    """Starts as yes or no. If it `may_split`, the first answer that is neither gives it several values."""

    def __init__(self, box: BlackBox, *, may_split: bool) -> None:
        self.several = False
        #: What each answer so far is read as: a Boolean or, among several values, itself.
        self.reading: dict[Answer, Answer] = {}
        #: The first point that gave each answer.
        self.witnesses: dict[Answer, Codes] = {}
        self._box = box
        self._may_split = may_split

    @property
    def targets(self) -> list[Answer]:
        """The readings that need a rule, in order."""
        if not self.several:
            return [True]
        return sorted(self.reading, key=lambda value: (isinstance(value, str), value))

    def admit(self, point: Codes, answer: Answer) -> None:
        """Takes an answer that has not been seen before."""
        self.witnesses[answer] = point
        if not self.several:
            try:
                self.reading[answer] = self._box.reader[answer]
                return
            except NotALabel:
                pass
        # Beside True or False, another answer is a fault and not a third value.
        if not self._may_split or any(type(seen) is bool for seen in self.witnesses):
            self._require_labels()
        if len(self.witnesses) > MAX_VALUES:
            raise OracleError(
                f"at {self._box.space.show(point)} the oracle returned {shown(answer)}, and has given more"
                f" than {MAX_VALUES} different values; group them, or name one with positive="
            )
        self.reading.update({value: value for value in self.witnesses})
        if not self.several:
            self.several = True
            raise SeveralValues

    def alike(self, first: Answer, second: Answer) -> bool:
        """Whether two answers are read as the same."""
        try:
            return first == second or (
                not self.several and self._box.reader[first] == self._box.reader[second]
            )
        except NotALabel:
            return False

    def require_variety(self) -> None:
        """An oracle that only ever gives one answer has to give yes or no."""
        if self.several and len(self.reading) == 1:
            self._require_labels()

    def choice(self) -> str:
        """A sentence that says what the rule or rules are for; empty for an oracle that gives Booleans."""
        if self.several:
            return f"Each of the values met has a rule: {', '.join(map(shown, self.targets))}."
        return self._box.reader.choice()

    def _require_labels(self) -> None:
        for answer, point in self.witnesses.items():
            try:
                self._box.reader.read(answer)
            except NotALabel as error:
                raise self._box.fault(point, error) from None
