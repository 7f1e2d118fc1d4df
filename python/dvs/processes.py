"""Schedules, score SDEs and bridges: what a model's output means. The kernel evaluates them."""

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._library import call, member
from .errors import Error

Prediction = Literal["score", "noise", "clean"]
T = TypeVar("T")


@dataclass(frozen=True)
class Process:
    """The equation dz = f ds + g dW of X or of A. Its clock s runs from noise to data."""

    kind: ClassVar[str]

    def to_c(self) -> _abi.dvs_process:
        numbers = [value for value in vars(self).values() if not isinstance(value, str)]
        prediction = member("prediction", self.prediction) if isinstance(self, Sde) else 0
        return _abi.dvs_process(member("kind", self.kind), prediction, *numbers)

    def _scales(self, s: ArrayLike) -> NDArray[np.float64]:
        times = np.array(s, np.float64, order="C")
        scales = np.empty((*times.shape, 3))
        call("dvs_process_at", self.to_c(), times, times.size, scales)
        return scales

    def g(self, s: ArrayLike) -> NDArray[np.float64]:
        """The noise scale at each time."""
        return self._scales(s)[..., 0]

    def marginal(self, s: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """(mean, std) such that the state at `s` is mean * data + std * w."""
        scales = self._scales(s)
        return scales[..., 1], scales[..., 2]


@dataclass(frozen=True)
class Linear(Process):
    """g = sigma_min + (sigma_max - sigma_min) s."""

    kind = "linear"
    sigma_min: float
    sigma_max: float


@dataclass(frozen=True)
class Cosine(Process):
    """g rises along half a cosine of (s + offset) / (1 + offset)."""

    kind = "cosine"
    sigma_min: float
    sigma_max: float
    offset: float = 0.008


@dataclass(frozen=True)
class Polynomial(Process):
    """g = sigma_min + (sigma_max - sigma_min) s^exponent."""

    kind = "polynomial"
    sigma_min: float
    sigma_max: float
    exponent: float = 2.0


@dataclass(frozen=True)
class Given(Process):
    """The caller gives g at each evaluation."""

    kind = "given"


@dataclass(frozen=True)
class Sde(Process):
    """A score SDE whose beta or sigma goes from `low` to `high`, and what its model returns."""

    low: float
    high: float
    prediction: Prediction


class VP(Sde):
    """Variance preserving: `low` and `high` are beta_min and beta_max."""

    kind = "vp"


class SubVP(Sde):
    """Sub-variance preserving: `low` and `high` are beta_min and beta_max."""

    kind = "sub_vp"


class VE(Sde):
    """Variance exploding: `low` and `high` are sigma_min and sigma_max."""

    kind = "ve"


@dataclass(frozen=True)
class Bridge(Process):
    """A bridge to the model's guess at the end graph: Brownian, or with `c` Ornstein-Uhlenbeck."""

    kind = "bridge"
    sigma_0: float
    sigma_1: float
    c: float = 0.0


Processes = Process | tuple[Process, Process]


def pair(value: T | tuple[T, T], name: str) -> tuple[T, T]:
    """One value for both X and A, or one for each."""
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        raise Error(f"{name}: give one, or a pair for X and A")
    return value[0], value[1]
