"""The training loss: denoising score matching, for networks that predict the clean graph."""

import numpy as np
import torch
from torch import Tensor, nn

from .architecture import Architecture
from .forward import corrupt
from .graphs import Array
from .networks import Networks
from .processes import VE

# The networks do not see the time, and learn far sooner to predict the clean graph than the score.
PROCESS = VE(0.1, 2.0, "clean")
EARLIEST = 1e-5


def example(
    batch: tuple[Array, Array, Array], t: Array, seed: int, first_index: int
) -> list[Tensor]:
    """The arguments of `Objective`, with the kernel's corruption at forward times `t`."""
    x, adj, sizes = batch
    noisy, _ = corrupt(x, adj, t, PROCESS, node_counts=sizes, seed=seed, first_index=first_index)
    std = PROCESS.marginal(1 - t)[1].astype(np.float32)
    return [torch.from_numpy(array) for array in (*noisy, sizes, x, adj, std)]


class Objective(nn.Module):
    """The loss of X and of A with lambda = std^3, which is |out - clean|^2 / (2 std)."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.networks = Networks(sizes)

    def forward(
        self,
        x: Tensor,
        adj: Tensor,
        node_counts: Tensor,
        clean_x: Tensor,
        clean_adj: Tensor,
        std: Tensor,
    ) -> Tensor:
        found = zip(self.networks(x, adj, node_counts), (clean_x, clean_adj), strict=True)
        return torch.stack(
            [((out - clean).square().sum((1, 2)) / std).mean() / 2 for out, clean in found]
        )
