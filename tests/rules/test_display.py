"""Pictures, read back pixel by pixel, and the HTML for notebooks."""

import random
import sys
from xml.etree import ElementTree

import facetry as ft
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import PathCollection
from matplotlib.contour import ContourSet
from random_rules import random_shape, random_space

matplotlib.use("agg")

SUM = [([(1, (0,)), (1, (1,)), (-1, (2,))], ">=", 50)], 0


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def blue(ax, points):
    """Whether the picture shows each point in the colour of true."""
    ax.figure.canvas.draw()
    image = np.asarray(ax.figure.canvas.buffer_rgba())[::-1]
    across, up = ax.transData.transform(points).astype(int).T
    return (image[up, across, 2] > image[up, across, 0]).tolist()


def marked(ax):
    return [c.get_offsets().tolist() for c in ax.collections if isinstance(c, PathCollection)]


def test_regions_are_drawn_in_the_users_units():
    rule = ft.Rule.from_shape({"$x$": (-5, 5), "y": (1, 2, "0.1")}, ([([(2, (0,)), (1, (1,))], ">=", 16)], 0))
    ax, points = rule.plot(), [(x, y / 10) for x in range(-5, 6) for y in range(10, 21)]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$x$", "y")
    assert blue(ax, points) == rule.predict(points).tolist()


def test_queried_points_are_marked_and_not_saved(tmp_path):
    asked = {}
    rule = ft.learn(lambda x, y: asked.setdefault((x, y), x > 2 * y), {"x": (0, 20), "y": (0, 20)}).rule
    false, true = ({tuple(point) for point in points} for points in marked(rule.plot()))
    assert dict.fromkeys(false, False) | dict.fromkeys(true, True) == asked
    rule.save(tmp_path / "rule.json")
    assert marked(ft.Rule.load(tmp_path / "rule.json").plot()) == []


def test_a_fitted_outcome_has_a_colour_for_each_label():
    sizes = np.arange(90) / 10
    frame = pd.DataFrame({"size": sizes, "band": np.array(["_low", "mid", "top"])[(sizes // 3).astype(int)]})
    ax = ft.fit(frame, "band").plot()
    assert [text.get_text() for text in ax.figure.legends[0].get_texts()] == ["_low", "mid", "top"]
    assert [x for points in marked(ax) for x, _ in points] == sizes.tolist()


def test_slices_beyond_two_variables():
    rule = ft.Rule.from_shape(dict.fromkeys("xyz", (0, 89)), SUM)
    assert [ax.get_title() for ax in rule.plot().figure.axes] == ["z=14", "z=44", "z=74"]
    _, given = pyplot.subplots()
    assert rule.plot("z", "x", at={"y": 30}, limits={"z": (0, 40)}, ax=given) is given
    assert given.get_xlim() == (-0.5, 40.5)
    assert blue(given, [(10, 32), (10, 28), (30, 52), (30, 48)]) == [True, False, True, False]


def test_thin_sets_show():
    space = dict.fromkeys("xy", (0, 10**9))
    strip = ft.Rule.from_shape(space, ([([(1, (0,))], "==", 48213)], 0)).plot()
    assert set(np.nan_to_num(strip.lines[0].get_xdata())) == {0, 48212.5, 48213.5}
    slanted = ft.Rule.from_shape(space, ([([(3, (0,)), (-7, (1,))], "==", 1)], 0)).plot()
    (line,) = (c.get_paths()[0].vertices for c in slanted.collections if isinstance(c, ContourSet))
    assert np.abs(line @ [3, -7]).max() < 10**7


def test_open_ends_reach_past_the_corner():
    atoms = [([(1, (0,)), (-1, (1,))], ">=", 0), ([(1000, (0,)), (-1001, (1,))], ">=", -5000)]
    low, high = ft.Rule.from_shape({"x": int, "y": int}, (atoms, ("and", 0, 1))).plot().get_xlim()
    assert low < 0 < 5000 < high < 20_000


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("seed", range(12))
def test_any_rule_can_be_drawn(seed):
    rng = random.Random(seed)
    space = random_space(rng)
    assert ft.Rule.from_shape(space, random_shape(rng, space)).plot().get_xlabel().strip("(")


@pytest.mark.parametrize(
    "options",
    [
        {"x": "w"},
        {"x": "y", "y": "y"},
        {"at": {"z": 90}},
        {"at": dict.fromkeys("xyz", 1)},
        {"limits": {"x": 3}},
    ],
)
def test_bad_views_are_refused(options):
    with pytest.raises(ft.InputError):
        ft.Rule.from_shape(dict.fromkeys("xyz", (0, 89)), SUM).plot(**options)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"facetry\[plot\]"):
        ft.Rule.from_shape({"x": bool}, ([], True)).plot()


def test_html_keeps_text_as_text_and_folds_a_long_rule():
    space = ft.Space({"<script>": ["a&b", "c"], "x": (0, 999)})
    atoms = [([(1, (0,))], "==", 1)] + [([(1, (1,))], "==", 100 + 7 * k) for k in range(9)]
    rule = ft.Rule.from_shape(space, (atoms, ("and", 0, ("or", *range(1, 10)))))
    page = ElementTree.fromstring(f"<body>{ft.Result(rule, 'proved', '<i>')._repr_html_()}</body>")
    assert {element.tag for element in page.iter()} == {"body", "div", "pre", "p", "small", "code", "b"}
    shown = ElementTree.fromstring(rule._repr_html_()).find("pre").text
    assert "".join(shown.split()) == "".join(str(rule).split())
    assert max(map(len, shown.splitlines())) <= 80
