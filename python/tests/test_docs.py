"""Runs every code sample in the README and the docs, and follows their links."""

import re
import sys

import pytest
import torch
from conftest import ROOT, run
from gdss_reference import made_up_checkpoint
from test_c import build

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "models/README.md"]
SAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.S)
    )
]
# These tests are themselves run by `make test` and its kin.
SHELL = f"""set -e
dvs() {{ {sys.executable} -m dvs "$@"; }}
make() {{ [ "$1" = test ] || command make -C {ROOT} "$@"; }}
"""


@pytest.mark.cross
@pytest.mark.parametrize(("language", "code"), SAMPLES)
def test_a_sample_runs(tmp_path, language, code):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "molecules.smi").write_text("CCO\nCC=O\nC1CC1\nCC#N\n" * 6)
    torch.save(made_up_checkpoint(2)[0], tmp_path / "own.pth")
    (tmp_path / "sample.c").write_text(code)
    command = {
        "c": lambda: [build(tmp_path, tmp_path / "sample.c")],
        "python": lambda: [sys.executable, "-c", code],
        "sh": lambda: ["bash", "-c", SHELL + code],
    }
    run(*command[language](), cwd=tmp_path, env={"PYTHONPATH": str(ROOT / "python")})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
