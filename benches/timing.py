"""What the benchmarks share."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Row(NamedTuple):
    work: str
    unit: str
    ours: float
    peer: str
    theirs: float


def seconds(work: Callable[[], object], budget: float = 0.7) -> float:
    """The best of several runs, after one to warm up."""
    work()
    runs: list[float] = []
    while len(runs) < 2 or sum(runs) < budget:
        start = time.perf_counter()
        work()
        runs.append(time.perf_counter() - start)
    return min(runs)


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def timings(*command: object) -> dict[str, float]:
    """Runs a program whose lines are a name and a time."""
    environment = os.environ | {"MKL_THREADING_LAYER": "sequential"}
    printed = subprocess.check_output(list(map(str, command)), cwd=ROOT, env=environment, text=True)
    return {name: float(value) for name, value in map(str.split, printed.splitlines())}


def compiled(name: str, width: int, *libraries: object) -> Path:
    program = ROOT / f"build/{name}{width}"
    flags = f"-O3 -march=native -fopenmp-simd -Wall -Wextra -Werror -Iinclude -DREAL={width}"
    sources = f"benches/{name}.c", "build/lib/libdvs.a"
    timings("cc", *flags.split(), *sources, *libraries, "-lm", "-o", program)
    return program


def from_rust(name: str, *arguments: object) -> dict[str, float]:
    cargo = "cargo run -q --release --manifest-path benches/rust/Cargo.toml --bin"
    return timings(*cargo.split(), name, *arguments)
