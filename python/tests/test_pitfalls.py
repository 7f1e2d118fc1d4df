"""Problems on which samplers tend to go wrong, from Python and from the `dvs` command."""

import os
import pickle
import signal
from pathlib import Path

import dvs
import numpy as np
import pytest
import safetensors
import safetensors.numpy
from conftest import ROOT
from dvs import cli

MODEL = ROOT / "models/qm9.safetensors"
VP, VE = dvs.VP(0.1, 1, "clean"), dvs.VE(0.1, 1, "clean")
BROWNIAN, OU = dvs.Bridge(1, 0.5), dvs.Bridge(1, 0.5, 1)
GENERAL = ["euler", "heun", "heun-quiet-trial", "merged"]
both_widths = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def decay(x, s):
    return -x


def still(x, s):
    return np.zeros_like(x)


def guess(z):
    """At data that lie between 0 and 1."""
    return 0.5 + np.tanh(4 * z - 2) / 2


def guess_both(x, adj, s):
    return guess(x), guess(adj)


def never(*arguments):
    pytest.fail("the drift was called")


def assert_uncorrelated(series):
    correlations = np.corrcoef(series) - np.eye(len(series))
    assert np.abs(correlations).max() < 4.5 / np.sqrt(len(series[0]))


def assert_bounded(values, steps, top=1):
    assert np.isfinite(values).all(), steps
    assert steps < 5 or (values.min() > -3 and values.max() < top + 3), steps


def test_a_sample_is_the_same_in_any_order_and_padding():
    def fifth(indices, nodes):
        layout = {"indices": indices, "node_counts": [4 if k == 5 else nodes for k in indices]}
        start = dvs.prior(VP, (len(indices), nodes, 3), **layout)
        result = dvs.solve(
            lambda x, adj, s: (x / (1 + x * x), adj / (1 + adj * adj)),
            *start,
            process=VP,
            evaluations=12,
            corrector_steps=1,
            **layout,
        )
        row = indices.index(5)
        return result.x[row, :4].tobytes(), result.adj[row, :4, :4].tobytes()

    assert fifth([5], 4) == fifth(list(range(37)), 4) == fifth([8, 30, 5, 0], 7)


def test_seeds_neighbours_and_parts_share_no_noise():
    zeros, series = np.zeros((3, 50, 50)), []
    for seed in range(3):
        result = dvs.solve(
            lambda x, adj, s: (x, adj), zeros, zeros, schedule=1, steps=1, seed=seed, directed=True
        )
        series += [*result.x, *result.adj]
    assert_uncorrelated(np.reshape(series, (18, -1)))


@pytest.mark.parametrize("process", [VP, VE, BROWNIAN, OU])
def test_every_solver_is_bounded_on_very_few_steps_and_nodes(process):
    for_scores = [] if isinstance(process, dvs.Bridge) else ["reverse-diffusion", "s4", "averaged"]
    methods = [{"solver": solver} for solver in [*GENERAL, *for_scores]]
    start = dvs.prior(process, (2, 3, 2), node_counts=[2, 3])
    settings = {"process": process, "node_counts": [2, 3], "snr": 0.2, "scale_eps": 0.7}
    for method in [*methods, {"corrector_steps": 1}]:
        for steps in range(1, 41):
            result = dvs.solve(guess_both, *start, steps=steps, **settings, **method)
            assert_bounded(np.append(result.x, result.adj), steps)


@pytest.mark.parametrize(
    ("process", "solver"),
    [(process, solver) for process in (VP, VE) for solver in ("reverse-diffusion", "s4")]
    + [(process, solver) for process in (VP, VE, OU) for solver in GENERAL],
)
def test_a_denoised_end_does_not_depend_on_the_last_draw(process, solver):
    def end(last, denoise=None):
        early = iter([0.3] * (4 if "heun" in solver else 2))  # the first two steps' stages
        return dvs.solve(
            lambda x, s: guess(x),
            0.25,
            process=process,
            solver=solver,
            times=[0.3, 0.6],
            noise=lambda s: next(early, last),
            denoise=denoise,
        ).x

    assert end(1.0) == end(-2.0) and end(1.0, denoise=False) != end(-2.0, denoise=False)


@both_widths
@pytest.mark.parametrize("eps_bound", [None, 0])
def test_a_thousandth_takes_a_thousand_steps_with_no_sliver(dtype, eps_bound):
    (progress,) = dvs.solve(
        decay, np.ones(1, dtype), schedule=1, dt_min=1e-3, dt_max=1e-3, eps_bound=eps_bound
    ).progress
    assert (progress["steps"], progress["s"]) == (1000, 1) and progress["shortest"] > 0.999e-3


@pytest.mark.parametrize("length", [1e-11, 1e6])
def test_the_length_of_the_span_changes_nothing(length):
    def over(span, **options):
        options |= {"schedule": 0.5 / span**0.5, "span": (0, span)}
        return dvs.solve(lambda x, s: -8 * x / span, np.ones(20), **options)

    unit, scaled = over(1), over(length)
    assert scaled.steps == unit.steps
    np.testing.assert_allclose(scaled.x, unit.x, rtol=0, atol=1e-7)
    with pytest.raises(dvs.Error, match="eps_bound"):
        over(length, eps_bound=2 * length)


@pytest.mark.parametrize(("rate", "copies"), [(10, 1000), (1000, 16), (5000, 4)])
def test_stiff_problems_keep_their_variance_with_defaults(rate, copies):
    """The mean over the copies and the span's second half has a standard error of about 2%."""
    seen = []
    dvs.solve(lambda x, s: (seen.append((s, x @ x)), -rate * x)[1], np.zeros(copies), schedule=1)
    s, squares = np.array([one for one in seen if one[0] > 0.5]).T
    variance = np.average(squares[1:], weights=np.diff(s)) / copies
    assert variance == pytest.approx(1 / (2 * rate), rel=0.1)


@both_widths
def test_a_fast_decay_on_a_short_span_is_right_with_defaults(dtype):
    result = dvs.solve(lambda x, s: -5000 * x, np.ones(1, dtype), schedule=0, span=(0, 1e-3))
    assert result.x[0] == pytest.approx(np.exp(-5), rel=0.01)


def test_consecutive_spans_and_lone_steps_never_replay_their_noise():
    spans = steps = zeros = np.zeros(10_000)
    streams = dvs.Streams()
    for k in range(100):
        spans = dvs.solve(still, spans, schedule=3, steps=2, span=(k / 50, (k + 1) / 50)).x
        steps = dvs.step(steps, None, zeros, k / 50, 0.02, dvs.Linear(3, 3), streams)
    assert [spans.var(), steps.var()] == pytest.approx([3**2 * 2] * 2, rel=0.06)


@pytest.mark.parametrize("control", [{}, {"dt_min": 0.13, "dt_max": 0.13}, {"times": [0, 0.69, 2]}])
@pytest.mark.parametrize(("end", "kind"), [(0.7, {"schedule": 1}), (1, {"process": OU})])
def test_the_model_is_only_asked_inside_the_span(control, end, kind):
    asked, options = [], {"solver": "heun", "span": (0.1, end)} | kind | control
    dvs.solve(lambda x, s: (asked.append(s), guess(x))[1], np.zeros(3), **options)
    assert min(asked) == 0.1 and max(asked) <= end


def test_a_stalled_clock_and_a_step_limit_are_errors():
    with pytest.raises(dvs.Error, match="clock"):
        dvs.solve(decay, 0.0, schedule=1, span=(1e16, 1e16 + 10), dt_min=1e-3, dt_max=1e-3)
    with pytest.raises(dvs.Error, match="max_steps"):
        dvs.solve(decay, 0.0, schedule=1, steps=10, max_steps=9)
    with pytest.raises(dvs.Error, match="max_steps"):
        dvs.sample(dvs.load_model(), 2, steps=10, max_steps=9)
    assert dvs.solve(decay, 0.0, schedule=1, steps=10, max_steps=10).steps == 10


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_an_output_that_is_not_finite_stops_at_once_with_the_last_good_state(bad):
    states = []

    def drift(x, s):
        states.append(x.copy())
        return np.array([1, bad if len(states) == 3 else 1])

    with pytest.raises(dvs.Error) as caught:
        dvs.solve(drift, np.ones(2), schedule=1, steps=8, grid="uniform")
    assert (caught.value.graph, caught.value.time, len(states)) == (0, pytest.approx(0.25), 3)
    assert np.array_equal(caught.value.result.x, states[2])


def test_drifts_whose_squares_overflow_give_dt_min_and_then_recover():
    values = iter([0, 1e30])
    result = dvs.solve(
        lambda x, s: np.full_like(x, next(values, 0)),
        np.zeros(4, np.float32),
        schedule=1,
        dt_min=2e-4,
        dt_max=5e-3,
        gamma=0.2,
        trace=100,
    )
    assert result.trace["dt"][0, [1, 99]] == pytest.approx([2e-4, 5e-3])
    np.testing.assert_allclose(result.x, 1e30 * 2e-4, rtol=1e-5)


@pytest.mark.parametrize(("counts", "nodes"), [([0, 1, 2], 2), ([], 4), ([0, 0], 0)])
@pytest.mark.parametrize(
    ("value", "options"),
    [
        (3, {"schedule": 1}),
        (3, {"schedule": 0}),
        (0, {"schedule": 0}),
        (0, {"process": dvs.VE(0.1, 1, "score"), "corrector_steps": 1}),
    ],
)
def test_degenerate_problems_end_in_a_bounded_number_of_steps(counts, nodes, value, options):
    x, adj = np.zeros((len(counts), nodes, 1)), np.zeros((len(counts), nodes, nodes))
    result = dvs.solve(lambda *_: (x + value, adj + value), x, adj, node_counts=counts, **options)
    assert (result.x.shape, result.adj.shape) == (x.shape, adj.shape)
    # A drift that never varies needs no more steps than dt_base gives.
    assert np.isfinite(np.append(result.x, result.adj)).all() and (result.steps <= 1000).all()
    if options == {"schedule": 0}:
        assert result.x.sum() == pytest.approx(value * sum(counts), rel=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dt_min": 0.2, "dt_max": 0.1}, "dt_min"),
        ({"schedule": None, "process": dvs.VE(2, 1, "score")}, "sigma"),
        ({"adj0": np.eye(3) * [1, 0, 0]}, "diagonal"),
        ({"adj0": 1 - np.eye(3)}, "adj: padding"),
    ],
)
def test_bad_input_is_refused_before_the_first_call(changes, message):
    good = {"x0": np.zeros((3, 1)), "adj0": np.zeros((3, 3)), "node_counts": 2, "schedule": 1}
    with pytest.raises(dvs.Error, match=message):
        dvs.solve(never, **good | changes)


@pytest.fixture
def main(tmp_path, monkeypatch):
    """Runs `dvs` in this process, which saves starting Python for each of many short runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda line: cli.main(line.split())


@pytest.fixture
def sample(main):
    def arrays(line):
        main(f"sample --out s.npz --threads 1 {line}")
        with np.load("s.npz") as file:
            return dict(file)

    return arrays


@pytest.fixture
def refusal(main, tmp_path):
    """The one line with which a command fails, having written nothing."""

    def message(line):
        before = set(tmp_path.iterdir())
        with pytest.raises(SystemExit) as caught:
            main(line)
        assert set(tmp_path.iterdir()) == before and "\n" not in caught.value.code
        return caught.value.code

    return message


def changed_model(weights=np.copy, metadata=None):
    with safetensors.safe_open(MODEL, "np") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}
        tensors |= {name: weights(tensors[name]) for name in ("x.parameters", "adj.parameters")}
        return safetensors.numpy.save(tensors, file.metadata() | (metadata or {}))


@pytest.fixture
def zero_score(tmp_path):
    """The arguments for a model whose samples are nothing but noise."""
    scores = {"x.prediction": "score", "adj.prediction": "score"}
    (tmp_path / "zero").write_bytes(changed_model(np.zeros_like, scores))
    return "--model zero"


def test_the_command_gives_a_sample_the_same_bits_in_any_batch_and_padding(sample):
    batch = sample("-n 37")
    for index in (5, batch["node_counts"].argmin()):
        n = batch["node_counts"][index]
        for size in ("", f"--nodes {n}"):
            alone = sample(f"-n 1 --first-index {index} {size}")
            assert alone["x"][0, :n].tobytes() == batch["x"][index, :n].tobytes()
            assert alone["adj"][0, :n, :n].tobytes() == batch["adj"][index, :n, :n].tobytes()
    assert alone["adj"].shape[1] < batch["adj"].shape[1]


def test_the_commands_seeds_neighbours_and_parts_share_no_noise(sample, zero_score):
    series, (rows, columns) = [], np.triu_indices(50, 1)
    for seed in range(3):
        saved = sample(f"{zero_score} -n 3 --nodes 50 --steps 2 --seed {seed}")
        series += [*saved["x"].reshape(3, 200), *saved["adj"][:, rows[:200], columns[:200]]]
    assert_uncorrelated(series)


@pytest.mark.parametrize("method", ["fast", "published", "dvs-euler", "dvs-heun"])
def test_the_commands_methods_are_bounded_on_very_few_steps_and_nodes(sample, method):
    for steps in range(1, 41):
        saved = sample(f"-n 4 --method {method} --steps {steps} --nodes {2 + steps % 2}")
        assert_bounded(saved["x"], steps)
        assert_bounded(saved["adj"], steps, top=3)  # bond orders


def test_the_command_takes_a_thousand_steps_with_no_sliver(sample):
    saved = sample("-n 1 --nodes 2 --steps 1000 --grid uniform --solver euler --corrector none")
    assert saved["evaluations"].tolist() == [1000]


@pytest.mark.parametrize(("count", "nodes"), [(0, 3), (2, 0), (2, 1), (2, 3)])
@pytest.mark.parametrize("method", ["fast", "dvs-euler"])
def test_the_command_ends_on_degenerate_problems(sample, zero_score, method, count, nodes):
    saved = sample(f"{zero_score} --method {method} -n {count} --nodes {nodes}")
    assert saved["node_counts"].tolist() == [nodes] * count and (saved["evaluations"] <= 2000).all()
    assert np.isfinite(np.append(saved["x"], saved["adj"])).all()


def test_the_command_names_the_graph_and_time_at_which_a_network_overflows(refusal):
    Path("huge").write_bytes(changed_model(lambda weights: np.full_like(weights, 3e38)))
    message = refusal("sample --model huge --out s.npz")
    assert "graph 0 at s = 0:" in message and "infinity" in message


@pytest.mark.parametrize("value", ["-1", "nan"])
@pytest.mark.parametrize("flag", ["--snr", "--scale-eps", "--gamma", "--kappa-ref"])
def test_the_command_refuses_a_negative_or_nan_option_by_name(refusal, flag, value):
    assert flag in refusal(f"sample --out s.npz --method dvs-euler {flag} {value}")


@pytest.mark.parametrize("flag", ["--solver", "--grid", "--instruction-set", "--preset"])
def test_the_command_refuses_an_unknown_choice_by_name(refusal, flag):
    assert flag in refusal(f"sample --out s.npz {flag} odd")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: MODEL.read_bytes()[:-1], "cut short"),
        (lambda: changed_model(lambda weights: weights[1:]), "shapes"),
        (lambda: changed_model(lambda weights: weights * np.nan), "NaN"),
        (lambda: changed_model(metadata={"version": "2"}), "newer"),
    ],
)
def test_the_command_refuses_a_bad_model_file_with_its_cause(refusal, content, cause):
    Path("bad").write_bytes(content())
    assert cause in refusal("sample --model bad --out s.npz") and cause in refusal("info bad")


def test_the_command_runs_no_code_from_a_pickle(refusal):
    class Runs:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    Path("bad.pth").write_bytes(pickle.dumps(Runs(), protocol=2))
    assert "dvs import" in refusal("sample --model bad.pth")
    assert "run code" in refusal("import bad.pth m --node-counts 5")
