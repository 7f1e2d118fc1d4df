"""Every error that dvs raises is a ValueError."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class Error(ValueError):
    """Bad input, or a run that failed.

    `status` is the C ABI's number, and `graph` and `time` say where it happened, if they are
    known. When a graph fails during a run, `result` holds every graph's last good state.
    """

    def __init__(
        self, reason: str, status: int = 0, graph: int | None = None, time: float | None = None
    ) -> None:
        super().__init__(reason)
        self.reason, self.status, self.graph, self.time = reason, status, graph, time
        self.result: Result | None = None

    def __str__(self) -> str:
        clock = "" if self.time is None else f" at s = {self.time:.6g}"
        return self.reason if self.graph is None else f"graph {self.graph}{clock}: {self.reason}"


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turns a failed import inside the block into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Error(f"this needs {error.name}: pip install 'dvs-sampler[{name}]'") from None
