"""The `dvs` command."""

import os
import signal
import subprocess
import sys

import dvs
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from dvs import datasets, files
from dvs.molecules import Screen, to_rdkit
from rdkit import Chem

PNG = b"\x89PNG"


def test_every_format_holds_the_printed_molecules(command, tmp_path):
    printed = command("sample", "-n", 12, "--seed", 3)
    assert "valid" in printed.stderr and "50 evaluations" in printed.stderr
    for suffix in ("npz", "smi", "sdf", "graphml", "png"):
        command("sample", "-n", 12, "--seed", 3, "--out", f"s.{suffix}")
    smiles = printed.stdout.split()
    assert (tmp_path / "s.smi").read_text() == printed.stdout
    assert [
        Chem.MolToSmiles(m, isomericSmiles=False)
        for m in Chem.SDMolSupplier(str(tmp_path / "s.sdf"))
    ] == smiles
    assert datasets.load(tmp_path / "s.graphml").node_counts.tolist() == [
        Chem.MolFromSmiles(s).GetNumAtoms() for s in smiles
    ]
    assert np.array_equal(
        np.load(tmp_path / "s.npz")["adj"], dvs.sample(dvs.load_model(), 12, seed=3).adj
    )
    assert (tmp_path / "s.png").read_bytes().startswith(PNG)


def test_a_scaffold_and_a_size(command):
    ring = Chem.MolFromSmiles("C1CCOC1")
    molecules = [
        Chem.MolFromSmiles(s)
        for s in command("sample", "-n", 50, "--scaffold", "C1CCOC1", "--nodes", 7).stdout.split()
    ]
    assert len(molecules) >= 45 and all(
        m.HasSubstructMatch(ring) and m.GetNumAtoms() <= 7 for m in molecules
    )


def test_invalid_molecules_are_dropped_and_broken_ones_counted():
    bond = [[0, 2, 0], [2, 0, 0], [0, 0, 0]]
    screen = Screen()
    found = screen((to_rdkit(atoms, bond) for atoms in ([9, 9, 0], [6, 8, 7], [0, 0, 0])), 10)
    assert [(one.smiles, one.number) for one in found] == [("C=O", 11)]
    assert screen.changes() == "2 invalid dropped, 1 cut down to one connected piece"


def test_plain_graphs_are_printed_as_edge_lists(command, tmp_path):
    nx.write_graph6(nx.complete_graph(3), tmp_path / "a.g6")
    command("train", "a.g6", "--out", "m", "--epochs", 600, "--batch-size", 8)
    assert "graph 0, 3 nodes: 0-1 0-2 1-2" in command("sample", "--model", "m").stdout
    command("sample", "--model", "m", "--out", "g.png")
    assert (tmp_path / "g.png").read_bytes().startswith(PNG)
    assert ".graphml" in command("sample", "--model", "m", "--out", "s.smi", status=1).stderr


def test_info_and_plots(command, tmp_path):
    assert f"{dvs.load_model().workspace_size()} bytes" in command("info").stdout
    for what in ("steps", "corruption"):
        command("plot", what, "--out", "p.png", "--evaluations", 30)
        assert (tmp_path / "p.png").read_bytes().startswith(PNG)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--preset gdss/grid", "--gamma"),
        ("--evaluations 50 --kappa-ref 2", "kappa_ref"),
        ("--model none", "none: No such"),
        ("--out s.xyz", "--out"),
        ("--out no/s.npz", "cannot write"),
        ("-n -1", "--count"),
        ("--scaffold C1CC", "--scaffold"),
        ("--scaffold CCS", "element"),
        ("--scaffold C[O-]", "charges"),
        ("--scaffold CCCC --nodes 3", "room"),
        ("--nodes 99999", "--nodes"),
        ("--threads 0", "--threads"),
    ],
)
def test_bad_arguments_get_one_line(command, tmp_path, arguments, cause):
    message = command("sample", *arguments.split(), status=1).stderr
    assert cause in message and message.count("\n") == 1 and not any(tmp_path.iterdir())


def start(tmp_path, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    return subprocess.Popen(
        [sys.executable, *arguments],
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def test_a_closed_pipe_is_not_an_error(tmp_path):
    with start(tmp_path, "-m", "dvs", "sample", "-n", "2000") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_interrupted_run_leaves_the_old_file(tmp_path):
    (tmp_path / "s.npz").write_text("old")
    script = "from dvs import cli, commands; real = commands.sample\n"
    script += "commands.sample = lambda *a, **k: (print(flush=True), real(*a, **k))[1]\n"
    script += "cli.main('sample -n 200000 --out s.npz'.split())"
    with start(tmp_path, "-c", script) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
    with pytest.raises(KeyboardInterrupt), files.replacing(tmp_path / "s.npz") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
