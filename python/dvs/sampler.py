"""Runs with a Python drift, by reverse communication, so that no exception has to cross C."""

import ctypes
from collections.abc import Callable
from typing import Any, NoReturn, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._library import address, exception, library, whole
from .errors import Error
from .graphs import PROGRESS, Array, Graphs, Layout, matching, real, split_layout
from .options import Options, Settings
from .processes import Given, Linear, Process, Processes, pair
from .result import Result

Schedule = float | Process | Callable[[Any], ArrayLike]
Drift = Callable[..., Any]

# Below this many elements, copying an output is quicker than finding its address.
COPY_LIMIT = 4096


class Keywords(Options, Layout, total=False):
    """The keywords of `solve` and `Sampler`, beside the options and the layout."""

    schedule: Schedule | tuple[Schedule, Schedule]
    """g for a raw drift: a constant, a built-in schedule or a function of s."""
    process: Processes
    """In place of a schedule, the score SDE or bridge that the model is for."""
    factors: Any
    """Each element's factor on g."""
    held: Any
    """For inpainting, each held element's clean value, and NaN for each free one."""
    noise: Callable[[Any], Any]
    """A function of s that gives each stage's standard normal draws."""
    trace: int
    """How many steps of each graph to record."""


def _process(schedule: Schedule) -> Process:
    if isinstance(schedule, Process):
        return schedule
    if callable(schedule):
        return Given()
    if real("schedule", schedule).ndim or not schedule >= 0:
        raise Error("schedule: give a number of 0 or more, a built-in schedule or a function of s")
    return Linear(float(schedule), float(schedule))


def _view(pointer: int | None, shape: tuple[int, ...], dtype: DTypeLike, workspace: Array) -> Array:
    """An array in the workspace, which it keeps alive."""
    return np.ndarray(shape, dtype, workspace, pointer - workspace.ctypes.data if pointer else 0)


def _assign(name: str, values: ArrayLike, part: Array | None) -> None:
    if part is None:
        raise Error(f"{name}: this run has none")
    part[...] = matching(name, values, part)


class Sampler:
    """A run that can be paused, edited, saved and continued. It takes the arguments of `solve`.

    `x` and `adj` are the live state, which may be edited between stages. The kernel runs without
    the GIL, so only one thread at a time may use a sampler.
    """

    def __init__(
        self, x0: ArrayLike | None, adj0: ArrayLike | None = None, **keywords: Unpack[Keywords]
    ) -> None:
        layout, options = split_layout(keywords)
        schedule, process, factors, held, self._noise, rows = (
            options.pop(name, None)
            for name in ("schedule", "process", "factors", "held", "noise", "trace")
        )
        if (schedule is None) == (process is None):
            raise Error("schedule, process: give one, and not both; schedule=0 has no noise")
        schedules = pair(process if schedule is None else schedule, "schedule")
        both = process if schedule is None else (_process(schedules[0]), _process(schedules[1]))
        self._settings = settings = Settings(both, options)
        settings.c.given_noise = self._noise is not None
        self._graphs = graphs = Graphs(x0, adj0, **layout)

        self._optional = (*graphs.optional("factors", factors), *graphs.optional("held", held))
        self._trace = (
            None if rows is None else np.zeros((graphs.count, whole("trace", rows)), PROGRESS)
        )
        self._snapshots = (
            graphs.empty(settings.c.snapshot_count) if settings.c.snapshot_count else (None, None)
        )
        arrays = _abi.dvs_arrays_f32(
            *map(address, (*graphs.parts, *self._optional)),
            1,
            address(self._trace),
            rows or 0,
            *map(address, self._snapshots),
        )
        self._workspace = workspace = graphs.workspace("workspace_size", settings.c)
        self._handle = ctypes.c_void_p()
        graphs.call(
            "sampler_init",
            settings.c,
            graphs.c,
            arrays,
            workspace,
            len(workspace),
            ctypes.byref(self._handle),
        )

        self._running, self._error = ctypes.c_int32(), _abi.dvs_error()
        self._advance = getattr(library, graphs.function("sampler_advance"))
        self._flag, self._fault = ctypes.byref(self._running), ctypes.byref(self._error)
        request = self._request()
        self._s = _view(request.s, (graphs.count,), np.float64, workspace)
        self._active = _view(request.running, (graphs.count,), np.bool_, workspace)
        sides = [
            (name, part, g)
            for name, part, g in zip(("x", "adj"), graphs.parts, schedules, strict=True)
            if part is not None
        ]
        outs = [
            (
                name == "adj",
                _view(getattr(request, f"out_{name}"), part.shape, part.dtype, workspace),
            )
            for name, part, _ in sides
        ]
        self._outs = [(k, side, out, out.shape, out.dtype) for k, (side, out) in enumerate(outs)]
        self._noises = [
            _view(getattr(request, f"noise_{name}"), part.shape, part.dtype, workspace)
            for name, part, _ in sides
            if self._noise
        ]
        self._scales = [
            (g, _view(getattr(request, f"g_{name}"), (graphs.count,), np.float64, workspace))
            for name, _, g in sides
            if callable(g)
        ]

    def _request(self) -> _abi.dvs_request_f32:
        request = _abi.dvs_request_f32()
        self._graphs.call("sampler_request", self._handle, request, self._running)
        return request

    @property
    def x(self) -> Any:
        """The live X. Assigning copies into it, since the kernel holds its address."""
        return self._graphs.x

    @x.setter
    def x(self, values: ArrayLike) -> None:
        _assign("x", values, self.x)

    @property
    def adj(self) -> Any:
        """The live A, which is assigned as X is."""
        return self._graphs.adj

    @adj.setter
    def adj(self, values: ArrayLike) -> None:
        _assign("adj", values, self.adj)

    def __reduce__(self) -> NoReturn:
        raise Error("a Sampler cannot be copied or pickled: use save and restore")

    @property
    def running(self) -> bool:
        """Whether any graph waits for an evaluation."""
        return bool(self._running.value)

    @property
    def active(self) -> Array:
        """For each graph, whether it still runs. Output for the others is ignored."""
        return self._active.copy()

    @property
    def s(self) -> Any:
        """The time of the next evaluation: one a graph, or a float for a single system."""
        return self._s.copy() if self._graphs.is_batch else self._s.item()

    @property
    def progress(self) -> Array:
        """Each graph's record, as in `Result.progress`."""
        progress = np.zeros(max(self._graphs.count, 1), PROGRESS)
        self._graphs.call("sampler_progress", self._handle, progress)
        return progress[: self._graphs.count]

    def advance(self, out: Any) -> None:
        """Takes one stage from the model's output at `s`: an array, or a pair for X and A."""
        for function, scales in self._scales:
            g = real("schedule", function(self.s))
            if g.shape not in ((), scales.shape):
                raise Error(
                    f"schedule: returned shape {g.shape}, and not one number or {scales.shape}"
                )
            scales[:] = g
        if self._noise:
            for drawn, buffer in zip(
                self._graphs.split("noise", self._noise(self.s)), self._noises, strict=True
            ):
                buffer[...] = matching("noise", drawn, buffer)
        values = self._graphs.split("the drift's output", out)
        pointers: list[int | None] = [None, None]
        for position, side, buffer, shape, dtype in self._outs:
            value = values[position]
            if type(value) is not np.ndarray or value.shape != shape or value.dtype != dtype:
                buffer[...] = matching("the drift's output", value, buffer)
            elif value.size > COPY_LIMIT and self._can_borrow(value):
                pointers[side] = value.ctypes.data
            else:
                buffer[...] = value
        if self._advance(self._handle, pointers[0], pointers[1], self._flag, self._fault):
            self._fail()

    def _fail(self) -> NoReturn:
        error = exception(self._error)
        error.result = self.result()
        raise error

    def _can_borrow(self, value: Array) -> bool:
        own = (
            *self._graphs.present,
            self._workspace,
            *(part for part in self._snapshots if part is not None),
        )
        return (
            value.flags.c_contiguous
            and value.flags.aligned
            and not any(np.may_share_memory(value, array) for array in own)
        )

    def run(self, drift: Drift, hook: Callable[["Sampler"], object] | None = None) -> Result:
        """Runs to the end. After each step `hook` may watch or edit, or return True to pause."""
        state = [part.view() for part in self._graphs.present]
        for view in state:
            view.flags.writeable = False
        self._graphs.call("sampler_check_edit", self._handle)
        while self._running.value:
            self.advance(drift(*state, self.s))
            if hook and self.progress["stepped"].any():
                pauses = hook(self)
                self._graphs.call("sampler_check_edit", self._handle)
                if pauses:
                    return self.result()
        # With nothing left to run, this only reports a failure.
        if self._advance(self._handle, None, None, self._flag, self._fault):
            self._fail()
        return self.result()

    def result(self) -> Result:
        """A copy of the run as it stands."""
        graphs = self._graphs
        x, adj, trace, *snapshots = (
            None if array is None else array.copy()
            for array in (*graphs.parts, self._trace, *self._snapshots)
        )
        directed = graphs.c.edges == _abi.DVS_EDGES_DIRECTED
        return Result(
            x,
            adj,
            graphs.node_counts.astype(np.int64),
            self.progress,
            trace,
            (snapshots[0], snapshots[1]),
            directed=directed,
        )

    def extend(self, end: float) -> None:
        """Moves the end to a later time, and renews the finished graphs' steps or evaluations."""
        self._graphs.call("sampler_extend", self._handle, float(end))
        self._request()

    def save(self) -> bytes:
        """The run and its state, for `restore` in any process."""
        size = ctypes.c_size_t()
        self._graphs.call("sampler_save", self._handle, None, size)
        saved = np.empty(size.value, np.uint8)
        self._graphs.call("sampler_save", self._handle, saved, size)
        return saved.tobytes()

    def restore(self, saved: bytes) -> None:
        """Goes on from a saved run of the same shapes and options, with the same bits."""
        saved = memoryview(saved).tobytes()
        self._graphs.call("sampler_restore", self._handle, saved, len(saved))
        self._request()


def solve(
    drift: Drift,
    x0: ArrayLike | None,
    adj0: ArrayLike | None = None,
    *,
    hook: Callable[[Sampler], object] | None = None,
    **keywords: Unpack[Keywords],
) -> Result:
    """Integrates dz = f ds + g dW from X = `x0` and A = `adj0`, which it leaves unchanged.

    `drift(x, adj, s)` returns both outputs. With one part it is `drift(z, s)`, and returns one.
    Its arrays are read-only views that change as the run goes on.
    """
    return Sampler(x0, adj0, **keywords).run(drift, hook)
