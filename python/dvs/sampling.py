"""Samples from a model, with the index range split over threads."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._library import address, whole
from .errors import Error
from .graphs import PROGRESS, Array, Graphs, counts
from .model import Model
from .options import Options, Settings
from .result import Result

MAX_NODES = 4096
TILE = 16
# Node pairs times evaluations in one call of the kernel: about a tenth of a second.
WORK = 1_000_000
# These only mean something to the DVS controller, so by default they choose it.
PAPER_OPTIONS = {"preset", "kappa_ref", "dt_base", "dt_min", "dt_max", "eps_bound"}


def sample(
    model: Model,
    count: int,
    *,
    method: str | None = None,
    first_index: int = 0,
    threads: int | None = None,
    nodes: ArrayLike | None = None,
    scaffold: str | None = None,
    held: tuple[Any, Any] | None = None,
    trace: int = 0,
    dtype: DTypeLike = np.float32,
    on_progress: Callable[[int], object] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Draws samples `first_index` to `first_index + count - 1`.

    `method` is "fast" (the default), "published", "dvs-euler" or "dvs-heun", and `options` change
    it. `nodes` fixes the sizes. A `scaffold` SMILES is held in the first atoms of every sample;
    `held` does the same with arrays for X and A that are NaN where free. `on_progress` is told how
    many more samples are done.
    """
    if not isinstance(model, Model):
        raise Error("model: give what load_model returns")
    for_paper = any(value is not None and name in PAPER_OPTIONS for name, value in options.items())
    settings = model.settings(method or ("dvs-euler" if for_paper else "fast"), options)
    if settings.c.start != 0:
        raise Error("span: sampling starts at 0; to go on from a state, use solve")
    sizes = model.node_counts(count, seed=settings.c.seed, first_index=first_index)
    if nodes is not None:
        sizes = counts(
            "nodes", nodes if np.ndim(nodes) else np.full(count, nodes), count, np.uint32
        )
    width = int(sizes.max(initial=model.max_nodes if nodes is None else 0))
    if width > MAX_NODES:
        raise Error(f"nodes: the networks take at most {MAX_NODES}")
    if scaffold is not None:
        if held is not None:
            raise Error("scaffold, held: give one of the two")
        held = _hold(
            model, scaffold, int(sizes.min(initial=width)) if nodes is not None else width, width
        )
        sizes = np.maximum(
            sizes, np.isfinite(held[0][:, 0]).sum(), dtype=np.uint32, casting="unsafe"
        )
    job = _Job(model, settings, sizes, width, first_index, held, whole("trace", trace), dtype)
    pool = ThreadPoolExecutor(os.cpu_count() if threads is None else whole("threads", threads, 1))
    try:
        failures = []
        for done, failure in pool.map(job.run, job.chunks()):
            failures += [failure] if failure else []
            if on_progress:
                on_progress(done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failures:
        first = min(failures, key=lambda error: error.graph or 0)
        first.result = job.result
        raise first
    return job.result


def _hold(model: Model, scaffold: str, room: int, width: int) -> tuple[Array, Array]:
    """X and A with the scaffold in their first nodes, and NaN elsewhere."""
    from .molecules import from_smiles, is_charged

    try:
        bonds, atoms = from_smiles(scaffold.strip())
    except Error as error:
        raise Error(f"scaffold: {error}") from None
    if unknown := set(atoms.tolist()) - set(model.elements):
        raise Error(f"scaffold: has element {min(unknown)}, and the model knows {model.elements}")
    if is_charged(scaffold.strip()):
        raise Error("scaffold: a model cannot hold charges, so give the neutral fragment")
    if not 0 < len(atoms) <= room:
        raise Error(
            f"scaffold: it has {len(atoms)} atoms, and the samples have room for 1 to {room}"
        )
    x, adj = np.full((width, model.features), np.nan), np.full((width, width), np.nan)
    x[: len(atoms)], adj[: len(atoms), : len(atoms)] = atoms[:, None] == model.elements, bonds
    return x, adj


class _Job:
    """The result of one `sample`, filled a chunk at a time."""

    def __init__(
        self,
        model: Model,
        settings: Settings,
        sizes: Array,
        width: int,
        first_index: int,
        held: Any,
        trace: int,
        dtype: DTypeLike,
    ) -> None:
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise Error("dtype: must be float32 or float64")
        self.model, self.settings, self.first_index = model, settings, first_index
        count, times = len(sizes), settings.c.snapshot_count
        shapes = [(count, width, model.features), (count, width, width)]
        x, adj = (np.zeros(shape, dtype) for shape in shapes)
        try:
            self.held = [
                None if part is None else np.broadcast_to(part, shape)
                for part, shape in zip(held or (None, None), shapes, strict=True)
            ]
        except ValueError:
            raise Error(
                f"held: needs a pair that broadcasts to {shapes[0]} and {shapes[1]}"
            ) from None
        snapshots = [np.zeros((times, *shape), dtype) if times else None for shape in shapes]
        traces = np.zeros((count, trace), PROGRESS) if trace else None
        self.result = Result(
            x,
            adj,
            sizes.astype(np.int64),
            np.zeros(count, PROGRESS),
            traces,
            (snapshots[0], snapshots[1]),
            model.elements,
        )

    def chunks(self) -> Iterator[Array]:
        """Graphs of like size together, largest first so that the threads finish together."""
        c, sizes = self.settings.c, self.result.node_counts
        if c.pooled == 1 or (c.pooled and c.preset) or not len(sizes):
            yield np.arange(len(sizes))
            return
        evaluations = c.evaluations or (c.steps or 1000) * (1 + c.corrector_steps)
        for n in np.unique(sizes)[::-1].tolist():
            rows, pairs = np.flatnonzero(sizes == n), max(n * n // 2, 32)
            size = TILE * max(WORK // (TILE * pairs * evaluations), 1) if pairs < 4096 else 1
            yield from np.split(rows, range(size, len(rows), size))

    def run(self, rows: Array) -> tuple[int, Error | None]:
        result, c = self.result, self.settings.c
        indices = rows.astype(np.uint64) + np.uint64(self.first_index)
        graphs = Graphs(
            result.x[rows], result.adj[rows], node_counts=result.node_counts[rows], indices=indices
        )
        held = graphs.optional("held", [None if part is None else part[rows] for part in self.held])
        progress, trace = (
            result.progress[rows],
            None if result.trace is None else result.trace[rows],
        )
        snapshots = graphs.empty(c.snapshot_count)
        arrays = _abi.dvs_arrays_f32(
            *map(address, graphs.parts),
            None,
            None,
            *map(address, held),
            1,
            address(trace),
            0 if trace is None else trace.shape[1],
            *map(address, snapshots),
        )
        workspace, failure = graphs.workspace("model_workspace_size", self.model.handle, c), None
        try:
            graphs.call(
                "model_sample",
                self.model.handle,
                c,
                graphs.c,
                arrays,
                progress,
                workspace,
                len(workspace),
            )
        except Error as error:
            if error.graph is None:
                raise
            error.graph, failure = int(rows[error.graph]), error
        result.x[rows], result.adj[rows], result.progress[rows] = *graphs.parts, progress
        if result.trace is not None:
            result.trace[rows] = trace
        for whole_run, own in zip(result.snapshots, snapshots, strict=True):
            if whole_run is not None:
                whole_run[:, rows] = own
        return len(rows), failure
