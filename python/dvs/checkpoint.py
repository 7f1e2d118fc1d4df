"""Converts a checkpoint of the GDSS authors' program to a model file."""

import collections
import pickle
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from .architecture import Architecture, Attention, Convolutions
from .errors import Error
from .files import PathLike, check_destination, replacing
from .graphs import Array
from .model import Model
from .modelfile import Description, encode
from .networks import Networks
from .processes import VE, VP, Sde, SubVP
from .published import DATA_SETS, ZINC250K_ATTENTION, DataSet
from .sampling import MAX_NODES

Weights = Mapping[str, Array]
MAX_DEPTH = 64


def read(path: PathLike) -> Any:
    """What `torch.save` wrote, on the CPU. Only tensors and plain containers are unpickled."""
    easydict = torch.serialization.safe_globals([(collections.OrderedDict, "easydict.EasyDict")])
    try:
        # Given a path, PyTorch would choose the format by its suffix.
        with easydict, open(path, "rb") as file:
            return torch.load(file, map_location="cpu", weights_only=True)
    except FileNotFoundError:
        cause = "no such file"
    except pickle.UnpicklingError:
        cause = (
            "not a plain checkpoint: it is damaged, or holds objects that could run code"
            if zipfile.is_zipfile(path)
            else "not a PyTorch checkpoint in zip format; older pickles could run code"
        )
    except Exception:  # unpickling a damaged file can raise any type
        cause = "cut short, or not a PyTorch checkpoint"
    raise Error(f"{path}: {cause}")


def _sizes(given: Mapping[str, Any]) -> Convolutions | Attention:
    depth = given["depth"] if "depth" in given else given["num_layers"]
    if (
        not 1 <= depth <= MAX_DEPTH
        or max(given.get(name, 1) for name in ("num_linears", "c_init", "c_hid")) > MAX_DEPTH
    ):
        raise Error(f"depths and channels must be 1 to {MAX_DEPTH}")
    if given["model_type"] == "ScoreNetworkX":
        return Convolutions(depth, given["nhid"])
    if given["model_type"] not in ("ScoreNetworkX_GMH", "ScoreNetworkA"):
        raise Error(f"model_type {given['model_type']!r} is not supported")
    if given.get("conv", "GCN") != "GCN":
        raise Error(f"conv {given['conv']!r} is not supported, only GCN")
    given = {"num_heads": 4, **given}
    return Attention(
        depth,
        *(
            given[name]
            for name in ("nhid", "adim", "num_heads", "num_linears", "c_init", "c_hid", "c_final")
        ),
    )


def _sde(given: Mapping[str, Any]) -> Sde:
    """The authors' networks return the score for VE, and otherwise the noise."""
    kind = {"VP": VP, "subVP": SubVP, "VE": VE}.get(given["type"])
    if kind is None:
        raise Error(f"the SDE {given['type']!r} is not supported")
    return kind(given["beta_min"], given["beta_max"], "score" if kind is VE else "noise")


def _weights(checkpoint: Mapping[str, Any], side: str, ema: bool) -> Weights:
    state = checkpoint[f"{side}_state_dict"]
    if ema and f"ema_{side}" not in checkpoint:
        raise Error("it has no EMA weights: use --no-ema")
    tensors = checkpoint[f"ema_{side}"]["shadow_params"] if ema else state.values()
    return {
        key.removeprefix("module."): tensor.detach().double().numpy()
        for key, tensor in zip(state, tensors, strict=True)
    }


def _mlp(weights: Weights, name: str, depth: int) -> list[Array]:
    """Weights as [in, out], each followed by its bias."""
    names = [f"{name}.linear"] if depth == 1 else [f"{name}.linears.{k}" for k in range(depth)]
    return [weights[f"{linear}.{part}"].T for linear in names for part in ("weight", "bias")]


def _attention_layer(
    weights: Weights, sizes: Attention, k: int, nodes: bool, edges: bool
) -> Iterator[Array]:
    """Folds the scale into Q, V into the node MLP, and e + e^T into the edge MLP."""
    channels = sizes.channels()[k]

    def convolution(kind: str, part: str) -> list[Array]:
        return [weights[f"layers.{k}.attn.{c}.gnn_{kind}.{part}"] for c in range(channels)]

    if edges:
        for c in range(channels):
            for part in ("weight", "bias"):
                yield np.concatenate(
                    [convolution("q", part)[c] / sizes.nhid**0.5, convolution("k", part)[c]], -1
                )
    if nodes:
        first, bias, *rest = _mlp(weights, f"layers.{k}.multi_channel", 2)
        yield np.concatenate(
            [
                value @ rows
                for value, rows in zip(
                    convolution("v", "weight"), np.split(first, channels), strict=True
                )
            ]
        )
        yield bias + np.concatenate(convolution("v", "bias")) @ first
        yield from rest
    if edges:
        mlp = _mlp(weights, f"layers.{k}.mlp", sizes.num_linears)
        mlp[0] = np.roll(mlp[0], channels, 0)  # the old channels come before the attention
        yield from (*mlp[:-2], 2 * mlp[-2], 2 * mlp[-1])


def _parameters(
    weights: Weights, sizes: Convolutions | Attention, for_nodes: bool
) -> Iterator[Array]:
    for k in range(sizes.depth):
        if isinstance(sizes, Attention):
            inner = k + 1 < sizes.depth
            yield from _attention_layer(
                weights, sizes, k, inner or for_nodes, inner or not for_nodes
            )
        else:
            yield from (weights[f"layers.{k}.weight"], weights[f"layers.{k}.bias"])
    yield from _mlp(weights, "final", 3)


def histogram(text: str) -> list[int]:
    """From "12:21 14:20", which is size:graphs. A size alone counts once."""
    entries = [
        re.fullmatch(r"(\d{1,4})(?::(\d{1,9}))?", entry) for entry in text.replace(",", " ").split()
    ]
    found = [
        (int(entry[1]), int(entry[2] or 1))
        for entry in entries
        if entry and int(entry[1]) <= MAX_NODES
    ]
    if not found or len(found) < len(entries):
        raise Error(
            f"--node-counts: give size:graphs, such as 12:21,14:20, with sizes up to {MAX_NODES}"
        )
    sizes, graphs = zip(*found, strict=True)
    return [int(weight) for weight in np.bincount(sizes, graphs)]


def _convert(
    checkpoint: Any,
    ema: bool | None,
    node_counts: str | None,
    elements: Sequence[int] | None,
    sampler: Mapping[str, Any],
) -> bytes:
    config, adj_sizes = checkpoint["model_config"], _sizes(checkpoint["params_adj"])
    if not isinstance(adj_sizes, Attention):
        raise Error("its adjacency network is not ScoreNetworkA")
    sizes = Architecture(
        checkpoint["params_x"]["max_feat_num"], _sizes(checkpoint["params_x"]), adj_sizes
    )
    name = str(config["data"]["data"])
    known = DATA_SETS.get(name.lower(), DataSet(ema="ema_x" in checkpoint))
    if name.lower() == "zinc250k" and isinstance(sizes.x, Attention):
        known = replace(known, sampler=ZINC250K_ATTENTION)
    if not (node_counts or known.node_counts):
        raise Error(
            f"the data set {name!r} is unknown: give --node-counts, and for molecules --elements"
        )
    description = Description(
        sizes,
        (_sde(config["sde"]["x"]), _sde(config["sde"]["adj"])),
        replace(known.sampler, **sampler),
        histogram(node_counts or known.node_counts),
        known.elements if elements is None else elements,
    )
    ema = known.ema if ema is None else ema
    x = list(_parameters(_weights(checkpoint, "x", ema), sizes.x, True))
    adj = list(_parameters(_weights(checkpoint, "adj", ema), sizes.adj, False))
    with torch.device("meta"):
        expected = [tuple(parameter.shape) for parameter in Networks(sizes).parameters()]
    if [array.shape for array in x + adj] != expected:
        raise Error("its tensors do not have the shapes that its sizes declare")
    return encode(description, x, adj)


def import_checkpoint(
    source: PathLike,
    out: PathLike,
    *,
    ema: bool | None = None,
    node_counts: str | None = None,
    elements: Sequence[int] | None = None,
    **sampler: Any,
) -> Model:
    """Writes the model file. `sampler` changes fields of the authors' `Published` setting."""
    checkpoint = read(source)
    check_destination(out, source)
    try:
        file = _convert(checkpoint, ema, node_counts, elements, sampler)
        model = Model(file)
    except Error as error:
        raise Error(f"{source}: {error}") from None
    except KeyError as error:
        raise Error(f"{source}: not a GDSS checkpoint, since it lacks {error}") from None
    except (
        TypeError,
        ValueError,
        IndexError,
        AttributeError,
        ZeroDivisionError,
        RuntimeError,
    ) as error:
        raise Error(
            f"{source}: not a GDSS checkpoint, or its tensors have the wrong shapes ({error})"
        ) from None
    with replacing(out) as written:
        written.write(file)
    return model
