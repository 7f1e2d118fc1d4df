"""Keyword options, and their translation to the C struct."""

import ctypes
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from . import _abi
from ._library import address, call, member, whole
from .errors import Error
from .processes import Process, Processes, pair

GRIDS = {"uniform": 1.0, "quadratic": 2.0}
NUMBERS = "alpha beta gamma kappa_ref dt_base dt_min dt_max eps_num eps_bound snr scale_eps".split()


class Options(TypedDict, total=False):
    """The options of a run. docs/python.md lists their defaults. None is the default too."""

    seed: int
    span: tuple[float, float | None]
    solver: str
    steps: int
    evaluations: int
    grid: str | float
    times: Sequence[float]
    preset: str
    alpha: float
    beta: float
    gamma: float
    kappa_ref: float
    dt_base: float
    dt_min: float
    dt_max: float
    eps_num: float
    eps_bound: float
    active: Sequence[tuple[float, float]]
    corrector_steps: int
    snr: float
    scale_eps: float
    probability_flow: bool
    denoise: bool
    pooled: bool
    max_steps: int
    snapshot_times: Sequence[float]
    instruction_set: str


class Settings:
    """A `dvs_options`, with the arrays that it points to."""

    def __init__(self, process: Processes | None = None, options: Options | None = None) -> None:
        self.c = _abi.dvs_options()
        self._kept: list[object] = []
        call("dvs_options_init", self.c, ctypes.sizeof(self.c))
        if process is not None:
            both = pair(process, "process")
            if not all(isinstance(one, Process) for one in both):
                raise Error(f"process: give one such as dvs.VP(0.1, 20, 'score'), not {process!r}")
            self.c.process_x, self.c.process_adj = (one.to_c() for one in both)
        self.update(options or {})

    def update(self, options: Options) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        if "grid" in given and "times" in given:
            raise Error("grid, times: give one of the two")
        if given.keys() & {"steps", "evaluations", "times"}:
            self.c.steps = self.c.evaluations = 0
        for name, value in given.items():
            try:
                self._set(name, value)
            except Error:
                raise
            except (TypeError, ValueError, AttributeError):
                raise Error(f"{name}: cannot be {value!r}") from None

    def _set(self, name: str, value: Any) -> None:
        c = self.c
        match name:
            case _ if name in NUMBERS:
                setattr(c, name, float(value))
            case "probability_flow" | "denoise" | "pooled":
                setattr(c, name, [False, True].index(value))
            case "steps" | "evaluations" | "max_steps":
                setattr(c, name, whole(name, value, 1))
            case "corrector_steps":
                c.corrector_steps = whole(name, value)
            case "seed":
                c.seed = whole(name, value, bits=64)
            case "solver" | "instruction_set":
                setattr(c, name, member(name, value))
            case "span":
                start, end = value
                c.start, c.end = float(start), _abi.DVS_AUTO if end is None else float(end)
            case "grid" if value == "dvs":
                c.control, c.rho = _abi.DVS_CONTROL_DVS, 1.0
            case "grid":
                c.control, c.rho = _abi.DVS_CONTROL_GRID, float(GRIDS.get(value, value))
            case "times":
                c.control, c.rho = _abi.DVS_CONTROL_TIMES, 1.0
                c.times, c.time_count = self._keep(value, ())
            case "snapshot_times":
                c.snapshot_times, c.snapshot_count = self._keep(value, ())
            case "active":
                c.active, c.active_count = self._keep(value, (2,))
            case "preset":
                c.preset = value.encode()
            case _:
                raise Error(f"{name}: not an option")

    def _keep(self, values: Any, row: tuple[int, ...]) -> tuple[int | None, int]:
        array = np.array(values, np.float64, order="C").reshape(len(values), *row)
        self._kept.append(array)
        return address(array), len(array)
