"""Prints the time of each other feature through each interface, on small and large inputs."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial

import dvs
import numpy as np
from timing import compiled, figure, from_rust, seconds, timings

SHAPES = [(1, 11, 5), (48, 150, 12)]
COUNTS = [1, 400]
NAMES = {
    "Euler": "20 evaluations, Euler",
    "Heun": "20 evaluations, Heun",
    "corrector": "20 evaluations, VP with a corrector",
    "bridge": "20 evaluations, a bridge",
    "inpainting": "20 evaluations, VP with held elements",
    "directed": "20 evaluations, directed",
    "corruption": "Corruption",
    "loss": "The loss",
    "edges": "Decoding edges",
    "nodes": "Decoding nodes",
    "loading": "Opening the bundled model",
}


def from_python(shape: tuple[int, int, int]) -> dict[str, float]:
    score = dvs.VP(0.1, 20, "clean")
    z = dvs.prior(score, shape)
    held = np.resize(np.float32([1, np.nan]), shape), None
    solve = partial(dvs.solve, lambda *_: z, *z, grid="uniform", evaluations=20)
    features: dict[str, Callable[[], object]] = {
        "Euler": partial(solve, schedule=0.5),
        "Heun": partial(solve, schedule=0.5, solver="heun"),
        "corrector": partial(solve, process=score, corrector_steps=1),
        "bridge": partial(solve, process=dvs.Bridge(1, 0.2, 1)),
        "inpainting": partial(solve, process=score, held=held),
        "directed": partial(solve, schedule=0.5, directed=True),
        "corruption": partial(dvs.corrupt, *z, 0.5, score),
        "loss": partial(dvs.loss, *z, 0.5, score, noise=z, out=z),
        "edges": partial(dvs.decode_edges, z[1], (0.5, 1.5, 2.5)),
        "nodes": partial(dvs.decode_nodes, z[0]),
        "loading": dvs.load_model,
    }
    return {name: 1e9 * seconds(work, 0.1) for name, work in features.items()}


def libraries() -> None:
    print("\n| Microseconds a call | Rust | C | Python | Rust | C | Python |\n|---|" + "--:|" * 6)
    program = compiled("features", 32)
    columns = [
        times
        for shape in SHAPES
        for times in (from_rust("features", *shape), timings(program, *shape), from_python(shape))
    ]
    for key, name in NAMES.items():
        print(f"| {name} | {' | '.join(figure(times[key] / 1e3) for times in columns)} |")


def command_line() -> None:
    print("\n| Milliseconds for `dvs sample` | `-n 1` | `-n 400` |\n|---|--:|--:|")
    formats = [f"--out a.{suffix}" for suffix in ("npz", "smi", "sdf", "graphml", "png")]
    others = ["--method dvs-heun --evaluations 50", "--method published --evaluations 50"]
    with tempfile.TemporaryDirectory() as folder:
        for line in [*formats, *others, "--scaffold C1CC1"]:
            command = [sys.executable, "-m", "dvs", "sample", *line.split(), "-n"]
            run = partial(subprocess.run, cwd=folder, capture_output=True, check=True)
            times = (seconds(partial(run, [*command, str(count)]), 0) for count in COUNTS)
            print(f"| `{line}` | {' | '.join(figure(1e3 * time) for time in times)} |", flush=True)
