"""The query loop: propose a rule, check it, learn from the counterexample."""

from collections.abc import Iterable, Sequence

from facetry.errors import InputError, Undecided
from facetry.learners.engine import Engine, Frugal
from facetry.learners.result import Queries, Result, Storage
from facetry.oracles.budget import Budget, Stop
from facetry.oracles.checks import Acceptance, Check
from facetry.oracles.driver import Driver
from facetry.rules import Rule
from facetry.space import Codes, Space


def run(
    engine: Engine,
    space: Space,
    check: Check,
    budget: Budget,
    driver: Driver | None = None,
    examples: Iterable[tuple[Codes, bool]] = (),
) -> Result:
    """Runs the engine until a rule is accepted or something stops it.

    Ctrl-C propagates, with what a stop at that moment would have returned as its `result`.
    """

    def queries() -> Queries:
        return Queries(budget.calls, budget.queries, 0 if driver is None else driver.rechecks)

    def storage() -> Storage | None:
        return engine.storage() if isinstance(engine, Frugal) else None

    def explained(evidence: str) -> str:
        if held := storage():
            evidence += f" Queries: {budget.queries:,}. Most examples stored: {held.examples:,}."
        return evidence if driver is None else f"{evidence} {driver.box.reader.choice()}".rstrip()

    def stopped(reason: str) -> Result:
        evidence = f"Stopped because {reason}. The rule is the best so far, and is not known to be right."
        return Result(
            Rule.from_shape(space, engine.best()),
            "stopped",
            explained(evidence),
            queries(),
            storage=storage(),
        )

    try:
        for point, label in examples:
            engine.tell(point, label)
        while True:
            rule = Rule.from_shape(
                space, engine.propose(_no_oracle if driver is None else driver.ask, budget.check)
            )
            budget.take_query()
            answer = check(rule)
            if isinstance(answer, Acceptance):
                break
            engine.tell(*answer)
        if driver is not None:
            driver.finish()
    except Stop as stop:
        return stopped(str(stop))
    except Undecided as doubt:
        return stopped(
            f"a query could not be decided ({doubt})" if str(doubt) else "a query could not be decided"
        )
    except KeyboardInterrupt as interrupt:
        interrupt.result = result = stopped("it was interrupted")  # type: ignore[attr-defined]
        interrupt.add_note(f"The best rule so far: {result.rule}")
        raise
    return Result(
        rule,
        answer.status,
        explained(answer.evidence),
        queries(),
        answer.error_bound,
        answer.confidence,
        storage(),
    )


def _no_oracle(_points: Sequence[Codes]) -> list[bool]:
    raise InputError("this method needs an oracle")
