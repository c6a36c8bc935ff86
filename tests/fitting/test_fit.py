from decimal import Decimal
from itertools import product

import facetry as ft
import numpy as np
import pandas as pd
import polars as pl
import pytest


def uniform(rows, names, high=1000, seed=0):
    return pd.DataFrame(
        np.random.default_rng(seed).integers(high, size=(rows, len(names))), columns=list(names)
    )


def grid(side, names):
    return pd.DataFrame(product(range(1, side + 1), repeat=len(names)), columns=list(names))


def flip(labels, share):
    return labels ^ (np.random.default_rng(7).random(len(labels)) < share)


@pytest.mark.parametrize("share", [0, 0.01])
def test_an_oblique_rule_comes_back(share):
    table = uniform(6000, "abcde")
    truth = table.eval("(3*a - 2*b >= 250) & (b + c + 2*e < 2500)")
    labels = flip(truth, share)
    result = ft.fit(table.assign(y=labels), "y")
    normals = sorted(sorted((name, abs(c)) for name, c in a.coefficients.items()) for a in result.rule.atoms)
    assert normals == [[("a", 3), ("b", 2)], [("b", 1), ("c", 1), ("e", 2)]]
    assert result.status == "fitted"
    assert len(set(result.wrong_rows) ^ set(np.flatnonzero(labels != truth))) <= 2 * bool(share)


def test_noise_is_not_memorised_or_passed_off_as_accuracy():
    table = uniform(300, "abcd")
    result = ft.fit(table.assign(y=flip(np.zeros(300, dtype=bool), 0.5)), "y")
    assert not result.rule.atoms
    assert result.held_out_accuracy < 0.6


def test_a_tolerance_of_zero_fits_every_row_but_still_measures_on_others():
    table = uniform(120, "ab")
    result = ft.fit(table.assign(y=flip(table.a > 500, 0.08)), "y", tolerance=0)
    assert (result.status, result.training_accuracy) == ("fitted", 1)
    assert result.held_out_accuracy < 0.95


def test_contradictions_and_gaps_are_named_by_row(tmp_path):
    lines = [
        "Loans",
        "x,y",
        *(f"{x},{'Yes' if x > 20 else 'no'}" for x in range(40)),
        "",
        "3,YES",
        ",no",
        "5,",
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    result = ft.fit(path, "y")
    assert (result.contradictions, result.missing_rows, result.wrong_rows) == (((6, 44),), (45, 46), (44,))
    assert all(part in result.evidence for part in ("rows 6 and 44", "row 45", "row 46"))
    assert ft.fit(path, "y", tolerance=0).status == "stopped"


@pytest.mark.parametrize("offset", [0, 10**30, Decimal("0.1234567890123456789012")])
def test_numbers_stay_exact(offset):
    values = [offset + step * (Decimal("1e-22") if isinstance(offset, Decimal) else 1) for step in range(60)]
    labels = [step > 24 for step in range(60)]
    rule = ft.fit(pd.DataFrame({"x": values, "y": labels}), "y").rule
    assert [rule(value) for value in values] == labels


def test_columns_of_very_different_scales_and_full_precision():
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"small": rng.random(600) * 1e-4, "large": rng.normal(5e8, 1e8, 600)})
    result = ft.fit(table.assign(y=table.eval("4e12 * small + large > 7e8")), "y")
    assert (len(result.rule.atoms), result.training_accuracy) == (1, 1)


def test_categories_booleans_and_frames_of_either_library():
    rng = np.random.default_rng(2)
    columns = {"plan": rng.choice(["a", "b", "c", "d"], 300), "new": rng.random(300) < 0.5}
    columns["y"] = (columns["plan"] == "c") | columns["new"]
    rule = ft.fit(pl.DataFrame(columns), "y").rule
    assert rule == ft.fit(pd.DataFrame(columns), "y").rule
    assert len(rule.atoms) == 2
    assert [rule(plan, new) for plan in "bc" for new in (False, True)] == [False, True, True, True]


def test_an_equation_is_one_atom():
    table = grid(7, "abc")
    assert str(ft.fit(table.assign(y=table.eval("a + b == c")), "y").rule) == "a + b == c"


def test_each_of_several_labels_gets_a_rule_and_exactly_one_holds():
    table = grid(4, "abcd")
    sides = np.sign(table.eval("a*b - c*d"))
    result = ft.fit(table.assign(y=sides.map({-1: "right", 0: "level", 1: "left"})), "y", degree=2)
    assert str(result.rules["level"]) == "a*b == c*d"
    fresh = uniform(500, "abcd", high=9) / 2
    assert (result.rules["left"].predict(fresh) == fresh.eval("a*b > c*d")).all()
    assert (sum(rule.predict(fresh) for rule in result.rules.values()) == 1).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_reported_errors_are_those_of_the_printed_rules(seed):
    rng = np.random.default_rng(seed)
    table = (uniform(80, "abc", high=rng.choice([4, 50, 10**6]), seed=seed) / 100).assign(
        k=rng.choice([*"uvw"], 80)
    )
    labels = (
        pd.qcut(table.a - table.b * rng.random() + 1e-9 * table.index, 3, labels=False) + (table.k == "u")
    ) % 3
    labels[rng.random(80) < 0.1] = 0
    result = ft.fit(table.assign(y=labels), "y", rng=seed)
    holds = np.array([result.rules[label].predict(table) for label in range(3)])
    assert (holds.sum(axis=0) == 1).all()
    assert result.wrong_rows == tuple(np.flatnonzero(holds.argmax(axis=0) != labels))


def test_a_row_number_does_not_explain_a_sorted_table():
    table = uniform(100, "a").assign(id=range(100), y=np.arange(100) >= 50)
    result = ft.fit(table, "y")
    assert not result.rule.atoms
    assert "'id'" in result.evidence
    assert ft.fit(table, "y", columns=["id"]).training_accuracy == 1


@pytest.mark.parametrize(
    ("labels", "positive", "true"),
    [(["N", "Y"], None, 1), ([1, 2], None, 0), (["good", "bad"], "BAD", 1), ([0.0, 1.0], "no", 0)],
)
def test_the_true_label(labels, positive, true):
    result = ft.fit(pd.DataFrame({"x": [0, 1] * 10, "y": labels * 10}), "y", positive=positive)
    assert result.rule(true)
    assert not result.rule(1 - true)
    assert "counts as true" in result.evidence


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"x": [1, 2], "y": ["good", "bad"]}, {}, "positive="),
        ({"x": [1, 2], "y": [0, 1]}, {"positive": 5}, "no row has the label 5"),
        ({"x": range(99), "y": range(99)}, {}, "99 different values"),
        ({"y": [0, 1]}, {}, "no column to explain"),
        ({"x": [1, None], "y": [None, 1]}, {}, "no row has all its values"),
        ({"x": [1, 2], "z": [1, 2], "y": [0, 1]}, {"degree": 10**9}, "lower the degree"),
    ],
)
def test_what_cannot_be_fitted_is_refused(columns, options, message):
    with pytest.raises(ft.InputError, match=message):
        ft.fit(pd.DataFrame(columns), "y", **options)


def test_tiny_tables():
    assert ft.fit(pd.DataFrame({"x": [1], "y": [True]}), "y").held_out_accuracy is None
    assert ft.fit(pd.DataFrame({"x": range(6), "y": [0, 0, 0, 1, 1, 1]}), "y").training_accuracy == 1


def test_a_time_limit_gives_the_best_rule_so_far():
    table = uniform(20_000, "abc")
    result = ft.fit(table.assign(y=table.eval("(a // 90 + b // 70) % 2")), "y", timeout=0.02)
    assert result.status == "stopped"
    assert "time limit" in result.evidence


def test_the_same_inputs_give_the_same_result():
    table = uniform(200, "abc")
    table["y"] = flip(table.eval("a*b > 200*c"), 0.1)
    assert ft.fit(table, "y", rng=4) == ft.fit(table, "y", rng=4)


def test_a_rule_whose_clauses_pay_only_together():
    cells = np.random.default_rng(0).choice([*"xo."], (5000, 3, 3), p=[0.55, 0.35, 0.1])
    lines = [
        *cells.transpose(1, 0, 2),
        *cells.transpose(2, 0, 1),
        cells.diagonal(0, 1, 2),
        cells[:, ::-1].diagonal(0, 1, 2),
    ]
    won = (np.array(lines) == "x").all(axis=2).any(axis=0)
    result = ft.fit(pd.DataFrame(cells.reshape(-1, 9)).add_prefix("c").assign(y=won), "y")
    assert (len(result.rule.atoms), result.training_accuracy) == (9, 1)


def test_each_band_of_a_score_is_a_range():
    table = grid(40, "ab")
    bands = np.array([*"dagbfce"])[np.digitize(table.a + 2 * table.b, [20, 40, 55, 65, 80, 100])]
    rules = ft.fit(table.assign(y=bands), "y").rules
    assert [len(rules[band].atoms) for band in "dagbfce"] == [1, 2, 2, 2, 2, 2, 1]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_rule_reads_the_spellings_that_fit_read(frame):
    homes = ["own", "Own ", "own", "rent", "RENT", "rent"] * 10
    columns = {"home": homes, "Is Staff": ["true", "FALSE"] * 30}
    labels = [home.strip().lower() == "own" for home in homes]
    rule = ft.fit(frame(columns | {"y": labels}), "y").rule
    assert rule.predict(frame(columns)).tolist() == labels
    assert (
        rule.predict(frame({"Home": ["OWN"], "is_staff": ["no"]})).tolist() == [rule(" own", True)] == [True]
    )
    with pytest.raises(ft.OutsideSpaceError, match="at index 1, home is 'owner'"):
        rule.predict(frame({"home": ["OWN", "owner"], "Is Staff": [True, True]}))


def test_the_time_limit_ends_the_reading_of_a_long_file(tmp_path):
    (path := tmp_path / "long.csv").write_text("a,y\n" + "1,0\n2,1\n" * 30_000)
    result = ft.fit(path, "y", timeout=0)
    assert (result.status, result.missing_rows) == ("stopped", ())
    assert "only as far as row 20,001" in result.evidence
    assert "of 60,000 rows" in ft.fit(path, "y", timeout=100).evidence
