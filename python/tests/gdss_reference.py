"""A random checkpoint in the GDSS authors' layout, and its networks as their paper states them."""

from itertools import pairwise

import numpy as np
import torch

SIZES = {
    "nhid": 6,
    "adim": 4,
    "num_heads": 2,
    "c_init": 3,
    "c_hid": 5,
    "c_final": 2,
    "max_feat_num": 3,
    "conv": "GCN",
}
CHANNELS = [3, 5, 2]


class Network:
    """Makes up each weight the first time that it is used."""

    def __init__(self, seed, linears):
        self.random, self.linears, self.weights = np.random.RandomState(seed), linears, {}

    def weight(self, name, *shape):
        if name not in self.weights:
            # Small outputs keep a run with these untrained weights finite.
            scale = 2e-4 if name.startswith("final.linears.2") else 0.25
            self.weights[name] = scale * self.random.standard_normal(shape)
        return self.weights[name]

    def gcn(self, name, x, edges, width):
        edges = np.where(np.eye(len(x)), 1, edges)
        scale = np.maximum(edges.sum(1), 1) ** -0.5
        return (scale[:, None] * edges * scale) @ x @ self.weight(
            f"{name}.weight", x.shape[1], width
        ) + self.weight(f"{name}.bias", width)

    def mlp(self, name, x, hidden, outputs, depth):
        for k, (before, after) in enumerate(
            pairwise([x.shape[-1], *[hidden] * (depth - 1), outputs])
        ):
            linear = f"{name}.linears.{k}" if depth > 1 else f"{name}.linear"
            x = np.where(x > 0, x, np.expm1(np.minimum(x, 0))) if k else x
            x = x @ self.weight(f"{linear}.weight", after, before).T + self.weight(
                f"{linear}.bias", after
            )
        return x

    def layer(self, k, x, channels):
        width, hidden = 4 if k else 6, 2 * max(CHANNELS[k : k + 2])
        maps, values = [], []
        for c, edges in enumerate(channels):
            q, key = (
                np.split(self.gcn(f"layers.{k}.attn.{c}.gnn_{kind}", x, edges, width), 2, 1)
                for kind in "qk"
            )
            mean = np.mean([np.tanh(a @ b.T / 6**0.5) for a, b in zip(q, key, strict=True)], 0)
            maps.append((mean + mean.T) / 2)
            values.append(self.gcn(f"layers.{k}.attn.{c}.gnn_v", x, edges, 6))
        made = self.mlp(
            f"layers.{k}.mlp",
            np.stack([*maps, *channels], -1),
            hidden,
            CHANNELS[k + 1],
            self.linears,
        )
        x = np.tanh(self.mlp(f"layers.{k}.multi_channel", np.concatenate(values, 1), hidden, 6, 2))
        return x, [edges + edges.T for edges in np.moveaxis(made, -1, 0)]

    def __call__(self, x, adj, for_nodes):
        channels = [np.linalg.matrix_power(adj, k) for k in (1, 2, 3)]
        features, every = [x], list(channels)
        for k in range(2):
            x, channels = self.layer(k, x, channels)
            x = np.tanh(x) if for_nodes else x
            features.append(x)
            every += channels
        if for_nodes:
            return self.mlp("final", np.concatenate(features, 1), 30, 3, 3)
        return self.mlp("final", np.stack(every, -1), 20, 1, 3)[..., 0] * (1 - np.eye(len(x)))


def made_up_checkpoint(linears):
    """The checkpoint, whose real weights are its EMA ones, and a function for both outputs."""
    networks = {"x": Network(0, linears), "adj": Network(1, linears)}

    def forward(x, adj):
        return networks["x"](x, adj, True), networks["adj"](x, adj, False)

    forward(np.zeros((2, 3)), np.zeros((2, 2)))
    sde = {
        "x": {"type": "VP", "beta_min": 0.1, "beta_max": 1},
        "adj": {"type": "VE", "beta_min": 0.2, "beta_max": 1},
    }
    checkpoint = {
        "model_config": {"data": {"data": "our own"}, "sde": sde},
        "params_x": SIZES | {"model_type": "ScoreNetworkX_GMH", "depth": 2, "num_linears": linears},
        "params_adj": SIZES
        | {"model_type": "ScoreNetworkA", "num_layers": 2, "num_linears": linears},
    }
    for side, network in networks.items():
        checkpoint[f"{side}_state_dict"] = {
            f"module.{k}": torch.zeros(w.shape) for k, w in network.weights.items()
        }
        checkpoint[f"ema_{side}"] = {
            "shadow_params": [torch.tensor(w) for w in network.weights.values()]
        }
    return checkpoint, forward
