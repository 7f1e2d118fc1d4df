"""Makes a drift of a PyTorch model. PyTorch is imported only when this is called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .sampler import Drift


@contextmanager
def _evaluating(modules: list[Any]) -> Iterator[None]:
    """Dropout would make samples random, and batch norm would make them depend on each other."""
    training = [module for module in modules if module.training]
    for module in training:
        module.training = False
    try:
        yield
    finally:
        for module in training:
            module.training = True


def from_torch(model: Callable[..., Any], device: Any = None) -> Drift:
    """A drift that calls a PyTorch `model(x, adj, s)` in eval mode, on its device and dtype."""
    import torch

    weight = next(model.parameters(), None) if isinstance(model, torch.nn.Module) else None

    modules = list(model.modules()) if isinstance(model, torch.nn.Module) else []

    def drift(*arrays: Any) -> Any:
        like = torch.tensor(arrays[0].ravel()[:0]) if weight is None else weight
        with torch.no_grad(), _evaluating(modules):
            out = model(
                *(
                    torch.tensor(array, dtype=like.dtype, device=device or like.device)
                    for array in arrays
                )
            )
        parts = [
            part.to("cpu", torch.promote_types(part.dtype, torch.float32)).numpy()
            for part in (out if isinstance(out, tuple | list) else [out])
        ]
        return parts if len(parts) > 1 else parts[0]

    return drift
