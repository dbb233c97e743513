"""Sweeps with measures: their cost, and Mathieu's stability chart beside heyoka."""

import math
from functools import partial

import chain
import models
import numpy as np
from chain import Array
from measuring import MODELS, at_error, beside, ours, row, table

NO_ROWS = np.empty((0, 0))


def sweep(model: str, until: float, tolerance: float, *axes: str) -> tuple[float, Array]:
    return ours(NO_ROWS, "sweep", MODELS / f"{model}.lag", until, tolerance, *axes)


def measures() -> None:
    table("A sweep of 1,024 runs to t = 10 on one thread, ms", "model", "without measures", "with three")
    for model, *axes in ("chain", "theta1=-3:3:32", "theta2=-3:3:32"), ("car", "c=500:3000:32", "w=3:30:32"):
        pairs = [[sweep(name, 10, 1e-10, *axes)[0] for name in (model, f"measured_{model}")] for _ in range(5)]
        plain, measured = np.min(pairs, axis=0)
        row(model, plain * 1e3, beside(measured, plain, 1e-3))


def heyoka_chart(points: Array, tolerance: float, lanes: int) -> tuple[float, Array]:
    """The time is without that of Python's loop, which is found from runs of no length."""
    hy = models.load_heyoka()
    x, y, vx, vy = hy.make_vars("x", "y", "vx", "vy")
    stiffness = hy.par[0] - 2 * hy.par[1] * hy.cos(2 * hy.time)
    system = [(x, vx), (y, vy), (vx, -stiffness * x), (vy, -stiffness * y)]
    taylor = hy.taylor_adaptive_batch(system, np.zeros((4, lanes)), tol=tolerance)
    state, values, start = taylor.state, taylor.pars.T, np.outer([1.0, 0, 0, 1], np.ones(lanes))

    def chart(until: float) -> Array:
        ends = np.empty((len(points) // lanes, 4, lanes))
        for end, group in zip(ends, points.reshape(-1, lanes, 2)):
            state[:], values[:] = start, group
            taylor.set_time(0.0)
            taylor.propagate_until(until)
            end[:] = state
        return np.ravel(ends[:, 0] + ends[:, 3])

    (traces, whole, _), (_, loop, _) = (chain.best_of(partial(chart, until)) for until in (math.pi, 0.0))
    return whole - loop, traces


def mathieu() -> None:
    points = np.array([(a, q) for a in np.linspace(-2, 10, 200) for q in np.linspace(0, 5, 200)])
    exact = heyoka_chart(points, 1e-18, 4)[1]

    def error(traces: Array) -> float:
        return float(np.median(np.abs(traces - exact) / (1 + np.abs(exact))))

    runs = [sweep("mathieu", math.pi, tolerance, "a=-2:10:200", "q=0:5:200") for tolerance in np.logspace(-8, -12, 5)]
    own = at_error([(error(ends[:, -1]), seconds) for seconds, ends in runs], 1e-10)
    table(
        "Mathieu's chart of 200 × 200 on one thread, at a median error of 1e-10, ms",
        "lagrange",
        "heyoka-x4",
        "heyoka-x8",
    )
    charts = [[heyoka_chart(points, tolerance, lanes) for tolerance in np.logspace(-7, -11, 5)] for lanes in (4, 8)]
    peers = [at_error([(error(traces), seconds) for seconds, traces in curve], 1e-10) for curve in charts]
    row(own * 1e3, *(beside(peer, own, 1e-3) for peer in peers))
