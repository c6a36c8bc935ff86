"""The loop, its checks and its budgets, around an engine simple enough to reason about."""

import itertools
import time
from collections import Counter

import facetry as ft
import numpy as np
import pytest
from facetry.oracles import checks
from facetry.space import sampling

WIDE = {"x": (0, 10**9), "y": (-5, 5)}
SMALL = {"x": (0, 300), "y": (-5, 5)}


class Threshold:
    """Learns `x >= t` by bisection, or from counterexamples alone. It first asks `extra` points in vain."""

    extra = 0

    def __init__(self, setting):
        self.setting = setting
        self.below, self.above = setting.space.bounds[0][0] - 1, setting.space.bounds[0][1] + 1

    def tell(self, point, label):
        self.below, self.above = (
            (self.below, min(self.above, point[0])) if label else (max(self.below, point[0]), self.above)
        )

    def propose(self, ask, check):
        for x in range(self.extra):
            ask([(x, 1)])
        while self.setting.has_oracle and self.above - self.below > 1:
            point = ((self.below + self.above) // 2, 0)
            self.tell(point, *ask([point]))
        return self.best()

    def best(self):
        return [([(1, (0,))], ">=", (self.below + self.above + 1) // 2)], 0


class Fixed:
    """Proposes `x >= 200` whatever it is told."""

    def __init__(self, setting):
        self.told = []

    def tell(self, point, label):
        self.told.append((point, label))

    def propose(self, ask, check):
        return self.best()

    def best(self):
        return [([(1, (0,))], ">=", 200)], 0


def learn(oracle, space=WIDE, method=Threshold, **options):
    return ft.learn(oracle, space, method=method, **options)


def target(x, y):
    return x >= 123


def teacher(rule):
    return ((123, 0), True) if not rule(123, 0) else ({"y": 0, "x": 122}, False) if rule(122, 0) else None


class Recorded:
    def __init__(self, function=target):
        self.function, self.asked = function, Counter()

    def __call__(self, x, y):
        self.asked[x, y] += 1
        return self.function(x, y)


class RecordedModel(Recorded):
    def predict(self, points):
        return np.array([self(*point) for point in points.tolist()])


@pytest.mark.parametrize("oracle", [Recorded, RecordedModel])
@pytest.mark.parametrize(
    ("space", "options", "status", "most_rechecks"),
    [(WIDE, {"teacher": teacher}, "proved", 2), (SMALL, {}, "proved", 16), (WIDE, {}, "sampled", 16)],
)
def test_no_point_is_asked_twice_but_for_counted_rechecks(oracle, space, options, status, most_rechecks):
    oracle = oracle()
    result = learn(oracle, space, **options)
    assert (str(result.rule), result.status, result.queries.equivalence) == ("x >= 123", status, 1)
    assert result.queries.membership == oracle.asked.total()
    assert 0 < result.queries.rechecks == oracle.asked.total() - len(oracle.asked) <= most_rechecks


def test_counterexamples_alone():
    def nearest(rule):
        bound = rule.atoms[0].bound
        return None if bound == 123 else ((bound - 1, 0), True) if bound > 123 else ((bound, 0), False)

    result = learn(None, teacher=nearest)
    assert (str(result.rule), result.status, result.queries.membership) == ("x >= 123", "proved", 0)
    assert 20 < result.queries.equivalence <= 31


@pytest.mark.parametrize("low", [0, 10**30])
def test_the_exhaustive_check_misses_no_point(low):
    space = {"x": (0, 300), "y": (low, low + 2)}
    for odd in [(0, low), (300, low + 2), (77, low + 1)]:
        engine = Fixed(None)
        result = learn(
            lambda x, y, odd=odd: (x >= 200) != ((x, y) == odd), space, lambda _, e=engine: e, max_queries=1
        )
        assert result.status == "stopped" and engine.told == [(odd, odd[0] < 200)]
    assert "all 903 points" in learn(lambda x, y: x >= 200, space, Fixed).evidence


def test_a_space_larger_than_the_budget_is_sampled():
    assert learn(target, {"x": (0, 5000), "y": (0, 9)}, max_calls=3000).status == "sampled"


def test_sampled_bounds_hold_as_often_as_they_claim():
    class JustTooWrong:
        def predict(self, points):
            return (points[:, 0] >= 200) & (points[:, 1] >= checks.ERROR_BOUND * 10**6 * 1.25)

    space = {"x": (0, 999), "y": (0, 10**6 - 1)}
    statuses = Counter(
        learn(JustTooWrong(), space, Fixed, max_queries=1, rng=seed).status for seed in range(200)
    )
    assert 0 < statuses["sampled"] <= 200 * (1 - checks.CONFIDENCE)


def test_sampled_evidence_gives_bound_confidence_and_distribution():
    result = learn(lambda x, y: x >= 200, {"x": (0, None), "y": (0, 10**40)}, Fixed)
    assert (result.status, result.error_bound, result.confidence) == ("sampled", 0.002, 0.95)
    assert all(words in result.evidence for words in ("0.2%", "95%", "bit length", "thin sets can hide"))


def test_samples_stay_in_the_space_and_spread_over_it():
    space = ft.Space(
        {"a": (-(10**30), 10**30), "b": (None, -7), "c": (5, None), "d": (None, None), "e": bool}
    )
    points = sampling.draw(space, np.random.default_rng(0), 2000).tolist()
    assert all(space.encode(point) == tuple(point) for point in points)
    a, b, c, d, _ = zip(*points, strict=True)
    assert (
        max(b) == -7
        and min(c) == 5
        and min(d) < -(2**62)
        and max(d) > 2**62
        and 900 < sum(v > 0 for v in a) < 1100
    )


def test_one_label_is_not_a_finding():
    result = learn(lambda x, y: False)
    assert result.status == "stopped" and "were False" in result.evidence


@pytest.mark.parametrize("oracle", [Recorded, RecordedModel])
@pytest.mark.parametrize("limit", [0, 10, 151, 1000])
def test_max_calls_is_never_exceeded(oracle, limit):
    oracle = oracle()
    result = learn(oracle, max_calls=limit)
    assert result.status == "stopped" and f"{limit:,} oracle calls" in result.evidence
    assert result.queries.membership == oracle.asked.total() == limit


def test_max_queries_returns_the_best_rule_so_far():
    result = learn(None, teacher=teacher, max_queries=1)
    assert (result.status, result.queries.equivalence, str(result.rule)) == ("stopped", 1, "x >= 61")


def test_timeout_ends_a_slow_batch():
    oracle = Recorded(lambda x, y: time.sleep(0.01) or x >= 200)
    result = learn(oracle, method=Fixed, timeout=0.05)
    assert result.status == "stopped" and "time limit of 0.05 s" in result.evidence and len(oracle.asked) <= 6


def test_an_undecided_teacher_stops_the_run():
    def unsure(rule):
        raise ft.Undecided("out of memory")

    result = learn(target, teacher=unsure)
    assert (result.status, str(result.rule)) == ("stopped", "x >= 123") and "out of memory" in result.evidence


def test_ctrl_c_propagates_with_the_best_rule():
    def interrupted(rule):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        learn(target, teacher=interrupted)
    assert (caught.value.result.status, str(caught.value.result.rule)) == ("stopped", "x >= 123")


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (((500, 1), True), ft.TeacherError, r"\(x=500, y=1\).*no counterexample"),
        (
            ((500, 1), False),
            ft.InconsistentOracleError,
            r"\(x=500, y=1\) the teacher says False, but the oracle answered True",
        ),
        (((500, 6), False), ft.TeacherError, r"\(500, 6\).*y is 6"),
        (((500,), False), ft.TeacherError, "a value for each"),
        (((500, 1), "maybe"), ft.TeacherError, r"\(x=500, y=1\).*'maybe'"),
        (True, ft.TeacherError, "expected None or"),
        ((500, 1), ft.TeacherError, "a value for each"),
    ],
)
def test_a_faulty_teacher_is_named(answer, error, message):
    with pytest.raises(error, match=message):
        learn(target, teacher=lambda rule: answer)


def test_a_teacher_that_contradicts_itself():
    with pytest.raises(ft.InconsistentOracleError) as caught:
        learn(None, teacher=lambda rule: ((7, 0), not rule(7, 0)))
    assert (caught.value.point, caught.value.answers) == ((7, 0), (True, False))


def test_an_oracle_that_changes_its_mind_is_caught_on_a_short_run():
    calls = itertools.count()
    with pytest.raises(
        ft.InconsistentOracleError, match=r"at \(x=\d+, y=0\) the oracle answered True and later False"
    ):
        learn(lambda x, y: next(calls) < 30 and x >= 123, teacher=teacher)


def test_long_runs_recheck_at_most_sixteen_points():
    class Wasteful(Threshold):
        extra = 20_000

    assert 10 <= learn(target, method=Wasteful, teacher=teacher).queries.rechecks <= 16


def test_examples_reach_the_engine_with_their_labels():
    engine = Fixed(None)
    examples = [(200, 1), {"y": 2, "x": 5}, ((201, 0), "yes"), np.array([200, 1])]
    learn(lambda x, y: x >= 200, SMALL, lambda _: engine, examples=examples)
    assert engine.told == [((200, 1), True), ((5, 2), False), ((201, 0), True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"examples": [(1, 99)]}, r"example \(1, 99\).*y is 99"),
        ({"examples": 5}, "list of points"),
        ({"oracle": None, "teacher": teacher, "examples": [(1, 1)]}, r"must be \(point, label\)"),
        ({"oracle": None}, "nothing to learn from"),
        ({"oracle": 3}, "function or have a predict"),
        ({"teacher": "z3"}, "teacher must be a function"),
        ({"space": {}}, "no variables"),
        ({"space": [(0, 1)]}, "mapping"),
        ({"space": {"x": float, "y": bool}}, "needs a step"),
        ({"method": "magic"}, "expected one of 'auto'"),
        ({"degree": 0}, "degree is 0"),
        ({"max_calls": -1}, "max_calls is -1"),
        ({"max_queries": 1.5}, "max_queries is 1.5"),
        ({"timeout": float("nan")}, "timeout is nan"),
        ({"rng": "seed"}, "rng is 'seed'"),
    ],
)
def test_bad_arguments_name_the_cause(options, message):
    with pytest.raises(ft.FacetryError, match=message) as caught:
        learn(**{"oracle": target} | options)
    assert isinstance(caught.value, ValueError | TypeError)


def test_the_same_seed_asks_the_same_points():
    first, second, other = Recorded(), Recorded(), Recorded()
    for oracle, seed in ((first, 1), (second, 1), (other, 2)):
        learn(oracle, rng=seed)
    assert list(first.asked.items()) == list(second.asked.items()) != list(other.asked.items())


def test_progress_is_shown_on_request_and_wiped(capsys, monkeypatch):
    monkeypatch.setattr("facetry.oracles.budget._REPORT_PERIOD", 0)
    learn(target, teacher=teacher)
    assert capsys.readouterr() == ("", "")
    learn(target, teacher=teacher, progress=True)
    output = capsys.readouterr()
    assert not output.out and "29 oracle calls" in output.err and output.err.endswith(" \r")
