"""Reads training graphs from molecule and graph files, one record at a time."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import charset_normalizer
import networkx as nx
import numpy as np
from rdkit import Chem

from .errors import Error
from .graphs import Array, real
from .molecules import from_rdkit, from_smiles, is_smiles

MAX_HEADER_LINES = 200


@dataclass(frozen=True)
class Graph:
    """Edge levels, and for a molecule each node's atomic number."""

    adj: Array
    atoms: Array | None = None
    features: Array | None = None


Record = tuple[str, Callable[[], Graph]]
"""Where a record stands in its file, and what reads it or raises an Error."""


def _lines(path: Path) -> io.StringIO:
    text = charset_normalizer.from_path(path).best()
    if text is None:
        raise Error(f"{path}: not a text file")
    return io.StringIO(str(text), newline=None)


def _smiles(place: str, text: str) -> Record:
    return place, lambda: Graph(*from_smiles(text))


def read_smi(path: Path, _: str | None) -> Iterator[Record]:
    """A SMILES a line, perhaps with a name after it. Comments and a title line are passed over."""
    for number, line in enumerate(_lines(path), 1):
        words = line.split()
        if words and not words[0].startswith("#") and "smiles" not in words[0].lower():
            yield _smiles(f"line {number}", words[0].strip("\"'"))


def _cells(line: str, delimiter: str) -> list[str]:
    return [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    ]


def _find_header(lines: list[str], wanted: str | None) -> tuple[int, str, list[int]] | None:
    """The header's line number, its delimiter and its SMILES columns.

    A title may speak of SMILES too, so the header is the last such line before the first molecule.
    """
    header = None
    for number, line in enumerate(lines, 1):
        if header and any(
            is_smiles(cell) for k, cell in enumerate(_cells(line, header[1])) if k in header[2]
        ):
            break
        delimiter = max(",;\t|", key=lambda mark: len(_cells(line, mark)))
        names = [name.lower() for name in _cells(line, delimiter)]
        found = [k for k, name in enumerate(names) if name == (wanted or "smiles").lower()]
        found = found or [k for k, name in enumerate(names) if "smiles" in name and not wanted]
        header = (number, delimiter, found) if found else header
    return header


def read_csv(path: Path, column: str | None) -> Iterator[Record]:
    csv.field_size_limit(2**31 - 1)
    lines = list(_lines(path))
    header = _find_header(lines[:MAX_HEADER_LINES], column)
    if header is None or len(header[2]) > 1:
        problem = f"several columns on line {header[0]} are" if header else "no column is"
        raise Error(f"{path}: {problem} named {column or 'SMILES'}: choose one with --column")
    skipped, delimiter, (k,) = header
    rows = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
    start = skipped + 1
    for row in rows:
        if any(cell.strip() for cell in row):
            yield _smiles(f"line {start}", "".join(row[k : k + 1]).strip())
        start = skipped + rows.line_num + 1


def _from_block(text: str) -> Graph:
    return Graph(*from_rdkit(Chem.MolFromMolBlock(text)))


def read_sdf(path: Path, _: str | None) -> Iterator[Record]:
    block: list[str] = []
    for number, line in enumerate([*_lines(path), "$$$$"], 1):
        if not line.startswith("$$$$"):
            block.append(line)
            continue
        if (text := "".join(block)).strip():
            yield f"line {number - len(block)}", partial(_from_block, text)
        block = []


def _from_networkx(graph: Any) -> Graph:
    if graph.is_directed():
        raise Error("it is directed")
    if nx.number_of_selfloops(graph):
        raise Error("it has a self-loop")
    return Graph(nx.to_numpy_array(nx.Graph(graph), dtype=np.uint8, weight=None))


def _from_graph6(line: str) -> Graph:
    try:
        return _from_networkx(nx.from_graph6_bytes(line.encode()))
    except (nx.NetworkXError, ValueError, IndexError):
        raise Error("it is not graph6") from None


def read_graph6(path: Path, _: str | None) -> Iterator[Record]:
    for number, line in enumerate(map(str.strip, _lines(path)), 1):
        if line:
            yield f"line {number}", partial(_from_graph6, line)


def read_graphml(path: Path, _: str | None) -> Iterator[Record]:
    try:
        graphs = list(nx.readwrite.graphml.GraphMLReader()(path=path))
    except (ParseError, nx.NetworkXError) as error:
        raise Error(f"{path}: not GraphML: {error}") from None
    for number, graph in enumerate(graphs, 1):
        yield f"graph {number}", partial(_from_networkx, graph)


def _from_arrays(adj: Array, x: Array | None, nodes: int | None) -> Graph:
    if not (np.isin(adj, (0, 1, 2, 3)).all() and (adj == adj.T).all() and not adj.diagonal().any()):
        raise Error("adj is not a symmetric matrix of 0 to 3 with a zero diagonal")
    if x is not None and not np.isfinite(x).all():
        raise Error("x holds NaN or infinity")
    used = np.flatnonzero(adj.any(1) | (False if x is None else x.any(1)))
    least = used[-1] + 1 if len(used) else 0
    n = least if nodes is None else int(nodes)
    if not least <= n <= len(adj):
        raise Error("its node count does not fit its arrays")
    return Graph(adj[:n, :n].astype(np.uint8), features=None if x is None else x[:n])


def read_npz(path: Path, _: str | None) -> Iterator[Record]:
    """`adj`, and perhaps `x` and `node_counts`. By default, empty last nodes are padding."""
    try:
        with np.load(path) as file:
            adj, x, sizes = (
                real(name, file[name]) if name in file else None
                for name in ("adj", "x", "node_counts")
            )
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise Error(f"{path}: not an .npz of numeric arrays: {error}") from None
    if adj is None or adj.ndim != 3 or adj.shape[1] != adj.shape[2]:
        raise Error(f"{path}: needs an array `adj` of shape (graphs, nodes, nodes)")
    if (x is not None and x.shape[:-1] != adj.shape[:2]) or (
        sizes is not None and sizes.shape != adj.shape[:1]
    ):
        raise Error(f"{path}: `x` or `node_counts` does not match adj's shape {adj.shape}")
    for k in range(len(adj)):
        own = adj[k], None if x is None else x[k], None if sizes is None else sizes[k]
        yield f"adj[{k}]", partial(_from_arrays, *own)


READERS = {
    ".smi": read_smi,
    ".smiles": read_smi,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".sdf": read_sdf,
    ".graphml": read_graphml,
    ".g6": read_graph6,
    ".graph6": read_graph6,
    ".npz": read_npz,
}
