import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*command, status=0, cwd=ROOT, env=None):
    """The command's result, after checking its exit status. A status of None is any failure."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode != 0 if status is None else done.returncode == status, (
        done.stdout + done.stderr
    )
    return done


@pytest.fixture
def command(tmp_path):
    """Runs `dvs` in a folder of its own."""
    path = {"PYTHONPATH": str(ROOT / "python")}
    return lambda *arguments, status=0: run(
        sys.executable, "-m", "dvs", *arguments, status=status, cwd=tmp_path, env=path
    )


@pytest.fixture(scope="session")
def reference():
    """The authors' checkpoints and recorded runs. They carry no licence, so we hold no copy."""
    folder = os.environ.get("DVS_REFERENCE")
    if not folder:
        pytest.skip("DVS_REFERENCE does not name a folder of reference data")
    return Path(folder)
