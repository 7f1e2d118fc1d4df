"""Writes model files. The kernel reads them, and docs/formats.md describes them."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np
import safetensors.numpy

from .architecture import Architecture
from .graphs import Array, counts
from .processes import Sde

# Smaller weights change no output, and their products can be subnormal, which stalls some CPUs.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Published:
    """The sampler settings of a model's authors."""

    predictor: str = "reverse_diffusion"
    corrector: str = "langevin"
    snr: float = 0.2
    scale_eps: float = 0.7


@dataclass(frozen=True)
class Description:
    """All of a model but its weights."""

    architecture: Architecture
    process: tuple[Sde, Sde]
    published: Published
    histogram: Sequence[int]
    """How many training graphs have 0, 1, 2, .. nodes."""
    elements: Sequence[int]
    """The atomic number of each node feature. It is empty for plain graphs."""


def encode(model: Description, x: Iterable[Array], adj: Iterable[Array]) -> bytes:
    """The file for both networks' parameters, each in the order that `Networks` declares them."""
    sizes, published = model.architecture, model.published
    metadata = {
        "format": "dvs-gdss",
        "version": "1",
        "predictor": published.predictor,
        "corrector": published.corrector,
    }
    tensors: dict[str, Array] = {
        "langevin": np.array([published.snr, published.scale_eps], np.float64),
        "node_counts": counts("node_counts", model.histogram, len(model.histogram), np.uint32),
        "elements": counts("elements", model.elements, len(model.elements), np.uint8),
    }
    for name, network, sde, parameters in zip(
        ("x", "adj"), (sizes.x, sizes.adj), model.process, (x, adj), strict=True
    ):
        flat = np.concatenate([parameter.ravel() for parameter in parameters]).astype(np.float32)
        flat[np.abs(flat) < NEGLIGIBLE] = 0
        tensors[f"{name}.parameters"] = flat
        tensors[f"{name}.sizes"] = np.array([sizes.features, *astuple(network)], np.uint32)
        tensors[f"{name}.range"] = np.array([sde.low, sde.high], np.float64)
        metadata |= {f"{name}.sde": sde.kind, f"{name}.prediction": sde.prediction}
    return safetensors.numpy.save(tensors, metadata)
