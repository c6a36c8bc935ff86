"""An engine for each value of the outcome. A yes/no outcome has one, and so has one of two values."""

import itertools
from collections.abc import Callable, Mapping, Sequence

from facetry.errors import InputError
from facetry.learners.engine import Ask, Engine, Frugal, Setting
from facetry.learners.result import Storage
from facetry.oracles.checks import Rules
from facetry.oracles.driver import Driver
from facetry.oracles.labels import Answer
from facetry.rules import Rule
from facetry.rules.decision import MOST_SEEN, Seen
from facetry.rules.formulas import negation
from facetry.space import Codes


class Panel:
    """Keeps a rule for each value, and renews only those that a counterexample refutes."""

    def __init__(self, build: Callable[[Setting], Engine], setting: Setting, driver: Driver | None) -> None:
        self._build, self._setting, self._driver = build, setting, driver
        self._engines: dict[Answer, Engine] = {True: build(setting)}
        self._rules: dict[Answer, Rule] = {}
        self.told: dict[Codes, Answer] = {}

    @property
    def complete(self) -> bool:
        """Whether each value met so far has a rule."""
        return all(value in self._rules for value in self._learned())

    def reset(self) -> None:
        """Forgets what it learned of a yes/no outcome."""
        self._engines, self._rules, self.told = {}, {}, {}

    def tell(self, readings: Mapping[Codes, Answer]) -> None:
        """Takes examples, or a counterexample."""
        self.told |= readings
        for value, engine in self._engines.items():
            for point, reading in readings.items():
                rule = self._rules.get(value)
                if rule is None or rule.holds_at(point) != (reading == value):
                    self._rules.pop(value, None)
                    engine.tell(point, reading == value)

    def propose(self, check: Callable[[], None]) -> Rules:
        """The next hypothesis for each value, those met on the way included."""
        while not self.complete:
            value = next(value for value in self._learned() if value not in self._rules)
            engine = self._engines.get(value) or self._start(value)
            self._rules[value] = Rule.from_shape(
                self._setting.space, engine.propose(self._asking(value), check)
            )
        return self._with_opposite({value: self._rules[value] for value in self._learned()})

    def best(self) -> Rules:
        """The best hypothesis so far for each value that has an engine, at once."""
        space = self._setting.space
        return self._with_opposite(
            {value: Rule.from_shape(space, e.best()) for value, e in self._engines.items()}
        )

    def seen(self, value: Answer) -> Seen:
        """Evenly spaced answers, the oracle's or else the teacher's, as examples of one value."""
        answers = self.told if self._driver is None else self._driver.known
        reading = {} if self._driver is None else self._driver.outcome.reading
        kept = dict(itertools.islice(answers.items(), 0, None, len(answers) // MOST_SEEN + 1))
        labels = tuple([reading.get(answer, answer) == value for answer in kept.values()])
        return Seen(tuple(kept), labels, len(answers), "queried points")

    def storage(self) -> Storage | None:
        """What a lone frugal engine has had to hold."""
        engine, *others = self._engines.values() or [None]
        return engine.storage() if isinstance(engine, Frugal) and not others else None

    def _targets(self) -> list[Answer]:
        return [True] if self._driver is None else self._driver.outcome.targets

    def _learned(self) -> list[Answer]:
        """Of two values, the one met later holds just where the other does not."""
        targets = self._targets()
        return [*self._driver.outcome.reading][:1] if self._driver and len(targets) == 2 else targets

    def _with_opposite(self, rules: Rules) -> Rules:
        if len(rules) != 1 or len(self._targets()) != 2:
            return rules
        (rule,) = rules.values()
        opposite = Rule.from_shape(rule.space, (rule.comparisons, negation(rule.formula)))
        return {value: rules.get(value, opposite) for value in self._targets()}

    def _start(self, value: Answer) -> Engine:
        assert self._driver is not None
        engine = self._engines[value] = self._build(self._setting)
        witnesses = {point: answer for answer, point in self._driver.outcome.witnesses.items()}
        for point, reading in (self.told | witnesses).items():
            engine.tell(point, reading == value)
        return engine

    def _asking(self, value: Answer) -> Ask:
        if self._driver is None:
            return _no_oracle
        ask = self._driver.ask
        return (
            (lambda points: [reading == value for reading in ask(points)])
            if self._driver.outcome.several
            else ask
        )


def _no_oracle(_points: Sequence[Codes]) -> list[bool]:
    raise InputError("this method needs an oracle")
