import json
import math
import os
from collections import Counter
from contextlib import suppress
from functools import partial

import facetry as ft
import numpy as np
import pytest
from facetry.oracles.journal import Journal
from facetry.oracles.seal import seal

SPACE = {"x": (0, 10**6), "y": (0, 10**6)}
SMALL = {"x": (990, 1029), "y": (0, 39)}
LOWEST = 1000


class Paid:
    def __init__(self, limit=700_000):
        self.limit, self.asked = limit, Counter()

    def __call__(self, x, y):
        self.asked[x, y] += 1
        return x > 1000 and 3 * x + y < self.limit


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.jsonl"


def plain(x, y):
    return x > LOWEST and min(3 * x + y, math.inf) < 700_000


def test_a_sealed_function_repeats_for_nothing(path):
    first, second = (ft.learn(plain, SPACE, journal=name) for name in (path, str(path)))
    assert (second.rule, second.error_bound, second.queries.membership) == (first.rule, 0.002, 0)
    assert second.queries.replayed == first.queries.membership - first.queries.rechecks
    assert "came from the journal." in second.evidence


def test_a_seal_covers_all_that_a_function_names(monkeypatch):
    before = seal(plain)
    monkeypatch.setitem(globals(), "LOWEST", 1001)
    assert len({None, before, seal(plain), seal(lambda x: min(x, 1)), seal(lambda x: max(x, 1))}) == 5
    assert len({seal(lambda x, t=[*range(900), last]: x in t) for last in (0, 1)}) == 2


@pytest.mark.parametrize(
    "oracle",
    [
        lambda x: x > int(open("limit").read()),  # noqa: SIM115
        lambda x: x > int(os.environ["LIMIT"]),
        lambda x: x > len(plain.__globals__),
        lambda x: any(os.path.exists(name) for name in "ab"),
        lambda x, module=math: module.pi,
        lambda x: __import__("time").time(),
        Paid(),
    ],
)
def test_what_can_reach_outside_has_no_seal(oracle):
    assert seal(oracle) is None


@pytest.mark.parametrize(("space", "status"), [(SPACE, "sampled"), (SMALL, "proved")])
def test_old_answers_are_evidence_only_on_the_users_word(path, space, status):
    first, oracle = ft.learn(Paid(3020), space, journal=path), Paid(3020)
    doubting = ft.learn(oracle, space, journal=path)
    assert (doubting.rule, doubting.status) == (first.rule, "sampled")
    assert oracle.asked.total() == doubting.queries.membership < first.queries.membership / 7
    assert (1 - doubting.error_bound) ** (1.5 * oracle.asked.total()) < 0.05 and doubting.error_bound > 0.002
    trusting = ft.learn(Paid(3020), space, journal=path, trust_journal=True)
    assert (trusting.status, trusting.error_bound) == (status, first.error_bound)
    assert trusting.queries.membership <= 6


def test_no_hidden_change_leaves_a_wrong_claim(path):
    barred = set()
    box = partial(lambda x, y: x + y > 1010 and (x, y) not in barred)
    ft.learn(box, SMALL, journal=path)
    for point in [(1015, 20), (1020, 33), (1029, 39)]:
        barred = {point}
        with suppress(ft.InconsistentOracleError):
            result = ft.learn(box, SMALL, journal=path)
            assert result.status == "sampled" and result.error_bound > 1 / ft.Space(SMALL).size


@pytest.mark.parametrize("moved", range(5))
@pytest.mark.parametrize("step", [-1, 1])
def test_any_moved_boundary_is_noticed(path, moved, step):
    limits = [100, 900_000, 5000, 800_000, 1_500_000]
    box = partial(lambda x, y: limits[0] < x < limits[1] and limits[2] < y < limits[3] and x + y < limits[4])
    ft.learn(box, SPACE, journal=path)
    limits[moved] += step
    with pytest.raises(ft.InconsistentOracleError, match="needs a new journal"):
        ft.learn(box, SPACE, journal=path)


def test_an_approximation_is_measured_on_this_runs_answers(path):
    limit = [500_000]
    box = partial(lambda x, y: x > limit[0])
    ft.learn(box, SPACE, journal=path, tolerance=0.05)
    limit[0] = 700_000
    result = ft.learn(box, SPACE, journal=path, tolerance=0.05, timeout=3)
    error = np.mean([result.rule(x, 0) != box(x, 0) for x in range(0, 10**6, 1000)])
    assert result.error_bound is None or error <= result.error_bound + 0.01


def test_a_journal_with_no_seal_opens_whole(path):
    lines = [{"format": "facetry journal", "version": 1, "space": ["x is an integer from 0 to 19"]}]
    lines += [{"oracle": "0" * 64}, *([[x], x >= 7] for x in range(20))]
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    result = ft.learn(lambda x: x >= 7, {"x": (0, 19)}, journal=path)
    assert (str(result.rule), result.status, result.queries.replayed) == ("x >= 7", "proved", 20)


def test_short_runs_add_up_to_a_whole_one(path):
    oracle, rechecks = Paid(), 0
    for _ in range(3):
        result = ft.learn(oracle, SPACE, journal=path, max_calls=900)
        rechecks += result.queries.rechecks
    assert (result.rule, result.status) == (ft.learn(Paid(), SPACE).rule, "sampled")
    assert oracle.asked.total() - len(oracle.asked) == rechecks <= 3 * 16


def test_a_write_cut_at_any_byte_loses_only_that_answer(path):
    space = ft.Space({"x": (None, None)})
    answers = {(12,): True, (-(10**30),): "né", (7,): 250, (8,): 0.25}
    journal = Journal(path, space, "")
    for point, answer in answers.items():
        journal.record(point, answer)
    journal.close()
    whole = path.read_bytes()
    for cut in range(len(whole)):
        path.write_bytes(whole[:cut])
        journal = Journal(path, space, "")
        journal.record((10**5000,), False)
        journal.close()
        journal = Journal(path, space, "")
        journal.close()
        kept = list(answers.items())[: max(0, whole[: cut + 1].count(b"\n") - 2)]
        assert list(journal.recorded.items()) == [*kept, ((10**5000,), False)]


def test_raw_answers_are_kept_so_another_label_costs_nothing(path):
    def band(x):
        return "low" if x < 20 else "mid" if x < 70 else "high"

    ft.learn(band, {"x": (0, 99)}, journal=path, positive="low")
    result = ft.learn(band, {"x": (0, 99)}, journal=path)
    assert (str(result.rules["high"]), result.queries.membership) == ("x >= 70", 0)


def test_a_changed_oracle_is_held_against_its_journal(path):
    ft.learn(Paid(), SPACE, journal=path)
    with pytest.raises(ft.InconsistentOracleError, match="needs a new journal"):
        ft.learn(Paid(700_100), SPACE, journal=path)

    def rewritten(x, y):
        return x >= 1001 and 3 * x + y <= 699_999

    assert "code changed" in ft.learn(rewritten, SPACE, journal=path).evidence


@pytest.mark.parametrize(
    "other",
    [
        {"x": (0, 4), "c": list("abcdefghijklmnop")},
        {"x": (0, 3, "0.5"), "c": list("abcdefghijklmnop")},
        {"y": (0, 3), "c": list("abcdefghijklmnop")},
        {"x": (0, 3), "c": list("abcdefghijklmnpo")},
    ],
)
def test_a_journal_of_another_space_is_refused_and_left_alone(path, other):
    ft.learn(lambda x, c: x > 1, {"x": (0, 3), "c": list("abcdefghijklmnop")}, journal=path)
    before = path.read_bytes()
    with pytest.raises(ft.InputError, match="another space"):
        ft.learn(lambda x, c: x > 1, other, journal=path)
    assert path.read_bytes() == before


def test_other_files_are_refused_and_left_alone(path):
    ft.learn(Paid(), SPACE, journal=path, max_calls=5)
    header, rest = path.read_text().split("\n", 1)
    for text, message in [
        ("x,y\n1,2\n", "not a journal"),
        (f"{json.dumps(json.loads(header) | {'version': 2})}\n{rest}", "version 2"),
        (f"{header}\n[[1], true]\n", "line 2 .* damaged"),
    ]:
        path.write_text(text)
        with pytest.raises(ft.InputError, match=message):
            ft.learn(Paid(), SPACE, journal=path)
        assert path.read_text() == text
    with pytest.raises(ft.InputError, match="cannot open"):
        ft.learn(Paid(), SPACE, journal=path / "inner")
