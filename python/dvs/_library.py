"""Loads libdvs, and turns its statuses into exceptions."""

import ctypes
import functools
import math
import operator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from .errors import Error

BY_REFERENCE = (ctypes.Structure, ctypes.c_size_t, ctypes.c_int32, ctypes.c_double)


def _load() -> ctypes.CDLL:
    found = (Path(__file__).parent / "_native").glob("*")
    path = next((path for path in found if path.suffix in (".so", ".dylib", ".dll")), None)
    if path is None:
        raise ImportError("libdvs is not built: run `pip install .` or `make python`")
    loaded = ctypes.CDLL(str(path))
    for name, (result, parameters) in _abi.FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


library = _load()


def exception(error: _abi.dvs_error) -> Error:
    graph = None if error.graph < 0 else error.graph
    return Error(
        error.message.decode(), error.status, graph, None if math.isnan(error.time) else error.time
    )


def address(array: NDArray[Any] | None) -> int | None:
    """A pointer to a C-contiguous array, which the caller must keep alive."""
    return None if array is None else array.ctypes.data


def call(name: str, *arguments: object) -> None:
    """Calls a function that can fail. Arrays and structs go by reference."""
    passed = [
        ctypes.byref(a)
        if isinstance(a, BY_REFERENCE)
        else a.ctypes.data
        if isinstance(a, np.ndarray)
        else a
        for a in arguments
    ]
    error = _abi.dvs_error()
    if getattr(library, name)(*passed, ctypes.byref(error)):
        raise exception(error)


def whole(name: str, value: Any, lowest: int = 0, bits: int = 32) -> int:
    """An integer for a C field. ctypes would wrap one that is out of range."""
    try:
        number = -1 if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = -1
    if not lowest <= number < 2**bits:
        raise Error(f"{name}: must be a whole number from {lowest} to {2**bits - 1}, not {value!r}")
    return number


@functools.cache
def _members(enum: str) -> dict[str, int]:
    prefix = f"DVS_{enum.upper()}_"
    return {
        key.removeprefix(prefix).lower().replace("_", "-"): value
        for key, value in vars(_abi).items()
        if key.startswith(prefix)
    }


def member(enum: str, name: str) -> int:
    """The number of a C enum's member, from its name in lower case."""
    number = _members(enum).get(str(name).replace("_", "-"))
    if number is None:
        raise Error(f"{enum}: must be one of {', '.join(_members(enum))}, not {name!r}")
    return number
