import pytest
from soundness import trial


@pytest.mark.parametrize("seed", range(64))
def test_rules_and_their_exports_agree_with_brute_force(seed):
    way, status, wrong = trial(seed)
    assert wrong == []
    assert status == "proved" or way == "table"
