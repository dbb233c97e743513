"""Sweeps, here and through executors."""

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import lagrangian as lg
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from lagrangian import _model
from numpy.testing import assert_allclose

CHAOS = {"theta1": np.linspace(-3, 3, 40), "theta2": np.linspace(-3, 3, 25)}


def assert_identical(ends, expected):
    assert list(ends) == list(expected) and ends.warnings == expected.warnings
    assert np.array_equal(ends.status, expected.status)
    for name in ends.keys() - {"status"}:
        assert ends[name].tobytes() == expected[name].tobytes(), name


def derivations():
    return _model._derived.cache_info().misses


def test_arrays_have_the_grids_shape(spring):
    amplitudes, stiffnesses = np.linspace(0, 3, 1000), np.array([1, 2])
    ends = spring.sweep({"x": amplitudes, "k": stiffnesses}, 10, params={"m": 4})
    assert ends["x"].shape == ends.shape == (1000, 2)
    assert_allclose(ends["x"], np.outer(amplitudes, np.cos(10 * np.sqrt(stiffnesses / 4))), atol=1e-8)
    table = ends.to_pandas()
    assert list(table) == ["x_start", "k", "t", "x", "x_dot", "status"]
    assert list(table.loc[1999, ["x_start", "k", "t", "status"]]) == [3, 2, 10, "ok"]


def test_stops_and_failures_are_marked():
    model = lg.Model("T = dot(x)^2/2, V = -x^4/2, stop back: x = -1")
    with pytest.warns(lg.LagrangeWarning, match="1 of 3 runs ended early"):
        ends = model.sweep({"dot(x)": [-1, 0, 1]}, 100)
    assert list(ends.status[:2]) == ["stopped: back", "ok"] and list(ends.failed) == [False, False, True]


def test_threads_and_their_number_change_no_bit():
    model = lg.example("double_pendulum")
    local = model.sweep(CHAOS, 5)
    assert_identical(model.sweep(CHAOS, 5, threads=1), local)
    with ThreadPoolExecutor(3) as executor:
        assert_identical(model.sweep(CHAOS, 5, executor=executor), local)
        assert_identical(model.sweep({"theta1": [1]}, 5, executor=executor), model.sweep({"theta1": [1]}, 5))


@pytest.mark.filterwarnings("ignore::lagrangian.errors.LagrangeWarning")
def test_warnings_of_blocks_add_up():
    model = lg.example("double_pendulum")
    local = model.sweep(CHAOS, 50, tol=0.05)
    assert "with a warning" in local.warnings[0]
    with ThreadPoolExecutor(2) as executor:
        assert_identical(model.sweep(CHAOS, 50, tol=0.05, executor=executor), local)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_process_derives_the_model_once(method):
    model = lg.example("double_pendulum", params={"g": 3.21})
    local = model.sweep(CHAOS, 5)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as executor:
        before = executor.submit(derivations).result()
        assert_identical(model.sweep(CHAOS, 5, executor=executor), local)
        assert executor.submit(derivations).result() == before + 1


def test_a_dask_cluster_gives_the_same_bits_even_if_a_worker_is_killed():
    model = lg.example("double_pendulum")
    local = model.sweep(CHAOS, 200)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        assert_identical(model.sweep(CHAOS, 200, executor=client.get_executor()), local)
        victims = list(client.run(os.getpid).values())[:1]
        killed_at = []

        def kill_half_way(share):
            if share >= 0.4 and victims:
                os.kill(victims.pop(), signal.SIGKILL)
                killed_at.append(share)

        executor = client.get_executor(pure=False)
        assert_identical(model.sweep(CHAOS, 200, executor=executor, progress=kill_half_way), local)
        assert killed_at[0] < 0.7
