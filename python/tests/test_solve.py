"""`solve` and the other calls that take the caller's arrays."""

import subprocess
import sys

import dvs
import numpy as np
import pytest
import torch
from conftest import ROOT

X, ADJ = dvs.prior(dvs.Linear(0, 0), (3, 70, 2), node_counts=[70, 2, 9], dtype=np.float64)


def decay(x, adj, s):
    return -x, -adj


def solve(drift=decay, x=X, adj=ADJ, **changes):
    return dvs.solve(
        drift, x, adj, **{"schedule": 0.5, "steps": 5, "node_counts": [70, 2, 9]} | changes
    )


def same(a, b):
    return np.array_equal(a.x, b.x) and np.array_equal(a.adj, b.adj)


@pytest.mark.parametrize("shape", [(), (4,), (4, 2), (3, 4, 2)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_plain_sde_keeps_its_shape_and_type(shape, dtype):
    start, clocks = np.ones(shape, dtype), []
    result = dvs.solve(
        lambda x, s: (clocks.append(s), -x)[1], start, schedule=0, solver="heun", span=(0, 2)
    )
    assert (result.x.shape, result.x.dtype, result.adj) == (shape, dtype, None)
    assert np.shape(clocks[0]) == shape[:1] * (len(shape) == 3) and (start == 1).all()
    np.testing.assert_allclose(result.x, np.exp(-2), rtol=1e-4)


def test_awkward_arrays_give_the_result_of_clean_ones():
    x, adj = X.round(), ADJ.round()
    clean, frozen = solve(x=x, adj=adj), x.copy()
    frozen.flags.writeable = False
    for other in [
        (np.asfortranarray(x), adj.transpose(0, 2, 1)),
        (np.repeat(x, 2, 2)[..., ::2], adj.astype(">f8")),
        (frozen, adj.astype(np.float32)),
        (x.astype(int), adj.astype(np.int8)),
        (x.tolist(), adj),
        (torch.tensor(x, requires_grad=True), torch.tensor(adj)),
    ]:
        assert same(solve(decay, *other), clean)


def test_awkward_outputs_give_the_result_of_clean_ones():
    buffers = np.empty_like(X), np.empty_like(ADJ)
    clean = solve(lambda x, adj, s: (x.copy(), adj.copy()), solver="heun")
    for drift in [
        lambda x, adj, s: (x, adj),
        lambda x, adj, s: (np.positive(x, buffers[0]), np.positive(adj, buffers[1])),
        lambda x, adj, s: [x.tolist(), adj.copy().transpose(0, 2, 1)],
        lambda x, adj, s: (torch.tensor(x), np.triu(adj, 1) + np.tril(np.full_like(adj, np.nan))),
        dvs.from_torch(lambda x, adj, s: (x, adj)),
    ]:
        assert same(solve(drift, solver="heun"), clean)


def test_a_torch_model_is_evaluated_without_dropout():
    class Model(torch.nn.Dropout):
        def forward(self, x, adj, s):
            return super().forward(-x), -adj

    model = Model()
    assert same(solve(dvs.from_torch(model)), solve()) and model.training


def test_a_failed_run_stays_failed_and_finite():
    start = np.zeros(4, np.float32)
    for loud in ({"factors": 1e15}, {"noise": lambda s: np.full(4, 1e15)}):
        run = dvs.Sampler(start, schedule=1e25, steps=1, **loud)
        for _ in range(2):
            with pytest.raises(dvs.Error, match="overflows"):
                run.run(lambda x, s: x)
        assert not run.x.any()


def test_a_restore_that_is_refused_changes_nothing():
    done, later = (
        dvs.Sampler([5.0], process=dvs.VP(0.1, 1, "score"), steps=2, span=(0, end))
        for end in (None, 1)
    )
    done.run(lambda x, s: -x)
    with pytest.raises(dvs.Error, match="denoised"):
        later.restore(done.save())
    assert (later.x[0], later.s) == (5, 0)


def test_the_state_stays_symmetric_and_masked():
    random = np.random.default_rng(0)
    result = solve(lambda x, adj, s: (random.random(x.shape), random.random(adj.shape)))
    assert (
        np.array_equal(result.adj, result.adj.transpose(0, 2, 1))
        and not result.adj.diagonal(0, 1, 2).any()
    )
    assert not result.x[1, 2:].any() and not result.adj[1, 2:].any()


@pytest.mark.parametrize("thrown", [KeyboardInterrupt, ZeroDivisionError])
def test_an_exception_on_call_3_has_no_call_4(thrown):
    calls = []

    def drift(x, adj, s):
        calls.append(s)
        if len(calls) == 3:
            raise thrown
        return x, adj

    with pytest.raises(thrown):
        solve(drift)
    assert len(calls) == 3


def test_a_failed_graph_is_named_and_the_others_are_kept():
    with pytest.raises(dvs.Error, match=r"graph 2 at s = 0\.4: NaN") as caught:
        solve(
            lambda x, adj, s: (np.where((s > 0.3) & (np.arange(3) == 2), np.nan, -x.T).T, -adj),
            grid="uniform",
        )
    assert np.array_equal(caught.value.result.x[:2], solve(grid="uniform").x[:2])
    assert (
        caught.value.result.steps.tolist() == [5, 5, 2] and np.isfinite(caught.value.result.x).all()
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"drift": lambda x, adj, s: (x[0], adj)}, r"\(70, 2\).*\(3, 70, 2\)"),
        ({"drift": lambda x, adj, s: (1.0, adj)}, r"\(\).*\(3, 70, 2\)"),
        ({"drift": lambda x, adj, s: x}, "pair"),
        ({"drift": lambda x, adj, s: (x * 1j, adj)}, "real"),
        ({"adj": np.triu(ADJ)}, "symmetric"),
        ({"x": X + 1}, "padding"),
        ({"adj": ADJ[:2]}, "shapes"),
        ({"node_counts": [71, 2, 9]}, "node_counts"),
        ({"node_counts": [70, 2, 9 + 2**32]}, "node_counts"),
        ({"span": (1, 0)}, "end"),
        ({"seed": -1}, "seed"),
        ({"steps": 2.5}, "steps"),
        ({"steps": 0}, "steps"),
        ({"gamma": float("nan")}, "gamma"),
        ({"kappa_ref": 2}, "kappa_ref"),
        ({"evaluations": 9}, "one of the two"),
        ({"solver": "rk4"}, "solver: must be one of euler"),
        ({"sovler": "heun"}, "sovler"),
        ({"grid": "odd"}, "grid"),
        ({"schedule": None}, "schedule"),
        ({"schedule": -1}, "schedule"),
        ({"schedule": None, "process": "vp"}, "process"),
        ({"trace": True}, "trace"),
        ({"x": [[1], []]}, "x: not an array"),
        ({"schedule": lambda s: s[:2]}, "schedule"),
        ({"preset": "gdss/grid", "steps": None}, "gamma"),
        ({"active": [(0.6, 0.5)]}, "active"),
        ({"factors": (None, np.triu(ADJ**2))}, "symmetric"),
        ({"held": (np.inf, None)}, "held"),
    ],
)
def test_bad_input_is_refused_by_name(changes, message):
    with pytest.raises(ValueError, match=message):
        solve(**changes)


def test_every_kind_of_schedule_gives_the_same_g():
    built_in = solve(schedule=(dvs.Linear(0.25, 0.75), 0.5), grid="quadratic")
    assert same(
        solve(schedule=(lambda s: 0.25 + 0.5 * s, lambda s: 0.5), grid="quadratic"), built_in
    )
    assert same(
        solve(schedule=(dvs.Polynomial(0.25, 0.75, 1), 1), factors=(None, 0.5), grid=2), built_in
    )


def test_a_run_is_paused_saved_and_finished_by_another_process(tmp_path):
    make = "dvs.Sampler([1.0, 2.0], schedule=0.5, solver='heun', seed=3)"
    paused = eval(make)
    assert paused.run(lambda x, s: -x, hook=lambda run: run.s > 0.4).progress["s"] < 0.5
    (tmp_path / "run").write_bytes(paused.save())
    rest = f"import dvs; run = {make}; run.restore(open({str(tmp_path / 'run')!r}, 'rb').read())"
    rest += "; print(run.run(lambda x, s: -x).x.tobytes().hex())"
    printed = subprocess.check_output([sys.executable, "-c", rest], cwd=ROOT / "python", text=True)
    assert printed.strip() == eval(make).run(lambda x, s: -x).x.tobytes().hex()


def test_snapshots_a_trace_and_a_later_end():
    run = dvs.Sampler(np.zeros(2), schedule=0, times=[0.5, 1.5], snapshot_times=[0.25], trace=9)
    run.run(lambda x, s: np.ones(2))
    run.extend(2)
    result = run.run(lambda x, s: np.ones(2))
    assert result.trace["s"][0, :6].tolist() == [0.25, 0.5, 1, 1.5, 2, 0]
    assert (result.snapshots[0] == 0.25).all() and (result.x == 2).all()


def test_the_lone_pieces_make_the_samplers_run():
    settings = {"preset": "grum/planar", "span": (0.45, 0.6)}
    controller, streams, x, s, previous = (
        dvs.Controller(**settings),
        dvs.Streams(),
        np.ones(3),
        0.45,
        np.zeros(3),
    )
    while (end := controller.next(s, dvs.variation(-x, None, previous, 1e-3)[0])) > s:
        previous, trial = -x, dvs.step(x, None, -x, s, end - s, dvs.Linear(0, 0), streams)
        x, s = dvs.heun_correct(trial, None, previous, -trial, end - s), end
    whole = dvs.solve(
        lambda x, s: -x,
        np.ones(3),
        schedule=1e-3,
        noise=lambda s: np.zeros(3),
        solver="heun",
        gamma=0.31,
        **settings,
    )
    assert controller.memory.steps == whole.steps[0]
    np.testing.assert_allclose(x, whole.x, rtol=1e-12)
    assert abs(dvs.Streams(2).normal(20_000).std() - 1) < 0.02
    assert dvs.draw_node_counts([0, 0, 0, 4], 2).tolist() == [3, 3]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("nodes", [5, 9, 17])
def test_small_graphs_have_the_same_bits_on_every_instruction_set(nodes, dtype):
    """The release build unrolls their rows, and the Rust tests' build does not."""
    counts = np.arange(nodes + 1)
    x, adj = dvs.prior(dvs.Linear(0, 0), (len(counts), nodes, 3), node_counts=counts, dtype=dtype)
    first, *rest = (
        dvs.solve(decay, x, adj, schedule=0.5, node_counts=counts, seed=0, instruction_set=name)
        for name in dvs.instruction_sets()
    )
    for other in rest:
        assert first.x.tobytes() == other.x.tobytes() and first.adj.tobytes() == other.adj.tobytes()
    assert not np.array_equal(first.adj, adj)
