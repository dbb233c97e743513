"""The Python package beside SymPy's own way, and beside the Rust library and the command that it wraps."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import chain
import lagrangian as lg
import numpy as np
import sympy
from chain import Array
from measuring import CHAIN, Curve, at_error, beside, ours, row, table
from scipy.integrate import solve_ivp
from sympy.core.cache import clear_cache
from sympy.physics.mechanics import LagrangesMethod, dynamicsymbols

LINKS, END = 5, 10.0
#: From the other workloads' start the chain is so chaotic that no tolerance leaves a digit at the end.
START = chain.initial_state(LINKS) / 4
ERROR = 1e-8
TOLERANCES, OF_THE_REFERENCE = np.logspace(-7, -12, 6), 3e-14


def symbolic_chain() -> tuple[Any, list[Any], list[Any]]:
    """Its Lagrangian, coordinates and parameters."""
    q = list(dynamicsymbols(f"theta1:{LINKS + 1}"))
    p = list(sympy.symbols(f"m1:{LINKS + 1} l1:{LINKS + 1} g"))
    return chain.lagrangian(sympy, q, [angle.diff() for angle in q], p), q, p


def with_lagrange(lagrangian: Any, q: list[Any], p: list[Any], tolerance: float) -> Array:
    model = lg.Model.from_sympy(lagrangian, q, params=dict(zip(p, chain.parameters(LINKS))))
    return model.simulate(END, START, tol=tolerance).y[:, -1]


def with_lagranges_method(lagrangian: Any, q: list[Any], p: list[Any]) -> Callable[[float], Array]:
    """What then integrates at a tolerance."""
    method = LagrangesMethod(lagrangian, q)
    method.form_lagranges_equations()
    arguments, values = [[*q, *(angle.diff() for angle in q)], p], chain.parameters(LINKS).tolist()
    # For single numbers, `math` is much faster than NumPy.
    parts = sympy.lambdify(arguments, [method.mass_matrix.tolist(), list(method.forcing)], "math", cse=True)

    def rate(_: float, y: Array) -> Array:
        return np.concatenate([y[LINKS:], np.linalg.solve(*parts(y.tolist(), values))])

    return lambda tolerance: solve_ivp(rate, (0, END), START, "DOP853", rtol=tolerance, atol=tolerance).y[:, -1]


def curve(run: Callable[[float], Array], reference: Array) -> Curve:
    timed = (chain.best_of(partial(run, tolerance)) for tolerance in TOLERANCES)
    return [(float(np.max(np.abs(end - reference))), seconds) for end, seconds, _ in timed]


def from_sympy() -> None:
    title = f"From SymPy's expressions to {END:g} s of a {LINKS}-link chain, at an error of {ERROR:g}, ms"
    table(title, "lagrange", "LagrangesMethod and lambdify", "solve_ivp", "both")
    system = symbolic_chain()
    derived = []
    for _ in range(3):
        clear_cache()
        derived.append(chain.best_of(partial(with_lagranges_method, *system), budget_s=1e-9))
    solve, deriving, _ = min(derived, key=lambda timed: timed[1])
    reference = solve(OF_THE_REFERENCE)
    own, solving = (at_error(curve(run, reference), ERROR) for run in (partial(with_lagrange, *system), solve))
    row(own * 1e3, f"{deriving * 1e3:.4g}", f"{solving * 1e3:.4g}", beside(deriving + solving, own, 1e-3))


def right_side() -> None:
    table("One call of `rhs` from Python, ns", "links", "the evaluation in Rust", "`rhs`", "difference")
    for n in (2, 5, 10):
        states, rhs = chain.sample_states(n, 1024), lg.load(CHAIN, {"N": n}).rhs
        in_rust, expected = ours(states, "evaluate", CHAIN, f"N={n}")
        np.testing.assert_allclose([rhs(0.0, y)[n:] for y in states], expected, rtol=1e-12, atol=1e-12)
        seconds = chain.best_of(partial(call_on_each, rhs, 10 * list(states)))[1] / (10 * len(states))
        row(n, *(f"{value * 1e9:.0f}" for value in (in_rust, seconds, seconds - in_rust)))


def call_on_each(rhs: Callable[[float, Array], Array], states: list[Array]) -> None:
    for y in states:
        rhs(0.0, y)


def elapsed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def sweep(side: int = 192) -> None:
    table(f"A sweep of {side**2:,} double pendulums to t = 10, from the file, ms", "threads", "the command", "Python")
    angles = np.linspace(-3, 3, side)
    axes = [f"--vary={name}=-3:3:{side}" for name in ("theta1", "theta2")]

    def in_python(threads: int) -> None:
        lg.load(CHAIN).sweep({"theta1": angles, "theta2": angles}, threads=threads, progress=False)

    for threads in sorted({1, os.cpu_count() or 1}):
        command = [sys.argv[2], "sweep", CHAIN, *axes, f"--threads={threads}", "--out", os.devnull]
        jobs = partial(subprocess.run, command, check=True, capture_output=True), partial(in_python, threads)
        # By turns, so that a change in the machine's load hits both.
        own, python = np.min([[elapsed(job) for job in jobs] for _ in range(5)], axis=0)
        row(threads, f"{own * 1e3:.4g}", beside(python, own, 1e-3))
