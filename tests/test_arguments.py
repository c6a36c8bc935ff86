"""Every public function names a bad argument in an error of its own."""

import facetry as ft
import pytest

RESULT = ft.learn(lambda x: x > 3, {"x": (0, 9)})


@pytest.mark.parametrize("path", [None, 3, ["a"], "a\0b"])
@pytest.mark.parametrize(
    "use", [RESULT.save, RESULT.rule.save, ft.Rule.load, ft.simplify, lambda path: ft.fit(path, "y")]
)
def test_what_is_no_path_is_refused(use, path):
    with pytest.raises(ft.FacetryError):
        use(path)
