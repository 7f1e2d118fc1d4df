"""A model file, opened by the kernel."""

import ctypes
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._library import call, library, member, whole
from .errors import Error
from .files import PathLike
from .graphs import Array, Graphs, counts
from .options import Options, Settings
from .processes import VE, VP, Sde, SubVP

SDES = {member("kind", sde.kind): sde for sde in (VP, SubVP, VE)}
PREDICTIONS: dict[int, Any] = {
    member("prediction", name): name for name in ("score", "noise", "clean")
}


class Model:
    """A pair of GDSS score networks, with all that sampling from them needs."""

    def __init__(self, file: bytes) -> None:
        self._file, self._memory = bytes(file), np.empty(_abi.DVS_MODEL_SIZE, np.uint8)
        self.handle = ctypes.c_void_p()
        call(
            "dvs_model_open",
            self._file,
            len(self._file),
            self._memory,
            len(self._memory),
            ctypes.byref(self.handle),
        )
        info = _abi.dvs_model_info()
        call("dvs_model_describe", self.handle, info)
        self.features: int = info.features
        self.max_nodes: int = info.max_nodes
        self.parameters: int = info.parameters
        self.elements = tuple(
            ctypes.string_at(info.elements, info.features) if info.elements else b""
        )
        """The atomic number of each feature. It is empty for a model of plain graphs."""

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Model, (self._file,)

    def settings(self, method: str, options: Options) -> Settings:
        """A method's options, with some of them changed."""
        settings = Settings()
        call(
            "dvs_model_options",
            self.handle,
            member("method", method),
            settings.c,
            ctypes.sizeof(settings.c),
        )
        settings.update(options)
        return settings

    @property
    def process(self) -> tuple[Sde, Sde]:
        """The SDEs of X and of A, as `solve` takes them."""
        c = self.settings("published", {}).c
        x, adj = (
            SDES[one.kind](one.low, one.high, PREDICTIONS[one.prediction])
            for one in (c.process_x, c.process_adj)
        )
        return x, adj

    def node_counts(self, count: int, *, seed: int = 0, first_index: int = 0) -> Array:
        """The sizes of `count` samples, drawn from the training set's."""
        drawn = np.empty(whole("count", count), np.uint32)
        call(
            "dvs_model_node_counts",
            self.handle,
            whole("seed", seed, bits=64),
            whole("first_index", first_index, bits=64),
            len(drawn),
            drawn,
        )
        return drawn

    def workspace_size(self, graphs: int = 1) -> int:
        """The bytes that the kernel needs to sample this many f32 graphs at a time."""
        batch, size = (
            _abi.dvs_batch(whole("graphs", graphs), self.max_nodes, self.features),
            ctypes.c_size_t(),
        )
        call("dvs_model_workspace_size_f32", self.handle, self.settings("fast", {}).c, batch, size)
        return size.value

    def network(
        self,
        x: ArrayLike,
        adj: ArrayLike,
        node_counts: ArrayLike | None = None,
        *,
        active: ArrayLike | None = None,
        instruction_set: str = "best",
    ) -> tuple[Array, Array]:
        """The networks' raw outputs. Graphs that are not `active` cost nothing, and get zeros."""
        graphs = Graphs(x, adj, node_counts=node_counts)
        running = None if active is None else counts("active", active, graphs.count, np.uint8)
        workspace = graphs.workspace("model_workspace_size", self.handle, None)
        out = graphs.empty()
        graphs.call(
            "model_evaluate",
            self.handle,
            graphs.c,
            *graphs.parts,
            running,
            *out,
            member("instruction_set", instruction_set),
            workspace,
            len(workspace),
        )
        both: tuple[Array, Array] = graphs.join(out)
        return both


def load_model(path: PathLike | None = None) -> Model:
    """Opens a model file. The default is the bundled model of small molecules."""
    if path is None:
        size = ctypes.c_size_t()
        start = library.dvs_bundled_model(ctypes.byref(size))
        return Model(ctypes.string_at(start, size.value))
    if not isinstance(path, str | os.PathLike):
        raise Error(f"path: must name a model file, not {path!r}")
    try:
        return Model(Path(path).read_bytes())
    except OSError as error:
        raise Error(f"{path}: {error.strerror}") from None
    except Error as error:
        raise Error(f"{path}: {error}", error.status) from None
