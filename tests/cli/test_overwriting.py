import pytest
from click.testing import CliRunner
from facetry.cli import main

FILES = {"rules.py": "def big(x): return x > 4\n", "points.csv": "x\n3\n", "legacy.sh": "echo yes\n"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["rules.py:big", "--save", "rules.py"],
        ["rules.py:big", "--examples", "points.csv", "--save", "./points.csv"],
        ["--run", "sh legacy.sh", "--save", "legacy.sh"],
    ],
)
def test_learn_never_saves_over_what_it_reads(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    run = CliRunner().invoke(main, ["learn", *arguments, "--var", "x=0..9"])
    assert run.exit_code == 2
    assert "would be overwritten" in run.stderr
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES
