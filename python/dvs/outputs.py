"""Prints samples or writes them in the format that a file's name asks for, and sums them up."""

import collections
import importlib
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .errors import Error, extra
from .files import replacing
from .result import Result

MOLECULE_FORMATS = (".npz", ".smi", ".sdf", ".graphml", ".png")
GRAPH_FORMATS = (".npz", ".graphml", ".png")
MAX_DRAWINGS = 400


class Output:
    """Where samples go. It refuses at once what would fail after the sampling."""

    def __init__(self, path: Path | None, molecules: bool, count: int) -> None:
        self.path, self.format = path, path and path.suffix.lower()
        formats = MOLECULE_FORMATS if molecules else GRAPH_FORMATS
        if path and self.format not in formats:
            raise Error(f"out: for this model the name must end in one of {', '.join(formats)}")
        if self.format == ".png" and count > MAX_DRAWINGS:
            raise Error(f"out: a picture holds at most {MAX_DRAWINGS} samples")
        if molecules and self.format != ".npz":
            importlib.import_module(".molecules", __package__)
        if self.format == ".graphml" or (self.format == ".png" and not molecules):
            with extra("graphs"):
                importlib.import_module("networkx" if self.format == ".graphml" else "matplotlib")

    def write(self, result: Result, first_index: int, has_scaffold: bool) -> str:
        """Returns a summary of the samples' quality."""
        if self.path and self.format == ".npz":
            with replacing(self.path) as file:
                np.savez(
                    file,
                    x=result.x,
                    adj=result.adj,
                    node_counts=result.node_counts,
                    evaluations=result.evaluations,
                )
        if not result.elements:
            return self._graphs(result, first_index)
        if not find_spec("rdkit"):
            return "to check their validity: pip install 'dvs-sampler[molecules]'"
        return self._molecules(result, first_index, has_scaffold)

    def _molecules(self, result: Result, first_index: int, has_scaffold: bool) -> str:
        """An RDKit molecule takes kilobytes, so they are made and written one at a time."""
        from . import molecules

        screen = molecules.Screen(has_scaffold)
        samples = screen(result.molecules(), first_index)
        if self.format == ".npz":
            collections.deque(samples, maxlen=0)
            return f"{screen.summary()}; the file holds all of them, unchanged"
        with replacing(self.path) if self.path else nullcontext(sys.stdout.buffer) as file:
            if self.format == ".sdf":
                file.writelines(molecules.sdf_record(sample).encode() for sample in samples)
            elif self.format == ".png":
                file.write(molecules.picture(list(samples)))
            elif self.format == ".graphml":
                _write_graphml(((one.number, molecules.graph(one)) for one in samples), file)
            else:
                file.writelines(f"{sample.smiles}\n".encode() for sample in samples)
            file.flush()
        return f"{screen.summary()}; {screen.changes()}"

    def _graphs(self, result: Result, first_index: int) -> str:
        edges = result.edges()
        if self.path is None:
            for index, (matrix, n) in enumerate(
                zip(edges, result.node_counts, strict=True), first_index
            ):
                pairs = " ".join(f"{i}-{j}" for i, j in np.argwhere(np.triu(matrix)).tolist())
                print(f"graph {index}, {n} nodes: {pairs}")
        elif self.format == ".graphml":
            with replacing(self.path) as file:
                _write_graphml(enumerate(result.to_networkx(), first_index), file)
        elif self.format == ".png":
            from . import plots

            plots.save(plots.graphs(result.to_networkx()), self.path)
        unique = len(
            {
                (n, np.packbits(matrix).tobytes())
                for matrix, n in zip(edges, result.node_counts, strict=True)
            }
        )
        mean = edges.sum() / 2 / max(len(edges), 1)
        return f"{mean:.1f} edges on average, {unique} unique as labelled graphs"


def _write_graphml(graphs: Iterable[tuple[int, Any]], file: BinaryIO) -> None:
    from networkx.readwrite.graphml import GraphMLWriter

    writer = GraphMLWriter(named_key_ids=True)
    for index, graph in graphs:
        graph.graph["id"] = f"sample-{index}"
        writer.add_graph_element(graph)
        writer.attributes.clear()  # or each graph would get the earlier ones' attributes again
    writer.dump(file)
