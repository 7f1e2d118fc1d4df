"""Model files, the networks and sampling."""

import hashlib
import json
import os
import pickle

import dvs
import numpy as np
import pytest
import safetensors
import safetensors.numpy
import torch
from conftest import ROOT
from dvs.architecture import Architecture, Attention, Convolutions
from dvs.checkpoint import import_checkpoint, read
from dvs.modelfile import Description, Published, encode
from dvs.networks import Networks
from gdss_reference import made_up_checkpoint

FIXTURE = ROOT / "tests/fixtures/model-1.safetensors"
SDE = dvs.VP(0.1, 1, "noise")


@pytest.mark.parametrize("seed", range(40))
def test_any_sizes_match_pytorch_with_the_same_bits_everywhere(seed):
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)

    def attention():
        depth, heads, linears, first, hidden, last = random.integers(1, 5, 6).tolist()
        return Attention(
            depth, *(heads * random.integers(1, 6, 2)).tolist(), heads, linears, first, hidden, last
        )

    features, depth, width = random.integers(1, 14, 3).tolist()
    sizes = Architecture(
        features, attention() if seed % 2 else Convolutions(depth, width), attention()
    )
    networks = Networks(sizes).requires_grad_(False)
    for parameter in networks.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    weights = ([p.numpy() for p in network.parameters()] for network in networks.children())
    model = dvs.Model(encode(Description(sizes, (SDE, SDE), Published(), [0, 1], ()), *weights))
    counts = np.concatenate(
        [random.integers(0, 20, 4), np.full(random.integers(19), random.integers(9))]
    )
    x, adj = (
        0.4 * part for part in dvs.prior(SDE, (len(counts), 20, features), node_counts=counts)
    )
    expected = networks.double()(
        torch.tensor(x).double(), torch.tensor(adj).double(), torch.tensor(counts)
    )
    found = model.network(x, adj, counts)
    for k in range(2):
        np.testing.assert_allclose(
            found[k], expected[k], rtol=0, atol=1e-4 * expected[k].abs().max()
        )
        assert np.array_equal(model.network(x[-1], adj[-1], counts[-1])[k], found[k][-1])
        for one in dvs.instruction_sets():
            assert np.array_equal(model.network(x, adj, counts, instruction_set=one)[k], found[k])


@pytest.mark.parametrize("linears", [1, 3])
def test_a_made_up_checkpoint_goes_from_import_to_s4(command, tmp_path, linears):
    checkpoint, forward = made_up_checkpoint(linears)
    torch.save(checkpoint, tmp_path / "own.pth")
    assert "--node-counts" in command("import", "own.pth", "m", status=1).stderr
    command(
        "import",
        "own.pth",
        "m",
        "--ema",
        "--node-counts",
        "5:3,7:1",
        "--predictor",
        "s4",
        "--corrector",
        "none",
        "--snr",
        1e-4,
    )
    model = dvs.load_model(tmp_path / "m")
    x, adj = (part[0] for part in dvs.prior(SDE, (1, 7, 3), dtype=np.float64))
    for found, expected in zip(model.network(x, adj), forward(x, adj), strict=True):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4 * np.abs(expected).max())
    assert model.process == (SDE, dvs.VE(0.2, 1, "score"))
    command("sample", "--model", "m", "-n", 9, "--method", "published", "--out", "s.npz")
    saved = np.load(tmp_path / "s.npz")
    assert set(saved["node_counts"]) == {5, 7} and (saved["evaluations"] == 1000).all()
    assert np.array_equal(saved["adj"], dvs.sample(model, 9, method="published", solver="s4").adj)


def test_bad_checkpoints_are_refused_with_their_cause(tmp_path):
    class Runs:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    good = made_up_checkpoint(2)[0]
    wrong = good["adj_state_dict"] | {"module.final.linears.2.weight": torch.zeros(2, 2)}
    for content, cause in [
        (Runs(), "run code"),
        ({}, "lacks"),
        (good | {"params_adj": good["params_adj"] | {"conv": "MLP"}}, "GCN"),
        (good | {"adj_state_dict": wrong}, "shapes"),
        (good | {"params_x": good["params_x"] | {"depth": 10**9}}, "depths"),
    ]:
        torch.save(content, tmp_path / "bad.pth")
        with pytest.raises(dvs.Error, match=cause):
            import_checkpoint(tmp_path / "bad.pth", tmp_path / "m", node_counts="5", ema=False)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.pth"]


@pytest.mark.parametrize(
    ("tensors", "metadata", "cause"),
    [
        ({}, {"version": "2"}, "newer"),
        ({}, {"format": "pt"}, "dvs import"),
        ({}, {"x.sde": "odd"}, "unknown sde"),
        ({"adj.parameters": lambda t: t * np.nan}, {}, "NaN"),
        ({"x.parameters": lambda t: t[1:]}, {}, "shapes"),
        ({"x.parameters": lambda t: t[None]}, {}, "shape"),
        ({"x.parameters": lambda t: t.astype(float)}, {}, "type"),
        ({"adj.sizes": lambda t: t * 2000}, {}, "1 to 1024"),
        ({"x.range": lambda t: -t}, {}, "beta_min"),
        ({"node_counts": lambda t: 0 * t}, {}, "node_counts"),
        ({}, {"note": "x" * 70_000}, "64 KB"),
    ],
)
def test_bad_model_files_are_refused_with_their_cause(tensors, metadata, cause):
    with safetensors.safe_open(FIXTURE, "np") as file:
        changed = {name: tensors.get(name, np.copy)(file.get_tensor(name)) for name in file.keys()}
        content = safetensors.numpy.save(
            changed, file.metadata() | {"note": 'a "quote" \\ é'} | metadata
        )
    with pytest.raises(dvs.Error, match=cause):
        dvs.Model(content)


def with_header(edit):
    content = FIXTURE.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    header = edit(content[8:end].decode()).encode()
    return len(header).to_bytes(8, "little") + header + content[end:]


@pytest.mark.parametrize(
    "note", ["", 'é 🧪 \0\n"\\', "[{" * 200, json.dumps([{"atom": ["[NH4+]"]}] * 100)]
)
def test_a_model_file_opens_with_any_other_metadata(note):
    with safetensors.safe_open(FIXTURE, "np") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}
        content = safetensors.numpy.save(tensors, file.metadata() | {note: note})
    assert dvs.Model(content).elements == (6, 7, 8)


def test_a_header_may_have_any_key_order_and_white_space():
    dvs.Model(with_header(lambda text: json.dumps(json.loads(text), indent=3, sort_keys=True)))
    dvs.Model(with_header(lambda text: text + " " * 13))


@pytest.mark.parametrize("before", ['"x"', 'x"', ':"', 'x:"', 'x["', '"\\\\"', '"\\""'])
def test_no_quote_hides_deep_nesting(before):
    deep = f'"a":{before},"b":{"[" * 100}{"]" * 100},"format"'
    with pytest.raises(dvs.Error, match="not a dvs model"):
        dvs.Model(with_header(lambda text: text.replace('"format"', deep)))


def test_a_header_may_not_repeat_a_setting_or_start_with_a_space():
    for edit in (
        lambda text: text.replace('"predictor"', '"predictor":"s4","predictor"'),
        lambda text: " " + text,
    ):
        with pytest.raises(dvs.Error):
            dvs.Model(with_header(edit))


def test_a_checkpoint_is_read_by_its_content_and_not_its_suffix(tmp_path):
    torch.save({"a": 1}, tmp_path / "own.safetensors")
    assert read(tmp_path / "own.safetensors") == {"a": 1}
    with pytest.raises(dvs.Error, match="not a PyTorch checkpoint"):
        read(FIXTURE)


@pytest.mark.skipif(torch.__version__ < "2.16", reason="it may still read the old format")
def test_a_checkpoint_in_the_old_format_is_refused_as_such(tmp_path):
    torch.save({"a": 1}, tmp_path / "old.pth", _use_new_zipfile_serialization=False)
    with pytest.raises(dvs.Error, match="zip format"):
        read(tmp_path / "old.pth")


@pytest.mark.parametrize(("histogram", "elements"), [([0, 2**32 + 1], ()), ([0, 1], (262,))])
def test_numbers_too_large_for_a_model_file_are_refused(histogram, elements):
    with pytest.raises(dvs.Error, match="at most"):
        encode(Description(None, (SDE, SDE), Published(), histogram, elements), [], [])


def test_a_model_file_of_format_1_opens_whole_and_no_part_of_it_does():
    content, model = FIXTURE.read_bytes(), dvs.load_model(FIXTURE)
    x, adj = (part[0] for part in dvs.prior(SDE, (1, 7, 3), dtype=np.float64))
    for found, expected in zip(
        model.network(x, adj), made_up_checkpoint(2)[1](x, adj), strict=True
    ):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4 * np.abs(expected).max())
    assert (model.max_nodes, model.elements, model.process[0]) == (7, (6, 7, 8), SDE)
    for length in [*range(1000), len(content) - 1]:
        with pytest.raises(dvs.Error, match="cut short"):
            dvs.Model(content[:length])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "dvs-heun", "evaluations": 20},
        {"scaffold": "C=O", "grid": "dvs", "solver": "s4"},
    ],
)
def test_a_sample_is_the_same_alone_in_any_batch_and_on_any_threads(options):
    model = pickle.loads(pickle.dumps(dvs.load_model()))
    runs = [
        dvs.sample(model, count, first_index=first, threads=threads, **options)
        for first, count, threads in [(5, 1, 1), (0, 37, 1), (3, 900, 3)]
    ]
    assert (
        len(
            {
                hashlib.sha256(run.adj[row]).digest()
                for run, row in zip(runs, (0, 5, 2), strict=True)
            }
        )
        == 1
    )


def test_the_bundled_model_makes_valid_molecules():
    result = dvs.sample(dvs.load_model(), 1000, trace=50, snapshot_times=[0.5])
    molecules, graphs = result.to_rdkit(), result.to_networkx()
    assert sum(molecule is not None for molecule in molecules) >= 970
    assert all(
        m is None or m.GetNumBonds() == g.number_of_edges()
        for m, g in zip(molecules, graphs, strict=True)
    )
    assert (result.trace["s"] == 0.5).any(1).all() and result.snapshots[1].any((0, 2, 3)).all()


def test_pooled_samples_depend_on_each_other():
    few, many = (dvs.sample(dvs.load_model(), count, pooled=True) for count in (2, 40))
    assert not np.array_equal(few.adj, many.adj[:2])
    assert dvs.sample(dvs.load_model(), 0).adj.shape == (0, 9, 9)
