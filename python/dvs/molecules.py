"""Between RDKit molecules and arrays of bond orders and atomic numbers."""

from collections.abc import Sequence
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


def from_smiles(smiles: str) -> tuple[Array, Array]:
    # RDKit stops at a character outside ASCII, and would read a shorter molecule.
    with rdBase.BlockLogs():
        return from_rdkit(Chem.MolFromSmiles(smiles) if smiles.isascii() else None)


def to_rdkit(atoms: Sequence[int], bonds: Sequence[Sequence[int]]) -> Any:
    """The molecule with these atomic numbers (0 for no atom) and bond orders. None if it is invalid."""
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


def main_piece(molecule: Any, first: bool) -> Any:
    """The largest connected piece, or with `first` the one that holds the first atom."""
    pieces = Chem.GetMolFrags(molecule, asMols=True)
    return pieces[0] if first else max(pieces, key=lambda piece: piece.GetNumAtoms())
