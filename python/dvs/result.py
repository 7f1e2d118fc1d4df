"""What a run returns, and its conversion to graphs and molecules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .decode import BOND_CUTS, decode_edges, decode_nodes
from .errors import Error, extra
from .graphs import Array


@dataclass(frozen=True, repr=False)
class Result:
    """The continuous state at the end of a run. An absent part is None."""

    x: Any
    adj: Any
    node_counts: Array
    progress: Array
    """A record a graph, with the fields of the C ABI's dvs_progress."""
    trace: Array | None = None
    """With `trace=rows`, such a record for each graph and step. Rows past the end have 0 steps."""
    snapshots: tuple[Any, Any] = (None, None)
    """X and A at each of the `snapshot_times`."""
    elements: Sequence[int] = ()
    """For a model of molecules, the atomic number of each feature."""
    directed: bool = False

    @property
    def evaluations(self) -> Array:
        """The model calls that each graph took."""
        return self.progress["evaluations"].astype(np.int64)

    @property
    def steps(self) -> Array:
        """The steps that each graph took."""
        return self.progress["steps"].astype(np.int64)

    def __repr__(self) -> str:
        shapes = [
            f"{name}={part.shape}"
            for name, part in (("x", self.x), ("adj", self.adj))
            if part is not None
        ]
        return f"Result({', '.join(shapes)}, evaluations={self.evaluations.max(initial=0)})"

    def edges(self) -> Array:
        """Graphs x nodes x nodes: bond orders for molecules, and otherwise 1 where A >= 0.5."""
        if self.adj is None:
            raise Error("this result has no adjacency")
        adj = self.adj if self.adj.ndim == 3 else self.adj[None]
        return decode_edges(
            adj,
            BOND_CUTS if self.elements else 0.5,
            node_counts=self.node_counts,
            directed=self.directed,
        )

    def atoms(self) -> Array:
        """Graphs x nodes: atomic numbers, with 0 where there is no atom."""
        if not self.elements:
            raise Error("this is not a model of molecules")
        classes = decode_nodes(self.x, "first-above-half", node_counts=self.node_counts)
        return np.array([*self.elements, 0], np.uint8)[classes]

    def to_networkx(self) -> list[Any]:
        """A graph for each sample, as decoded. Molecules get `element` and `order` attributes."""
        with extra("graphs"):
            import networkx as nx
        kind, order = nx.DiGraph if self.directed else nx.Graph, "order" if self.elements else None
        sized = zip(self.edges().astype(int), self.node_counts, strict=True)
        graphs = [
            nx.from_numpy_array(edges[:n, :n], create_using=kind, edge_attr=order)
            for edges, n in sized
        ]
        for graph, atoms in zip(
            graphs, self.atoms().tolist() if self.elements else (), strict=False
        ):
            nx.set_node_attributes(graph, dict(enumerate(atoms)), "element")
            graph.remove_nodes_from(node for node, element in enumerate(atoms) if not element)
        return graphs

    def to_rdkit(self) -> list[Any]:
        """An RDKit molecule for each sample, or None for an invalid one. Nothing is repaired."""
        return list(self.molecules())

    def molecules(self) -> Iterator[Any]:
        """The same, one at a time."""
        from .molecules import to_rdkit

        for atoms, edges in zip(self.atoms(), self.edges(), strict=True):
            yield to_rdkit(atoms.tolist(), edges.tolist())
