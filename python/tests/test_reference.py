"""Against the outputs of the GDSS and DVS authors' own programs."""

import dvs
import numpy as np
import pytest
from dvs.checkpoint import import_checkpoint
from safetensors.numpy import load_file


@pytest.mark.parametrize("name", ["qm9", "zinc250k", "zinc250k_v2", "community_small", "grid"])
def test_golden_outputs_on_every_instruction_set(reference, tmp_path, name):
    model = import_checkpoint(reference / f"gdss/{name}.pth", tmp_path / "model")
    golden = load_file(reference / f"gdss/{name}.golden.safetensors")
    found = [
        model.network(golden["x"], golden["adj"], golden["node_counts"], instruction_set=one)
        for one in dvs.instruction_sets()
    ]
    for k, expected in enumerate((golden["out_x"], golden["out_adj"])):
        assert np.abs(found[0][k] - expected).max() < 1e-4 * np.abs(expected).max()
        assert all(np.array_equal(other[k], found[0][k]) for other in found)


@pytest.mark.parametrize(
    ("name", "c", "settings"),
    [
        ("ou", 1, {"kappa_ref": 0.02, "gamma": 0.22}),
        ("brownian", 0, {"kappa_ref": 2, "gamma": 0.31, "active": [(0.405, 1)]}),
    ],
)
def test_recorded_runs(reference, name, c, settings):
    recorded = load_file(reference / f"dvs/{name}_bridge.safetensors")
    draws, times = zip(recorded["noise_x"], recorded["noise_adj"], strict=True), []

    def model(x, adj, s):
        times.append(s[0])
        return np.tanh(2 * x + adj.sum(2, keepdims=True) / 4), np.tanh(2 * adj)

    result = dvs.solve(
        model,
        recorded["x0"],
        recorded["adj0"],
        node_counts=recorded["node_counts"],
        process=(dvs.Bridge(0.2, 0.1, c), dvs.Bridge(0.4, 0.2, c)),
        noise=lambda s: next(draws),
        pooled=True,
        span=(0, 1),
        eps_bound=0.002,
        dt_base=0.01,
        dt_min=0.002,
        dt_max=0.05,
        **settings,
    )
    for found, key in ((times, "times"), (result.x, "x_final"), (result.adj, "adj_final")):
        np.testing.assert_allclose(found, recorded[key], rtol=0, atol=1e-9)


def test_the_published_qm9_model_holds_a_ring_in_a_small_workspace(reference, tmp_path):
    model = import_checkpoint(reference / "gdss/qm9.pth", tmp_path / "model")
    assert model.workspace_size(1) <= 40_000
    result = dvs.sample(model, 2000, scaffold="C1CCCC1")
    ring = np.roll(np.eye(5), 1, 0) + np.roll(np.eye(5), -1, 0)
    assert (result.edges()[:, :5, :5] == ring).all() and (result.atoms()[:, :5] == 6).all()
    assert np.mean([molecule is not None for molecule in result.to_rdkit()]) >= 0.93
