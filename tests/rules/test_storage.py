import copy
import json
import os
import random
from pathlib import Path

import facetry as ft
import pytest
from random_rules import all_codes, random_shape, random_space

VERSION_1 = Path(__file__).with_name("version_1.json")


@pytest.mark.parametrize("seed", range(60))
def test_a_saved_rule_comes_back(tmp_path, seed):
    rng = random.Random(seed)
    stepped, depth = random_space(rng), 2 * (seed % 4 > 0)
    space = stepped if depth else stepped.relaxed()
    rule, assumption = (ft.Rule.from_shape(space, random_shape(rng, stepped, depth)) for _ in range(2))
    rule = rule.assuming(assumption if seed % 3 else None)
    rule.save(tmp_path / "rule.json")
    loaded = ft.Rule.load(tmp_path / "rule.json")
    assert loaded == rule
    assert all(loaded.holds_at(codes) == rule.holds_at(codes) for codes in all_codes(stepped))


def test_numbers_longer_than_python_prints(tmp_path):
    rule = ft.Rule.from_shape({"x": (0, 10**5001)}, ([([(1, (0,))], ">=", 10**5000 + 7)], 0))
    rule.save(tmp_path / "rule.json")
    assert ft.Rule.load(tmp_path / "rule.json") == rule


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_stays_readable(tmp_path, encoding):
    (tmp_path / "rule.json").write_text(VERSION_1.read_text("utf-8"), encoding, newline="\r\n")
    rule = ft.Rule.load(tmp_path / "rule.json")
    points = [(3, 19.95, False, "süd"), (3, 20, False, "süd"), (-4, 20, False, "süd"), (5, 0, True, "nord")]
    assert rule.predict([*points, (5, 20, True, "ost")]).tolist() == [False, True, True, True, False]
    with pytest.raises(ft.OutsideSpaceError, match="assumption"):
        rule(0, 1, True, "ost")


def test_a_rule_for_each_label(tmp_path):
    low, high = (ft.Rule.from_shape({"x": (0, 9)}, ([([(1, (0,))], ">=", 5)], f)) for f in (("not", 0), 0))
    ft.Result(low, "proved", "", rules={"low": low, 2: high}).save(tmp_path / "bands.json")
    assert [ft.Rule.load(tmp_path / "bands.json", label) for label in ("low", 2)] == [low, high]
    with pytest.raises(ft.InputError, match=r"rules for \['low', '2'\]"):
        ft.Rule.load(tmp_path / "bands.json")


def places(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from places(node[key], (*path, key))


def test_a_damaged_file_is_refused_or_usable(tmp_path):
    document, path, refused = json.loads(VERSION_1.read_bytes()), tmp_path / "rule.json", 0
    for *parents, key in list(places(document))[1:]:
        for value in None, -1, "0", "x", [], {}, ...:
            parent = damaged = copy.deepcopy(document)
            for step in parents:
                parent = parent[step]
            parent[key] = value
            if value is ...:
                del parent[key]
            path.write_text(json.dumps(damaged))
            try:
                assert str(ft.Rule.load(path))
            except ft.InputError:
                refused += 1
    assert refused > 400


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not the JSON"),
        ("[" * 10**5, "not the JSON"),
        ('{"status": "proved"}', "--save"),
        ('{"format": "facetry-rule", "version": 2}', "version 2"),
    ],
    ids=["empty", "deep", "result", "newer"],
)
def test_other_files_are_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "rule.json").write_text(text)
    with pytest.raises(ft.InputError, match=cause):
        ft.Rule.load(tmp_path / "rule.json")


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "rule.json").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ft.InputError, match="No space left"):
        ft.Rule.load(VERSION_1).save(tmp_path / "rule.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_saving_keeps_a_link_and_a_private_mode(tmp_path):
    private, link = tmp_path / "private.json", tmp_path / "link.json"
    private.touch(0o600)
    link.symlink_to(private)
    ft.Rule.load(VERSION_1).save(link)
    assert link.is_symlink()
    assert (private.stat().st_mode & 0o777, private.read_bytes()) == (0o600, VERSION_1.read_bytes())


def test_the_deepest_rule_of_a_formula_comes_back(tmp_path):
    formula = 0
    for level in range(1, 149):
        formula = ("and" if level % 2 else "or", level, formula)
    rule = ft.Rule.from_shape(
        {"x": int, "y": int}, ([([(1, (0,)), (k, (1,))], ">=", k) for k in range(149)], formula)
    )
    rule.save(tmp_path / "rule.json")
    assert ft.Rule.load(tmp_path / "rule.json") == rule
