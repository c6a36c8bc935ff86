"""Every public function names a bad argument in an error of its own."""

import facetry as ft
import pandas as pd
import pytest
from facetry.testers import kearns_ron

RESULT = ft.learn(lambda x: x > 3, {"x": (0, 9)})


@pytest.mark.parametrize("path", [None, 3, ["a"], "a\0b"])
@pytest.mark.parametrize(
    "use", [RESULT.save, RESULT.rule.save, ft.Rule.load, ft.simplify, lambda path: ft.fit(path, "y")]
)
def test_what_is_no_path_is_refused(use, path):
    with pytest.raises(ft.FacetryError):
        use(path)


@pytest.mark.parametrize("bad", [object(), [None], {"q": 1}])
@pytest.mark.parametrize(
    "use",
    [
        RESULT.rule.assuming,
        lambda bad: RESULT.rule.plot(ax=bad),
        lambda bad: ft.Rule.from_shape({"x": int}, bad),
        lambda bad: ft.learn(lambda x: x, {"x": (0, 1)}, positive=bad),
        lambda bad: ft.fit(pd.DataFrame({"x": [1, 2], "y": [0, 1]}), "y", positive=bad),
        lambda bad: ft.structure_test([1, 2], [0, 1], positive=bad),
        lambda bad: kearns_ron.amplified(bad, 0.1),
        kearns_ron.weak_learner,
    ],
)
def test_a_value_of_the_wrong_kind_is_refused(use, bad):
    with pytest.raises(ft.FacetryError, match="expected"):
        use(bad)
