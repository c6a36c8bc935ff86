"""The reference lists every public name and option."""

import inspect
import re
from pathlib import Path

import facetry as ft
import pytest
from facetry import testers
from facetry.cli import main
from facetry.learners import composition

REFERENCE = (Path(__file__).parents[1] / "docs/reference.md").read_text("utf-8")


def quoted(text):
    return {word for span in re.findall("`([^`]+)`", text) for word in re.findall(r"[-\w]+", span)}


def parts(thing):
    """A function's parameters, or a class's own fields and methods."""
    if inspect.isclass(thing):
        return {name for name in {*vars(thing), *inspect.get_annotations(thing)} if not name.startswith("_")}
    return set(inspect.signature(thing).parameters) if inspect.isfunction(thing) else set()


@pytest.mark.parametrize("module", [ft, testers, testers.kearns_ron, composition])
def test_every_name_is_listed(module):
    assert set(module.__all__) - quoted(REFERENCE) == set()


@pytest.mark.parametrize("module", [ft, testers])
def test_every_parameter_field_and_method_is_listed(module):
    listed = quoted(REFERENCE)
    missing = {name: absent for name in module.__all__ if (absent := parts(getattr(module, name)) - listed)}
    assert missing == {}


@pytest.mark.parametrize("name", main.commands)
def test_each_command_has_just_the_options_listed(name):
    section = REFERENCE.partition(f"### `facetry {name}`")[2].partition("\n#")[0]
    options = {
        flag
        for option in main.commands[name].params
        for flag in option.opts + option.secondary_opts
        if flag.startswith("-")
    }
    assert {word for word in quoted(section) if re.match(r"--?\w", word)} == options
