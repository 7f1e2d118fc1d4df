"""Figures of runs, of the forward corruption and of plain graphs."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.figure import Figure

from .errors import Error
from .files import replacing
from .forward import corrupt_discrete
from .result import Result


def save(figure: Figure, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise Error("out: the name must end in .png, .svg or .pdf")
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=100)


def steps(result: Result) -> Figure:
    """Each graph's step lengths and drift variation, from a run with a trace."""
    if result.trace is None:
        raise Error("trace: the run has none")
    figure = Figure((8, 5.5), layout="constrained")
    top, *below = figure.subplots(3, sharex=True)
    for rows in result.trace:
        rows = rows[rows["steps"] > 0]
        start = rows["s"] - rows["dt"]
        top.semilogy(start, rows["dt"], linewidth=0.8)
        for axes, variation in zip(below, rows["variation"].T, strict=True):
            axes.semilogy(start[1:], variation[1:], linewidth=0.8)
    top.set(ylabel="step length dt", title="Steps and drift variation: one line a sample")
    below[0].set(ylabel="V of X")
    below[1].set(ylabel="V of A", xlabel="clock s, from noise to data")
    return figure


def corruption() -> Figure:
    """A 10-cycle with three all-ones features, on its way through 1000 betas."""
    times, betas = (0, 100, 500, 999), np.linspace(1e-4, 0.02, 1000)
    figure = Figure((10, 5), layout="constrained")
    grid = figure.subplots(2, len(times))
    for column, t in zip(grid.T, times, strict=True):
        (x, adj), _ = corrupt_discrete(
            np.ones((10, 3)), nx.to_numpy_array(nx.cycle_graph(10)), t, betas
        )
        for axes, values, name in zip(column, (adj, x), "AX", strict=True):
            image = axes.imshow(values, cmap="viridis", vmin=-1.5, vmax=1.5)
            axes.set(title=f"${name}_t$ at t = {t}", xticks=[], yticks=[])
    figure.colorbar(image, ax=grid, panchor=False)
    return figure


def graphs(drawn: Sequence[Any]) -> Figure:
    columns = max(math.ceil(math.sqrt(len(drawn))), 1)
    rows = max(math.ceil(len(drawn) / columns), 1)
    figure = Figure((2.4 * columns, 2.4 * rows), layout="constrained")
    for position, graph in enumerate(drawn, 1):
        axes = figure.add_subplot(rows, columns, position)
        nx.draw_networkx(
            graph,
            nx.spring_layout(graph, seed=0),
            ax=axes,
            node_size=min(40, 800 / max(len(graph), 1)),
            with_labels=False,
            width=0.7,
        )
        axes.set_axis_off()
    return figure
