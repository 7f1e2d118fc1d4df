"""Makes a drift of a PyTorch model. PyTorch is imported only when this is called."""

from collections.abc import Callable
from typing import Any

from .sampler import Drift


def from_torch(model: Callable[..., Any], device: Any = None) -> Drift:
    """A drift that calls a PyTorch `model(x, adj, s)` on its own device and in its own dtype."""
    import torch

    weight = next(model.parameters(), None) if isinstance(model, torch.nn.Module) else None

    def drift(*arrays: Any) -> Any:
        like = torch.tensor(arrays[0].ravel()[:0]) if weight is None else weight
        with torch.no_grad():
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
