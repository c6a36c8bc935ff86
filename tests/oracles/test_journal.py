import json
from collections import Counter

import facetry as ft
import pytest
from facetry.oracles.journal import Journal

SPACE = {"x": (0, 10**6), "y": (0, 10**6)}


class Paid:
    def __init__(self, limit=700_000):
        self.limit, self.asked = limit, Counter()

    def __call__(self, x, y):
        self.asked[x, y] += 1
        return x > 1000 and 3 * x + y < self.limit


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.jsonl"


def test_a_finished_run_repeats_for_nothing(path):
    first, oracle = ft.learn(Paid(), SPACE, journal=path), Paid()
    second = ft.learn(oracle, SPACE, journal=str(path))
    assert (second.rule, second.status, oracle.asked) == (first.rule, "sampled", {})
    assert second.queries.replayed == first.queries.membership - first.queries.rechecks
    assert "came from the journal." in second.evidence


def test_short_runs_add_up_to_a_whole_one(path):
    oracle, rechecks = Paid(), 0
    for _ in range(3):
        result = ft.learn(oracle, SPACE, journal=path, max_calls=900)
        rechecks += result.queries.rechecks
    assert (result.rule, result.status) == (ft.learn(Paid(), SPACE).rule, "sampled")
    assert oracle.asked.total() - len(oracle.asked) == rechecks <= 16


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
        kept = list(answers.items())[: max(0, whole[: cut + 1].count(b"\n") - 1)]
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
    assert ft.learn(rewritten, SPACE, journal=path).queries.membership == 0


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
