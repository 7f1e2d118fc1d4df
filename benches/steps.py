"""A step's own cost from Python, against a numpy loop, torchsde and diffrax."""

from collections.abc import Iterator
from functools import partial

import diffrax
import dvs
import jax
import lineax
import numpy as np
import torch
import torchsde
from timing import Row, seconds

SHAPES = [(1, 9, 4), (1024, 9, 4), (64, 38, 9), (1, 2048, 16)]


def with_dvs(x: np.ndarray, adj: np.ndarray, steps: int) -> None:
    dvs.solve(lambda *_: (x, adj), x, adj, schedule=0.5, dt_min=1 / steps, dt_max=1 / steps)


def with_numpy(x: np.ndarray, adj: np.ndarray, steps: int) -> None:
    random, smoothed = np.random.default_rng(0), np.zeros(len(x), np.float32)
    state, previous = [x.copy(), adj.copy()], [x, adj]
    for _ in range(steps):
        each = [
            0.2 * np.square(f - old).sum((1, 2)) / 0.25 + 0.8 * smoothed
            for f, old in zip((x, adj), previous, strict=True)
        ]
        dt = np.clip(1e-3 / np.sqrt(np.maximum(*each) + 1e-12), 2e-4, 5e-3)[:, None, None]
        smoothed, scale = 0.2 * (each[0] + each[1]), 0.5 * np.sqrt(dt)
        w = np.triu(random.standard_normal(adj.shape, np.float32), 1)
        state[0] += x * dt + scale * random.standard_normal(x.shape, np.float32)
        state[1] += adj * dt + scale * (w + w.transpose(0, 2, 1))


def with_torchsde(z: np.ndarray, steps: int) -> None:
    class Sde:
        noise_type, sde_type, constant = "diagonal", "ito", torch.from_numpy(z)

        def f(self, *_: object) -> torch.Tensor:
            return self.constant

        g = f

    noise = torchsde.BrownianInterval(0.0, 1.0, z.shape, dt=1 / steps)
    torchsde.sdeint(Sde(), Sde.constant, torch.tensor([0.0, 1.0]), noise, "euler", 1 / steps)


@partial(jax.jit, static_argnums=1)
def with_diffrax(z: jax.Array, steps: int) -> jax.Array:
    path = diffrax.UnsafeBrownianPath(z.shape, jax.random.key(0))
    terms = diffrax.MultiTerm(
        diffrax.ODETerm(lambda *_: z),
        diffrax.ControlTerm(lambda *_: lineax.DiagonalLinearOperator(z), path),
    )
    return diffrax.diffeqsolve(
        terms, diffrax.Euler(), 0, 1, 1 / steps, z, adjoint=diffrax.ForwardMode(), max_steps=None
    ).ys


def compare(shape: tuple[int, int, int]) -> Iterator[Row]:
    x, adj = dvs.prior(dvs.Linear(0, 0), shape)
    z = np.concatenate([x.ravel(), adj.ravel()])
    steps = int(np.clip(3e7 // z.size, 16, 1000))
    peers = {
        "a numpy loop": lambda: with_numpy(x, adj, steps),
        "torchsde": lambda: with_torchsde(z[None], steps),
        "diffrax": lambda: with_diffrax(z, steps).block_until_ready(),
    }
    each = 1e9 / steps / z.size
    ours = each * seconds(lambda: with_dvs(x, adj, steps))
    for name, peer in peers.items():
        yield Row(
            f"A step from Python, {shape}", "ns an element", ours, name, each * seconds(peer, 0)
        )


def rows() -> Iterator[Row]:
    for shape in SHAPES:
        yield from compare(shape)
