"""Prints the speed tables from one run, on one core. Name sections to run only those."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import dvs
import features
import numpy as np
from timing import Row, compiled, figure, from_rust, seconds, timings

CORES = os.sched_getaffinity(0)


def from_c(width: int, shapes: list[tuple[int, int, int]]) -> dict[str, float]:
    lib = Path(sys.prefix) / "lib"
    mkl = [f"-I{sys.prefix}/include", next(lib.glob("libmkl_rt.so*")), f"-Wl,-rpath,{lib}"]
    return timings(compiled("native", width, *mkl), *np.ravel(shapes))


def native() -> Iterator[Row]:
    from steps import SHAPES

    rust = from_rust("draws")
    yield Row(
        "Gaussian draws from Rust, f32",
        "ns",
        rust["draw/dvs"],
        "rand_distr",
        rust["draw/rand_distr"],
    )
    for width in (32, 64):
        c = from_c(width, SHAPES)
        yield Row(
            f"Gaussian draws from C, f{width}",
            "ns",
            c["draw/dvs"],
            "MKL",
            min(c["draw/mkl0"], c["draw/mkl1"]),
        )
        for shape in SHAPES:
            ours, plain = (c[f"step/{who}/{','.join(map(str, shape))}"] for who in ("dvs", "c"))
            yield Row(
                f"A step from C, f{width}, {shape}",
                "ns an element",
                ours,
                "plain C with MKL",
                plain,
            )


def python() -> Iterator[Row]:
    import steps

    yield from steps.rows()


def networks() -> Iterator[Row]:
    import networks

    yield from networks.rows(1e9 / from_c(32, [])["flop"])


def scaling() -> Iterator[Row]:
    small, large = (from_c(32, [(1, n, 16)])[f"step/dvs/1,{n},16"] for n in (256, 8192))
    yield Row("A step from C, N = 8192", "ns an element", large, "N = 256", small)
    model = dvs.load_model()
    few, many = (
        1e6 * seconds(lambda n=n: dvs.sample(model, n, threads=1, evaluations=1)) / n
        for n in (10**3, 10**6)
    )
    yield Row("A million one-step samples", "us each", many, "a thousand", few)
    start = [
        1e3
        * seconds(
            lambda line=line: subprocess.run(
                [sys.executable, *line], capture_output=True, check=True
            )
        )
        for line in (["-m", "dvs", "sample", "-n", "1"], ["-c", "import numpy"])
    ]
    yield Row("`dvs sample -n 1`", "ms", start[0], "importing numpy", start[1])
    os.sched_setaffinity(0, CORES)
    two, one = (
        1e6 * seconds(lambda t=t: dvs.sample(model, 4096, threads=t)) / 4096 for t in (2, 1)
    )
    yield Row("Default samples, two threads", "us each", two, "one thread", one)


def main() -> None:
    print("| Work | Unit | dvs | Against | Its time | Ratio |\n|---|---|--:|---|--:|--:|")
    for section in (networks, native, python, scaling):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            os.sched_setaffinity(0, {max(CORES)})
            for work, unit, ours, peer, theirs in section():
                cells = work, unit, figure(ours), peer, figure(theirs), figure(theirs / ours)
                print(f"| {' | '.join(cells)} |", flush=True)
    if "features" in (sys.argv[1:] or ["features"]):
        os.sched_setaffinity(0, {max(CORES)})
        features.libraries()
        features.command_line()


if __name__ == "__main__":
    main()
