"""A training set: a file's usable graphs, with their node features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .errors import Error
from .files import PathLike
from .graphs import Array
from .readers import READERS, Graph

# The networks' time and memory grow with the square of this.
MAX_NODES = 1024


@dataclass(frozen=True)
class Dataset:
    """Graphs of any sizes. Only a batch is ever padded."""

    x: Sequence[Array]
    adj: Sequence[Array]
    node_counts: Array
    elements: Sequence[int]
    skipped: Sequence[str]
    """The place and the cause of each record that could not be used."""

    @property
    def features(self) -> int:
        return int(self.x[0].shape[1])

    def batch(self, rows: Array, nodes: int) -> tuple[Array, Array, Array]:
        """X, A and the node counts of some graphs, padded to `nodes`."""
        x = np.zeros((len(rows), nodes, self.features), np.float32)
        adj = np.zeros((len(rows), nodes, nodes), np.float32)
        sizes = self.node_counts[rows]
        for k, (row, n) in enumerate(zip(rows.tolist(), sizes.tolist(), strict=True)):
            x[k, :n], adj[k, :n, :n] = self.x[row], self.adj[row]
        return x, adj, sizes


def load(path: PathLike, column: str | None = None) -> Dataset:
    """Molecules get one-hot elements as features, and plain graphs one-hot degrees."""
    path = Path(path)
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise Error(f"{path}: the name must end in one of {', '.join(READERS)}")
    graphs: list[Graph] = []
    skipped = []
    for place, read in reader(path, column):
        try:
            graph = read()
            if not 0 < len(graph.adj) <= MAX_NODES:
                raise Error(f"it has {len(graph.adj)} nodes, and training takes 1 to {MAX_NODES}")
            graphs.append(graph)
        except Error as error:
            skipped.append(f"{place}: {error}")
    if not graphs:
        raise Error(
            f"{path}: holds no usable graph" + "".join(f" ({first})" for first in skipped[:1])
        )
    x = [graph.features for graph in graphs if graph.features is not None]
    labels = [np.count_nonzero(g.adj, axis=1) if g.atoms is None else g.atoms for g in graphs]
    classes = np.unique(np.concatenate(labels))
    return Dataset(
        x=x or [label[:, None] == classes for label in labels],
        adj=[graph.adj for graph in graphs],
        node_counts=np.array([len(graph.adj) for graph in graphs]),
        elements=[] if graphs[0].atoms is None else classes.tolist(),
        skipped=skipped,
    )
