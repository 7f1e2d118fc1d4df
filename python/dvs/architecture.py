"""The layer sizes of a pair of GDSS score networks, under the names their authors use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Convolutions:
    """ScoreNetworkX: `depth` graph convolutions of width `nhid`."""

    depth: int
    nhid: int


@dataclass(frozen=True)
class Attention:
    """A stack of attention layers: ScoreNetworkA, or ScoreNetworkX_GMH."""

    depth: int
    nhid: int
    adim: int
    num_heads: int
    num_linears: int
    c_init: int
    c_hid: int
    c_final: int

    def channels(self) -> list[int]:
        """Edge channels before the first layer, then after each one."""
        if self.depth == 1:  # the authors' first layer always makes c_hid channels
            return [self.c_init, self.c_hid]
        return [self.c_init, *[self.c_hid] * (self.depth - 1), self.c_final]


@dataclass(frozen=True)
class Architecture:
    """Both networks, for nodes with `features` features."""

    features: int
    x: Convolutions | Attention
    adj: Attention
