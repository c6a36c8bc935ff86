import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PYTHON = ["cli", "testers", "sources", "learners", "symbolic", "oracles", "rules", "space"]
RUST = [
    "bindings",
    "probing",
    "counterexamples",
    "fitting",
    "cells",
    "circuit",
    "grid",
    "trees",
    "geometry",
    "logic",
    "exact",
    "numeric",
]


@pytest.mark.parametrize(
    ("folder", "layers", "files", "prefix"),
    [("python/facetry", PYTHON, "*.py", r"(?:from|import) facetry\."), ("src", RUST, "*.rs", "crate::")],
)
def test_no_layer_imports_from_one_above_it(folder, layers, files, prefix):
    upward = [
        (path.name, layer, other)
        for depth, layer in enumerate(layers)
        for path in (ROOT / folder / layer).rglob(files)
        for other in re.findall(rf"{prefix}(\w+)", path.read_text(encoding="utf-8"))
        if other in layers[:depth]
    ]
    assert upward == []
