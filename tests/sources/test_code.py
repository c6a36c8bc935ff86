import pickle
import sys

import facetry as ft
import pytest
from facetry.sources.code import declared_space, load_oracle, names_code


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def test_what_counts_as_a_reference():
    assert all(map(names_code, ["a.py:f", r"C:\x\a.py:A.f", "a.py", "shop.rules:f", "model.joblib"]))
    assert not any(map(names_code, ["query.smt2", "loans.csv", "-", "a.py:x/b.csv"]))


def test_a_file_imports_its_neighbours_and_keeps_off_our_output(folder, capsys):
    (folder / "shop").mkdir()
    (folder / "shop/shop_limits.py").write_text("LIMIT = 5")
    (folder / "shop/select.py").write_text(
        "import argparse, dataclasses, shop_limits\n"
        "argparse.ArgumentParser().parse_args(); print('ready'); SPACE = {'x': (0, 9)}\n"
        "@dataclasses.dataclass\nclass Policy:\n    limit: 'int'\n"
        "    def allows(self, x): return x > self.limit\n"
        "policy = Policy(shop_limits.LIMIT)\nif __name__ == '__main__': raise SystemExit",
        encoding="utf-8-sig",
    )
    allows = load_oracle("shop/select.py:policy.allows")
    assert (allows(5), allows(6), declared_space("shop/select.py:policy.allows")) == (
        False,
        True,
        {"x": (0, 9)},
    )
    assert capsys.readouterr() == ("", "ready\n") and hasattr(__import__("select"), "select")


@pytest.mark.parametrize("reference", ["parcel/fees.py:free", "parcel.fees:free"])
def test_a_module_of_a_package(folder, reference):
    (folder / "parcel").mkdir()
    (folder / "parcel/__init__.py").write_text("LIMIT = 5")
    (folder / "parcel/fees.py").write_text("from . import LIMIT\ndef free(x): return x > LIMIT")
    assert load_oracle(reference)(6)


def test_a_saved_model(folder):
    (folder / "model.pkl").write_bytes(pickle.dumps(abs))
    assert load_oracle("model.pkl") is abs


@pytest.mark.parametrize(
    ("source", "reference", "message"),
    [
        ("def f(x): pass", "a.py:g", "defines no 'g'; it defines f"),
        ("def f(x): pass", "a.py", "a.py:NAME; it defines f"),
        ("f = 3", "a.py:f", "is 3, but must be a function"),
        ("\n1 / 0", "a.py:f", "ZeroDivisionError at line 2"),
        ("def f(:", "a.py:f", "SyntaxError.*line 1"),
        ("raise SystemExit(3)", "a.py:f", "SystemExit at line 1: 3"),
        ("", "b.py:f", "b.py: there is no such file"),
        ("", "absent_module:f", "No module named"),
    ],
)
def test_faults_name_the_cause(folder, source, reference, message):
    (folder / "a.py").write_text(source)
    with pytest.raises(ft.InputError, match=message):
        load_oracle(reference)
