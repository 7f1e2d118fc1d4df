"""From the caller's arrays to the flat, aligned buffers that the kernel takes."""

import ctypes
import reprlib
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._library import address, call, whole
from .errors import Error

Array = NDArray[Any]
Parts = tuple[Array | None, Array | None]
"""X and A. Either may be absent."""

PROGRESS = np.dtype(_abi.dvs_progress)


class Layout(TypedDict, total=False):
    """Which graphs the arrays hold."""

    node_counts: ArrayLike | None
    """Each graph's number of nodes. The rest is padding, and must be 0."""
    directed: bool
    """Whether A is any matrix, and not a symmetric one with a zero diagonal."""
    first_index: int
    """Graph b is sample first_index + b. Its noise depends on the seed and that index."""
    indices: ArrayLike | None
    """Each graph's sample index, in place of first_index."""


def real(name: str, values: ArrayLike) -> Array:
    """An array of real numbers, from anything that numpy or PyTorch holds them in."""
    try:
        array = np.asarray(values.detach() if hasattr(values, "detach") else values)
    except (TypeError, ValueError) as error:
        raise Error(f"{name}: not an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise Error(f"{name}: must hold real numbers, not {reprlib.repr(values)}")
    return array


def counts(
    name: str, values: ArrayLike, length: int, dtype: type[np.unsignedinteger[Any]]
) -> Array:
    """One whole number for each graph."""
    array = real(name, values).reshape(-1)
    if len(array) != length:
        raise Error(f"{name}: give one for each of the {length} graphs, not {len(array)}")
    natural = array.dtype.kind != "f" or (array % 1 == 0).all()
    if array.dtype.kind == "f" and isinstance(values, list | tuple):
        # numpy rounds a list to floats if it has integers on both sides of 2^63.
        array = np.array(values, object).reshape(-1)
    most = 256 ** np.dtype(dtype).itemsize - 1
    if not natural or array.min(initial=0) < 0 or int(array.max(initial=0)) > most:
        raise Error(f"{name}: must be whole numbers, 0 or more and at most {most}")
    return array.astype(dtype)


class Graphs:
    """Copies of X and A, and the `dvs_batch` that describes them.

    Three dimensions are a batch, and fewer are one system. Floats keep their width, with the wider
    of two winning; integers follow the floats, or become f64.
    """

    def __init__(
        self, x: ArrayLike | None, adj: ArrayLike | None, **layout: Unpack[Layout]
    ) -> None:
        if unknown := layout.keys() - Layout.__annotations__.keys():
            raise Error(f"{min(unknown)}: not an option")
        given = [
            None if part is None else real(name, part) for name, part in (("x", x), ("adj", adj))
        ]
        widths = [part.itemsize for part in given if part is not None and part.dtype.kind == "f"]
        self.dtype = np.dtype(np.float32 if max(widths, default=8) <= 4 else np.float64)
        self.x, self.adj = (
            None if part is None else part.astype(self.dtype, order="C") for part in given
        )
        self.present = [part for part in self.parts if part is not None]
        if not self.present:
            raise Error("x, adj: give at least one")
        self.is_batch = self.present[0].ndim == 3
        edges = _abi.DVS_EDGES_DIRECTED if layout.get("directed") else _abi.DVS_EDGES_UNDIRECTED
        self.c = _abi.dvs_batch(*self._sizes(), _abi.DVS_EDGES_ABSENT if adj is None else edges)
        self.count: int = self.c.graphs
        sizes, indices = layout.get("node_counts"), layout.get("indices")
        self.node_counts = (
            np.full(self.count, whole("nodes", self.c.nodes), np.uint32)
            if sizes is None
            else counts("node_counts", sizes, self.count, np.uint32)
        )
        self.indices = (
            None if indices is None else counts("indices", indices, self.count, np.uint64)
        )
        self.c.node_counts, self.c.indices = address(self.node_counts), address(self.indices)
        self.c.first_index = whole("first_index", layout.get("first_index", 0), bits=64)

    def _sizes(self) -> tuple[int, int, int]:
        x, adj, first = self.x, self.adj, self.present[0]
        if first.ndim > 3:
            raise Error(f"x, adj: have at most 3 dimensions, not shape {first.shape}")
        rows = first.shape[:-1] if first.ndim > 1 or adj is None else first.shape
        if adj is not None and (not rows or adj.shape != (*rows, rows[-1])):
            shapes = " and ".join(str(part.shape) for part in self.present)
            raise Error(
                "x, adj: need shapes (graphs, nodes, features) and "
                f"(graphs, nodes, nodes), not {shapes}"
            )
        graphs, nodes = (1, 1, *rows)[-2:]
        return graphs, nodes, 0 if x is None else (*x.shape[len(rows) :], 1)[0]

    @property
    def parts(self) -> Parts:
        return self.x, self.adj

    def function(self, name: str) -> str:
        """The C function for this float type."""
        return f"dvs_{name}_f{8 * self.dtype.itemsize}"

    def call(self, name: str, *arguments: object) -> None:
        call(self.function(name), *arguments)

    def workspace(self, name: str, *arguments: object) -> Array:
        """As many bytes as the C function `name` asks for."""
        size = ctypes.c_size_t()
        self.call(name, *arguments, self.c, size)
        return np.empty(size.value, np.uint8)

    def empty(self, *leading: int) -> Parts:
        """Zeroed arrays of the state's shapes."""
        x, adj = (
            None if part is None else np.zeros((*leading, *part.shape), self.dtype)
            for part in self.parts
        )
        return x, adj

    def split(self, name: str, values: Any) -> Sequence[Any]:
        """One value for each part that is present: a pair for two, and a bare value for one."""
        if len(self.present) == 1:
            return (values,)
        if not isinstance(values, (tuple, list)) or len(values) != 2:
            raise Error(f"{name}: must be a pair, for X and A")
        return values

    def spread(self, values: Sequence[Array]) -> Parts:
        """The reverse of `present`."""
        return None if self.x is None else values[0], None if self.adj is None else values[-1]

    def like(self, name: str, values: Any) -> Parts:
        """Arrays that must have the state's shapes."""
        found = zip(self.split(name, values), self.present, strict=True)
        return self.spread(
            [np.require(matching(name, *both), self.dtype, ["C", "A"]) for both in found]
        )

    def join(self, parts: Parts) -> Any:
        """The reverse of `like`."""
        found = tuple(part for part in parts if part is not None)
        return found if len(found) == 2 else found[0]

    def optional(self, name: str, values: Any) -> Parts:
        """Arrays that broadcast to the state's shapes. Each may be None."""
        if values is None:
            return None, None
        found: list[Any] = []
        for value, part in zip(self.split(name, values), self.present, strict=True):
            array = None if value is None else real(name, value)
            try:
                found.append(
                    None
                    if array is None
                    else np.broadcast_to(array, part.shape).astype(self.dtype, order="C")
                )
            except ValueError:
                raise Error(
                    f"{name}: shape {np.shape(value)} does not fit the state's {part.shape}"
                ) from None
        return self.spread(found)


def matching(name: str, values: ArrayLike, part: Array) -> Array:
    array = real(name, values)
    if array.shape != part.shape:
        raise Error(f"{name}: has shape {array.shape}, and the state has {part.shape}")
    return array


def split_layout(keywords: Any) -> tuple[Layout, Any]:
    """The keywords of `Layout`, and the rest."""
    layout: Any = {name: keywords[name] for name in Layout.__annotations__ if name in keywords}
    return layout, {name: value for name, value in keywords.items() if name not in layout}
