"""What training needs: the prior, the forward corruption and the score matching loss."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._library import address, call, whole
from .errors import Error
from .graphs import Array, Graphs, Layout, counts, real
from .options import Settings
from .processes import Processes, pair


def _each(name: str, values: ArrayLike, graphs: Graphs) -> Array:
    """One number for each graph, from one for all or from as many."""
    array = real(name, values)
    if array.shape not in ((), (graphs.count,)):
        raise Error(f"{name}: give one number, or one for each of the {graphs.count} graphs")
    return np.full(graphs.count, array, np.float64)


def draw_node_counts(
    histogram: ArrayLike, count: int, *, seed: int = 0, first_index: int = 0
) -> Array:
    """The sizes of `count` samples: n, with a chance proportional to `histogram[n]`."""
    weights = counts("histogram", histogram, np.size(histogram), np.uint32)
    drawn = np.empty(whole("count", count), np.uint32)
    seed, first_index = whole("seed", seed, bits=64), whole("first_index", first_index, bits=64)
    call("dvs_draw_node_counts", weights, len(weights), seed, first_index, len(drawn), drawn)
    return drawn


def prior(
    process: Processes,
    shape: tuple[int, int, int],
    *,
    seed: int = 0,
    dtype: DTypeLike = np.float32,
    **layout: Unpack[Layout],
) -> tuple[Array, Array]:
    """X and A at the start of a run, for `shape` = (graphs, nodes, features)."""
    graphs = Graphs(np.zeros(shape, dtype), np.zeros((*shape[:2], shape[1]), dtype), **layout)
    graphs.call("prior", Settings(process, {"seed": seed}).c, graphs.c, *graphs.parts)
    return graphs.present[0], graphs.present[1]


def corrupt(
    x: ArrayLike | None,
    adj: ArrayLike | None,
    t: ArrayLike,
    process: Processes,
    *,
    seed: int = 0,
    **layout: Unpack[Layout],
) -> tuple[Any, Any]:
    """Noises clean graphs to forward time `t`. Returns the noisy (X, A), and their noise."""
    graphs = Graphs(x, adj, **layout)
    noise = graphs.empty()
    graphs.call(
        "corrupt",
        Settings(process, {"seed": seed}).c,
        graphs.c,
        _each("t", t, graphs),
        *graphs.parts,
        *noise,
    )
    return graphs.join(graphs.parts), graphs.join(noise)


def corrupt_discrete(
    x: ArrayLike | None,
    adj: ArrayLike | None,
    step: ArrayLike,
    betas: ArrayLike,
    *,
    seed: int = 0,
    **layout: Unpack[Layout],
) -> tuple[Any, Any]:
    """Like `corrupt`, through `betas[0]` to `betas[step]` of a discrete VP chain."""
    graphs = Graphs(x, adj, **layout)
    noise, table = graphs.empty(), real("betas", betas).astype(np.float64).ravel()
    steps = counts("step", _each("step", step, graphs), graphs.count, np.uint32)
    graphs.call(
        "corrupt_discrete",
        graphs.c,
        table,
        len(table),
        steps,
        whole("seed", seed, bits=64),
        *graphs.parts,
        *noise,
    )
    return graphs.join(graphs.parts), graphs.join(noise)


def loss(
    x: ArrayLike | None,
    adj: ArrayLike | None,
    t: ArrayLike,
    process: Processes,
    *,
    noise: Any,
    out: Any,
    likelihood: bool = False,
    weights: ArrayLike | tuple[ArrayLike, ArrayLike] | None = None,
    **layout: Unpack[Layout],
) -> tuple[float, float]:
    """The denoising score matching loss of X and of A, for a model's `out` on corrupted graphs.

    Each graph's weight is std^2, or g^2 with `likelihood`, or its entry in `weights`. It has
    no gradient: use it to evaluate a model, or to check a loss of your own.
    """
    graphs = Graphs(x, adj, **layout)
    both: Any = pair(weights, "weights") if isinstance(weights, tuple) else (weights, weights)
    lambdas = [None if one is None else _each("weights", one, graphs) for one in both]
    arrays = [
        _each("t", t, graphs),
        *graphs.parts,
        *graphs.like("noise", noise),
        *graphs.like("out", out),
        *lambdas,
    ]
    sums = np.zeros(2)
    graphs.call(
        "loss",
        Settings(process).c,
        graphs.c,
        _abi.dvs_example_f32(*map(address, arrays), bool(likelihood)),
        sums,
    )
    return float(sums[0]), float(sums[1])
