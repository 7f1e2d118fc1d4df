"""A PyTorch model drives a GruM-style bridge. This one knows its graphs without training."""

import dvs
import networkx as nx
import numpy as np
import torch

BRIDGE = dvs.Bridge(sigma_0=1.0, sigma_1=0.3, c=1.0)


class EndGraph(torch.nn.Module):
    """Guesses the end graph from the current one, as a GruM network does."""

    def __init__(self) -> None:
        super().__init__()
        graphs = np.stack([nx.to_numpy_array(g) for g in (nx.cycle_graph(6), nx.star_graph(5))])
        self.graphs = torch.nn.Parameter(torch.tensor(graphs, dtype=torch.float32))

    def forward(
        self, x: torch.Tensor, adj: torch.Tensor, s: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        mean, std = (s.new_tensor(v)[:, None, None, None] for v in BRIDGE.marginal(s.cpu()))
        distance = ((adj[:, None] - mean * self.graphs) / std).square().sum((2, 3)) / 4
        guess = torch.einsum("bk,kij->bij", (-distance).softmax(1), self.graphs)
        return guess.sum(2, keepdim=True), guess  # the one node feature is the degree


x0, adj0 = dvs.prior(BRIDGE, (16, 6, 1), seed=0)
result = dvs.solve(dvs.from_torch(EndGraph()), x0, adj0, process=BRIDGE, evaluations=100, seed=0)
edges = [graph.number_of_edges() for graph in result.to_networkx()]
print(f"{edges.count(6)} cycles and {edges.count(5)} stars, {result.evaluations.max()} evaluations")
assert set(edges) == {5, 6}
