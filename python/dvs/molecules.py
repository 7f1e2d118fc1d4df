"""Between RDKit molecules and arrays of bond orders and atomic numbers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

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


def is_charged(smiles: str) -> bool:
    return any(atom.GetFormalCharge() for atom in _parse(smiles).GetAtoms())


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


class Sample(NamedTuple):
    number: int
    molecule: Any
    smiles: str


class Screen:
    """Passes valid molecules on, and counts. Of one that fell apart, it passes only a piece."""

    def __init__(self, has_scaffold: bool = False) -> None:
        self.has_scaffold, self.total, self.valid, self.trimmed = has_scaffold, 0, 0, 0
        self.seen: set[str] = set()

    def __call__(self, molecules: Iterable[Any], first_index: int = 0) -> Iterator[Sample]:
        for number, molecule in enumerate(molecules, first_index):
            self.total += 1
            if molecule is not None:
                piece = self._piece(molecule)
                self.valid += 1
                self.seen.add(smiles := Chem.MolToSmiles(piece))
                yield Sample(number, piece, smiles)

    def _piece(self, molecule: Any) -> Any:
        """The connected piece that holds the scaffold, or else the largest."""
        if len(Chem.GetMolFrags(molecule)) == 1:
            return molecule
        self.trimmed += 1
        pieces = Chem.GetMolFrags(molecule, asMols=True)
        return pieces[0] if self.has_scaffold else max(pieces, key=lambda one: one.GetNumAtoms())

    def summary(self) -> str:
        share = self.valid / max(self.total, 1)
        return f"{self.valid} valid ({share:.1%}), {len(self.seen)} of them unique"

    def changes(self) -> str:
        dropped = self.total - self.valid
        return f"{dropped} invalid dropped, {self.trimmed} cut down to one connected piece"


def sdf_record(sample: Sample) -> str:
    """With 2-D coordinates, and named by its sample index."""
    sample.molecule.SetProp("_Name", f"sample-{sample.number}")
    return f"{Chem.MolToMolBlock(sample.molecule)}$$$$\n"


def graph(sample: Sample) -> Any:
    import networkx as nx

    bonds, atoms = from_rdkit(sample.molecule)
    found = nx.from_numpy_array(bonds.astype(int), edge_attr="order")
    nx.set_node_attributes(found, dict(enumerate(atoms.tolist())), "element")
    return found


def picture(samples: Sequence[Sample]) -> bytes:
    """A PNG with a grid of drawings."""
    from rdkit.Chem.Draw import rdMolDraw2D

    columns = max(math.ceil(math.sqrt(2 * len(samples))), 1)
    rows = max(math.ceil(len(samples) / columns), 1)
    canvas = rdMolDraw2D.MolDraw2DCairo(180 * columns, 160 * rows, 180, 160)
    canvas.DrawMolecules([one.molecule for one in samples], legends=[one.smiles for one in samples])
    canvas.FinishDrawing()
    return bytes(canvas.GetDrawingText())
