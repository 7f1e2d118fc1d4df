"""The GDSS score networks in PyTorch, for training and as the kernel's reference.

Parameters are declared in the order in which a model file stores them (docs/formats.md).
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .architecture import Architecture, Attention, Convolutions


class Linear(nn.Module):
    """An affine map whose weight is stored [in, out]."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight.T, self.bias)


def mlp(inputs: int, hidden: int, outputs: int, depth: int) -> nn.Sequential:
    """`depth` affine maps with an ELU between each two."""
    widths = [inputs, *[hidden] * (depth - 1), outputs]
    layers = [layer for sizes in pairwise(widths) for layer in (Linear(*sizes), nn.ELU())]
    return nn.Sequential(*layers[:-1])


def normalise(edges: Tensor) -> Tensor:
    """The graph convolution's matrix: a unit diagonal, scaled by the degrees on both sides."""
    edges = edges + torch.eye(edges.shape[-1], dtype=edges.dtype, device=edges.device)
    scale = edges.sum(-1).clamp(min=1).rsqrt()
    return scale[..., :, None] * edges * scale[..., None, :]


class Pairs:
    """Moves between symmetric matrices (B, C, N, N) and one row a pair i < j (B, P, C)."""

    def __init__(self, mask: Tensor) -> None:
        self.nodes = nodes = mask.shape[1]
        i, j = torch.triu_indices(nodes, nodes, 1, device=mask.device)
        self.upper, self.lower = i * nodes + j, j * nodes + i
        self.mask = mask[:, i] * mask[:, j]
        rank = torch.arange(1, len(i) + 1, device=mask.device)
        self.source = rank.new_zeros(nodes * nodes)  # 0 on the diagonal
        self.source = self.source.scatter(0, self.upper, rank).scatter(0, self.lower, rank)

    def rows(self, matrices: Tensor) -> Tensor:
        """The mean of entries (i, j) and (j, i)."""
        flat = matrices.flatten(2).transpose(-1, -2)
        return (flat.index_select(1, self.upper) + flat.index_select(1, self.lower)) / 2

    def matrices(self, rows: Tensor) -> Tensor:
        flat = functional.pad(rows, (0, 0, 1, 0)).index_select(1, self.source)
        return torch.unflatten(flat.transpose(-1, -2), 2, (self.nodes, self.nodes))


class AttentionLayer(nn.Module):
    """New node features and edge channels. A stack's last layer needs only one of the two."""

    def __init__(self, sizes: Attention, index: int, inputs: int, nodes: bool, edges: bool) -> None:
        super().__init__()
        cin, cout = sizes.channels()[index : index + 2]
        width = sizes.adim if index else sizes.nhid
        hidden = 2 * max(cin, cout)
        self.head = width // sizes.num_heads
        self.query_key = nn.ModuleList(Linear(inputs, 2 * width) for _ in range(cin * edges))
        self.node_mlp = mlp(cin * inputs, hidden, sizes.nhid, 2) if nodes else None
        self.edge_mlp = mlp(2 * cin, hidden, cout, sizes.num_linears) if edges else None

    def forward(self, x: Tensor, channels: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
        stacked = normalise(pairs.matrices(channels)).flatten(1, 2) @ x
        mixed = torch.unflatten(stacked, 1, (-1, pairs.nodes))
        if self.node_mlp is not None:
            x = self.node_mlp(mixed.transpose(1, 2).flatten(2)).tanh()
        if self.edge_mlp is not None:
            both = torch.stack(
                [f(part) for f, part in zip(self.query_key, mixed.unbind(1), strict=True)], 1
            )
            query, key = torch.unflatten(both, -1, (2, -1, self.head)).transpose(2, 4).unbind(3)
            attention = pairs.rows((query @ key.transpose(-1, -2)).tanh().mean(2))
            channels = self.edge_mlp(torch.cat([channels, attention], -1)) * pairs.mask
        return x, channels


def powers(adj: Tensor, count: int, pairs: Pairs) -> Tensor:
    """A, A^2, .., A^count, as edge channels."""
    stack = [adj]
    for _ in range(count - 1):
        stack.append(stack[-1] @ adj)
    return pairs.rows(torch.stack(stack, 1))


class AttentionNetwork(nn.Module):
    """ScoreNetworkA, or with `for_nodes` ScoreNetworkX_GMH."""

    def __init__(self, sizes: Attention, features: int, for_nodes: bool) -> None:
        super().__init__()
        self.c_init, self.for_nodes = sizes.c_init, for_nodes
        inner = [k < sizes.depth - 1 for k in range(sizes.depth)]
        self.layers = nn.ModuleList(
            AttentionLayer(
                sizes, k, sizes.nhid if k else features, more or for_nodes, more or not for_nodes
            )
            for k, more in enumerate(inner)
        )
        width = features + sizes.depth * sizes.nhid if for_nodes else sum(sizes.channels())
        self.final = mlp(width, 2 * width, features if for_nodes else 1, 3)

    def forward(self, x: Tensor, adj: Tensor, mask: Tensor) -> Tensor:
        pairs = Pairs(mask)
        channels = powers(adj, self.c_init, pairs)
        kept = [x if self.for_nodes else channels]
        for layer in self.layers:
            x, channels = layer(x, channels, pairs)
            x = x.tanh() if self.for_nodes else x
            kept.append(x if self.for_nodes else channels)
        out: Tensor = self.final(torch.cat(kept, -1))
        return out * mask if self.for_nodes else pairs.matrices(out * pairs.mask)[:, 0]


class ConvolutionNetwork(nn.Module):
    """ScoreNetworkX."""

    def __init__(self, sizes: Convolutions, features: int) -> None:
        super().__init__()
        widths = [features, *[sizes.nhid] * sizes.depth]
        self.layers = nn.ModuleList(Linear(*pair) for pair in pairwise(widths))
        self.final = mlp(sum(widths), 2 * sum(widths), features, 3)

    def forward(self, x: Tensor, adj: Tensor, mask: Tensor) -> Tensor:
        mixing = normalise(adj)
        kept = [x]
        for layer in self.layers:
            kept.append(layer(mixing @ kept[-1]).tanh())
        out: Tensor = self.final(torch.cat(kept, -1))
        return out * mask


class Networks(nn.Module):
    """Both networks. They share no weights."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.x = (
            AttentionNetwork(sizes.x, sizes.features, for_nodes=True)
            if isinstance(sizes.x, Attention)
            else ConvolutionNetwork(sizes.x, sizes.features)
        )
        self.adj = AttentionNetwork(sizes.adj, sizes.features, for_nodes=False)

    def forward(self, x: Tensor, adj: Tensor, node_counts: Tensor) -> tuple[Tensor, Tensor]:
        """The raw outputs for a masked batch whose `adj` is symmetric with a zero diagonal."""
        present = torch.arange(x.shape[1], device=x.device) < node_counts[:, None]
        mask = present.to(x.dtype)[..., None]
        return self.x(x, adj, mask), self.adj(x, adj, mask)
