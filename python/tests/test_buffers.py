"""What crosses ctypes: addresses, lengths and integers."""

import copy
import pickle

import dvs
import numpy as np
import pytest

SDE = dvs.VP(0.1, 1, "noise")


def test_an_array_of_no_dimensions_serves_as_a_number():
    three, drift = np.array(3), np.ones((2, 2))
    assert len(dvs.load_model().node_counts(three)) == 3
    assert len(dvs.draw_node_counts([0, 1], three)) == 3
    assert dvs.Streams(three).normal(three).shape == (3, 3)
    found, expected = (
        dvs.variation(drift, None, 2 * drift, g) for g in (SDE.g(0.3), float(SDE.g(0.3)))
    )
    assert np.array_equal(found, expected)


def test_large_integers_neither_round_nor_wrap():
    for index in (2**63 + 1, 2**64 - 1):
        listed = dvs.prior(SDE, (2, 2, 1), indices=[1, index])[0]
        assert np.array_equal(listed[1:], dvs.prior(SDE, (1, 2, 1), first_index=index)[0])
    with pytest.raises(dvs.Error, match="at most"):
        dvs.prior(SDE, (1, 2, 1), indices=np.array([2.0**64]))
    with pytest.raises(dvs.Error, match="at most"):
        dvs.draw_node_counts(np.float32([1, 2**32]), 3)


@pytest.mark.parametrize("stride", [2, -1])
def test_streams_may_be_given_strided_states(stride):
    def stepped(streams):
        x = np.zeros((len(streams.states), 3, 2))
        return dvs.step(x, None, x, 0, 0.1, dvs.Linear(1, 1), streams)

    streams = dvs.Streams(4)
    streams.states = streams.states[::stride]
    assert np.array_equal(stepped(streams), stepped(dvs.Streams(4))[::stride])


def test_assigning_the_state_edits_the_run():
    run = dvs.Sampler([1.0, 2.0], schedule=0, steps=2)
    run.x = run.x + 1
    run.x *= 2
    assert run.run(lambda x, s: 0 * x).x.tolist() == [4, 6]
    for name in ("x", "adj"):
        with pytest.raises(dvs.Error, match=name):
            setattr(run, name, [1.0])


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_sampler_is_not_copied(duplicate):
    with pytest.raises(dvs.Error, match="save and restore"):
        duplicate(dvs.Sampler([1.0], schedule=0))


def test_a_saved_run_is_measured_in_bytes():
    run = dvs.Sampler([1.0], schedule=0)
    run.restore(np.frombuffer(run.save(), np.uint32))
    with pytest.raises(dvs.Error, match="cut short"):
        run.restore(np.empty((len(run.save()), 0)))


def test_an_output_may_have_any_layout():
    x = np.linspace(0, 1, 5000)

    def unaligned(z):
        return np.frombuffer(b"." + z.tobytes(), z.dtype, offset=1)

    ends = [
        dvs.solve(lambda z, s, lay=lay: lay(-z), x, schedule=1, steps=2).x
        for lay in (np.copy, unaligned, lambda z: z.astype(">f8"), lambda z: z.repeat(2)[::2])
    ]
    assert all(np.array_equal(end, ends[0]) for end in ends)
