"""The score networks against ONNX Runtime and eager PyTorch, on random weights of known sizes."""

import ctypes
import io
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from unittest.mock import patch

import dvs
import numpy as np
import onnxruntime
import torch
from dvs._library import address, library, member
from dvs.architecture import Architecture, Attention, Convolutions
from dvs.checkpoint import histogram
from dvs.graphs import Graphs
from dvs.modelfile import Description, Published, encode
from dvs.networks import Networks
from dvs.published import DATA_SETS
from timing import Row, seconds

SDE = dvs.VE(0.1, 1, "clean")
# The published checkpoints' sizes, and a batch size that suits the peers.
MODELS = {
    "qm9": (Architecture(4, Convolutions(2, 16), Attention(3, 16, 16, 4, 3, 2, 8, 4)), 256),
    "zinc250k": (Architecture(9, Convolutions(2, 16), Attention(6, 16, 16, 4, 3, 2, 8, 4)), 256),
    "community_small": (
        Architecture(10, Convolutions(3, 32), Attention(5, 32, 32, 4, 2, 2, 8, 4)),
        128,
    ),
    "odd sizes": (
        Architecture(7, Attention(2, 21, 15, 3, 2, 3, 5, 3), Attention(4, 27, 9, 3, 3, 3, 7, 5)),
        128,
    ),
    "grid": (Architecture(5, Convolutions(5, 32), Attention(7, 32, 32, 4, 2, 2, 8, 4)), 8),
}


def flops(sizes: Architecture, n: np.ndarray) -> float:
    """Twice the multiply-adds that reach the output, on real nodes and pairs i < j."""

    def mlp(*widths: int) -> int:
        return sum(a * b for a, b in pairwise(widths))

    pairs, total = n * (n - 1) / 2, 0 * n
    for net, for_nodes in ((sizes.x, True), (sizes.adj, False)):
        channels = net.channels() if isinstance(net, Attention) else [1] * (net.depth + 1)
        total = total + (channels[0] - 1) * pairs * n
        for k, (cin, cout) in enumerate(pairwise(channels)):
            inputs, inner, hidden = (
                net.nhid if k else sizes.features,
                k + 1 < net.depth,
                2 * max(cin, cout),
            )
            total += cin * n * n * inputs
            if isinstance(net, Convolutions):
                total += n * inputs * net.nhid
                continue
            width = net.adim if k else net.nhid
            total += (inner or for_nodes) * n * mlp(cin * inputs, hidden, net.nhid)
            edges = 2 * cin * width * (n * inputs + pairs) + pairs * mlp(
                2 * cin, *[hidden] * (net.num_linears - 1), cout
            )
            total += (inner or not for_nodes) * edges
        width = sizes.features + net.depth * net.nhid if for_nodes else sum(channels)
        total += (n if for_nodes else pairs) * mlp(
            width, 2 * width, 2 * width, sizes.features if for_nodes else 1
        )
    return 2 * float(total.mean())


def session(networks: Networks, inputs: tuple[torch.Tensor, ...]) -> onnxruntime.InferenceSession:
    file, options = io.BytesIO(), onnxruntime.SessionOptions()
    # ONNX has no such operator, and for one shape its result is a constant.
    pairs = torch.triu_indices(*inputs[1].shape[1:], 1)
    with warnings.catch_warnings(action="ignore"), patch("torch.triu_indices", return_value=pairs):
        torch.onnx.export(networks, inputs, file, input_names=["x", "adj", "n"], dynamo=False)
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(file.getvalue(), options)


def through_c(
    model: dvs.Model, x: np.ndarray, adj: np.ndarray, n: np.ndarray, instruction_set: str = "best"
) -> float:
    """Seconds a graph in dvs_model_evaluate, with its arguments made beforehand."""
    graphs = Graphs(x, adj, node_counts=n)
    out, workspace = graphs.empty(), graphs.workspace("model_workspace_size", model.handle, None)
    pointers = [ctypes.addressof(graphs.c), *map(address, (*graphs.parts, None, *out))]
    rest = member("instruction_set", instruction_set), address(workspace), len(workspace), None
    evaluate = partial(library.dvs_model_evaluate_f32, model.handle, *pointers, *rest)
    assert evaluate() == 0
    return seconds(evaluate) / len(n)


def compare(name: str, peak: float) -> Iterator[Row]:
    sizes, batch = MODELS[name]
    torch.manual_seed(0)
    networks = Networks(sizes).requires_grad_(False).eval()
    weights = ([p.numpy() for p in network.parameters()] for network in networks.children())
    counts = histogram(DATA_SETS.get(name, DATA_SETS["community_small"]).node_counts)
    model = dvs.Model(encode(Description(sizes, (SDE, SDE), Published(), counts, ()), *weights))
    for graphs in (batch, 1):
        n = np.full(graphs, 361) if name == "grid" else model.node_counts(batch).astype(int)
        n = n if graphs > 1 else np.sort(n)[len(n) // 2, None]
        x, adj = (
            0.1 * np.abs(part)
            for part in dvs.prior(SDE, (graphs, n.max(), sizes.features), node_counts=n)
        )
        # The peers take a large batch in the pieces that they run fastest, padded to the largest.
        piece = min(graphs, max(1, 8192 // n.max() ** 2))
        feed = {"x": x[:piece], "adj": adj[:piece], "n": n[:piece]}
        tensors = tuple(map(torch.from_numpy, feed.values()))
        onnx, found = session(networks, tensors), model.network(x, adj, n)[1][:piece]
        np.testing.assert_allclose(onnx.run(None, feed)[1], found, atol=1e-3 * np.abs(found).max())
        ours = through_c(model, x, adj, n)
        peer = seconds(partial(onnx.run, None, feed)) / piece
        eager = seconds(partial(networks, *tensors)) / piece
        work = f"Networks, {name}, batch {graphs}"
        yield Row(
            work,
            "us a graph",
            1e6 * ours,
            "ONNX Runtime",
            1e6 * peer,
        )
        if graphs == 1 and name == "qm9":
            python = seconds(partial(model.network, x, adj, n))
            yield Row(
                f"{work}, from Python", "us a graph", 1e6 * python, "ONNX Runtime", 1e6 * peer
            )
        if graphs > 1:
            yield Row(work, "us a graph", 1e6 * ours, "eager PyTorch", 1e6 * eager)
            yield Row(work, "us a graph", 1e6 * ours, "the FMA peak", 1e6 * flops(sizes, n) / peak)
        if graphs > 1 and name in ("qm9", "zinc250k"):
            whole = seconds(lambda: dvs.sample(model, batch, threads=1)) / batch
            yield Row(
                f"A default sample, {name}",
                "ms",
                1e3 * whole,
                "2000 eager evaluations",
                2e6 * eager,
            )
        if graphs > 1 and name == "qm9" and "avx512" in dvs.instruction_sets():
            narrow = through_c(model, x, adj, n, "avx2")
            yield Row(f"{work}, AVX2 forced", "us a graph", 1e6 * narrow, "AVX-512", 1e6 * ours)


def rows(peak: float) -> Iterator[Row]:
    torch.set_num_threads(1)
    for name in MODELS:
        yield from compare(name, peak)
