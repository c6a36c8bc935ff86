"""`learn` with its own engine: several values, fitted models, and functions that have no short rule."""

import enum
import itertools
import multiprocessing
import random
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import facetry as ft
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

WIDE = {"x": (0, 10**6), "y": (0, 10**6)}
SMALL = {"x": (0, 40), "y": (0, 40)}
POINTS = np.random.default_rng(5).integers(0, 10**6, (20_000, 2))
Band = enum.Enum("Band", "LOW MID HIGH")


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr("facetry.learners.approximation._SAMPLE", 800)
    monkeypatch.setattr("facetry.learners.approximation._SHARPENINGS", 0)


@pytest.fixture
def no_exact_search(monkeypatch):
    monkeypatch.setattr("facetry.learners.patience.SECONDS", 0)


def error(rule, function):
    return np.mean(rule.predict(POINTS) != [function(*point) for point in POINTS.tolist()])


def noisy(x, y):
    return (3 * x + y > 1_500_000) != (zlib.crc32(b"%d %d" % (x, y)) % 100 < 3)


def disc(x, y):
    return x * x + y * y < 10**12


@pytest.mark.parametrize(
    ("answers", "keys"),
    [
        (["low", "mid", "high"], None),
        ([0, 1, 2], None),
        (["no", "yes", "maybe"], None),
        ([np.float64(0), 4.99, np.int8(9)], [0, 4.99, 9]),
        (list(Band), ["LOW", "MID", "HIGH"]),
    ],
)
def test_each_value_gets_its_rule(answers, keys):
    def place(x, y):
        return 2 if (x, y) == (17, 3) else int(x + 2 * y > 50)

    result, keys = ft.learn(lambda x, y: answers[place(x, y)], SMALL), keys or answers
    assert result.status == "proved" and list(result.rules) == sorted(keys)
    assert result.rule == result.rules[min(keys)]
    for point in itertools.product(range(41), repeat=2):
        assert [value for value, rule in result.rules.items() if rule(*point)] == [keys[place(*point)]]


def test_several_values_share_one_sample():
    def band(x, y):
        return "gold" if x + y > 1_500_000 else "silver" if x > 400_000 else "none"

    result = ft.learn(band, WIDE, examples=[((0, 0), "none")])
    assert result.status == "sampled" and result.queries.membership < 3000
    assert [len(rule.atoms) for rule in result.rules.values()] == [1, 1, 2]
    assert not any(error(rule, lambda x, y, v=value: band(x, y) == v) for value, rule in result.rules.items())
    assert ft.learn(band, WIDE, positive="gold").rules == {}
    assert ft.learn(band, WIDE, max_calls=20).status == "stopped"


@pytest.mark.parametrize("space", [WIDE, SMALL])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, y: "maybe", "returned 'maybe'"),
        (lambda x, y: x > 20 and 7, "returned 7"),
        (lambda x, y: x > 20 or None, "returned None"),
        (lambda x, y: x / (y + 1), "more than 50 different values"),
    ],
)
def test_what_is_no_outcome_names_a_point(function, message, space):
    with pytest.raises(ft.OracleError, match=rf"at \(x=\d+, y=\d+\) .*{message}"):
        ft.learn(function, space)


def test_a_pipeline_on_named_columns():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"region": rng.choice(["north", "south", "west"], 400), "age": rng.integers(18, 90, 400)}
    )
    tiers = np.where(rows.age > 60, "senior", np.where(rows.region == "south", "local", "other"))
    columns = make_column_transformer((OneHotEncoder(), ["region"]), (StandardScaler(), ["age"]))
    model = make_pipeline(columns, DecisionTreeClassifier(random_state=0)).fit(rows, tiers)
    result = ft.learn(model, {"age": (18, 90), "region": ["west", "north", "south"]})
    assert result.status == "proved"
    for value, rule in result.rules.items():
        assert (rule.predict(rows) == (model.predict(rows) == value)).all()


def test_a_forest_ends_with_a_short_rule_and_its_agreement():
    rows = POINTS[:1500]
    forest = RandomForestClassifier(3, random_state=0).fit(rows, [noisy(*row) for row in rows.tolist()])
    result = ft.learn(forest, WIDE)
    measured = np.mean(result.rule.predict(POINTS) == forest.predict(POINTS))
    assert result.status == "stopped" and len(result.rule.atoms) < 25
    assert measured > 0.95 and result.agreement == pytest.approx(measured, abs=0.02)


def test_noise_is_not_memorised(monkeypatch):
    monkeypatch.setattr("facetry.learners.patience.SECONDS", 2)
    result = ft.learn(noisy, WIDE)
    assert (result.status, len(result.rule.atoms)) == ("stopped", 1)
    assert error(result.rule, noisy) < 0.035 and 1 - result.agreement < result.error_bound < 0.06


def test_a_threshold_is_placed_exactly_under_noise(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr("facetry.learners.patience.SECONDS", 0)
    rule = ft.learn(lambda x: (x >= 482_137) != (zlib.crc32(b"%d" % x) % 100 < 2), {"x": (0, 10**6)}).rule
    assert str(rule) == "x >= 482137"


def test_a_tolerance_below_the_noise_is_reported_as_missed(no_exact_search):
    result = ft.learn(lambda x, y: zlib.crc32(b"%d %d" % (x, y)) % 4 == 0, WIDE, tolerance=0.1)
    assert (result.status, str(result.rule)) == (
        "stopped",
        "False",
    ) and "no rule was shown" in result.evidence


def test_an_oracle_that_is_random_needs_a_tolerance(monkeypatch):
    coin = random.Random(0)

    def unsteady(x, y):
        return (x > 400_000) != (coin.random() < 0.15)

    with pytest.raises(ft.InconsistentOracleError, match="give a tolerance"):
        ft.learn(unsteady, WIDE)
    monkeypatch.setattr("facetry.learners.patience.SECONDS", 0)
    result = ft.learn(unsteady, WIDE, tolerance=0.2)
    assert result.status == "sampled" and error(result.rule, lambda x, y: x > 400_000) < 0.01


def test_tolerance_trades_length_for_agreement(no_exact_search):
    lengths = []
    for tolerance in (0.15, 0.04):
        result = ft.learn(disc, WIDE, tolerance=tolerance)
        assert result.status == "sampled" and error(result.rule, disc) < result.error_bound <= tolerance
        lengths.append(len(result.rule.atoms))
    assert 1 == lengths[0] < lengths[1] <= 6


def test_tolerance_keeps_an_exact_rule_that_is_as_short():
    result = ft.learn(lambda x, y: x >= 482_137, WIDE, tolerance=0.05)
    assert (str(result.rule), result.agreement) == ("x >= 482137", None)


def test_several_values_are_approximated_by_rules_that_exclude_each_other(no_exact_search):
    result = ft.learn(lambda x, y: (x + y * y // 10**7) // 400_000, WIDE, tolerance=0.2)
    assert (
        result.status == "sampled"
        and (sum(rule.predict(POINTS) for rule in result.rules.values()) == 1).all()
    )


def test_the_search_for_an_exact_rule_has_a_clock(no_exact_search):
    result = ft.learn(disc, WIDE)
    assert "no exact rule was found in 0 s" in result.evidence and result.agreement > 0.98
    assert ft.learn(lambda x, y: x > 5, WIDE, tolerance=0).status == "sampled"


@pytest.mark.parametrize("hang", [lambda: time.sleep(300), lambda: all(True for _ in itertools.count())])
def test_a_time_limit_breaks_into_a_call(hang):
    result = ft.learn(lambda x, y: hang(), WIDE, timeout=0.2)
    assert result.status == "stopped" and "while the oracle worked on (x=0, y=0)" in result.evidence


@pytest.mark.parametrize("call", [1, 60, 400, 1200])
def test_ctrl_c_in_each_phase_leaves_a_result(call):
    calls = itertools.count(1)

    def interrupted(x, y):
        if next(calls) == call:
            raise KeyboardInterrupt
        return disc(x, y)

    with pytest.raises(KeyboardInterrupt) as caught:
        ft.learn(interrupted, WIDE, tolerance=0.15 if call > 1000 else None)
    assert (caught.value.result.status, caught.value.result.queries.membership) == ("stopped", call)


def threshold(limit):
    return str(ft.learn(lambda x, y: x >= limit, WIDE, timeout=100).rule)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_runs_in_threads_and_in_a_forked_child():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(threshold, [17, 27, 37])) == ["x >= 17", "x >= 27", "x >= 37"]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(threshold, [47]) == "x >= 47"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 1}, "tolerance is 1"),
        ({"tolerance": 1e-9}, "at least 1e-05"),
        ({"tolerance": 0.1, "method": "composition"}, "tolerance needs"),
        ({"executor": 4}, "must be a concurrent"),
        ({"workers": 0}, "workers is 0"),
        ({"journal": True}, "path of a file"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ft.FacetryError, match=message):
        ft.learn(disc, WIDE, **options)


def test_two_labels_cost_one_rule():
    def grade(x, y):
        return "ok" if x > 5000 and 3 * x + 7 * y < 4_000_000 else "bad"

    both, one = ft.learn(grade, WIDE), ft.learn(grade, WIDE, positive="ok")
    assert both.rules["ok"] == one.rule and both.queries.membership < 1.03 * one.queries.membership
    assert (both.rules["bad"].predict(POINTS) != one.rule.predict(POINTS)).all()
