"""Reading data sets, and training on them."""

import os
import subprocess
import sys
import time

import dvs
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from dvs import datasets, training
from dvs.architecture import Architecture
from dvs.objective import PROCESS, Objective, example
from rdkit import Chem

SMILES = ["CCO", "c1ccncc1", "[H]OC#N"]


def check_molecules(data):
    assert data.elements == [6, 7, 8] and data.node_counts.tolist() == [3, 6, 3]
    assert [int(adj.sum()) // 2 for adj in data.adj] == [2, 9, 4]
    assert data.x[2].argmax(1).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.smi", "CCO\nc1ccncc1\n[H]OC#N"),
        (
            "a.SMI",
            "SMILES Name\r\n# solvents\r\n CCO éthanol\r\n\r\nc1ccncc1\tpyridine\r\n[H]OC#N\r\n",
        ),
        ("a.csv", "id,smiles\n1,CCO\n2,c1ccncc1\n3,[H]OC#N\n"),
        (
            "a.csv",
            "sep=;\nSMILES of some solvents;;\nName; Canonical SMILES ;Weight\n"
            '"a;\nb";CCO;46,07\n;;\nc;"c1ccncc1";79\nd; [H]OC#N \n',
        ),
        (
            "a.sdf",
            "".join(
                f"{Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles(s)))}$$$$\n" for s in SMILES
            ),
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_molecule_files_as_people_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    data = datasets.load(tmp_path / name)
    check_molecules(data)
    assert not data.skipped


def test_unusable_rows_are_shown_by_line(tmp_path):
    (tmp_path / "a.csv").write_text(
        "smiles,n\nCCO,1\nC1CC,2\nc1ccncc1,3\n,4\nC*,5\n[H]OC#N,6\nCC\u00a7C,7\n"
    )
    data = datasets.load(tmp_path / "a.csv")
    check_molecules(data)
    assert [line.split(":")[0] for line in data.skipped] == ["line 3", "line 5", "line 6", "line 8"]
    (tmp_path / "a.csv").write_text("reactant smiles,product smiles\nC,CC\n")
    with pytest.raises(dvs.Error, match="--column"):
        datasets.load(tmp_path / "a.csv")
    assert datasets.load(tmp_path / "a.csv", "Product SMILES").node_counts.tolist() == [2]


def test_graph_files_get_one_hot_degrees(tmp_path):
    star = nx.star_graph(3)
    nx.write_graphml(star, tmp_path / "a.graphml")
    nx.write_graph6(star, tmp_path / "a.g6")
    np.savez(tmp_path / "a.npz", adj=np.pad(nx.to_numpy_array(star), (0, 2))[None])
    for name in ("a.graphml", "a.g6", "a.npz"):
        data = datasets.load(tmp_path / name)
        assert data.x[0].tolist() == [[0, 1], [1, 0], [1, 0], [1, 0]] and not data.elements
        assert np.array_equal(data.adj[0], nx.to_numpy_array(star))


def test_the_pytorch_loss_is_the_kernels():
    counts, t = np.array([6, 3, 5]), np.array([0.01, 0.5, 0.9])
    clean = dvs.prior(PROCESS, (3, 6, 2), node_counts=counts)
    objective = Objective(Architecture(2, training.X_SIZES, training.ADJ_SIZES))
    arguments = example((*clean, counts), t, 4, 0)
    noisy, noise = dvs.corrupt(*clean, t, PROCESS, node_counts=counts, seed=4)
    weights = PROCESS.marginal(1 - t)[1] ** 3
    expected = dvs.loss(
        *noisy,
        t,
        PROCESS,
        noise=noise,
        out=objective.networks(*arguments[:3]),
        weights=weights,
        node_counts=counts,
    )
    np.testing.assert_allclose(objective(*arguments).detach(), expected, rtol=1e-4)


@pytest.fixture
def cliques(tmp_path):
    (tmp_path / "a.g6").write_bytes(
        b"".join(nx.to_graph6_bytes(nx.complete_graph(n), header=False) for n in [4, 5] * 20)
    )
    return tmp_path / "a.g6"


def test_train_then_sample(command, cliques):
    assert (
        "40 graphs, 4 to 5 nodes"
        in command("train", cliques, "--out", "m", "--epochs", 120, "--batch-size", 16).stderr
    )
    result = dvs.sample(dvs.load_model(cliques.with_name("m")), 50)
    assert (
        np.mean(result.edges().sum((1, 2)) == result.node_counts * (result.node_counts - 1)) > 0.9
    )


def test_a_resumed_training_goes_on_exactly(cliques):
    first, second = (
        training.Trainer(datasets.load(cliques), training.Recipe(epochs=99, batch_size=4))
        for _ in range(2)
    )
    first.step()
    first.save(cliques.with_name("m.resume"))
    second.resume(cliques.with_name("m.resume"))
    assert [first.step(), first.step(), first.held_out_loss()] == [
        second.step(),
        second.step(),
        second.held_out_loss(),
    ]


@pytest.mark.slow
def test_training_resumes_after_a_kill(command, cliques):
    arguments = ["train", str(cliques), "--out", str(cliques.with_name("m")), "--minutes", "0.6"]
    with subprocess.Popen(
        [sys.executable, "-m", "dvs", *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT / "python")},
    ) as process:
        while process.poll() is None and not cliques.with_name("m.resume").exists():
            time.sleep(0.1)
        process.kill()
    assert "resuming from step" in command(*arguments).stderr
    assert sorted(path.name for path in cliques.parent.iterdir()) == ["a.g6", "m"]


def test_a_broken_training_leaves_the_old_model(cliques):
    cliques.with_name("m").write_text("good")
    with pytest.raises(dvs.Error, match="loss"):
        training.train(
            datasets.load(cliques),
            cliques.with_name("m"),
            training.Recipe(epochs=40, learning_rate=1e6),
        )
    assert cliques.with_name("m").read_text() == "good"
