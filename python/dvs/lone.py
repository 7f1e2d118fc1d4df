"""The pieces of a step, for callers that own their time loop."""

import ctypes
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._library import call, whole
from .errors import Error
from .graphs import Array, Graphs, Layout, split_layout
from .options import Options, Settings
from .processes import Processes, pair


class Streams:
    """The noise of `count` samples. It moves on as it is used."""

    def __init__(self, count: int = 1, *, seed: int = 0, first_index: int = 0) -> None:
        self.states = np.empty(whole("count", count), np.dtype(_abi.dvs_stream))
        call(
            "dvs_streams_init",
            whole("seed", seed, bits=64),
            whole("first_index", first_index, bits=64),
            len(self.states),
            self.states,
        )

    @property
    def states(self) -> Array:
        """A `dvs_stream` for each sample. Assigning takes a contiguous copy for the kernel."""
        return self._states

    @states.setter
    def states(self, states: Array) -> None:
        self._states = np.array(states, np.dtype(_abi.dvs_stream)).ravel()

    def normal(self, count: int, dtype: DTypeLike = np.float64) -> Array:
        """`count` standard normal draws from each stream."""
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise Error("dtype: must be float32 or float64")
        draws = np.empty((len(self.states), whole("count", count)), dtype)
        for k, row in enumerate(draws):
            call(f"dvs_normal_f{8 * draws.itemsize}", self.states[k:], len(row), row)
        return draws


class Controller:
    """The step-size controller of one graph."""

    def __init__(self, process: Processes | None = None, **options: Unpack[Options]) -> None:
        self._settings = Settings(process, options)
        self.memory = _abi.dvs_memory()

    def next(
        self, s: float, variation: ArrayLike = (0, 0), *, moved: float = 0, changed: float = 0
    ) -> float:
        """When the step from `s` ends, or `s` if the run is over. `variation` is V of X and of A.

        `moved` and `changed` are the squared changes of the state and the drift over the last
        step. With them, the default bounds keep a stiff problem stable.
        """
        scores = (ctypes.c_double * 2)(*np.append(np.ravel(variation), 0)[:2])
        end = ctypes.c_double()
        call(
            "dvs_controller_next",
            self._settings.c,
            self.memory,
            _abi.dvs_observation(s, scores, moved, changed),
            end,
        )
        return end.value


def variation(
    x: ArrayLike | None,
    adj: ArrayLike | None,
    previous: Any,
    g: float | tuple[float, float],
    *,
    eps_num: float = 1e-12,
    **layout: Unpack[Layout],
) -> Array:
    """Eq. 13 for each graph: V of X and of A, from their drifts now and the `previous` ones."""
    graphs = Graphs(x, adj, **layout)
    scores = np.empty((graphs.count, 2))
    graphs.call(
        "variation",
        graphs.c,
        *graphs.like("previous", previous),
        *graphs.parts,
        *map(float, pair(g, "g")),
        float(eps_num),
        scores,
    )
    return scores


class StepKeywords(Options, Layout):
    """The solver and its settings, and the layout."""


def step(
    x: ArrayLike | None,
    adj: ArrayLike | None,
    out: Any,
    s: float,
    dt: float,
    process: Processes,
    streams: Streams,
    **keywords: Unpack[StepKeywords],
) -> Any:
    """The state after one solver step from `s` over `dt`, given the model's `out` at `s`."""
    layout, options = split_layout(keywords)
    graphs, settings = Graphs(x, adj, **layout), Settings(process, options)
    if len(streams.states) != graphs.count:
        raise Error(f"streams: give one for each of the {graphs.count} graphs")
    graphs.call(
        "step",
        settings.c,
        graphs.c,
        float(s),
        float(dt),
        *graphs.parts,
        *graphs.like("out", out),
        streams.states,
    )
    return graphs.join(graphs.parts)


def heun_correct(
    x: ArrayLike | None,
    adj: ArrayLike | None,
    first: Any,
    second: Any,
    dt: float,
    **layout: Unpack[Layout],
) -> Any:
    """The state after Heun's second stage, from the drifts before and after `step`."""
    graphs = Graphs(x, adj, **layout)
    graphs.call(
        "heun_correct",
        graphs.c,
        float(dt),
        *graphs.parts,
        *graphs.like("first", first),
        *graphs.like("second", second),
    )
    return graphs.join(graphs.parts)
