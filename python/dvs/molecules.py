"""Between RDKit molecules and arrays of bond orders and atomic numbers."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .errors import Error, extra
from .graphs import Array

with extra("molecules"):
    from rdkit import Chem, rdBase

BONDS = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}

# The arrays hold no charges. As in GDSS, these (element, bonds) are read as cations.
CATIONS = {(7, 4), (8, 3), (16, 3)}


def from_rdkit(molecule: Any) -> tuple[Array, Array]:
    """The kekulised bond orders and the atomic numbers of the heavy atoms."""
    if molecule is None:
        raise Error("RDKit cannot read it")
    if molecule.GetNumAtoms() != molecule.GetNumHeavyAtoms():
        molecule = Chem.RemoveAllHs(molecule)
    atoms = np.array([atom.GetAtomicNum() for atom in molecule.GetAtoms()], np.uint8)
    if not atoms.all():
        raise Error("it has a wildcard atom")
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    orders = Chem.GetAdjacencyMatrix(molecule, useBO=True)
    if not ((orders == orders.T) & (orders % 1 == 0) & (orders <= 3)).all():
        raise Error("it has a bond that is not single, double or triple")
    return orders.astype(np.uint8), atoms


def _parse(smiles: str) -> Any:
    # RDKit stops at a space or a character outside ASCII, and would read a shorter molecule.
    whole = smiles.isascii() and " " not in smiles.partition(" |")[0]
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles) if whole else None


def is_smiles(text: str) -> bool:
    return bool(text) and _parse(text) is not None


def from_smiles(smiles: str) -> tuple[Array, Array]:
    return from_rdkit(_parse(smiles))


def to_rdkit(atoms: Sequence[int], bonds: Sequence[Sequence[int]]) -> Any:
    """From atomic numbers (0 for no atom) and bond orders. An invalid molecule is None."""
    molecule = Chem.RWMol()
    kept = [i for i, element in enumerate(atoms) if element]
    for position, i in enumerate(kept):
        row = bonds[i]
        atom = Chem.Atom(atoms[i])
        if (atoms[i], sum(row[j] for j in kept)) in CATIONS:
            atom.SetFormalCharge(1)
        molecule.AddAtom(atom)
        for earlier in range(position):
            if order := row[kept[earlier]]:
                molecule.AddBond(earlier, position, BONDS[order])
    with rdBase.BlockLogs():
        failed = Chem.SanitizeMol(molecule, catchErrors=True)
    return molecule.GetMol() if kept and not failed else None


class Screened:
    """The valid molecules among some samples. Of one that fell apart, only a piece is kept."""

    def __init__(self, samples: Sequence[Any], first_index: int, has_scaffold: bool) -> None:
        self.total, self.trimmed = len(samples), 0
        self.indices = [k for k, sample in enumerate(samples, first_index) if sample is not None]
        self.molecules = [
            self._piece(sample, has_scaffold) for sample in samples if sample is not None
        ]
        self.smiles = [Chem.MolToSmiles(molecule) for molecule in self.molecules]

    def _piece(self, molecule: Any, first: bool) -> Any:
        """The largest connected piece, or the one that holds the `first` atom."""
        if len(Chem.GetMolFrags(molecule)) == 1:
            return molecule
        self.trimmed += 1
        pieces = Chem.GetMolFrags(molecule, asMols=True)
        return pieces[0] if first else max(pieces, key=lambda piece: piece.GetNumAtoms())

    def summary(self) -> str:
        valid, unique = len(self.smiles), len(set(self.smiles))
        return f"{valid} valid ({valid / max(self.total, 1):.1%}), {unique} of them unique"

    def changes(self) -> str:
        dropped = self.total - len(self.smiles)
        return f"{dropped} invalid dropped, {self.trimmed} cut down to one connected piece"

    def sdf(self) -> Iterator[str]:
        """Records with 2-D coordinates, named by sample index."""
        for index, molecule in zip(self.indices, self.molecules, strict=True):
            molecule.SetProp("_Name", f"sample-{index}")
            yield f"{Chem.MolToMolBlock(molecule)}$$$$\n"

    def graphs(self) -> Iterator[Any]:
        import networkx as nx

        for molecule in self.molecules:
            bonds, atoms = from_rdkit(Chem.Mol(molecule))
            graph = nx.from_numpy_array(bonds.astype(int), edge_attr="order")
            nx.set_node_attributes(graph, dict(enumerate(atoms.tolist())), "element")
            yield graph

    def picture(self) -> bytes:
        """A PNG with a grid of drawings."""
        from rdkit.Chem.Draw import rdMolDraw2D

        columns = max(math.ceil(math.sqrt(2 * len(self.molecules))), 1)
        rows = max(math.ceil(len(self.molecules) / columns), 1)
        canvas = rdMolDraw2D.MolDraw2DCairo(180 * columns, 160 * rows, 180, 160)
        canvas.DrawMolecules(self.molecules, legends=self.smiles)
        canvas.FinishDrawing()
        return bytes(canvas.GetDrawingText())
