"""Runs the manual: each page's Python blocks in one namespace, and its `facetry` commands."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_print_what_their_comments_say(page, checkout, capsys):
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)
        printed = capsys.readouterr().out
        for promised in re.findall(r"^\s*print\(.*\)  # (.*)$", block, re.MULTILINE):
            assert all(part.strip() in printed for part in promised.split("..."))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_commands_print_the_lines_shown(page, checkout):
    for block in blocks(page, "console"):
        for command, shown in re.findall(
            r"^\$ (?:uv run )?facetry (.*)\n((?:[^$\n].*\n)*)", block.replace("\\\n", ""), re.MULTILINE
        ):
            run = subprocess.run(
                [sys.executable, "-m", "facetry", *shlex.split(command)], capture_output=True, text=True
            )
            assert run.returncode == 0, run.stderr
            printed = " ".join((run.stdout + run.stderr).split())
            for part in re.split(r"\n|\.\.\.", shown):
                assert " ".join(part.split()) in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
