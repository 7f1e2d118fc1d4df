"""Fits both score networks to a data set, and survives being killed."""

import copy
import hashlib
import math
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from .architecture import Architecture, Attention
from .checkpoint import read
from .datasets import Dataset
from .errors import Error
from .files import PathLike, check_destination, replacing
from .graphs import Array
from .modelfile import Description, Published, encode
from .objective import EARLIEST, PROCESS, Objective, example

# With four features these make 144 KB, which leaves a 256 KB microcontroller room for the code.
X_SIZES = Attention(
    depth=3, nhid=12, adim=8, num_heads=1, num_linears=2, c_init=2, c_hid=4, c_final=4
)
ADJ_SIZES = Attention(
    depth=5, nhid=24, adim=8, num_heads=1, num_linears=2, c_init=2, c_hid=6, c_final=4
)
DEFAULT_MINUTES = 10.0
WARM_UP_STEPS = 100
DECAY_FRACTION = 0.6
EMA_DECAY = 0.999
HELD_OUT_EXAMPLES = 1024
SECONDS_BETWEEN_SAVES = 30.0


@dataclass(frozen=True)
class Recipe:
    """How to train. It ends at whichever of `epochs` and `minutes` comes first."""

    epochs: float | None = None
    minutes: float | None = None
    batch_size: int | None = None
    learning_rate: float = 5e-3
    seed: int = 0
    compile: bool = False

    def __post_init__(self) -> None:
        for name in ("epochs", "minutes", "batch_size", "learning_rate"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise Error(f"{name}: must be above 0")
        if self.seed < 0:
            raise Error("seed: must be 0 or more")


class Trainer:
    def __init__(self, data: Dataset, recipe: Recipe) -> None:
        self.data, self.recipe = data, recipe
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device(
            "cpu"
        )
        # A batch holds about as many node pairs whatever the graphs' size.
        self.batch_size = recipe.batch_size or int(
            np.clip(128 * 81 / np.mean(data.node_counts**2), 4, 128)
        )
        rows = np.random.default_rng(recipe.seed).permutation(len(data.x))
        self.held_out, self.rows = np.split(rows, [min(len(rows) // 20, HELD_OUT_EXAMPLES)])
        self.sizes = Architecture(data.features, X_SIZES, ADJ_SIZES)
        torch.manual_seed(recipe.seed)
        self.objective = Objective(self.sizes).to(self.device)
        self.average = copy.deepcopy(self.objective).requires_grad_(False)
        self.optimiser = torch.optim.AdamW(self.objective.parameters(), fused=True)
        self.forward = (
            torch.compile(self.objective, dynamic=False) if recipe.compile else self.objective
        )
        self.steps, self.seconds = 0, 0.0
        self._epoch = (-1, self.rows)

    def fraction(self) -> float:
        """How much of the training is done."""
        epochs, minutes = self.recipe.epochs, self.recipe.minutes
        by_epochs = self.steps * self.batch_size / len(self.rows) / (epochs or math.inf)
        return max(
            by_epochs, self.seconds / 60 / (minutes or (math.inf if epochs else DEFAULT_MINUTES))
        )

    def _row(self, position: int) -> int:
        """The data in a new order each epoch, as a function of the position alone."""
        epoch, offset = divmod(position, len(self.rows))
        if epoch != self._epoch[0]:
            self._epoch = (
                epoch,
                np.random.default_rng([self.recipe.seed, 0, epoch]).permutation(self.rows),
            )
        return int(self._epoch[1][offset])

    def _example(self, rows: Array, t: Array, first_index: int) -> list[torch.Tensor]:
        # Compiled code is for one shape.
        nodes = self.data.node_counts[slice(None) if self.recipe.compile else rows].max()
        tensors = example(self.data.batch(rows, max(nodes, 2)), t, self.recipe.seed, first_index)
        return [tensor.to(self.device) for tensor in tensors]

    def step(self) -> float:
        size, first = self.batch_size, self.steps * self.batch_size
        rows = np.array([self._row(first + k) for k in range(size)])
        spread = (
            np.arange(size) + np.random.default_rng([self.recipe.seed, 1, self.steps]).random()
        ) / size
        loss = self.forward(*self._example(rows, EARLIEST + (1 - EARLIEST) * spread, first)).sum()
        if not loss.isfinite():
            raise Error("the loss is no longer finite: try a lower --learning-rate")
        self.optimiser.zero_grad()
        loss.backward()
        for network in self.objective.networks.children():
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        rate = min((self.steps + 1) / WARM_UP_STEPS, 1, (1 - self.fraction()) / DECAY_FRACTION)
        self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * rate
        self.optimiser.step()
        decay = min(EMA_DECAY, self.steps / (self.steps + 10))
        blend = torch.optim.swa_utils.get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
        blend(list(self.average.parameters()), list(self.objective.parameters()), None)
        self.steps += 1
        return float(loss.item())

    def held_out_loss(self) -> float:
        """The EMA weights' loss on fixed noise. A set of under 20 graphs holds none out."""
        batches = max(HELD_OUT_EXAMPLES // 128, 1)
        rows = np.resize(
            self.held_out if len(self.held_out) else self.rows, (batches, self.batch_size)
        )
        times = np.linspace(EARLIEST, 1, rows.size).reshape(-1, batches).T
        losses = [
            self.average(*self._example(*both, 2**63 + k * self.batch_size)).sum()
            for k, both in enumerate(zip(rows, times, strict=True))
        ]
        return float(torch.stack(losses).mean())

    def model_file(self) -> bytes:
        histogram = np.bincount(self.data.node_counts).tolist()
        # Molecules need a strong, cool corrector to mend valences. It would blur other statistics.
        sampler = Published() if self.data.elements else Published(snr=0.05, scale_eps=1.0)
        description = Description(
            self.sizes, (PROCESS, PROCESS), sampler, histogram, self.data.elements
        )
        x, adj = (
            [p.cpu().numpy() for p in network.parameters()]
            for network in self.average.networks.children()
        )
        return encode(description, x, adj)

    def _modules(self) -> dict[str, Any]:
        return {"weights": self.objective, "average": self.average, "optimiser": self.optimiser}

    def _identity(self) -> str:
        """What a resumed training must share with the one that was stopped."""
        digest = hashlib.sha256(
            repr((self.sizes, self.batch_size, self.recipe.seed, self.data.elements)).encode()
        )
        for array in (*self.data.x, *self.data.adj):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def save(self, path: Path) -> None:
        state = {name: module.state_dict() for name, module in self._modules().items()}
        with replacing(path) as file:
            torch.save(
                state | {"identity": self._identity(), "done": (self.steps, self.seconds)}, file
            )

    def resume(self, path: Path) -> None:
        state = read(path)
        if not isinstance(state, dict) or state.get("identity") != self._identity():
            raise Error(f"{path}: is from other data, seed or batch size; delete it to start again")
        for name, module in self._modules().items():
            module.load_state_dict(state[name])
        self.steps, self.seconds = state["done"]


def train(data: Dataset, out: PathLike, recipe: Recipe) -> float:
    """Trains a model, writes it to `out` and returns its held-out loss.

    Progress is kept in `out` + ".resume" until then, so the same call goes on after a kill.
    """
    check_destination(out)
    trainer, progress = Trainer(data, recipe), Path(f"{out}.resume")
    untrained = held_out = trainer.held_out_loss()
    print(f"held-out loss before training: {untrained:.4g}", file=sys.stderr)
    if progress.exists():
        trainer.resume(progress)
        print(f"resuming from step {trainer.steps}", file=sys.stderr)
    saved_at = trainer.seconds
    with tqdm(
        total=1, disable=None, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    ) as bar:
        while trainer.fraction() < 1:
            began = time.monotonic()
            loss = trainer.step()
            if trainer.seconds - saved_at > SECONDS_BETWEEN_SAVES:
                saved_at, held_out = trainer.seconds, trainer.held_out_loss()
                trainer.save(progress)
                if bar.disable:
                    print(
                        f"{trainer.fraction():4.0%} step {trainer.steps}, "
                        f"held-out loss {held_out:.4g}",
                        file=sys.stderr,
                    )
            trainer.seconds += time.monotonic() - began
            bar.set_postfix_str(
                f"step {trainer.steps}, loss {loss:.3g}, held-out {held_out:.4g}", refresh=False
            )
            bar.update(min(trainer.fraction(), 1) - bar.n)
    held_out = trainer.held_out_loss()
    if not held_out < untrained:
        progress.unlink(missing_ok=True)
        raise Error(f"training did not lower the held-out loss, so {out} was not written")
    with replacing(out) as file:
        file.write(trainer.model_file())
    progress.unlink(missing_ok=True)
    return held_out
