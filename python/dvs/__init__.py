"""Diffusion sampling for graphs and molecules. All arithmetic happens in the Rust kernel."""

from ._library import library as _kernel
from ._library import member as _member
from .adapter import from_torch
from .decode import BOND_CUTS, decode_edges, decode_nodes
from .errors import Error
from .forward import corrupt, corrupt_discrete, draw_node_counts, loss, prior
from .lone import Controller, Streams, heun_correct, step, variation
from .model import Model, load_model
from .options import Options
from .processes import VE, VP, Bridge, Cosine, Linear, Polynomial, Process, SubVP
from .result import Result
from .sampler import Sampler, solve
from .sampling import sample

__all__ = [
    "BOND_CUTS",
    "VE",
    "VP",
    "Bridge",
    "Controller",
    "Cosine",
    "Error",
    "Linear",
    "Model",
    "Options",
    "Polynomial",
    "Process",
    "Result",
    "Sampler",
    "Streams",
    "SubVP",
    "corrupt",
    "corrupt_discrete",
    "decode_edges",
    "decode_nodes",
    "draw_node_counts",
    "from_torch",
    "heun_correct",
    "instruction_sets",
    "load_model",
    "loss",
    "prior",
    "sample",
    "solve",
    "step",
    "variation",
]

__version__: str = _kernel.dvs_version().decode()


def instruction_sets() -> list[str]:
    """Those that this processor has, fastest first."""
    names = ("avx512", "avx2", "neon", "portable")
    return [
        name for name in names if _kernel.dvs_has_instruction_set(_member("instruction_set", name))
    ]
