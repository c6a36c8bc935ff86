import facetry as ft
import numpy as np
import pytest
from facetry.learners.fitting.lists import ListSearch
from facetry.learners.fitting.points import points_of

SPACE = ft.Space({"x": (0, 999), "y": (0, 999), "kind": ["a", "b", "c"]})


def labelled(flipped):
    rng = np.random.default_rng(1)
    codes = rng.integers([1000, 1000, 3], size=(1500, 3))
    x, y, kind = codes.T
    truth = (2 * x - 3 * y >= -400) & (kind != 1)
    return codes, truth, truth ^ (rng.random(len(codes)) < flipped)


def fitted(codes, labels, tolerance=None, check=None):
    search = ListSearch(points_of(SPACE, codes.tolist(), 1), labels.astype(int), 2, tolerance, check)
    return ft.Rule.from_shape(SPACE, search.fit(np.ones_like(labels), 0, float("inf")).shapes()[1])


@pytest.mark.parametrize("flipped", [0, 0.05])
def test_flipped_labels_cost_no_atoms(flipped):
    codes, truth, labels = labelled(flipped)
    rule = fitted(codes, labels)
    assert len(rule.atoms) == 2
    assert (rule.holds_on(codes) == truth).mean() > 0.997


def test_a_tolerance_buys_a_shorter_rule():
    codes, truth, _ = labelled(0)
    rule = fitted(codes, truth, tolerance=0.2)
    assert len(rule.atoms) == 1
    assert (rule.holds_on(codes) != truth).mean() <= 0.2


def test_an_exception_from_the_check_ends_the_search():
    def check():
        raise KeyboardInterrupt

    rng = np.random.default_rng(0)
    codes = rng.integers([1000, 1000, 3], size=(50_000, 3))
    with pytest.raises(KeyboardInterrupt):
        fitted(codes, (codes[:, 0] // 97 + codes[:, 1] // 89) % 2 == 0, check=check)
