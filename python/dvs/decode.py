"""From continuous samples to edges, bond orders and node classes."""

from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._library import member
from .graphs import Array, Graphs, Layout, real

BOND_CUTS = (0.5, 1.5, 2.5)


def decode_edges(
    adj: ArrayLike,
    cuts: float | Sequence[float] = 0.5,
    *,
    sigmoid: bool = False,
    **layout: Unpack[Layout],
) -> Array:
    """How many of the increasing `cuts` are at or below each entry, or at or below its sigmoid."""
    graphs, points = Graphs(None, adj, **layout), real("cuts", cuts).astype(np.float64).ravel()
    levels = np.empty(graphs.present[0].shape, np.uint8)
    graphs.call(
        "decode_edges",
        graphs.c,
        graphs.adj,
        member("edge_rule", "sigmoid" if sigmoid else "levels"),
        points,
        len(points),
        levels,
    )
    return levels


def decode_nodes(
    x: ArrayLike, rule: Literal["argmax", "first-above-half"] = "argmax", **layout: Unpack[Layout]
) -> Array:
    """Each node's class, with -1 for padding and for a node that has none."""
    graphs = Graphs(x, None, **layout)
    classes = np.empty(graphs.present[0].shape[:-1], np.int32)
    graphs.call("decode_nodes", graphs.c, graphs.x, member("node_rule", rule), classes)
    return classes
