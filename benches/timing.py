"""What the benchmarks share."""

import time
from collections.abc import Callable
from typing import NamedTuple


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
