"""A driven pendulum's fit beside SciPy's `least_squares` round `solve_ivp`."""

import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from chain import Array
from measuring import beside, row, table
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

MODEL = """params { l = 0.85, c = 0.2 }, T = l^2*dot(phi)^2/2, V = -9.81*l*cos(phi)
force phi = sin(2*t) - c*dot(phi), initial { phi = 1 }"""
TIMES = np.linspace(0, 10, 500)


def swing(values: Array) -> Array:
    length, damping, start = values

    def rate(t: float, x: Array) -> tuple[float, float]:
        return x[1], (math.sin(2 * t) - damping * x[1] - 9.81 * length * math.sin(x[0])) / length**2

    return np.array(solve_ivp(rate, (0, 10), [start, 0], "DOP853", TIMES, rtol=1e-9, atol=1e-9).y[0])


def compare() -> None:
    measured = swing(np.array([0.8, 0.25, 1.1])) + 0.02 * np.random.default_rng(1).normal(size=len(TIMES))
    own, peer = [], []
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.csv")
        np.savetxt(log, np.c_[TIMES, measured], delimiter=",", header="t,phi", comments="")
        for _ in range(15):
            start = time.perf_counter()
            answer = subprocess.check_output([sys.argv[2], "fit", "-e", MODEL, log, "--fit=l,c,phi", "--json"])
            middle = time.perf_counter()
            theirs = least_squares(lambda values: swing(values) - measured, [0.85, 0.2, 1]).x
            own.append(middle - start)
            peer.append(time.perf_counter() - middle)
    np.testing.assert_allclose(list(json.loads(answer)["values"].values()), theirs, rtol=1e-5)
    table("A fit of three values to 500 measurements, ms", "the whole command", "SciPy")
    row(min(own) * 1e3, beside(min(peer), min(own), 1e-3))
